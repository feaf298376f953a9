#include "Runs.h"

#include <isl/ast_build.h>

using namespace llvm;

namespace polyloom {

namespace {
struct Scanner {
  Values &V;
  /// The iterator of the last dimension.
  std::string Innermost;
  function_ref<void(const Iterators &, Value *)> Each;

  void loop(const isl::ast_node_for &For);
  void scan(const isl::ast_node &N);
};
} // namespace

void Scanner::loop(const isl::ast_node_for &For) {
  CodeBuilder &B = V.B;
  std::string Name = For.iterator().as<isl::ast_expr_id>().id().name();
  Value *First = V.expression(For.init()), *Step = V.expression(For.inc());
  auto Test = For.cond().as<isl::ast_expr_op>();
  Value *Last = B.plus(V.expression(Test.arg(1)),
                       Test.isa<isl::ast_expr_op_lt>() ? -1 : 0);
  if (Name == Innermost && Step == B.index(1) &&
      For.body().isa<isl::ast_node_user>()) {
    V.bind(Name, First);
    return Each(V.arguments(For.body()), B.length({First, Last}));
  }
  B.coldLoop(First, Last, cast<ConstantInt>(Step)->getSExtValue(),
             [&](Value *Counter) {
               V.bind(Name, Counter);
               scan(For.body());
             });
}

void Scanner::scan(const isl::ast_node &N) {
  if (N.isa<isl::ast_node_block>()) {
    isl::ast_node_list Children = N.as<isl::ast_node_block>().children();
    for (unsigned Index = 0; Index < Children.size(); ++Index)
      scan(Children.at(Index));
  } else if (N.isa<isl::ast_node_for>()) {
    loop(N.as<isl::ast_node_for>());
  } else if (N.isa<isl::ast_node_if>()) {
    auto If = N.as<isl::ast_node_if>();
    V.B.branch(
        V.condition(If.cond()), [&] { scan(If.then_node()); },
        [&] {
          if (If.has_else_node())
            scan(If.else_node());
        });
  } else {
    Each(V.arguments(N), V.B.index(1));
  }
}

void forRuns(Values &V, const isl::set &Set,
             function_ref<void(const Iterators &, Value *)> Each) {
  // Each loop's condition is then one comparison of its iterator.
  isl_options_set_ast_build_atomic_upper_bound(Set.ctx().get(), 1);
  isl::map Order = Set.identity().set_domain_tuple("cell");
  Scanner{V, "c" + std::to_string(Set.tuple_dim() - 1), Each}.scan(
      isl::ast_build::from_context(V.S.Context).node_from_schedule_map(Order));
}

isl::set instancesWithin(const Scop &S, const ScheduleNode &Leaf,
                         ArrayRef<const Axis *> Around) {
  isl::set Instances = Leaf.instancesIn(S).intersect_params(S.Context);
  for (auto [Level, A] : enumerate(Around))
    Instances = inStep(Instances, Leaf.Stmt, *A, Level);
  return Instances;
}

SmallVector<Range, 2> rangesOf(const Scop &S, const ScheduleNode &N,
                               const Axis &A, ArrayRef<const Axis *> Around) {
  isl::set Positions = isl::set::empty(setSpace(S.ctx(), 1));
  for (const ScheduleNode *Leaf : leavesOf(N)) {
    isl::set Instances = instancesWithin(S, *Leaf, Around);
    Positions = Positions.unite(withoutDivisions(
        relationOf(Instances, {A.At.at(Leaf->Stmt).on(Instances.space())})
            .range()));
  }
  return rangesOf(S, Positions);
}

SmallVector<Range, 2> rangesOf(const Scop &S, const isl::set &Positions) {
  SmallVector<Range, 2> Ranges;
  for (const isl::basic_set &Part : disjunctsOf(Positions.coalesce()))
    Ranges.push_back({lowestOf(Part, 0).coalesce().gist_params(S.Context),
                      highestOf(Part, 0).coalesce().gist_params(S.Context)});
  return Ranges;
}

} // namespace polyloom
