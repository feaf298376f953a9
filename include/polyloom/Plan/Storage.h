// A Storage says where a temporary lives under a schedule, and how many of its
// copies are left.

#ifndef POLYLOOM_PLAN_STORAGE_H
#define POLYLOOM_PLAN_STORAGE_H

#include "polyloom/Plan/ScheduleTree.h"

namespace polyloom {

struct Storage {
  /// What is left of one of the iterators that the temporary was expanded by.
  struct Copies {
    enum Kind { One, PerLane, PerTile, All };
    Kind K = All;
    /// The axis that PerLane and PerTile follow.
    const Axis *Along = nullptr;
  };
  llvm::SmallVector<Copies, 4> Dims;
  /// The innermost node that reuses the storage from one step to the next.
  const ScheduleNode *Scope = nullptr;
  /// If not zero, only so many rows of a stage are kept, which take turns as
  /// the first loop around all its users, inside Scope, advances.
  int64_t Rows = 0;
  bool InRegisters = false;
  /// In a parallel region, whether all threads use the same memory.
  bool Shared = false;
  /// Not zero if its statements run in several places, each time all together.
  /// It then has a register for each lane of whichever tile they are in, and
  /// this many at most. Plans do not state that: it follows from the schedule.
  int64_t Fleeting = 0;
};

/// For each array, the statements that touch it, in order.
std::vector<llvm::SmallVector<unsigned>> usersOfArrays(const Scop &S);

/// The least storage for the temporary \p ArrayId, which the statements
/// \p Touching use, if \p Root runs below the nodes \p Above, which are given
/// outermost first.
Storage storageOf(const Scop &S, unsigned ArrayId,
                  llvm::ArrayRef<unsigned> Touching, const ScheduleNode &Root,
                  llvm::ArrayRef<const ScheduleNode *> Above = {});

/// By array.
using StorageMap = std::map<unsigned, Storage>;

struct Threading;

/// The least storage for each temporary that is in use, if \p Root runs on one
/// thread or else on \p Team.
StorageMap placeTemporaries(const Scop &S, const ScheduleNode &Root,
                            const Threading *Team = nullptr);

} // namespace polyloom

#endif
