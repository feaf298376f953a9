#include "Preconditions.h"

#include "Probes.h"
#include "Timing.h"
#include "polyloom/Emit/EmbeddedRuntime.h"
#include "polyloom/Emit/ParallelRegion.h"
#include "polyloom/Target/Machine.h"

using namespace llvm;

namespace polyloom {

/// The index of \p Wanted in \p Tests, or else their number.
static size_t indexIn(ArrayRef<SizeTest> Tests, const SizeTest &Wanted) {
  auto SameExtent = [](const SizeTest::Extent &A, const SizeTest::Extent &B) {
    return A.Least == B.Least && A.CountsToVolume == B.CountsToVolume &&
           A.Count.plain_is_equal(B.Count);
  };
  return find_if(Tests,
                 [&](const SizeTest &Test) {
                   return Test.LeastVolume == Wanted.LeastVolume &&
                          Test.MostVolume == Wanted.MostVolume &&
                          equal(Test.Extents, Wanted.Extents, SameExtent);
                 }) -
         Tests.begin();
}

static Value *once(Value *&Known, function_ref<Value *()> FindOut) {
  return Known ? Known : Known = FindOut();
}

constexpr const char *RowsCollide = "its rows collide in the cache";

static std::string lacking(InstructionSet Set) {
  return "the processor lacks " + nameOf(Set).str();
}

Value *Preconditions::has(InstructionSet Set) {
  if (Set == InstructionSet::Own)
    return B.getTrue();
  return B.atMost(B.index(int64_t(Set)), once(Widest, [&] {
                    return callShared(B, "widestInstructionSet", B.getInt64Ty(),
                                      {});
                  }));
}

Value *Preconditions::isLarge(const Variant &Each) {
  const SizeTest &Sizes = Each.When.Sizes;
  if (Each.When.OnTrial || Sizes.Extents.empty())
    return B.getInt1(!Each.When.OnTrial);
  return once(Large[indexIn(Tests, Sizes)],
              [&] { return emitSizeTest(V, Sizes); });
}

void Preconditions::estimateGpu(const Variant &Each, bool IsTimed) {
  // As for any rival, so much of the CPU's time may go to trying it.
  constexpr double TrialShare = 0.05;
  if (GpuGains)
    return;
  GpuGains = GpuIsReady = B.getTrue();
  if (!Each.From->CpuSeconds)
    return;
  GpuEstimate Seconds = emitEstimate(V, *Each.Host);
  GpuGains =
      B.CreateFCmpOGT(Seconds.Saving, ConstantFP::getZero(B.getDoubleTy()));
  Value *Credit = B.CreateMaxNum(
      Seconds.Saving,
      B.CreateFMul(Seconds.OnCpu,
                   ConstantFP::get(B.getDoubleTy(), IsTimed ? TrialShare : 0)));
  GpuIsReady = B.chooseValue(
      isLarge(Each), [&] { return emitIsReady(V, Credit); },
      [&] { return B.getFalse(); });
}

Value *Preconditions::hasOddStrides(const Variant &Each) {
  Value *All = B.getTrue();
  for (const StrideOf &Stride : Each.When.OddStrides)
    All = B.both(All, B.CreateIsNotNull(B.CreateAnd(
                          V.polynomial(Stride.in(V.S)), RoundStride - 1)));
  return All;
}

Value *Preconditions::threadsFor(const Variant &Each, Value *IfNeeded) {
  if (Each.K != Variant::Team)
    return B.index(1);
  return once(Threads[indexIn(Tests, Each.When.Sizes)], [&] {
    // This has the parameters computed outside of the branch.
    emitVolume(V, Each.From->team()->PerThread);
    return B.chooseValue(
        IfNeeded, [&] { return countThreads(V, *Each.From, Opts); },
        [&] { return B.index(1); });
  });
}

/// The parts of the precondition that the clock does not overrule, and that
/// need no look at the data.
void Preconditions::forNeeds(
    const Variant &Each, Value *Count,
    function_ref<void(Value *, const std::string &)> Need) {
  const Variant::Condition &When = Each.When;
  Need(has(When.Needs), lacking(When.Needs));
  if (When.LeastThreads > 1)
    Need(B.atMost(B.index(When.LeastThreads), Count), "it has too few threads");
  if (!When.Rows.Extents.empty())
    Need(B.atMost(B.times(Count, LeastStrip), emitVolume(V, When.Rows)),
         "it has too few rows for its threads");
}

void Preconditions::chooseByTiming(Dispatcher &D, ArrayRef<Variant> List,
                                   const Trials &How, ArrayRef<Value *> Timer) {
  Outlook Call{B.index(1), B.index(0), B.index(1)};
  Value *AnyLarge = B.getFalse();
  for (auto Number = int64_t(List.size()); Number; --Number) {
    const Variant &Each = List[Number - 1];
    Value *Wins = isLarge(Each), *Count = threadsFor(Each, Wins);
    Value *Can = B.getTrue();
    if (Each.K == Variant::Gpu) {
      estimateGpu(Each, true);
      Can = GpuIsReady;
      Wins = B.both(Wins, GpuGains);
    }
    forNeeds(Each, Count,
             [&](Value *Holds, auto &) { Can = B.both(Can, Holds); });
    Call.Able = B.CreateOr(
        B.pick(Can, B.index(int64_t(1) << Number), B.index(0)), Call.Able);
    AnyLarge = B.either(AnyLarge, Wins = B.both(Can, Wins));
    Call.Model =
        B.pick(B.both(Wins, hasOddStrides(Each)), B.index(Number), Call.Model);
    if (Each.K == Variant::Team)
      Call.Threads = B.most(Call.Threads, Count);
  }
  Choice = emitChoice(V, D, How, List, Call, Timer, Opts);
  Value *IsNew = B.CreateIsNotNull(Choice);
  G.require(B.either(IsNew, AnyLarge), Guard::TooShort);
  if (any_of(List, [](auto &Each) { return !Each.When.OddStrides.empty(); }))
    G.require(B.either(IsNew, B.CreateIsNotNull(Call.Model)), RowsCollide);
  G.require(IsNew, ChosenReason + std::string("them"));
}

Value *Preconditions::check(const Variant &Each, int64_t Number,
                            Checks &Exits) {
  Value *Wanted = isLarge(Each);
  Value *IsDense = Each.When.DenseData
                       ? once(Dense, [&] { return emitProbes(V, *Each.Loops); })
                       : B.getTrue();
  Value *Count = threadsFor(Each, B.both(Wanted, IsDense));
  has(Each.When.Needs); // Asked before any exit, for the later variants too.
  Value *IsOdd = hasOddStrides(Each), *IsChosen = B.getFalse();
  if (Choice)
    IsChosen = B.CreateICmpEQ(Choice, B.index(Number));
  if (Each.K == Variant::Gpu) {
    estimateGpu(Each, false);
    Exits.require(Wanted, Guard::TooShort);
    Exits.require(B.either(IsChosen, GpuGains),
                  "the GPU is not expected to be faster");
    Exits.require(GpuIsReady, GpuHost::Missing);
    if (Choice)
      Exits.require(IsChosen, ChosenReason + std::string("the CPU"));
    return Count;
  }
  if (Choice)
    Wanted = B.both(Wanted, B.atMost(Choice, B.index(Number)));

  Exits.require(B.either(IsChosen, Wanted), Guard::TooShort);
  if (IsOdd != B.getTrue())
    Exits.require(B.either(IsChosen, IsOdd), RowsCollide);
  Exits.require(IsDense,
                "the data is sparse, and the old loops pass over most of it");
  forNeeds(Each, Count, [&](Value *Holds, const std::string &Otherwise) {
    Exits.require(Holds, Otherwise);
  });
  return Count;
}

void Preconditions::requireInstructions(ArrayRef<Variant> List) {
  InstructionSet Least = InstructionSet::Avx512;
  for (const Variant &Each : List)
    Least = std::min(Least, Each.When.Needs);
  G.require(has(Least), lacking(Least));
}

SmallVector<SizeTest, 3>
Preconditions::entryTests(ArrayRef<Variant> List,
                          const std::optional<Trials> &Timed) {
  for (const Variant &Each : reverse(List))
    if (!Each.When.OnTrial && indexIn(Tests, Each.When.Sizes) == Tests.size())
      Tests.push_back(Each.When.Sizes);
  SmallVector<SizeTest, 3> Entry = Tests;
  if (Timed) {
    erase_if(Entry, [&](const SizeTest &Test) {
      return Test.LeastVolume >= Timed->Sizes.LeastVolume;
    });
    Entry.push_back(Timed->Sizes);
  }
  if (any_of(Entry, [](const SizeTest &T) { return T.Extents.empty(); }))
    Entry.clear();
  if (Entry.size() == 1 && !Timed)
    Large[0] = B.getTrue();
  return Entry;
}

unsigned choosingStage(const Scop &S, ArrayRef<Variant> List,
                       const Trials &How) {
  unsigned Stage = stageOf(S, How.Sizes);
  for (const Variant &Each : List) {
    Stage = std::max(Stage, stageOf(S, {Each.When.Sizes, Each.When.Rows}));
    for (const StrideOf &Stride : Each.When.OddStrides)
      Stage = std::max(Stage, S.stageOf(Stride.in(S)));
    if (Each.K == Variant::Gpu)
      for (const Invariant &I : S.Invariants)
        Stage = std::max(Stage, I.Stage);
    if (Each.K == Variant::Team)
      Stage = std::max(Stage, stageOf(S, Each.From->team()->PerThread));
  }
  return Stage;
}

} // namespace polyloom
