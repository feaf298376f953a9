// The check that every plan must pass before it is emitted, whether it was
// found, imported or parsed. It shares no reasoning with the code that makes
// plans.

#ifndef POLYLOOM_PLAN_LEGALITY_H
#define POLYLOOM_PLAN_LEGALITY_H

#include "polyloom/Model/Dependences.h"
#include "polyloom/Plan/Plan.h"

namespace polyloom {

/// How \p P has a flaw, loses or repeats an instance, breaks a dependence,
/// claims something untrue of a loop, or puts two live values in one place;
/// empty if it does not.
std::string findViolation(const Scop &S, llvm::ArrayRef<Dependence> Deps,
                          const Plan &P);

/// The first part of that check: a node that does not have the form of its
/// kind, for a CPU. Nothing else may be asked of a tree that has such a flaw.
std::string findFlaw(const Scop &S, const Plan &P);

/// Whether a contraction over \p Dims can work out the bounds of \p Part.
bool hasUnitBounds(const isl::basic_set &Part, unsigned Dims);

/// Whether \p P can leave each loop that ends on data once no lane runs it.
bool endsLoopsInTime(const Scop &S, const Plan &P);

} // namespace polyloom

#endif
