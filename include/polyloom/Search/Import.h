// Turns the times that a JScop file gives into a schedule tree.

#ifndef POLYLOOM_SEARCH_IMPORT_H
#define POLYLOOM_SEARCH_IMPORT_H

#include "polyloom/Model/Dependences.h"
#include "polyloom/Plan/JScop.h"
#include "polyloom/Plan/Plan.h"

namespace polyloom {

/// Runs instances in the order of their times, and those with equal times in
/// the order of the source. Throws JScopError if the times alone do not order
/// the ends of a dependence, or if no tree has that order. With \p Threaded,
/// threads share its outermost parallel loops.
Decision importSchedule(const Scop &S, llvm::ArrayRef<Dependence> Deps,
                        llvm::ArrayRef<Timing> Timings, bool Threaded);

} // namespace polyloom

#endif
