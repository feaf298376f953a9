#include "Team.h"

using namespace llvm;

namespace polyloom {

/// Pieces of at least so many grains differ little in size.
constexpr int64_t FineGrains = 8;
/// More pieces than this on one axis would only risk an overflow.
constexpr int64_t MaxPieces = 1 << 16;

void Team::barrier() {
  B.branch(isTeam(), [&] { Calls.barrier(); });
}

void Team::alone(CodeBuilder::Body Body) {
  B.branch(B.CreateIsNull(Thread), Body);
}

/// The greatest power of two up to \p X, or one.
static Value *powerBelow(CodeBuilder &B, Value *X) {
  Value *Zeros = B.CreateBinaryIntrinsic(Intrinsic::ctlz, B.most(X, B.index(1)),
                                         B.getTrue());
  return B.CreateShl(B.index(1), B.minus(B.index(63), Zeros));
}

static Value *quotientAbove(CodeBuilder &B, Value *X, Value *Y) {
  return B.CreateUDiv(B.plus(B.plus(X, Y), -1), Y);
}

Value *Team::grainsOf(const Side &Of) {
  return B.plus(B.minus(B.floorDiv(Of.All.Last, Of.Grain),
                        B.floorDiv(Of.All.First, Of.Grain)),
                1);
}

Interval Team::piece(const Side &Of, Value *Index, Value *Pieces) {
  auto Start = [&](Value *Number) {
    Value *Grains = B.CreateUDiv(B.times(Number, grainsOf(Of)), Pieces);
    return B.times(B.plus(B.floorDiv(Of.All.First, Of.Grain), Grains),
                   Of.Grain);
  };
  Value *First = B.most(Start(Index), Of.All.First);
  return {First, B.least(B.plus(Start(B.plus(Index, 1)), -1), Of.All.Last)};
}

/// How many pieces each side is cut into, for \p Wanted boxes of one size or
/// else for many small ones. A later side is cut only if those before are
/// short.
SmallVector<Value *, 3> Team::cut(ArrayRef<Side> Sides, Value *Wanted) {
  SmallVector<Value *, 3> Pieces;
  for (auto [Index, Of] : enumerate(Sides.drop_back())) {
    Value *Grains = grainsOf(Of), *Room = B.index(1);
    for (const Side &Later : Sides.drop_front(Index + 1))
      Room = B.times(B.least(Room, B.index(MaxPieces)),
                     B.least(grainsOf(Later), B.index(MaxPieces)));
    Value *Suffices = B.either(B.atMost(B.times(Wanted, FineGrains), Grains),
                               B.CreateIsNull(B.CreateURem(Grains, Wanted)));
    // A power of two that divides the boxes wanted.
    Value *Some = B.least(B.CreateAnd(Wanted, B.CreateNeg(Wanted)),
                          powerBelow(B, B.floorDiv(Grains, FineGrains)));
    Value *Cramped =
        B.CreateICmpSLT(B.times(Room, Some), B.times(Wanted, FineGrains));
    Value *Many = B.times(Wanted, FineGrains);
    Value *Here =
        B.pick(Suffices, Wanted, B.pick(Cramped, B.least(Grains, Many), Some));
    Wanted = quotientAbove(
        B, B.pick(B.both(B.CreateNot(Suffices), Cramped), Many, Wanted), Here);
    Pieces.push_back(Here);
  }
  Pieces.push_back(B.least(grainsOf(Sides.back()), Wanted));
  return Pieces;
}

void Team::forTasks(Value *Tasks, function_ref<void(Value *)> Each) {
  if (Opts.OmpSchedule == OpenMPSchedule::Static) {
    // Every other round is dealt backwards, which evens out a rising load.
    Value *Rounds = quotientAbove(B, Tasks, Count);
    B.coldLoop(B.index(0), B.plus(Rounds, -1), 1, [&](Value *Round) {
      Value *Seat = B.pick(B.CreateTrunc(Round, B.getInt1Ty()),
                           B.minus(B.plus(Count, -1), Thread), Thread);
      Value *Task = B.plus(B.times(Round, Count), Seat);
      B.branch(B.CreateICmpSLT(Task, Tasks), [&] { Each(Task); });
    });
    return;
  }
  Type *Int = B.getInt64Ty();
  Value *Ends = B.slot(Int, 2), *Last = B.CreateConstGEP1_64(Int, Ends, 1);
  Value *More = B.slot(B.getInt1Ty());
  B.CreateStore(B.index(0), Ends);
  B.CreateStore(B.plus(Tasks, -1), Last);
  B.CreateStore(B.getTrue(), More);
  B.branch(isTeam(),
           [&] { B.CreateStore(Calls.firstChunk(Tasks, Ends), More); });
  B.loop(
      B.index(0), [&](Value *) { return B.CreateLoad(B.getInt1Ty(), More); },
      B.index(1),
      [&](Value *) {
        Value *First = B.CreateLoad(Int, Ends);
        B.coldLoop(First, B.CreateLoad(Int, Last), 1, Each);
        B.CreateStore(B.getFalse(), More);
        B.branch(isTeam(), [&] { B.CreateStore(Calls.nextChunk(Ends), More); });
      });
}

Value *Team::forBoxes(const Sharing &How, ArrayRef<Side> Sides, BoxBody Each) {
  SmallVector<Value *, 3> Pieces(Sides.size(), B.index(1));
  if (!How.Reductions.empty()) {
    Value *Left = B.index(ReductionBoxes);
    for (auto [Of, Here] : zip(Sides, Pieces)) {
      Here = B.least(grainsOf(Of), Left);
      Left = B.CreateUDiv(Left, Here);
    }
  } else if (Opts.OmpChunk) {
    int64_t Grains = divideCeil(Opts.OmpChunk, uint64_t(Sides[0].Grain));
    Pieces[0] = B.least(quotientAbove(B, grainsOf(Sides[0]), B.index(Grains)),
                        B.index(MaxPieces));
  } else {
    int64_t Rounds = Opts.OmpSchedule != OpenMPSchedule::Static ? 8
                     : How.Even                                 ? 1
                                                                : 4;
    Pieces = cut(Sides, B.pick(isTeam(), B.times(Count, Rounds), Count));
  }
  Value *Tasks = B.index(1);
  for (Value *Here : Pieces)
    Tasks = B.times(Here, Tasks);
  forTasks(Tasks, [&](Value *Task) {
    SmallVector<Interval, 3> Box(Sides.size());
    Value *Rest = Task;
    for (auto [Of, Here, Ends] :
         zip(reverse(Sides), reverse(Pieces), reverse(Box))) {
      Ends = piece(Of, B.CreateURem(Rest, Here), Here);
      Rest = B.CreateUDiv(Rest, Here);
    }
    Each(Box, Task);
  });
  return Tasks;
}

void Team::forWavefronts(const Sharing &How, ArrayRef<Side> Sides,
                         BoxBody Each) {
  // Many rows for each column keep the start and the end of the front short.
  auto Cut = [&](const Side &Of, int64_t PerThread) {
    Value *Most = How.Even ? B.index(MaxPieces) : B.times(Count, PerThread);
    return B.pick(isTeam(), B.least(grainsOf(Of), Most), Count);
  };
  Value *Rows = Cut(Sides[0], 16), *Columns = Cut(Sides[1], 2);
  B.coldLoop(B.index(0), B.plus(B.plus(Rows, Columns), -2), 1,
             [&](Value *Front) {
               B.branch(B.CreateIsNotNull(Front), [&] { barrier(); });
               forTasks(Columns, [&](Value *Column) {
                 Value *Row = B.minus(Front, Column);
                 B.branch(B.CreateICmpULT(Row, Rows), [&] {
                   Interval Down = piece(Sides[0], Row, Rows);
                   Each({Down, piece(Sides[1], Column, Columns)}, Column);
                 });
               });
             });
}

// Each cut between two strips is a value U of u and a value V of v, whose sum
// is one more than the least u + v at the first step. A point has passed the
// cut in u if u >= U, and in v if v < V; the second implies the first. While
// u + v has risen by less than a strip is wide, a point has passed as many cuts
// in v as in u, and lies in a strip, or one less, and lies in a gap. Along a
// dependence the first count never falls and the second never rises, so it
// joins no two strips and no two gaps, and leads from no gap into a strip.
void Team::forTrapezoids(const Sharing &How, ArrayRef<Side> Sides,
                         BoxBody Each) {
  constexpr int64_t AllSteps = int64_t(1) << 50;
  Sharing::Slope Slope = How.slope().value();
  int64_t Spread = Slope.High - Slope.Low;
  Interval Time = Sides[0].All;
  Value *Left = B.floorDiv(Sides[1].All.First, 2);
  Value *Length = B.plus(B.minus(B.floorDiv(Sides[1].All.Last, 2), Left), 1);
  int64_t Narrowest = std::max(Spread, Sides[1].Grain);
  Value *Strips =
      B.most(B.least(B.floorDiv(Length, Narrowest), Count), B.index(1));
  // The gaps take half of the width at most. A power of two cuts few tiles.
  Value *Half = B.floorDiv(B.CreateUDiv(Length, Strips), 2);
  Value *Steps =
      powerBelow(B, B.plus(B.floorDiv(B.plus(Half, -Spread), Slope.Factor), 1));
  Steps = B.pick(B.atMost(Strips, B.index(1)), B.index(AllSteps), Steps);

  auto Continues = [&](Value *Start) { return B.atMost(Start, Time.Last); };
  auto Advance = [&](Value *Start) {
    Interval Now{B.most(Start, Time.First),
                 B.least(B.plus(B.plus(Start, Steps), -1), Time.Last)};
    Value *Sum = B.plus(B.times(Now.First, Slope.Factor), Slope.Low);
    // No point lies outside the outermost cuts. They must not be far out, since
    // a loop over tiles may have no other bound.
    Value *Margin =
        B.plus(B.times(B.minus(Now.Last, Now.First), Slope.Factor), Spread + 2);
    auto U = [&](Value *Cut) {
      Value *X = B.plus(Left, B.CreateUDiv(B.times(Cut, Length), Strips));
      Value *Inner = B.plus(X, B.floorDiv(Sum, 2));
      Inner = B.pick(B.atMost(Strips, Cut), B.plus(Inner, Margin), Inner);
      return B.pick(B.CreateIsNull(Cut), B.minus(Inner, Margin), Inner);
    };
    B.coldLoop(B.index(0), B.index(1), 1, [&](Value *Gaps) {
      Value *Begun = B.CreateICmpSGT(B.plus(Now.First, Gaps), Time.First);
      B.branch(Begun, [&] { barrier(); });
      forTasks(B.minus(Strips, Gaps), [&](Value *Task) {
        Value *Before = U(Task), *After = U(B.plus(Task, 1));
        Value *Passed = B.plus(Task, Gaps), *From = U(Passed);
        Interval Rising{From, B.plus(U(B.plus(Passed, 1)), -1)};
        Interval Falling{B.plus(B.minus(Sum, After), 1), B.minus(Sum, Before)};
        Each({Now, Rising, Falling}, Task);
      });
    });
  };
  B.loop(B.CreateAnd(Time.First, B.CreateNeg(Steps)), Continues, Steps, Advance,
         {B.property("llvm.loop.unroll.disable")});
}

} // namespace polyloom
