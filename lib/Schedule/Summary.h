// Says in a few words how a schedule differs from the source.

#ifndef POLYLOOM_SCHEDULE_SUMMARY_H
#define POLYLOOM_SCHEDULE_SUMMARY_H

#include "polyloom/Model/Schedule.h"

namespace polyloom {

llvm::SmallVector<llvm::StringRef> summarize(const Scop &S,
                                             const ScheduleNode &Root);

} // namespace polyloom

#endif
