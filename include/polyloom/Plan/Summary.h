// Says in a few words how a schedule differs from the source.

#ifndef POLYLOOM_PLAN_SUMMARY_H
#define POLYLOOM_PLAN_SUMMARY_H

#include "polyloom/Plan/ScheduleTree.h"

namespace polyloom {

llvm::SmallVector<llvm::StringRef> summarize(const Scop &S,
                                             const ScheduleNode &Root);

} // namespace polyloom

#endif
