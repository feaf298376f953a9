#include "Estimate.h"

#include "polyloom/Model/DataExits.h"
#include "polyloom/Model/Pipelines.h"

using namespace llvm;

namespace polyloom {

/// Arithmetic and memory traffic overlap, but for this share of the lesser.
constexpr double ExposedShare = 0.3;
/// The share of their misses that the old loops have at their best.
constexpr double LuckyMissShare = 0.75;
/// A band along a diagonal takes about so many times its width out of a loop's
/// length, and never less than a small share.
constexpr double BandWidths = 3, LeastBandShare = 1e-3;
/// Scratch memory must fit its limit so many times, as the sizes are guessed.
constexpr double ScratchHeadroom = 2;

double Estimate::count(unsigned Stmt, unsigned Dim) const {
  const StatementInfo &P = Model.Infos[Stmt];
  return S.Statements[Stmt].Loops[Dim] == When.OddLoop
             ? std::min(P.count(Dim, std::max(When.Size, When.Count)),
                        When.Count)
             : P.count(Dim, When.Size);
}

/// \p Core, with the misses of \p Group down to the first cache.
Features Estimate::withTraffic(const Features &Core, ArrayRef<LeafState> Group,
                               unsigned Level) {
  while (Level)
    charge(Group, --Level);
  Features Traffic;
  for (const LeafState &V : Group)
    for (auto [F, Lines] :
         zip(std::array{Feature::MissL1, Feature::MissL2, Feature::MissL3},
             Misses[V.Slot]))
      Traffic[F] +=
          Lines * (When.Cautious && When.AsWritten ? LuckyMissShare : 1);
  return M.Costs.price(Core) < M.Costs.price(Traffic)
             ? Traffic + Core * ExposedShare
             : Core + Traffic * ExposedShare;
}

Features Estimate::visit(const ScheduleNode &N, SmallVector<LeafState, 4> Group,
                         unsigned Level, const ScheduleNode *Tile) {
  if (N.isLeaf())
    return withTraffic(N.K == ScheduleNode::Leaf ? body({Group, Tile})
                                                 : contraction(Group[0]),
                       Group, Level);
  if (N.K == ScheduleNode::Sequence) {
    Features Sum;
    ArrayRef<LeafState> Rest = Group;
    for (const ScheduleTree &Child : N.Children) {
      size_t Count = leavesOf(*Child).size();
      Sum += visit(*Child, SmallVector<LeafState, 4>(Rest.take_front(Count)),
                   Level, Tile);
      Rest = Rest.drop_front(Count);
    }
    return Sum;
  }

  Feasible &= !Model.hasGap(N.Axes[0]);
  if (!Feasible)
    return {};
  double Trips = 1;
  for (const LeafState &V : Group)
    if (std::optional<unsigned> Dim = N.Axes[0].At.at(V.Leaf->Stmt).Dim)
      Trips = std::max(Trips, V.Free[*Dim]);
  Level = enter(N, Group, Level);
  if (N.K == ScheduleNode::RegisterTile && N.holdsOnlyLeaves())
    return withTraffic(innerLanes({Group, &N, nullptr, Trips}), Group, Level);
  if (N.Axes[0].Step == 1 && N.holdsOnlyLeaves())
    return withTraffic(body({Group, Tile, &N, Trips}), Group, Level);
  return visit(*N.Children[0], Group, Level,
               N.K == ScheduleNode::RegisterTile ? &N : Tile);
}

Features Estimate::run(const ScheduleNode &Root,
                       ArrayRef<const ScheduleNode *> Above) {
  SmallVector<LeafState, 4> Group;
  for (const ScheduleNode *Leaf : leavesOf(Root)) {
    LeafState V{Leaf, &Model.Infos[Leaf->Stmt]};
    double Longest = 1;
    for (unsigned Dim = 0; Dim < V.P->Counts.size(); ++Dim) {
      V.Volume *= V.Free.emplace_back(count(Leaf->Stmt, Dim));
      Longest = std::max(Longest, V.Free.back());
    }
    // The ends of a wavefront are taken from its rows.
    auto Near = [&](int64_t Width) {
      return std::min(
          1.0, BandWidths * double(Width) /
                   (Width && V.P->Coupled.empty() ? V.Free.back() : Longest));
    };
    V.Volume *=
        std::max(LeastBandShare,
                 (Leaf->Within ? Near(Leaf->Within) : 1) - Near(Leaf->Beyond));
    // The data may be sparse, and the new loops visit every instance.
    if (When.AsWritten && V.P->Skips)
      V.Volume /= Longest;
    V.Slot = Group.size();
    Group.push_back(V);
  }
  Misses.resize(Group.size());
  Checked = When.AsWritten && !When.Cautious &&
            any_of(S.Assumptions,
                   [](auto &A) { return A.K == Assumption::InBounds; });
  double Scratch = placeTemporaries(Root, Above, Group);
  Feasible = Scratch <= double(Model.Rules.MaxScratch) / ScratchHeadroom &&
             (Scratch == 0 || M.HasHeap);
  Feasible |= When.AsWritten && countStages(S);
  for (const LeafState &V : Group)
    for (const AccessPattern &A : V.P->Accesses)
      Feasible &= Places[A.ArrayId].InRegisters || !isRunningFlag(S, A.ArrayId);
  unsigned Level = settle(Group);
  Stalled = Level > (When.Cautious ? 1 : 0);
  const ScheduleNode *Tile = nullptr;
  for (const ScheduleNode *N : Above) {
    Level = enter(*N, Group, Level);
    Tile = N->K == ScheduleNode::RegisterTile ? N : Tile;
  }
  Features All = visit(Root, Group, Level, Tile);
  All[Feature::ScratchEntry] = Scratch > 0;
  All[Feature::ScratchByte] = Feasible ? Scratch : HUGE_VAL;
  return All;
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

const Relays &CostModel::relaysIn(const ScheduleNode &Loop,
                                  const Front &Shape) const {
  std::vector<int64_t> Key = {Shape.Skew, Shape.Rows};
  SmallVector<const Statement *> Body;
  for (const ScheduleNode *Leaf : leavesOf(Loop)) {
    Key.push_back(Leaf->Stmt);
    Body.push_back(&S.Statements[Leaf->Stmt]);
  }
  auto [Entry, IsNew] = OfOldLoops.KnownRelays.try_emplace(Key);
  if (IsNew && all_of(Body, [&](const Statement *Each) {
        return Each->Loops == Body[0]->Loops &&
               Each->Domain.is_equal(Body[0]->Domain);
      }))
    Entry->second = relaysOf(S, Body, Shape);
  return Entry->second;
}

Features CostModel::features(const ScheduleNode &Root, const Scenario &When,
                             ArrayRef<const ScheduleNode *> Above) const {
  if (const auto &[Model, Source] = WithStages; Model && When.AsWritten)
    return Model->features(*Source, When);
  return Estimate(*this, When).run(Root, Above);
}

/// Each loop over tiles works out its bounds, and a register tile the addresses
/// of its rows, even if it runs only once.
static void countSetUp(const ScheduleNode &N, Features &All) {
  if (N.K == ScheduleNode::RegisterTile)
    ++All[Feature::RegisterTileSetUp];
  else if (!N.Axes.empty() && N.Axes[0].Step > 1)
    ++All[Feature::TileSetUp];
  for (const ScheduleTree &Child : N.Children)
    countSetUp(*Child, All);
}

Features CostModel::entry(const ScheduleNode &Root,
                          const Scenario &When) const {
  Features All(Feature::GuardEntry, 1);
  All[Feature::GuardAssumption] = double(S.Assumptions.size());
  for (const Array &A : S.Arrays) {
    All[Feature::GuardArray] += A.K != Array::Temporary;
    All[Feature::GuardRow] += A.K == Array::Rows ? When.Size : 0;
  }
  countSetUp(Root, All);
  return All;
}

} // namespace polyloom
