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
/// Threads must be so much faster than one thread, or than an earlier choice.
constexpr double TeamMargin = 1.5;

/// The problem size that they are compared at.
double sizeForThreads(const Scop &S);

/// A call without arguments that reads no memory may yet tell threads apart.
bool dependsOnThread(const Statement &Stmt);

/// Gives \p Team the outermost parallel loops and the contractions of \p N,
/// whatever they cost.
void shareOutermost(const ScheduleNode &N, Threading &Team,
                    bool InLoop = false);

/// The fastest way for a team to run one of \p Trees, if that is clearly faster
/// than one thread on \p OnOne. Each tree is only made if those before leave
/// much to gain. If it needs many rows, a plan follows that runs \p Source, the
/// order of the source, with fewer.
std::vector<Plan>
chooseThreads(const CostModel &Cost, llvm::ArrayRef<Dependence> Deps,
              IslContext &Isl, const ScheduleTree &OnOne,
              llvm::ArrayRef<std::function<ScheduleTree()>> Trees,
              const ScheduleTree &Source,
              llvm::function_ref<void(const Failure &)> Dropped);

} // namespace polyloom

#endif
