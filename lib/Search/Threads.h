// Chooses the nodes of a schedule that threads share, and the axes that they
// are cut along. The order inside each box stays that of the serial schedule.

#ifndef POLYLOOM_SEARCH_THREADS_H
#define POLYLOOM_SEARCH_THREADS_H

#include "Cost.h"
#include "polyloom/Model/Dependences.h"
#include "polyloom/Plan/Threading.h"

namespace polyloom {

/// Schedules are compared for a team of this size, and must keep one of that
/// size busy.
constexpr double TypicalThreads = 16, ManyThreads = 64;

/// The problem size that they are compared at.
double sizeForThreads(const Scop &S);

/// A call without arguments that reads no memory may yet tell threads apart.
bool dependsOnThread(const Statement &Stmt);

struct ThreadPlan {
  ScheduleTree Root;
  Threading Team;
  /// The estimated time with the typical team.
  double Cycles;
  /// The time of what the first thread does alone, and the serial time of the
  /// rest.
  double Alone = 0, Shared = 0;
  /// The sizes at which a team pays.
  SizeTest Sizes;
  /// How a team with too few rows for its trapezoids runs the source's order.
  std::optional<Threading> Crowded;
};

/// The fastest way for a team to run one of \p Trees, if that is clearly faster
/// than one thread on the first. Each tree is only made if those before leave
/// much to gain. \p Source is the order of the source.
std::optional<ThreadPlan>
chooseThreads(const CostModel &Cost, llvm::ArrayRef<Dependence> Deps,
              IslContext &Isl,
              llvm::ArrayRef<std::function<ScheduleTree()>> Trees,
              const ScheduleTree &Source,
              llvm::function_ref<void(const Failure &)> Dropped);

} // namespace polyloom

#endif
