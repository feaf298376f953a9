// The sizes at which each version of a nest is the fastest.

#ifndef POLYLOOM_SEARCH_THRESHOLDS_H
#define POLYLOOM_SEARCH_THRESHOLDS_H

#include "Cost.h"

namespace polyloom {

/// The speed-up of \p Root, with its guard, over \p Source.
double gainOf(const CostModel &Cost, const ScheduleNode &Source,
              const ScheduleNode &Root, Scenario When);

/// The statement that runs most often.
unsigned mainStatement(const CostModel &Cost);

/// Finds the sizes from which on \p Root wins, in terms of the statement that
/// \p Source spends most of its time in. None if its sizes are fixed, and too
/// small. At small sizes it must also beat \p Smaller, if there is one.
std::optional<SizeTest> sizeTestFor(const CostModel &Cost,
                                    const ScheduleNode &Source,
                                    const ScheduleNode &Root,
                                    const ScheduleNode *Smaller = nullptr);

/// The strides between the lanes of \p Root, if it loses where those collide in
/// the cache.
llvm::SmallVector<StrideOf, 2> oddStridesFor(const CostModel &Cost,
                                             const ScheduleNode &Source,
                                             const ScheduleNode &Root);

/// None if the sizes of \p Source are fixed, and too small to be timed.
std::optional<Trials> trialsFor(const CostModel &Cost,
                                const ScheduleNode &Source);

/// The lengths up to which the source's innermost loops are better unrolled
/// than left to LLVM's vectorizer.
ShortLoops shortLoopsOf(const CostModel &Cost);

} // namespace polyloom

#endif
