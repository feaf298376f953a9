#include "polyloom/Plan/ScheduleTree.h"

#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace polyloom {

Position Position::iterator(unsigned Dim, unsigned Dims) {
  Position P;
  P.Factors.resize(Dims);
  P.Factors[Dim] = 1;
  P.Dim = Dim;
  return P;
}

isl::aff Position::on(const isl::space &Space) const {
  isl_aff *F = constantOn(Space, Shift).release();
  for (auto [D, Factor] : enumerate(Factors))
    if (Factor)
      F = isl_aff_set_coefficient_si(F, isl_dim_in, D, Factor);
  return isl::manage(F);
}

bool Position::isPlain() const {
  return Dim && size_t(count(Factors, 0)) + 1 == Factors.size();
}

isl::set ScheduleNode::instancesIn(const Scop &S) const {
  return Instances ? *Instances : S.Statements[Stmt].Domain;
}

bool ScheduleNode::isPlain() const {
  return K <= Loop && (K != Loop || Axes[0].Step == 1) &&
         all_of(Children, [](const ScheduleTree &C) { return C->isPlain(); });
}

bool ScheduleNode::holdsOnlyLeaves() const {
  const ScheduleNode &Body = *Children[0];
  return all_of(Body.K == Sequence ? Body.Children : Children,
                [](const ScheduleTree &C) { return C->K == Leaf; });
}

bool ScheduleNode::hasOpenPart() const {
  return Open || any_of(Children, std::mem_fn(&ScheduleNode::hasOpenPart));
}

bool ScheduleNode::contains(const ScheduleNode *Other) const {
  return Other == this || any_of(Children, [&](const ScheduleTree &Child) {
           return Child->contains(Other);
         });
}

std::string originName(unsigned Level) { return "o" + std::to_string(Level); }

isl::set withoutOrigins(isl::set Set, unsigned Levels) {
  for (const std::string &Name : parametersOf(Set))
    if (Name[0] == originName(0)[0] && std::stoul(Name.substr(1)) >= Levels)
      Set = Set.project_out_param(Name);
  return Set;
}

isl::set inStep(const isl::set &Set, unsigned Stmt, const Axis &A,
                unsigned Level) {
  isl::pw_aff Offset = isl::pw_aff(A.At.at(Stmt).on(Set.space()))
                           .sub(parameterOn(Set.space(), originName(Level)));
  return Set.intersect(whereNonNegative(Offset))
      .intersect(whereNegative(Offset.add_constant(-A.Step)));
}

ScheduleTree ScheduleNode::leaf(unsigned Stmt) {
  auto N = std::make_shared<ScheduleNode>();
  N->Stmt = Stmt;
  return N;
}

ScheduleTree ScheduleNode::open(ArrayRef<unsigned> Stmts) {
  auto N = std::make_shared<ScheduleNode>();
  N->K = Sequence;
  N->Open = true;
  append_range(N->Children, map_range(Stmts, leaf));
  return N;
}

ScheduleTree ScheduleNode::sequence(std::vector<ScheduleTree> Children) {
  if (Children.size() == 1)
    return Children[0];
  auto N = std::make_shared<ScheduleNode>();
  N->K = Sequence;
  for (const ScheduleTree &Child : Children)
    if (Child->K == Sequence)
      append_range(N->Children, Child->Children);
    else
      N->Children.push_back(Child);
  return N;
}

ScheduleTree ScheduleNode::loop(Axis A, ScheduleTree Body, bool Parallel) {
  auto N = std::make_shared<ScheduleNode>();
  N->K = Loop;
  N->Axes.push_back(std::move(A));
  N->Children.push_back(std::move(Body));
  N->Parallel = Parallel;
  return N;
}

SmallVector<const ScheduleNode *> leavesOf(const ScheduleNode &Root) {
  SmallVector<const ScheduleNode *> Leaves;
  if (Root.isLeaf())
    Leaves.push_back(&Root);
  for (const ScheduleTree &Child : Root.Children)
    Leaves.append(leavesOf(*Child));
  return Leaves;
}

SmallVector<SmallVector<unsigned>, 1> orderedPartsOf(const ScheduleNode &Tile) {
  SmallVector<SmallVector<unsigned>, 1> Parts;
  LaneOrder Last = LaneOrder::Together;
  for (const ScheduleNode *Leaf : leavesOf(Tile)) {
    bool Continues = std::exchange(Last, Leaf->Turns) == Leaf->Turns;
    if (Leaf->Turns != LaneOrder::Together)
      (Continues ? Parts.back() : Parts.emplace_back()).push_back(Leaf->Stmt);
  }
  return Parts;
}

const SourceLoop *endingLoopOf(const Scop &S, const ScheduleNode &Loop) {
  unsigned Stmt = leavesOf(Loop)[0]->Stmt;
  std::optional<unsigned> Dim = Loop.Axes[0].At.at(Stmt).Dim;
  const SourceLoop *Old =
      Dim ? &S.Loops[S.Statements[Stmt].Loops[*Dim]] : nullptr;
  return Old && Old->Running ? Old : nullptr;
}

unsigned widthAskedOf(const Scop &S, const ScheduleNode &Loop) {
  unsigned Width = 0;
  bool HasReals = false;
  for (const auto &[Index, At] : Loop.Axes[0].At) {
    const Statement &Stmt = S.Statements[Index];
    if (At.Dim)
      Width =
          std::max(Width, S.Loops[Stmt.Loops[*At.Dim]].Asked.Lanes.value_or(0));
    HasReals |= any_of(Stmt.Nodes,
                       [](const Node &N) { return N.Ty->isFPOrFPVectorTy(); });
  }
  return Loop.Axes[0].Step == 1 && (Loop.Parallel || !HasReals) ? Width : 0;
}

std::optional<Front> frontOf(const ScheduleNode &Tile,
                             const ScheduleNode &Loop) {
  if (Tile.Lanes == 1 || Tile.Axes.size() > 1)
    return std::nullopt;
  unsigned Stmt = leavesOf(Loop)[0]->Stmt;
  unsigned Row = Tile.Axes[0].At.at(Stmt).Dim.value();
  const Position &P = Loop.Axes[0].At.at(Stmt);
  if (!P.Dim || !P.Factors[Row] || Tile.Children[0].get() != &Loop)
    return std::nullopt;
  return Front{Row, *P.Dim, P.Factors[Row], Tile.Axes[0].Step};
}

ScheduleTree originalSchedule(const Scop &S, ArrayRef<unsigned> Stmts,
                              unsigned Depth) {
  std::vector<ScheduleTree> Children;
  while (!Stmts.empty()) {
    unsigned First = Stmts.front();
    ArrayRef<unsigned> Inside = Stmts.take_while(
        [&](unsigned Other) { return S.commonDepth(First, Other) > Depth; });
    Stmts = Stmts.drop_front(std::max<size_t>(Inside.size(), 1));
    if (Inside.empty()) {
      Children.push_back(ScheduleNode::leaf(First));
      continue;
    }
    Axis A;
    for (unsigned Stmt : Inside)
      A.At[Stmt] = Position::iterator(Depth, S.Statements[Stmt].depth());
    Children.push_back(
        ScheduleNode::loop(A, originalSchedule(S, Inside, Depth + 1)));
  }
  return ScheduleNode::sequence(std::move(Children));
}

ScheduleTree originalSchedule(const Scop &S) {
  return originalSchedule(S, to_vector(seq<unsigned>(S.Statements.size())));
}

} // namespace polyloom
