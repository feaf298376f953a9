// The check that every plan must pass before it is emitted.

#ifndef POLYLOOM_PLAN_LEGALITY_H
#define POLYLOOM_PLAN_LEGALITY_H

#include "polyloom/Model/Dependences.h"
#include "polyloom/Plan/Plan.h"

namespace polyloom {

/// How \p Root breaks a dependence, loses or repeats an instance, or claims
/// something untrue of a loop; empty if it does not. This shares no reasoning
/// with the code that makes schedules.
std::string findViolation(const Scop &S, llvm::ArrayRef<Dependence> Deps,
                          const ScheduleNode &Root,
                          const Threading *Team = nullptr);

} // namespace polyloom

#endif
