// Chooses the schedule that a team runs.

#include "Threads.h"
#include "polyloom/Schedule/Scheduler.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace polyloom {

bool dependsOnThread(const Statement &Stmt) {
  return any_of(Stmt.Nodes, [](const Node &N) {
    const auto *Call = dyn_cast_or_null<CallInst>(N.Operation);
    return Call && (Call->arg_empty() ||
                    Call->getIntrinsicID() == Intrinsic::threadlocal_address);
  });
}

/// The smallest team with which \p Plan clearly beats one thread that takes
/// \p Serial cycles, or some very large one.
static int64_t leastThreads(const ThreadPlan &Plan, double Serial) {
  double Left = std::max(0.9 * Serial - Plan.Alone, Serial / 1000);
  // A slower order reads more memory, which threads make up for only in part.
  double Slowdown = (Plan.Shared + Plan.Alone / 2) / Serial;
  return std::llround(
      std::ceil(std::max({2.0, 1.3 * Plan.Shared / Left, 1.95 * Slowdown})));
}

std::optional<ThreadPlan>
chooseThreads(const CostModel &Cost, ArrayRef<Dependence> Deps, IslContext &Isl,
              ArrayRef<std::function<ScheduleTree()>> Trees,
              const ScheduleTree &Source,
              function_ref<void(const LimitExceeded &)> Dropped) {
  double Serial = Cost.estimate(*Trees[0](), {sizeForThreads(Cost.S)});
  std::optional<ThreadPlan> Best;
  for (const std::function<ScheduleTree()> &Make : Trees) {
    if (Best &&
        (Cost.Opts.Force || Best->Cycles < 2.5 * Serial / TypicalThreads))
      break;
    try {
      Isl.phase("mapping to threads", [&] {
        ScheduleTree Tree = Make();
        if (!Tree)
          return;
        ThreadPlan Plan = planThreads(Cost, Deps, Tree);
        if (Plan.Team.Shared.empty() ||
            (!Cost.Opts.Force &&
             1.5 * Plan.Cycles > (Best ? Best->Cycles : Serial)))
          return;
        if (!Cost.Opts.Force)
          Plan.Team.LeastThreads = leastThreads(Plan, Serial);
        if (Plan.Team.LeastThreads > TypicalThreads)
          return;
        std::string Violation = findViolation(Cost.S, Deps, *Tree, &Plan.Team);
        if (!Violation.empty())
          throw LimitExceeded{Violation, ""};
        // Where the order is open, the thread count must not choose the code.
        if (!Plan.Team.Rows.Extents.empty() &&
            !Cost.S.fastMathFlags().allowReassoc())
          if (Threading Boxes =
                  planThreads(Cost, Deps, Source, /*OnlyBoxes=*/true).Team;
              !Boxes.Shared.empty() &&
              findViolation(Cost.S, Deps, *Source, &Boxes).empty())
            Plan.Team.Crowded = std::make_shared<Threading>(Boxes);
        Best = Plan;
      });
    } catch (const LimitExceeded &Limit) {
      Dropped(Limit);
    }
  }
  return Best;
}

} // namespace polyloom
