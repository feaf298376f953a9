// The throughput and the latency of innermost loops and of contractions.

#include "Estimate.h"

#include "polyloom/Model/Operands.h"

#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace polyloom {

/// What a register tile or a part of a panel spends on its bounds and
/// addresses.
constexpr double BoundsCycles = 30;
constexpr double LoopCycles = 6, TlbEntries = 64, WindowOps = 120;

/// The cycles that one iteration must wait for the one before.
double Estimate::recurrence(ArrayRef<Visitor> Body, const Coverage &C) const {
  double Longest = 0;
  for (const Visitor &V : Body) {
    std::optional<unsigned> Dim = C.Loop->Axes[0].At.at(V.Leaf->Stmt).Dim;
    for (const AccessPattern &Read : drop_end(V.P->Accesses))
      for (const Visitor &W : Body) {
        const AccessPattern &Write = W.P->Accesses.back();
        if (!Dim || Write.ArrayId != Read.ArrayId ||
            Write.Factors != Read.Factors)
          continue;
        bool Moves = Read.Moves >> *Dim & 1, Near = true;
        for (auto [Row, X, Y] : zip(Read.Factors, Read.Offsets, Write.Offsets))
          Near &= Row[*Dim] ? (Y - X) * Row[*Dim] > 0 : X == Y;
        if (!Near)
          continue;
        // LLVM itself carries the value of the last iteration in a register.
        bool Held = InRegisters[Read.ArrayId] || V.Promoted ||
                    (Moves ? !C.Block : When.AsWritten);
        double Chain = Read.Latency + (Held ? 0 : 4);
        // Lanes that lie apart are stored and gathered one by one.
        if (!Held && C.Block && C.Block->Lanes > 1 &&
            !(Read.Adjacent >>
                  C.Block->Axes.back().At.at(V.Leaf->Stmt).Dim.value() &
              1))
          Chain +=
              Moves && !V.P->Guarded && C.Block->Axes.size() == 1 &&
                      Read.Adjacent >> *Dim & 1
                  ? 12.0 / runLength(unsigned(8 * Read.Bytes), C.Block->Lanes) -
                        2
                  : 12;
        for (const Axis &A :
             C.Block ? ArrayRef(C.Block->Axes) : ArrayRef<Axis>())
          if (!(Read.Moves >> A.At.at(V.Leaf->Stmt).Dim.value() & 1))
            Chain *= double(A.Step);
        Longest = std::max(Longest, Chain);
      }
  }
  return Longest;
}

/// By how much the steps of \p A that the domain cuts slow a register tile
/// down.
double Estimate::maskedShare(const Visitor &V, const ScheduleNode &Block,
                             const Axis &A, bool InLanes) const {
  unsigned Stmt = V.Leaf->Stmt, Dim = A.At.at(Stmt).Dim.value();
  auto Step = double(A.Step);
  double Cut = Step / count(Stmt, Dim), Steps = When.Cautious ? 1 : 0.5;
  double Slowdown = !InLanes ? 1 : M.HasMasks ? 2 : Block.Lanes;
  for (const AccessPattern &T : V.P->Accesses)
    if (T.Piecewise && T.Moves >> Dim & 1) {
      Steps = 2;
      Slowdown = InLanes ? 4.0 * Block.Lanes : 3;
    }
  // Masked lanes that lie apart, or are narrower than a word, are loaded and
  // stored one by one.
  bool Often = !V.P->Coupled.empty() || (When.Cautious && Cut > 0.25);
  if (InLanes && Often && any_of(V.P->Accesses, [&](const AccessPattern &T) {
        bool Narrow = When.Cautious && T.Bytes < 4 && M.VectorBits < 512;
        return (T.Moves & (Narrow ? ~0U : ~T.Adjacent)) >> Dim & 1 &&
               !InRegisters[T.ArrayId];
      }))
    Slowdown = std::max(Slowdown, When.Cautious ? Block.Lanes : 3.5);
  double Share = 0;
  for (const StatementInfo::Coupling &Bound : V.P->Coupled) {
    if (!(Bound.Dims >> Dim & 1))
      continue;
    unsigned Other = Log2_32(Bound.Dims & ~(1U << Dim));
    if (Bound.Binds && V.Free[Other] == 1 && Other > Dim)
      Share += Step / count(Stmt, Other);
    else
      Steps = std::max(Steps, When.Cautious ? 2.5 : 1.5);
  }
  return 1 +
         (Share + std::min(When.Cautious ? 2.0 : 1.0, Steps * Cut)) * Slowdown;
}

