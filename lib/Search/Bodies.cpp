// Counts the features of an innermost body from its BodyPlan.

#include "Estimate.h"

#include "polyloom/Support/Versions.h"

using namespace llvm;

namespace polyloom {

/// Units that work side by side still hold each other up by this share.
constexpr double Contention = 0.1;
/// The share of the registers that can hold accumulators.
constexpr double RegisterShare = 0.8;
/// The addresses of more rows are loaded again in each pass.
constexpr double AddressRegisters = 12;
/// The share of the accesses that LLVM could move out of a loop, but leaves.
constexpr double UnhoistedShare = 0.3;
/// Lanes that run one by one are slower than scalar code by this factor. So is
/// new scalar code than the source's, which LLVM has had all its passes for.
constexpr double LaneByLaneSlowdown = 1.2, UnpolishedSlowdown = 1.25;
/// The loads for a vector of interleaved cells, and the instructions of a loop.
constexpr double InterleavedLoads = 3, LoopInstructions = 2;
/// The vectors that LLVM puts into one iteration.
constexpr double Interleaving = 4;
/// A column of more rows outruns the prefetcher, and a long one the TLB.
constexpr double PrefetchedRows = 6, TlbEntries = 64;
/// At their best, the old loops overlap so many times as much, and their guards
/// hold so much less often.
constexpr double LuckyWindow = 2, LuckyGuards = 4;
/// The operations that sum a vector of narrow products or differences.
constexpr double WideningSumOps = 2;
/// The fewest like statements that LLVM is taken to join into vectors.
constexpr size_t LeastPack = 4;
/// LLVM's vector loop is entered if there is work for so many vectors.
constexpr double LeastVectors = 2;
/// What it leaves over takes at most so many passes, in shorter vectors.
constexpr double MaxRemainder = 8;
/// A transposed run goes on in registers, which saves this part of a reload.
constexpr double HeldRunShare = 0.5;

/// How many steps of a register tile on one axis are cut by the domain: at a
/// border, along a diagonal, and at most. Each has an expected and a cautious
/// figure. Subscripts with cases cut a step at either end.
constexpr double BorderSteps[] = {0.5, 1}, DiagonalSteps[] = {1.5, 2.5},
                 MaxCutShare[] = {1, 2}, PiecewiseSteps = 2;
/// Cuts are frequent if a step covers this share of its loop.
constexpr double FrequentCut = 0.25;
/// How much longer a cut step takes: with masks, with masks on lanes that lie
/// apart, and with cases, for each lane or without lanes.
constexpr double MaskSlowdown = 2, MaskedGatherSlowdown = 3.5,
                 PiecewiseLaneSlowdown = 4, PiecewiseSlowdown = 3;
/// Narrower lanes have masks only in vectors of this many bits.
constexpr unsigned MaskableBytes = 4, ByteMaskBits = 512;

/// The share of a loop that runs in turn although it is tested: after its first
/// few steps, and at the end.
constexpr double RecordShare = 0.1;

/// Lanes that wait for the last of them to end a loop take so much longer.
constexpr double DivergenceSlowdown = 1.5;
/// Some lane of a vector passes a guard so many times as often as one cell.
constexpr double LaneGuardFactor = 2;

/// What all passes through a body ask of each part of the core.
struct Estimate::Demand {
  Features Arithmetic, Loads, Stores, FrontEnd, Stalls;
  double Passes = 0;

