// Turns the times that a JScop file gives into constraints on the search.

#ifndef POLYLOOM_SEARCH_IMPORT_H
#define POLYLOOM_SEARCH_IMPORT_H

#include "polyloom/Model/Dependences.h"
#include "polyloom/Plan/Constraints.h"
#include "polyloom/Plan/JScop.h"
#include "polyloom/Target/Machine.h"

namespace polyloom {

/// Imposes the schedule that runs instances in the order of their times, and
/// those with equal times in the order of the source; also for a team, if there
/// can be one. Throws JScopError if the times alone do not order the ends of a
/// dependence, or if no tree has that order.
void importSchedule(const Scop &S, llvm::ArrayRef<Dependence> Deps,
                    llvm::ArrayRef<Timing> Timings, const Machine &M,
                    Constraints &Rules);

} // namespace polyloom

#endif
