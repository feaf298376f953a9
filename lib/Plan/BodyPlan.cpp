#include "polyloom/Plan/BodyPlan.h"

#include "polyloom/Model/Operands.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallSet.h"

#include <numeric>

using namespace llvm;

namespace polyloom {

/// The most operations that a run may be unrolled into.
constexpr size_t MaxRunOperations = 700;
/// The most nodes that run with a mask even if it is empty.
constexpr size_t MaxUnskippedNodes = 24;
/// Vector units shuffle quickly within groups of so many bits.
constexpr unsigned ShuffleBits = 128;

void keepPosition(Direction &Step, const Position &Inner) {
  if (Inner.Dim)
    Step[*Inner.Dim] = -std::inner_product(
        Inner.Factors.begin(), Inner.Factors.end(), Step.begin(), int64_t(0));
}

static unsigned movedBy(ArrayRef<int64_t> Step) {
  unsigned Bits = 0;
  for (auto [Dim, Move] : enumerate(Step))
    Bits |= unsigned(Move != 0) << Dim;
  return Bits;
}

const BodyPlan::Transfer &BodyPlan::Part::readBy(unsigned NodeId) const {
  return *find_if(Transfers,
                  [&](const Transfer &T) { return T.Of->NodeId == NodeId; });
}

static BodyPlan::Transfer::Kind kindOf(std::optional<int64_t> Stride,
                                       bool Writes, bool Masked) {
  using Transfer = BodyPlan::Transfer;
  if (Stride == 0 && !Writes)
    return Transfer::Broadcast;
  if (Stride == 1 || (Stride == -1 && !(Writes && Masked)))
    return Transfer::Contiguous;
  int64_t Distance = std::abs(Stride.value_or(0));
  return Distance > 1 && Distance <= MaxInterleaving && !Writes && !Masked
             ? Transfer::Interleaved
             : Transfer::Gathered;
}

/// A jump that is hard to foresee takes longer than a few operations. But some
/// accesses are only safe if a lane runs, and masked stores are slow.
static bool isWorthSkipping(const Scop &S, const BodyPlan::Part &P) {
  using Transfer = BodyPlan::Transfer;
  auto IsCheap = [&](const Transfer &T) {
    if (T.Of->When == AccessPattern::InGuard && !P.In.Of->IsLazy)
      return true;
    return !T.Of->Writes && P.In.Of->Nodes <= MaxUnskippedNodes &&
           S.Arrays[T.Of->ArrayId].K != Array::Rows &&
           (T.K == Transfer::Contiguous || T.K == Transfer::Relayed);
  };
  return P.In.Of->SetsErrno || any_of(P.Transfers, [&](const Transfer &T) {
           return !T.InRegisters && !IsCheap(T);
         });
}

BodyPlan::BodyPlan(const Scop &S, ArrayRef<Member> Members,
                   const ScheduleNode *Tile, unsigned Lanes,
                   function_ref<const Storage &(unsigned)> PlaceOf,
                   const Relays *Passed) {
  bool InTileLanes = Tile && Tile->Lanes > 1;
  for (const Member &M : Members) {
    bool OneByOne = M.Turns == LaneOrder::InTurn ||
                    (InTileLanes && !M.Of->TileVectorizable &&
                     M.Turns != LaneOrder::Tested);
    Part &P = Parts.emplace_back(Part{M, OneByOne ? 1 : Lanes});
    unsigned Varying = movedBy(M.Across);
    P.Diverges = M.Of->GuardMoves & Varying;
    const AccessPattern &Cell = M.Of->Accesses.back();
    for (const AccessPattern &A : M.Of->Accesses) {
      const Storage *Place = S.Arrays[A.ArrayId].K == Array::Temporary
                                 ? &PlaceOf(A.ArrayId)
                                 : nullptr;
      Transfer &T = P.Transfers.emplace_back(Transfer{&A, Transfer::Broadcast});
      T.Invariant = M.Inner && !(A.Moves >> *M.Inner & 1);
      T.InRegisters = (Place && Place->InRegisters) ||
                      (M.Promoted && T.Invariant && A.ArrayId == Cell.ArrayId &&
                       A.Factors == Cell.Factors);
      if (Lanes == 1)
        continue;
      std::optional<int64_t> Stride = A.stride(M.Across, Place, Tile);
      T.Masked = M.Ragged || A.Conditions & Varying;
      T.K = kindOf(Stride, A.Writes, T.Masked);
      T.Stride = Stride.value_or(0);
    }
  }
  countCopies(Tile);
  findSegments();
  if (Passed)
    relay(*Passed);
  if (InTileLanes && none_of(Members, std::mem_fn(&Member::Ragged))) {
    transposeRows(S, *Tile);
    SharesGuards = Tile->Axes.size() == 1;
  }
  for (MutableArrayRef Rest(Parts); SharesGuards && !Passed && !Rest.empty();) {
    size_t Count =
        find_if(Rest,
                [&](const Part &P) { return P.Segment != Rest[0].Segment; }) -
        Rest.begin();
    if (Rest[0].Lanes > 1 && Rest[0].In.Turns == LaneOrder::Together)
      findStructures(S, Rest.take_front(Count));
    Rest = Rest.drop_front(Count);
  }
  for (Part &P : Parts)
    P.IsSkipped = isWorthSkipping(S, P);
  findRecurrences(Tile);
}

void BodyPlan::relay(const Relays &Passed) {
  for (auto [Index, P] : enumerate(Parts))
    for (Transfer &T : P.Transfers) {
      auto Read = Passed.Reads.find({Index, T.Of->NodeId});
      if (T.Of->Writes && Passed.Writes.count(Index)) {
        T.Passed = Passed.Writes.at(Index);
        T.Replaced = true;
      } else if (!T.Of->Writes && Read != Passed.Reads.end()) {
        T.K = Transfer::Relayed;
        T.Passed = Read->second;
        LiveRegisters += T.Copies * double(T.Passed.Steps > 0);
      }
    }
}

void BodyPlan::countCopies(const ScheduleNode *Tile) {
  SmallDenseSet<unsigned, 32> Computed;
  for (Part &P : Parts) {
    SmallVector<std::pair<unsigned, double>, 2> Unrolled;
    for (auto [Index, Step] : enumerate(P.In.InTile))
      Unrolled.push_back(
          {movedBy(Step),
           double(Tile->Axes[Index].Step) /
               (&Step == &P.In.InTile.back() ? Tile->Lanes : 1)});
    auto Copies = [&](unsigned Moves) {
      double Count = 1;
      for (auto [Bits, Times] : Unrolled)
        Count *= Moves & Bits ? Times : 1;
      return Count;
    };
    P.Copies = Copies(~0U);
    // What follows from the cell's last value is new in each time step.
    unsigned Cell = P.In.Of->Accesses.back().Moves;
    for (const StatementBody::Operation &Op : P.In.Of->Arithmetic) {
      bool Stays = !P.In.Inner || Op.Moves >> *P.In.Inner & 1 ||
                   (Op.Moves & Cell) == Cell;
      P.Operations.push_back(Stays && Computed.insert(Op.Number).second
                                 ? Copies(Op.Moves == Cell ? ~0U : Op.Moves)
                                 : 0);
    }
    for (Transfer &T : P.Transfers) {
      if (T.Of->Writes ? P.In.Turns != LaneOrder::Tested
                       : Computed.insert(T.Of->Number).second)
        T.Copies = Copies(T.Of->Moves);
      if (T.Of->Writes && T.InRegisters)
        LiveRegisters += T.Copies;
    }
  }
}

unsigned BodyPlan::runLengthOf(const AccessPattern &A, unsigned Lanes) {
  unsigned Bits = A.Ty->getScalarSizeInBits();
  return Bits < 8 ? 1 : std::min(Lanes, ShuffleBits / Bits);
}

std::optional<int64_t> BodyPlan::distanceInRow(const Member &P,
                                               const AccessPattern &A,
                                               const Member &Q,
                                               const AccessPattern &B) {
  if (A.ArrayId != B.ArrayId || A.Ty != B.Ty || P.Site != Q.Site ||
      P.InTile != Q.InTile || P.Inner != Q.Inner || A.Factors != B.Factors ||
      A.Symbolic != B.Symbolic || A.Listed != B.Listed ||
      A.Entries != B.Entries ||
      !equal(drop_end(A.Offsets), drop_end(B.Offsets)))
    return std::nullopt;
  return A.Offsets.back() - B.Offsets.back();
}

void BodyPlan::transposeRows(const Scop &S, const ScheduleNode &Tile) {
  SmallVector<std::pair<const Member *, const AccessPattern *>, 4> Firsts;
  SmallVector<Transfer *, 8> Fitting;
  // Stores are held back, so a written array must be touched in no other way.
  SmallSet<unsigned, 8> Written, Unfit;
  size_t Size = 0;
  auto LengthFor = [&](const AccessPattern &A) {
    return runLengthOf(A, Tile.Lanes);
  };
  for (Part &P : Parts) {
    const Member &M = P.In;
    Size += M.Of->Nodes;
    Written.insert(M.Of->Accesses.back().ArrayId);
    for (Transfer &T : P.Transfers) {
      const AccessPattern &A = *T.Of;
      if (T.K == Transfer::Relayed)
        continue;
      if (T.K != Transfer::Gathered || T.Replaced || T.Stride ||
          T.InRegisters || !M.Inner || !(A.Adjacent >> *M.Inner & 1) ||
          A.Cells > 1 || (A.Listed && S.Arrays[A.ArrayId].Written) ||
          M.Of->Branches || P.Lanes == 1 ||
          S.Arrays[A.ArrayId].K == Array::Temporary || LengthFor(A) < 2) {
        Unfit.insert(A.ArrayId);
        continue;
      }
      for (T.Row = 0; T.Row < Rows.size(); ++T.Row) {
        auto [By, First] = Firsts[T.Row];
        if (std::optional<int64_t> Cells = distanceInRow(M, A, *By, *First)) {
          T.Ahead = *Cells * Rows[T.Row].Sign;
          break;
        }
      }
      if (T.Row == Rows.size()) {
        if (any_of(make_second_range(Firsts),
                   [&](auto *First) { return First->ArrayId == A.ArrayId; }))
          Unfit.insert(A.ArrayId);
        Rows.push_back({A.Factors.back()[*M.Inner]});
        Firsts.push_back({&M, &A});
      }
      if (Tile.Axes.size() > 1 ||
          (A.Writes && std::exchange(Rows[T.Row].Write, T.Ahead)))
        Unfit.insert(A.ArrayId);
      Fitting.push_back(&T);
    }
  }
  erase_if(Fitting, [&](const Transfer *T) {
    return Unfit.contains(T->Of->ArrayId) && Written.contains(T->Of->ArrayId);
  });

  RunLength = Fitting.empty() ? 1 : Tile.Lanes;
  for (const Transfer *T : Fitting)
    RunLength = std::min(RunLength, LengthFor(*T->Of));
  for (const Axis &A : Tile.Axes)
    Size *= A.Step;
  while (RunLength > 1 && Size / Tile.Lanes * RunLength > MaxRunOperations)
    RunLength /= 2;
  if (RunLength > 1)
    for (Transfer *T : Fitting)
      T->K = Transfer::Transposed;
}

/// Whether \p Read takes what \p Write stored a few steps of \p Dim before.
static bool follows(const AccessPattern &Read, const AccessPattern &Write,
                    unsigned Dim) {
  if (Read.Factors != Write.Factors)
    return false;
  return all_of(zip(Read.Factors, Read.Offsets, Write.Offsets), [&](auto Each) {
    auto [Row, From, To] = Each;
    return Row[Dim] ? (To - From) * Row[Dim] > 0 : From == To;
  });
}

void BodyPlan::findRecurrences(const ScheduleNode *Tile) {
  SmallDenseMap<unsigned, SmallVector<const AccessPattern *, 1>> Writes;
  for (const Part &P : Parts)
    Writes[P.In.Of->Accesses.back().ArrayId].push_back(
        &P.In.Of->Accesses.back());
  for (auto [PartId, P] : enumerate(Parts))
    for (auto [TransferId, T] : enumerate(drop_end(P.Transfers))) {
      const AccessPattern &Read = *T.Of;
      std::optional<unsigned> Dim = P.In.Inner;
      bool IsRelayed = T.K == Transfer::Relayed;
      if (IsRelayed && T.Passed.Steps == 1)
        Recurrences.push_back(
            {unsigned(PartId), unsigned(TransferId), T.Passed.Lanes > 0, 1});
      if (!Dim || IsRelayed ||
          none_of(Writes[Read.ArrayId], [&](const AccessPattern *Write) {
            return follows(Read, *Write, *Dim);
          }))
        continue;
      double Length = 1;
      for (auto [Index, Step] : enumerate(P.In.InTile))
        if (!(Read.Moves & movedBy(Step)))
          Length *= double(Tile->Axes[Index].Step);
      // LLVM itself carries the value of the last iteration in a register.
      bool Held = T.InRegisters || P.In.Promoted || (!T.Invariant && !Tile);
      Recurrences.push_back(
          {unsigned(PartId), unsigned(TransferId), !Held, Length});
    }
}

} // namespace polyloom
