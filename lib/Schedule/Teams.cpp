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

std::optional<ThreadPlan>
chooseThreads(const CostModel &Cost, ArrayRef<Dependence> Deps, IslContext &Isl,
              ArrayRef<std::function<ScheduleTree()>> Trees,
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
        // A slower order reads more memory, which threads make up for only in
        // part.
        double Slowdown =
            Cost.estimate(*Tree, {sizeForThreads(Cost.S)}) / Serial;
        if (!Cost.Opts.Force)
          Plan.Team.LeastThreads =
              std::max<int64_t>(2, std::ceil(1.95 * Slowdown));
        std::string Violation = findViolation(Cost.S, Deps, *Tree, &Plan.Team);
        if (!Violation.empty())
          throw LimitExceeded{Violation, ""};
        Best = Plan;
      });
    } catch (const LimitExceeded &Limit) {
      Dropped(Limit);
    }
  }
  return Best;
}

} // namespace polyloom
