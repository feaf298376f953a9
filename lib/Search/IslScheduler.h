// Schedules from isl's own scheduler, which finds skews and fusions of any
// form but knows nothing of strides or vectors.

#ifndef POLYLOOM_SEARCH_ISLSCHEDULER_H
#define POLYLOOM_SEARCH_ISLSCHEDULER_H

#include "polyloom/Model/Dependences.h"
#include "polyloom/Plan/Constraints.h"
#include "polyloom/Plan/ScheduleTree.h"

namespace polyloom {

/// isl's schedule with its permutable bands tiled, or nothing if it has a form
/// that ScheduleNode lacks.
ScheduleTree scheduleWithIsl(const Scop &S, llvm::ArrayRef<Dependence> Deps,
                             bool Fuse, const Constraints &Rules);

} // namespace polyloom

#endif