/// Whether each call of \p V in \p Block must test which lanes have work.
static bool testsLanes(const Visitor &V, const ScheduleNode &Block,
                       const ScheduleNode &Loop) {
  const Position &Inner = Loop.Axes[0].At.at(V.Leaf->Stmt);
  return Inner.Dim && any_of(Block.Axes, [&](const Axis &A) {
           unsigned Dim = A.At.at(V.Leaf->Stmt).Dim.value();
           return Inner.Factors[Dim] || any_of(V.P->Coupled, [&](auto &Bound) {
                    return Bound.Binds && Bound.Dims >> Dim & 1 &&
                           Bound.Dims >> *Inner.Dim & 1;
                  });
         });
}

/// The cycles for all executions of the leaves in \p Body, which run together.
double Estimate::body(ArrayRef<Visitor> Body, Coverage C, double Trips) const {
  bool Checked = When.AsWritten && !When.Cautious &&
                 any_of(S.Assumptions,
                        [](auto &A) { return A.K == Assumption::InBounds; });
  // In a skewed tile each call tests which of its lanes have work.
  std::function<bool(const ScheduleNode &)> HasSkew =
      [&](const ScheduleNode &N) {
        return any_of(N.Axes,
                      [&](const Axis &A) {
                        auto Found = A.At.find(Body[0].Leaf->Stmt);
                        return Found != A.At.end() && Found->second.Dim &&
                               !Found->second.isPlain();
                      }) ||
               any_of(N.Children, [&](const ScheduleTree &Child) {
                 return HasSkew(*Child);
               });
      };
  bool Skewed = C.Block && HasSkew(*C.Block);
  unsigned Bits = 8;
  bool Vectorizes = C.Loop && !Checked && !(C.Block && C.Block->Lanes > 1);
  for (const Visitor &V : Body) {
    Bits = std::max(Bits, V.P->Bits);
    Vectorizes =
        Vectorizes && V.P->LoopVectorizable &&
        !(C.Block && (Skewed || testsLanes(V, *C.Block, *C.Loop))) &&
        (C.Loop->Parallel || (V.P->Reorderable && V.Promoted) ||
         (V.P->Reorderable && InRegisters[V.P->Accesses.back().ArrayId]));
    for (const AccessPattern &T : V.P->Accesses)
      Vectorizes &= !(When.AsWritten && (T.Piecewise || T.Divides));
    for (unsigned Loop : S.Statements[V.Leaf->Stmt].Loops)
      Vectorizes &= !(When.AsWritten && S.Loops[Loop].IsPart);
  }

  auto Cycles = [&](unsigned LoopLanes) {
    double Arithmetic = 0, Loads = 0, Stores = 0, Ops = 2, Passes = 0, Held = 0,
           Stalls = 0;
    SmallDenseSet<unsigned, 32> Done;
    for (const Visitor &V : Body) {
      unsigned Stmt = V.Leaf->Stmt;
      auto Bit = [&](const Axis &A) {
        return A.At.at(Stmt).Dim ? 1U << *A.At.at(Stmt).Dim : 0;
      };
      unsigned Inner = C.Loop ? Bit(C.Loop->Axes[0]) : 0;
      unsigned Lanes = LoopLanes, Across = LoopLanes > 1 ? Inner : 0, Tiled = 0;
      double Covered = LoopLanes, Waste = 1;
      SmallVector<std::pair<unsigned, double>, 2> Unrolled;
      for (const Axis &A :
           C.Block ? ArrayRef(C.Block->Axes) : ArrayRef<Axis>()) {
        bool InLanes = C.Block->Lanes > 1 && &A == &C.Block->Axes.back();
        if (InLanes)
          std::tie(Lanes, Across) = std::pair(C.Block->Lanes, Bit(A));
        auto Step = double(A.Step);
        Unrolled.push_back({Bit(A) | V.Dragged[Unrolled.size()].second,
                            InLanes ? Step / Lanes : Step});
        Tiled |= Bit(A);
        double Count = count(Stmt, A.At.at(Stmt).Dim.value());
        Covered *= std::min(Step, Count);
        Waste *= maskedShare(V, *C.Block, A, InLanes);
      }
      auto Copies = [&](unsigned Moves) {
        double Count = 1;
        for (auto [Bits, Times] : Unrolled)
          Count *= Moves & Bits ? Times : 1;
        return Count;
      };
      double Weight = V.Volume * Waste / Covered;
      Passes = std::max(Passes, Weight);
      if (Lanes > 1 && C.Block && !V.P->TileVectorizable &&
          C.Block->Lanes > 1) {
        Weight *= 1.2 * std::exchange(Lanes, 1);
        Across = 0;
      }
      // Scalar code skips what is guarded, and that may well be nearly all.
      if (Lanes == 1)
        Weight *= V.P->Frequency;
      auto Hoisted = [&](unsigned Moves) { return Inner && !(Moves & Inner); };
      unsigned Own = V.P->Accesses.back().Moves;
      for (const StatementInfo::Work &W : V.P->Arithmetic)
        if ((!Hoisted(W.Moves) || (W.Moves & Own) == Own) &&
            Done.insert(W.Number).second) {
          // What follows from the cell's last value is new in each time step.
          double Times = Weight * Copies(W.Moves == Own ? ~0U : W.Moves);
          Arithmetic += Times * W.Cycles;
          Ops += Times;
        }
      for (const AccessPattern &T : V.P->Accesses) {
        if (!T.Writes && !Done.insert(T.Number).second)
          continue;
        bool InPlace = T.ArrayId == V.P->Accesses.back().ArrayId &&
                       T.Factors == V.P->Accesses.back().Factors;
        if (InRegisters[T.ArrayId] ||
            (InPlace && (V.Promoted || When.AsWritten) && Hoisted(T.Moves))) {
          Held += T.Writes ? Copies(T.Moves) : 0;
          continue;
        }
        double Count = Weight * Copies(T.Moves) * (Hoisted(T.Moves) ? 0.3 : 1);
        bool Scattered = T.Moves & Across && !(T.Adjacent & Across);
        // Walking down a column defeats the prefetcher, and then the TLB.
        // Stores that miss also wait for each other.
        if (Inner && Stalled &&
            any_of(
                drop_end(T.Factors, !T.Factors.empty()),
                [&](const auto &Row) { return Row[countr_zero(Inner)] != 0; }))
          Stalls += Weight * (Scattered && !C.Block ? Lanes : 1) *
                    (T.Writes ? (Trips > TlbEntries ? 2 : 8) : 1) *
                    (Trips > TlbEntries ? 1.5
                     : Trips > 6        ? 0.3
                                        : 0);
        if (Scattered && !T.Writes && T.Interleaved & Across) {
          Count *= 3;
          Arithmetic += Count * 0.5;
        } else if (Scattered && C.Block && T.Adjacent & Inner &&
                   !V.P->Guarded &&
                   (C.Block->Axes.size() == 1 ||
                    !S.Arrays[T.ArrayId].Written)) {
          double Run = runLength(unsigned(8 * T.Bytes), Lanes);
          Arithmetic +=
              Count * (0.35 * std::log2(Run) + 0.25 * (Lanes / Run - 1));
          Ops += Count * (std::log2(Run) + Lanes / Run);
          Count *= Lanes / Run;
        } else if (Scattered) {
          Count *= Lanes;
          Arithmetic += Count * (T.Writes ? 0.8 : 0.4);
        } else if (V.P->Guarded && Lanes > 1 && T.Writes) {
          Count *= M.HasMasks ? 8 : 2 * Lanes;
        }
        // Of the vectors that LLVM loads, every other one straddles two lines.
        (T.Writes ? Stores : Loads) += Count * (LoopLanes > 1 ? 1.4 : 1);
        Ops += Count * (When.AsWritten && T.Piecewise ? 6
                        : When.AsWritten && T.Divides ? 3
                        : Checked                     ? 1.5
                                                      : 1);
      }
      if (V.P->Guarded && Lanes == 1)
        Arithmetic += Weight * Copies(Tiled) * 2;
      if (C.Block && C.Loop && testsLanes(V, *C.Block, *C.Loop))
        Ops += Weight * 4;
    }
    Ops += 2 * Passes;
    double Total = std::max({Arithmetic, Loads / 2, Stores, Ops / 4.5}) +
                   0.1 * (Arithmetic + Loads / 2 + Stores) + Stalls;
    if (C.Block && Held > 0.8 * M.Registers)
      Total += Passes * (Held - 0.8 * M.Registers);
    if (!C.Loop)
      return Total;
    if (!C.Loop->Parallel && LoopLanes == 1) {
      // Short chains overlap with those of the next iteration further out.
      double Exposed = std::min(
          1.0, Trips * Ops / Passes /
                   (WindowOps * (When.Cautious && When.AsWritten ? 2 : 1)));
      Total = std::max(Total, Passes * recurrence(Body, C) * Exposed);
    }
    // A vector loop is entered through checks and left through a remainder.
    double Entry =
        LoopCycles + (LoopLanes > 1 ? 6 + Total / Passes * LoopLanes / 2 : 0);
    // The source has an unrolled copy for short loops.
    if (When.Cautious && When.AsWritten && Trips < 8)
      Entry = 1;
    if (When.Cautious && (C.Block || Body[0].Leaf->Instances))
      Entry += BoundsCycles;
    return Total + Passes * LoopLanes / Trips * Entry;
  };
  unsigned Lanes = M.lanes(Bits);
  // LLVM has had all of its passes to polish the scalar code of the source.
  double Scalar =
      Cycles(1) * (When.AsWritten || (C.Block && (C.Block->Lanes > 1 ||
                                                  !C.Loop || !C.Loop->Parallel))
                       ? 1
                       : 1.25);
  return Vectorizes && Trips >= 2 * Lanes ? std::min(Scalar, Cycles(Lanes))
                                          : Scalar;
}