  Features total(const Weights &W) const {
    return W.slower(W.slower(Arithmetic, FrontEnd), W.slower(Loads, Stores)) +
           (Arithmetic + Loads + Stores) * Contention + Stalls;
  }
};

/// By how much the steps of \p A that the domain cuts slow \p Tile down.
double Estimate::maskedSlowdown(const LeafState &V, const ScheduleNode &Tile,
                                const Axis &A) const {
  unsigned Stmt = V.Leaf->Stmt, Dim = A.At.at(Stmt).Dim.value();
  bool InLanes = Tile.Lanes > 1 && &A == &Tile.Axes.back();
  auto Step = double(A.Step);
  double Cut = Step / count(Stmt, Dim), Steps = BorderSteps[When.Cautious];
  double Slowdown = !InLanes ? 1 : M.HasMasks ? MaskSlowdown : Tile.Lanes;
  if (V.Promoted && M.HasMasks && Tile.Lanes > 1 && V.P->Coupled.empty())
    Slowdown = 1;
  for (const AccessPattern &T : V.P->Accesses)
    if (T.Piecewise && T.Moves >> Dim & 1) {
      Steps = PiecewiseSteps;
      Slowdown =
          InLanes ? PiecewiseLaneSlowdown * Tile.Lanes : PiecewiseSlowdown;
    }
  auto MovesLaneByLane = [&](const AccessPattern &T) {
    bool Narrow =
        When.Cautious && T.Bytes < MaskableBytes && M.VectorBits < ByteMaskBits;
    return (T.Moves & (Narrow ? ~0U : ~T.Adjacent)) >> Dim & 1 &&
           !Places[T.ArrayId].InRegisters;
  };
  bool Often = !V.P->Coupled.empty() || (When.Cautious && Cut > FrequentCut);
  if (InLanes && Often && any_of(V.P->Accesses, MovesLaneByLane))
    Slowdown =
        std::max(Slowdown, When.Cautious ? Tile.Lanes : MaskedGatherSlowdown);
  double Share = 0;
  for (const StatementInfo::Coupling &Bound : V.P->Coupled) {
    if (!(Bound.Dims >> Dim & 1))
      continue;
    unsigned Other = Log2_32(Bound.Dims & ~(1U << Dim));
    if (Bound.Binds && V.Free[Other] == 1 && Other > Dim)
      Share += Step / count(Stmt, Other);
    else
      Steps = std::max(Steps, DiagonalSteps[When.Cautious]);
  }
  return 1 +
         (Share + std::min(MaxCutShare[When.Cautious], Steps * Cut)) * Slowdown;
}

/// Whether each pass of \p V through \p Body must test which lanes have work.
static bool testsLanes(const LeafState &V, const InnermostBody &Body) {
  if (!Body.Tile || !Body.Loop)
    return false;
  const Position &Inner = Body.Loop->Axes[0].At.at(V.Leaf->Stmt);
  return Inner.Dim && any_of(Body.Tile->Axes, [&](const Axis &A) {
           unsigned Dim = A.At.at(V.Leaf->Stmt).Dim.value();
           return Inner.Factors[Dim] || any_of(V.P->Coupled, [&](auto &Bound) {
                    return Bound.Binds && Bound.Dims >> Dim & 1 &&
                           Bound.Dims >> *Inner.Dim & 1;
                  });
         });
}

static bool skews(const ScheduleNode &N, unsigned Stmt) {
  return any_of(N.Axes,
                [&](const Axis &A) {
                  auto Found = A.At.find(Stmt);
                  return Found != A.At.end() && Found->second.Dim &&
                         !Found->second.isPlain();
                }) ||
         any_of(N.Children,
                [&](const ScheduleTree &Child) { return skews(*Child, Stmt); });
}

/// The loop that the source has around \p Body, if any.
static const SourceLoop *sourceOf(const Scop &S, const InnermostBody &Body) {
  ArrayRef<unsigned> Loops = S.Statements[Body.Leaves[0].Leaf->Stmt].Loops;
  return Loops.empty() ? nullptr : &S.Loops[Loops.back()];
}

bool Estimate::isVectorizedByLlvm(const InnermostBody &Body) const {
  if (const SourceLoop *Old = When.AsWritten ? sourceOf(S, Body) : nullptr;
      Old && (Old->Divisions || Old->StaysScalar))
    return false;
  if (!Body.Loop || Checked ||
      (Body.Tile &&
       (Body.Tile->Lanes > 1 || skews(*Body.Tile, Body.Leaves[0].Leaf->Stmt))))
    return false;
  // LLVM has said so of the scalars; what is stored must not be read back.
  auto JoinsReduction = [&](const LeafState &V) {
    std::optional<unsigned> Dim = Body.Loop->Axes[0].At.at(V.Leaf->Stmt).Dim;
    const AccessPattern &Write = V.P->Accesses.back();
    if (!Dim || !S.Loops[S.Statements[V.Leaf->Stmt].Loops[*Dim]].Reduces)
      return false;
    if (Places[Write.ArrayId].InRegisters || !(Write.Moves >> *Dim & 1))
      return Places[Write.ArrayId].InRegisters || V.Promoted || When.AsWritten;
    return all_of(Body.Leaves, [&](const LeafState &Other) {
      return all_of(Other.P->Accesses, [&](const AccessPattern &A) {
        return A.ArrayId != Write.ArrayId ||
               (A.Factors == Write.Factors && A.Offsets == Write.Offsets);
      });
    });
  };
  return all_of(Body.Leaves, [&](const LeafState &V) {
    bool Reduces =
        V.P->Reorderable &&
        (V.Promoted || Places[V.P->Accesses.back().ArrayId].InRegisters);
    Reduces |= !Body.Tile && JoinsReduction(V);
    // The rewrites have removed these obstacles from the new loops only.
    bool Obstructed =
        When.AsWritten &&
        (any_of(V.P->Accesses,
                [](auto &T) { return T.Piecewise || T.Divides; }) ||
         any_of(S.Statements[V.Leaf->Stmt].Loops,
                [&](unsigned Loop) { return S.Loops[Loop].IsPart; }));
    return V.P->LoopVectorizable && !testsLanes(V, Body) &&
           (Body.Loop->Parallel || Reduces) && !Obstructed;
  });
}

BodyPlan Estimate::planOf(const InnermostBody &Body, unsigned LoopLanes) const {
  bool InTileLanes = Body.Tile && Body.Tile->Lanes > 1;
  SmallVector<BodyPlan::Member, 4> Members;
  for (const LeafState &V : Body.Leaves) {
    BodyPlan::Member &New = Members.emplace_back(BodyPlan::Member{V.P});
    New.InTile = V.InTile;
    const Statement &Stmt = S.Statements[V.Leaf->Stmt];
    New.Follows = Members.size() > 1 && !Stmt.Interior &&
                  Stmt.Loops == S.Statements[(&V - 1)->Leaf->Stmt].Loops;
    New.Promoted = V.Promoted || When.AsWritten;
    if (InTileLanes) {
      New.Across = V.InTile.back();
      New.Turns = V.Leaf->Turns;
    }
    if (!Body.Loop)
      continue;
    const Position &At = Body.Loop->Axes[0].At.at(V.Leaf->Stmt);
    New.Inner = At.Dim;
    New.Site = At.Shift;
    if (LoopLanes > 1 && At.Dim)
      New.Across = Position::iterator(*At.Dim, V.Free.size()).Factors;
  }
  std::optional<Front> Shape =
      InTileLanes && Body.Loop ? frontOf(*Body.Tile, *Body.Loop) : std::nullopt;
  return {S,
          Members,
          Body.Tile,
          InTileLanes ? Body.Tile->Lanes : LoopLanes,
          [&](unsigned Id) -> const Storage & { return Places[Id]; },
          Shape ? &Model.relaysIn(*Body.Loop, *Shape) : nullptr};
}

void Estimate::countTransfer(const InnermostBody &Body, const BodyPlan &Plan,
                             const BodyPlan::Part &P,
                             const BodyPlan::Transfer &T, double Passes,
                             Demand &D) const {
  using Transfer = BodyPlan::Transfer;
  const AccessPattern &A = *T.Of;
  if (T.K == Transfer::Relayed || T.Replaced) {
    // Only the lanes at the end of the tile go to memory.
    double Ends = Passes * double(T.Passed.Lanes);
    double Shifts = A.Writes ? 0 : Ends * T.Copies;
    (A.Writes ? D.Stores[Feature::Store] : D.Loads[Feature::Load]) += Ends;
    D.Arithmetic[Feature::LaneShift] += Shifts;
    D.FrontEnd[Feature::Instruction] += 2 * (Ends + Shifts);
    return;
  }
  double Count = Passes * T.Copies * (T.Invariant ? UnhoistedShare : 1);
  if (P.In.Inner && Stalled &&
      density(*Body.Leaves[&P - Plan.Parts.data()].P, A) == 1 &&
      Body.Trips > PrefetchedRows &&
      any_of(drop_end(A.Factors, std::min<size_t>(A.Factors.size(),
                                                  structureBytes(A) ? 2 : 1)),
             [&](const Direction &Row) { return Row[*P.In.Inner] != 0; })) {
    Feature Kind =
        Body.Trips > TlbEntries
            ? (A.Writes ? Feature::LongColumnStore : Feature::LongColumnLoad)
            : (A.Writes ? Feature::ColumnStore : Feature::ColumnLoad);
    D.Stalls[Kind] += Passes * (Body.Tile ? 1 : P.Lanes);
  }

  Feature Port = A.Writes ? Feature::Store : Feature::Load;
  Transfer::Kind K = P.Lanes > 1 ? T.K : Transfer::Broadcast;
  double Length = Plan.RunLength;
  if (K == Transfer::Field) {
    const BodyPlan::Structure &Of = Plan.Structures[T.Row];
    K = Of.runWith(T) ? Transfer::Transposed : Transfer::Gathered;
    Length = double(Of.Length);
  }
  if (K == Transfer::Interleaved) {
    D.Arithmetic[Feature::Deinterleave] += Count;
    Count *= InterleavedLoads;
  } else if (K == Transfer::Transposed) {
    double Rounds = std::log2(Length), Runs = P.Lanes / Length;
    D.Arithmetic[Feature::TransposeRound] += Count * Rounds;
    D.Arithmetic[Feature::TransposeJoin] += Count * (Runs - 1);
    D.FrontEnd[Feature::Instruction] += Count * (Rounds + Runs);
    Count *= Runs;
  } else if (K == Transfer::Gathered && (Body.Tile || !T.Invariant)) {
    Count *= P.Lanes;
    D.Arithmetic[A.Writes ? Feature::ScatterLane : Feature::GatherLane] +=
        Count;
  } else if (A.Writes && P.In.Of->Guarded && P.Lanes > 1) {
    // Without masks, each lane has a branch and a store.
    Port = M.HasMasks ? Feature::MaskedStore : Feature::Store;
    Count *= M.HasMasks ? 1 : 2 * P.Lanes;
  }
  Features &Ports = A.Writes ? D.Stores : D.Loads;
  Ports[Port] += Count;
  if (When.RoundRows && K >= Transfer::Transposed && !T.Invariant &&
      !T.Stride && Body.Tile && Body.Tile->Axes.back().Step > CacheWays)
    D.Stalls[A.Writes ? Feature::CollidingStore : Feature::CollidingLoad] +=
        Count;
  if (P.Lanes > 1 && !(Body.Tile && Body.Tile->Lanes > 1))
    Ports[A.Writes ? Feature::UnalignedStore : Feature::UnalignedLoad] +=
        Count * std::min(1.0, A.Bytes * P.Lanes * CHAR_BIT / M.VectorBits);

  D.FrontEnd[Feature::Instruction] += Count;
  if (When.AsWritten && (A.Piecewise || A.Divides || Checked))
    D.FrontEnd[A.Piecewise ? Feature::PiecewiseAddress
               : A.Divides ? Feature::DividedAddress
                           : Feature::BoundsCheck] += Count;
}

/// How many statements of \p Body LLVM joins into one vector: all do the same,
/// on adjacent cells.
double Estimate::packOf(const InnermostBody &Body) const {
  const StatementInfo &First = *Body.Leaves[0].P;
  auto Follows = [&](const auto &Entry) {
    const StatementInfo &P = *Entry.value().P;
    auto IsBeside = [&](const AccessPattern &A, const AccessPattern &B) {
      return Places[A.ArrayId].InRegisters || Places[B.ArrayId].InRegisters ||
             (A.ArrayId == B.ArrayId && A.Factors == B.Factors &&
              !A.Offsets.empty() &&
              equal(drop_end(A.Offsets), drop_end(B.Offsets)) &&
              is_contained({int64_t(0), int64_t(Entry.index() * A.Cells)},
                           B.Offsets.back() - A.Offsets.back()));
    };
    auto IsLike = [](auto &A, auto &B) { return A.Kind == B.Kind; };
    return !P.Branches && P.LoopVectorizable &&
           equal(First.Arithmetic, P.Arithmetic, IsLike) &&
           equal(First.Accesses, P.Accesses, IsBeside);
  };
  if (Body.Leaves.size() < LeastPack ||
      !all_of(enumerate(Body.Leaves), Follows))
    return 1;
  return std::min<double>(double(bit_floor(Body.Leaves.size())),
                          M.lanes(First.Bits));
}

/// The addresses that one pass through jammed rows needs. Cells of one row
/// share theirs, and so do rows a fixed distance apart.
static double rowsOf(const Scop &S, const BodyPlan &Plan) {
  std::map<std::pair<unsigned, SmallVector<int64_t, 3>>, double> Rows;
  for (const BodyPlan::Part &P : Plan.Parts)
    for (const BodyPlan::Transfer &T : P.Transfers)
      if (const Array &A = S.Arrays[T.Of->ArrayId];
          !T.InRegisters && !T.Invariant && T.Of->Offsets.size() > 1 &&
          !all_of(A.Strides, std::mem_fn(&Polynomial::asConstant))) {
        double &Copies =
            Rows[{T.Of->ArrayId, to_vector<3>(drop_end(T.Of->Offsets))}];
        Copies = std::max(Copies, T.Copies);
      }
  return sum_of(make_second_range(Rows));
}

Estimate::Demand Estimate::demandOf(const InnermostBody &Body,
                                    const BodyPlan &Plan,
                                    unsigned LoopLanes) const {
  Demand D;
  for (auto [V, P] : zip(Body.Leaves, Plan.Parts)) {
    double Passes = V.Volume / LoopLanes;
    for (const Axis &A :
         Body.Tile ? ArrayRef(Body.Tile->Axes) : ArrayRef<Axis>())
      Passes *=
          maskedSlowdown(V, *Body.Tile, A) /
          std::min(double(A.Step),
                   count(V.Leaf->Stmt, A.At.at(V.Leaf->Stmt).Dim.value()));
    D.Passes = std::max(D.Passes, Passes);
    if (Body.Tile && P.Lanes < Body.Tile->Lanes)
      Passes *= LaneByLaneSlowdown * Body.Tile->Lanes;
    // Scalar code skips what is guarded, and that may well be nearly all.
    if (P.Lanes == 1)
      Passes *= V.P->Frequency;
    else if (Plan.SharesGuards && Plan.Parts.back().Segment == 0 &&
             Plan.Parts.size() > 1)
      Passes *= std::min(1.0, LaneGuardFactor * V.P->Frequency);

    if (When.AsWritten && LoopLanes == 1)
      Passes /= packOf(Body);

    bool Widens = LoopLanes > 1 && !Body.Tile && V.P->SumsNarrowly;
    if (Widens) {
      D.Arithmetic[Feature::IntegerOp] += Passes * WideningSumOps;
      D.FrontEnd[Feature::Instruction] += Passes * WideningSumOps;
    }
    for (auto [Op, Copies] : zip(V.P->Arithmetic, P.Operations)) {
      if (Widens)
        break;
      // Each lane is taken out, and the vectors wait in memory for its call.
      if (Op.Kind == Feature::LibraryCall && P.Lanes > 1) {
        double Calls = Passes * Copies * P.Lanes * V.P->Frequency;
        D.Arithmetic[Op.Kind] += Calls;
        D.Stalls[Feature::CallLane] += Calls;
        continue;
      }
      bool IsPlain = Op.Kind == Feature::WideMultiply && P.Lanes == 1;
      D.Arithmetic[IsPlain ? Feature::Multiply : Op.Kind] += Passes * Copies;
      D.FrontEnd[Feature::Instruction] += Passes * Copies;
    }
    for (const BodyPlan::Transfer &T : P.Transfers)
      if (T.Copies > 0 && !T.InRegisters)
        countTransfer(Body, Plan, P, T, Passes, D);
    if (V.P->Guarded && !V.P->OnlyRuns && P.Lanes == 1 &&
        &P == &Plan.Parts[P.Segment])
      D.Arithmetic[Feature::Branch] += Passes * P.Copies;
    // The source chooses an address instead.
    if (P.Lanes == 1 && !When.AsWritten)
      D.Arithmetic[Feature::Branch] += Passes * P.Copies * V.P->Picks;
    if (testsLanes(V, Body))
      D.FrontEnd[Feature::LaneTest] += Passes;
  }
  if (const SourceLoop *Old = When.AsWritten ? sourceOf(S, Body) : nullptr)
    D.Arithmetic[Feature::IntegerDivide] += D.Passes * Old->Divisions;
  D.FrontEnd[Feature::Instruction] +=
      LoopInstructions * D.Passes / (LoopLanes > 1 ? Interleaving : 1);
  if (Body.Tile && Body.Tile->Lanes == 1)
    D.Loads[Feature::Load] +=
        D.Passes * std::max(0.0, rowsOf(S, Plan) - AddressRegisters);
  if (Body.Tile)
    D.Stalls[Feature::Spill] =
        D.Passes *
        std::max(0.0, Plan.LiveRegisters - RegisterShare * M.Registers);
  return D;
}

/// What one pass must wait for the one before.
Features Estimate::criticalPath(const InnermostBody &Body,
                                const BodyPlan &Plan) const {
  using Transfer = BodyPlan::Transfer;
  Features Longest;
  for (const BodyPlan::Recurrence &R : Plan.Recurrences) {
    const Transfer &Read = Plan.Parts[R.PartId].Transfers[R.TransferId];
    Features Chain(Feature::ChainCycle,
                   Body.Leaves[R.PartId].P->Latency[Read.Of->NodeId]);
    bool InRuns = Read.K == Transfer::Transposed;
    if (R.ThroughMemory)
      Chain[Feature::ChainReload] = InRuns ? HeldRunShare : 1;
    if (R.ThroughMemory && Read.K > Transfer::Relayed)
      Chain[Feature::ChainGather] = InRuns ? 1.0 / Plan.RunLength : 1;
    double Share = 1;
    if (const BodyPlan::Part &P = Plan.Parts[R.PartId];
        P.Lanes == 1 && P.In.Of->Guarded)
      Share = Body.Leaves[R.PartId].P->Frequency /
              (When.Cautious && When.AsWritten ? LuckyGuards : 1);
    Longest = M.Costs.slower(Longest, Chain * (R.Length * Share));
  }
  return Longest;
}

/// All passes through \p Body, if LLVM gives its loop \p LoopLanes.
Features Estimate::inLanes(const InnermostBody &Body,
                           unsigned LoopLanes) const {
  const Weights &W = M.Costs;
  BodyPlan Plan = planOf(Body, LoopLanes);
  Demand D = demandOf(Body, Plan, LoopLanes);
  Features Total = D.total(W);
  if (!Body.Loop)
    return Total;

  bool Lucky = When.Cautious && When.AsWritten;
  double Entries = D.Passes * LoopLanes / Body.Trips;
  if (!Body.Loop->Parallel && LoopLanes == 1) {
    // Short chains overlap with those of the next iteration further out.
    double Instructions =
        W.price(D.FrontEnd) / W.Cycles[Feature::Instruction] / Entries;
    double Exposed =
        std::min(1.0, Instructions / W.Window / (Lucky ? LuckyWindow : 1));
    bool Ends = endingLoopOf(S, *Body.Loop);
    Total = W.slower(Total, criticalPath(Body, Plan) *
                                (D.Passes * (Ends && !Lucky ? 1 : Exposed)));
    if (Ends)
      Total = Total * (Body.Tile ? DivergenceSlowdown : 1) +
              Features(Feature::SuddenExit, Entries);
  }
  const LeafState &First = Body.Leaves[0];
  bool IsGroup =
      !When.AsWritten && LoopLanes > 1 && First.P->InGroup &&
      Body.Loop->Axes[0].At.at(First.Leaf->Stmt).Dim == First.Free.size() - 1;
  if (IsGroup || (Lucky && Body.Trips < ShortLoops::Below)) {
    Total[Feature::UnrolledEntry] += Entries;
  } else {
    // A vector loop leaves half a vector to its remainder.
    double Remainder = std::min(LoopLanes / 2.0, MaxRemainder);
    if (LoopLanes > 1)
      Total += Total * (Entries / D.Passes * Remainder) +
               Features(Feature::VectorEntry, Entries);
    Total[Feature::LoopEntry] += Entries;
  }
  if (When.Cautious && (Body.Tile || Body.Leaves[0].Leaf->Instances))
    Total[Feature::TileBounds] += Entries;
  return Total;
}

/// Nothing unless the loop of \p Body has lanes, and can use them.
std::optional<Features> Estimate::vectorLoop(const InnermostBody &Body) const {
  unsigned Lanes = Body.Loop && !When.AsWritten ? Body.Loop->Lanes : 1;
  if (Lanes == 1 || Body.Trips < Lanes)
    return std::nullopt;
  BodyPlan Plan = planOf(Body, Lanes);
  std::optional<Windows> Loads =
      Windows::of(S, Plan, Body.Tile ? Body.Tile->Axes[0].Step : 1);
  if (!Loads)
    return std::nullopt;
  for (const Windows::Use &Read : make_first_range(Loads->Places))
    Plan.Parts[Read.PartId].Transfers[Read.TransferId].Copies = 0;
  Demand D = demandOf(Body, Plan, Lanes);
  D.Stores[Feature::UnalignedStore] = 0;
  for (const Windows::Window &W : Loads->All) {
    double All = D.Passes * double(W.Offsets.size()),
           Aside = All - D.Passes * double(W.Offsets.count(0));
    D.Loads[Feature::Load] += W.Slides ? D.Passes : All;
    (W.Slides ? D.Arithmetic[Feature::WindowShift]
              : D.Loads[Feature::UnalignedLoad]) += Aside;
    D.FrontEnd[Feature::Instruction] += W.Slides ? D.Passes + Aside : All;
  }
  // The ends repeat a vector, and one more where windows slide.
  double Entries = D.Passes * Lanes / Body.Trips;
  Features Total =
      D.total(M.Costs) * (1 + (1 + Loads->anySlides()) * Lanes / Body.Trips);
  Total[Feature::LoopEntry] += Entries;
  if (When.Cautious && Body.Tile)
    Total[Feature::TileBounds] += Entries;
  return Total;
}

Features Estimate::body(const InnermostBody &Body) const {
  if (std::optional<Features> Own = vectorLoop(Body))
    return *Own;
  bool IsPolished =
      When.AsWritten || (Body.Tile && (Body.Tile->Lanes > 1 || !Body.Loop ||
                                       !Body.Loop->Parallel));
  Features Scalar = inLanes(Body, 1) * (IsPolished ? 1 : UnpolishedSlowdown);
  unsigned Lanes = UINT_MAX;
  for (const LeafState &V : Body.Leaves)
    Lanes = std::min(Lanes, M.lanes(V.P->Bits));
  if (Body.Trips < LeastVectors * Lanes || !isVectorizedByLlvm(Body))
    return Scalar;
  Features Vector = inLanes(Body, Lanes);
  return M.Costs.price(Vector) < M.Costs.price(Scalar) ? Vector : Scalar;
}

/// A register tile without loops. Its ordered statements are a scalar loop that
/// overlaps with the vectors of the next step.
Features Estimate::innerLanes(const InnermostBody &Body) const {
  Features All = inLanes(Body, 1);
  All[Feature::LoopEntry] += Body.Leaves[0].Volume / Body.Trips;
  SmallVector<LeafState, 4> Ordered;
  for (const LeafState &V : Body.Leaves)
    if (V.Leaf->Turns != LaneOrder::Together)
      Ordered.emplace_back(V).InTile.clear();
  if (Ordered.empty())
    return All;
  Features Scalar = inLanes({Ordered, nullptr, Body.Tile, Body.Trips}, 1);
  if (Ordered[0].Leaf->Turns == LaneOrder::InTurn)
    return M.Costs.slower(All, Scalar);
  auto Step = double(Body.Tile->Axes[0].Step);
  All[Feature::Branch] += Ordered[0].Volume / Step;
  return All + Scalar * std::min(1.0, RecordShare + Step / Body.Trips);
}

} // namespace polyloom
