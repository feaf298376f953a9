#include "Estimate.h"

using namespace llvm;

namespace polyloom {

double Estimate::count(unsigned Stmt, unsigned Dim) const {
  const StatementInfo &P = Model.Infos[Stmt];
  return S.Statements[Stmt].Loops[Dim] == When.OddLoop
             ? std::min(P.count(Dim, std::max(When.Size, When.Count)),
                        When.Count)
             : P.count(Dim, When.Size);
}

/// Arithmetic and memory traffic overlap, but not fully.
double Estimate::overlapped(double Compute, ArrayRef<Visitor> Group) const {
  double Traffic = 0;
  for (const Visitor &V : Group)
    Traffic += Memory[V.Slot];
  if (When.Cautious && When.AsWritten)
    Traffic *= 0.75;
  return std::max(Compute, Traffic) + 0.3 * std::min(Compute, Traffic);
}

double Estimate::visit(const ScheduleNode &N, SmallVector<Visitor, 4> Group,
                       unsigned Level, const ScheduleNode *Block) {
  if (N.isLeaf()) {
    while (Level)
      charge(Group, --Level);
    return overlapped(N.K == ScheduleNode::Leaf ? body(Group, {Block}, 1)
                                                : contraction(Group[0]),
                      Group);
  }
  if (N.K == ScheduleNode::Sequence) {
    double Sum = 0;
    ArrayRef<Visitor> Rest = Group;
    for (const ScheduleTree &Child : N.Children) {
      size_t Count = leavesOf(*Child).size();
      Sum += visit(*Child, SmallVector<Visitor, 4>(Rest.take_front(Count)),
                   Level, Block);
      Rest = Rest.drop_front(Count);
    }
    return Sum;
  }

  if (Model.hasGap(N.Axes[0]))
    return HUGE_VAL;
  double Trips = 1;
  for (const Visitor &V : Group)
    if (std::optional<unsigned> Dim = N.Axes[0].At.at(V.Leaf->Stmt).Dim)
      Trips = std::max(Trips, V.Free[*Dim]);
  Level = enter(N, Group, Level);
  const ScheduleNode &Child = *N.Children[0];
  auto IsLeaf = [](const ScheduleTree &C) {
    return C->K == ScheduleNode::Leaf;
  };
  if (N.K == ScheduleNode::Loop && N.Axes[0].Step == 1 &&
      (IsLeaf(N.Children[0]) ||
       (Child.K == ScheduleNode::Sequence && all_of(Child.Children, IsLeaf)))) {
    while (Level)
      charge(Group, --Level);
    return overlapped(body(Group, {Block, &N}, Trips), Group);
  }
  return visit(Child, Group, Level,
               N.K == ScheduleNode::RegisterTile ? &N : Block);
}

double Estimate::run(const ScheduleNode &Root,
                     ArrayRef<const ScheduleNode *> Above) {
  SmallVector<Visitor, 4> Group;
  for (const ScheduleNode *Leaf : leavesOf(Root)) {
    Visitor V{Leaf, &Model.Infos[Leaf->Stmt]};
    double Longest = 1;
    for (unsigned Dim = 0; Dim < V.P->Counts.size(); ++Dim) {
      V.Volume *= V.Free.emplace_back(count(Leaf->Stmt, Dim));
      Longest = std::max(Longest, V.Free.back());
    }
    auto Near = [&](int64_t Width) {
      return std::min(1.0, 3 * double(Width) / Longest);
    };
    V.Volume *= std::max(1e-3, (Leaf->Within ? Near(Leaf->Within) : 1) -
                                   Near(Leaf->Beyond));
    // The data may be sparse, and the new loops visit every instance.
    if (When.AsWritten && V.P->Skips)
      V.Volume /= Longest;
    V.Slot = Group.size();
    Group.push_back(V);
  }
  Memory.assign(Group.size(), 0);
  double Scratch = placeTemporaries(Root, Above, Group);

  unsigned Level = settle(Group);
  Stalled = Level > (When.Cautious ? 1 : 0);
  const ScheduleNode *Block = nullptr;
  for (const ScheduleNode *N : Above) {
    Level = enter(*N, Group, Level);
    Block = N->K == ScheduleNode::RegisterTile ? N : Block;
  }
  return Scratch + visit(Root, Group, Level, Block);
}

bool CostModel::hasGap(const Axis &A) const {
  std::optional<std::pair<unsigned, unsigned>> First;
  for (const auto &[Stmt, P] : A.At) {
    if (!P.Dim)
      continue;
    if (!First)
      First = {Stmt, *P.Dim};
    auto [Other, Dim] = *First;
    if (S.Statements[Stmt].Loops[*P.Dim] != S.Statements[Other].Loops[Dim] &&
        Infos[Stmt].Offsets[*P.Dim] != Infos[Other].Offsets[Dim])
      return true;
  }
  return false;
}

double CostModel::estimate(const ScheduleNode &Root, const Scenario &When,
                           ArrayRef<const ScheduleNode *> Above) const {
  return Estimate(*this, When).run(Root, Above);
}

} // namespace polyloom