double Estimate::contraction(const Visitor &V) const {
  const ScheduleNode::Product &P = V.Leaf->Shape;
  double Rows = V.Free[P.Row], Columns = V.Free[P.Column],
         Depth = V.Free[P.Depth];
  auto Steps = [](double Count, int64_t Step) {
    return std::ceil(Count / double(Step));
  };
  unsigned Both = 1U << P.Row | 1U << P.Column;
  double PerVector = 0, RowPack = 0.5, ColumnPack = 0.5;
  for (const StatementInfo::Work &W : V.P->Arithmetic)
    ((W.Moves & Both) == Both  ? PerVector
     : W.Moves >> P.Column & 1 ? ColumnPack
                               : RowPack) += W.Cycles;
  for (const AccessPattern &T : V.P->Accesses)
    if ((T.Moves & Both) != Both)
      (T.Moves >> P.Column & 1 ? ColumnPack : RowPack) += 1;
  double Tiles = Steps(Rows, P.TileRows) * Steps(Columns, P.TileColumns);
  auto Cells = double(P.TileRows * P.TileColumns);
  double Vectors = Cells / V.Leaf->Lanes;
  bool Adjacent = V.P->Accesses.back().Adjacent >> P.Column & 1;
  double Edges = Steps(Rows, P.TileRows) + Steps(Columns, P.TileColumns);
  double Once = 400 +
                Tiles * Depth * std::max(Vectors * PerVector, 4.0) * 1.08 +
                Steps(Depth, P.BlockDepth) *
                    (Tiles * (40 + (Adjacent ? 3 * Vectors : 3 * Cells)) +
                     Edges * Cells * (When.Cautious ? 4 : 3)) +
                Depth * (Columns * ColumnPack +
                         Rows * RowPack * Steps(Columns, P.BlockColumns));
  // Along a diagonal, each cell takes some of its steps alone.
  if (When.Cautious && (V.Leaf->Instances || !V.P->Coupled.empty()))
    Once += 300 + Edges * Cells * double(P.TileRows);
  return Once * V.Volume / (Rows * Columns * Depth);
}

} // namespace polyloom
