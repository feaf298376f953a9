#include "Team.h"

#include "polyloom/Emit/EmbeddedRuntime.h"

using namespace llvm;

namespace polyloom {

/// More pieces than this on one axis would only risk an overflow.
constexpr int64_t MaxPieces = 1 << 16;
/// The team that fixed cuts are for, unless the options name its size.
constexpr uint64_t FixedShares = 64;

Team::Team(CodeBuilder &B, const Options &Opts, Value *Thread, Value *Count,
           bool FixedCuts)
    : B(B), Opts(Opts), Thread(Thread), Count(Count),
      Shares(FixedCuts
                 ? B.getInt64(Opts.NumThreads ? Opts.NumThreads : FixedShares)
                 : Count) {}

void Team::barrier() {
  callEmbedded(B, "awaitTeam", {usesGnuInterface(B, Opts), Count});
}

void Team::alone(CodeBuilder::Body Body) {
  B.branch(B.CreateIsNull(Thread), Body);
}

Value *Team::compute(StringRef Name, ArrayRef<Value *> Arguments) {
  return callEmbedded(B, Name, B.getInt64Ty(), Arguments);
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

/// How many pieces each side is cut into, for about \p Wanted boxes.
SmallVector<Value *, 3> Team::cut(ArrayRef<Side> Sides, Value *Wanted) {
  SmallVector<Value *, 3> Pieces;
  Value *Left = B.slot(B.getInt64Ty());
  B.CreateStore(Wanted, Left);
  for (auto [Index, Of] : enumerate(Sides.drop_back())) {
    Value *Room = B.index(1);
    for (const Side &Later : Sides.drop_front(Index + 1)) {
      Room = B.least(Room, B.index(MaxPieces));
      Room = B.times(Room, B.least(grainsOf(Later), B.index(MaxPieces)));
    }
    Pieces.push_back(compute("cutAxis", {grainsOf(Of), Room, Left}));
  }
  Wanted = B.CreateLoad(B.getInt64Ty(), Left);
  Pieces.push_back(B.least(grainsOf(Sides.back()), Wanted));
  return Pieces;
}

void Team::forTasks(Value *Tasks, function_ref<void(Value *)> Each) {
  Value *Zero = B.index(0);
  if (Opts.OmpSchedule == OpenMPSchedule::Static) {
    Value *Rounds = quotientAbove(B, Tasks, Count);
    B.coldLoop(Zero, B.plus(Rounds, -1), 1, [&](Value *Round) {
      Value *Task = compute("taskOfRound", {Round, Thread, Count});
      B.branch(B.CreateICmpSLT(Task, Tasks), [&] { Each(Task); });
    });
    return;
  }
  Type *Int = B.getInt64Ty();
  Value *Chunk = B.slot(Int, 2);
  auto Take = [&](Value *Number) {
    return callEmbedded(B, "takeChunk", B.getInt1Ty(),
                        {usesGnuInterface(B, Opts),
                         B.index(int64_t(Opts.OmpSchedule)),
                         B.getInt1(Number == Zero), Tasks, Count, Chunk});
  };
  B.loop(Zero, Take, B.index(1), [&](Value *) {
    Value *First = B.CreateLoad(Int, Chunk);
    Value *Last = B.CreateLoad(Int, B.CreateConstGEP1_64(Int, Chunk, 1));
    B.coldLoop(First, Last, 1, Each);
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
    Pieces = cut(Sides, B.pick(isTeam(), B.times(Shares, Rounds), Shares));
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
    Value *Most = How.Even ? B.index(MaxPieces) : B.times(Shares, PerThread);
    return B.pick(isTeam(), B.least(grainsOf(Of), Most), Shares);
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
  Sharing::Slope Slope = How.slope().value();
  int64_t Spread = Slope.High - Slope.Low;
  Interval Time = Sides[0].All;
  Value *Left = B.floorDiv(Sides[1].All.First, 2);
  Value *Length = B.plus(B.minus(B.floorDiv(Sides[1].All.Last, 2), Left), 1);
  int64_t Narrowest = std::max(Spread, Sides[1].Grain);
  Value *Strips =
      B.most(B.least(B.floorDiv(Length, Narrowest), Shares), B.index(1));
  Value *Steps = compute(
      "countSteps", {Length, Strips, B.index(Spread), B.index(Slope.Factor)});

  auto Continues = [&](Value *Start) { return B.atMost(Start, Time.Last); };
  auto Advance = [&](Value *Start) {
    Interval Now{B.most(Start, Time.First),
                 B.least(B.plus(B.plus(Start, Steps), -1), Time.Last)};
    Value *Sum = B.plus(B.times(Now.First, Slope.Factor), Slope.Low);
    // No point lies outside the outermost cuts. They must not be far out, since
    // a loop over tiles may have no other bound.
    Value *Margin =
        B.plus(B.times(B.minus(Now.Last, Now.First), Slope.Factor), Spread + 2);
    Value *Origin = B.plus(Left, B.floorDiv(Sum, 2));
    auto U = [&](Value *Cut) {
      return B.plus(Origin, compute("placeCut", {Cut, Strips, Length, Margin}));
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
