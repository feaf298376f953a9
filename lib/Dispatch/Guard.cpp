#include "Guard.h"

#include "polyloom/Emit/EmbeddedRuntime.h"
#include "polyloom/Emit/SizeTest.h"

using namespace llvm;

namespace polyloom {

Value *Guard::checked(const Polynomial &P) {
  Value *Sum = B.index(0);
  for (const auto &[M, C] : P) {
    Value *Term = B.index(C);
    for (unsigned Id : M)
      Term = checkedProduct(V.number(Id), Term);
    Sum = B.plus(Sum, Term);
  }
  return Sum;
}

Value *Guard::holds(const Assumption &A) {
  if (A.Violated)
    return B.CreateNot(V.contains(*A.Violated));
  if (A.Terms.empty())
    return B.CreateIsNull(V.polynomial(A.Zero));
  Value *Sum = B.index(0), *Positive = B.getTrue();
  for (const Assumption::Term &T : A.Terms) {
    Value *Factor = checked(Polynomial::term(T.Factor, 1));
    Positive = B.both(Positive, B.atMost(B.index(0), Factor));
    Sum = B.plus(Sum, checkedProduct(Factor, V.function(T.Least)));
  }
  Value *Vacuous = B.CreateNot(V.contains(A.Terms[0].Least.domain()));
  return B.either(Vacuous, B.both(Positive, B.atMost(B.index(0), Sum)));
}

/// The least and the greatest value of a subscript, if it has any.
Interval Guard::valuesOf(const Array &A, unsigned Dim) {
  SmallVector<Range, 4> All = {A.Extent[Dim]};
  for (const auto &[Own, Values] : A.Listed)
    if (Own == Dim)
      All.push_back(Values);
  if (All.size() == 1)
    return {V.function(All[0].Low), V.function(All[0].High)};
  auto [First, Count] = V.extent(All);
  return {First, B.plus(B.plus(First, Count), -1)};
}

/// Different subscripts are different cells if each stride exceeds the reach of
/// all shorter ones. Only written arrays need that.
void Guard::measure(unsigned ArrayId) {
  const Array &A = S.Arrays[ArrayId];
  Value *Cell = V.polynomial(A.Strides.back());
  Measures M{checked(A.Offset), nullptr, B.index(0), B.index(A.Bases.size())};
  M.High = B.plus(M.Low, Cell);
  SmallVector<Value *, 3> &Lengths = M.Lengths, &Reaches = M.Reaches;
  SmallVector<Interval, 3> Ends;
  for (auto [Dim, Stride] :
       drop_begin(enumerate(A.Strides), A.firstStrided())) {
    Interval R = Ends.emplace_back(valuesOf(A, Dim));
    Value *Bytes = checked(Stride);
    Value *X = checkedProduct(Bytes, R.First);
    Value *Y = checkedProduct(Bytes, R.Last);
    bool Rises = Stride.asConstant() > 0;
    Value *Low = Rises ? X : B.least(X, Y), *High = Rises ? Y : B.most(X, Y);
    M.Low = B.plus(M.Low, Low);
    M.High = B.plus(M.High, High);
    Lengths.push_back(B.most(Bytes, B.times(Bytes, -1)));
    Reaches.push_back(B.minus(High, Low));
  }
  Value *Used = V.contains(A.Extent[0].Low.domain());
  for (const Range &R : make_second_range(A.Listed))
    Used = B.either(Used, V.contains(R.Low.domain()));
  if (A.K == Array::Rows) {
    M.FirstRow = V.function(A.Extent[0].Low);
    M.Rows = B.plus(B.minus(V.function(A.Extent[0].High), M.FirstRow), 1);
  }
  M.Rows = B.pick(Used, M.Rows, B.index(0));
  Sizes.emplace(ArrayId, M);

  Value *Distinct = B.getTrue();
  for (size_t Dim = 0; Dim < Lengths.size() && Lengths.size() > 1; ++Dim) {
    Value *Inner = Cell;
    for (size_t Other = 0; Other < Lengths.size(); ++Other)
      if (Other != Dim)
        Inner = B.plus(Inner, B.pick(B.atMost(Lengths[Other], Lengths[Dim]),
                                     Reaches[Other], B.index(0)));
    Value *Single = B.atMost(Ends[Dim].Last, Ends[Dim].First);
    Distinct =
        B.both(Distinct, B.either(Single, B.atMost(Inner, Lengths[Dim])));
  }
  if (!A.Written || Opts.Break == Sabotage::Row)
    Distinct = B.getTrue();
  require(B.either(B.CreateNot(Used), Distinct),
          "a subscript of " + A.Name + " leaves its row");
}

void Guard::forSpans(function_ref<bool(const Array &)> Wanted,
                     function_ref<void(const Span &)> Each) {
  for (const auto &[Id, M] : Sizes) {
    const Array &A = S.Arrays[Id];
    if (!Wanted(A))
      continue;
    // The bases must not be computed inside the loop.
    V.chosenBase(A, B.index(0));
    B.coldLoop(
        B.index(0), B.plus(M.Rows, -1), 1, [&, Id = Id, &M = M](Value *Row) {
          Value *Base = V.chosenBase(A, Row);
          if (A.K == Array::Rows)
            Base = B.CreateLoad(
                B.getPtrTy(),
                B.CreatePtrAdd(Base, B.times(B.plus(M.FirstRow, Row),
                                             A.Strides[0].coefficient({}))));
          Each({Id, Base, M.Low, M.High});
        });
  }
}

IndexRange Guard::bytesOf(unsigned ArrayId) {
  const Measures &M = Sizes.at(ArrayId);
  return {M.Low,
          B.pick(B.CreateIsNull(M.Rows), B.index(0), B.minus(M.High, M.Low))};
}

void Guard::checkColumn(unsigned Id) {
  const Invariant &I = S.Invariants[Id];
  const Range &Slots = I.Slots.value();
  Value *Table = V.invariant(I.Operands[0]), *Wanted = V.invariant(Id);
  Value *Same = B.slot(B.getInt1Ty()), *First = V.function(Slots.Low);
  B.CreateStore(B.getTrue(), Same);
  B.coldLoop(First, V.function(Slots.High), I.Step, [&](Value *At) {
    Value *Held =
        B.CreateAlignedLoad(I.Ty, B.CreatePtrAdd(Table, At), Align(1));
    Value *Equal = B.CreateFreeze(B.CreateICmpEQ(Held, Wanted));
    B.CreateStore(B.both(Equal, B.CreateLoad(B.getInt1Ty(), Same)), Same);
  });
  require(B.CreateLoad(B.getInt1Ty(), Same),
          "the rows of " + S.Invariants[I.Operands[0]].Name +
              " differ in length");
}

/// Lists the spans of all rows and arrays for Spans.c of the embedded runtime.
void Guard::checkRows() {
  constexpr int64_t EntryBytes = 16;
  Value *Count = B.index(0);
  for (const Measures &M : make_second_range(Sizes))
    Count = B.plus(Count, M.Rows);
  Value *Bytes = checkedProduct(B.plus(Count, 1), B.index(EntryBytes));
  require(B.getTrue(), "a size is too large");
  Value *List = allocate(B, Bytes), *Filled = B.slot(B.getInt64Ty());
  require(B.CreateIsNotNull(List), "there is no memory");
  B.CreateStore(B.index(0), Filled);
  auto Add = [&](const Span &Each) {
    callEmbedded(B, "addSpan",
                 {List, Filled, Each.Base, Each.Low, Each.High,
                  B.getInt1(S.Arrays[Each.ArrayId].Written)});
  };
  forSpans([](const Array &) { return true; }, Add);
  Value *Apart = callEmbedded(B, "areSpansApart", B.getInt1Ty(), {List, Count});
  release(B, List);
  require(Apart, hasManyPairs(S) ? "arrays overlap" : "rows overlap");
}

void Guard::emit(ArrayRef<SizeTest> Tests,
                 function_ref<void(unsigned)> AtStage) {
  unsigned Stages = 0;
  for (const Invariant &I : S.Invariants)
    Stages = std::max(Stages, I.Stage);
  for (unsigned Stage = 0; Stage <= Stages; ++Stage) {
    if (!Tests.empty() && stageOf(S, Tests) == Stage)
      require(emitSizeTest(V, Tests), TooShort);
    AtStage(Stage);
    for (auto [Id, I] : enumerate(S.Invariants))
      if (I.Slots && I.Stage == Stage)
        checkColumn(Id);
    if (Stage == Stages)
      surveyTables();
    Value *Bounded = B.getTrue();
    for (const Monomial &M : S.Parameters)
      if (Polynomial P = Polynomial::term(M, 1); S.stageOf(P) == Stage)
        Bounded = B.both(Bounded, isWithin(checked(P), ParameterLimit));
    require(Bounded, "a size is too large");
    for (const Assumption &A : S.Assumptions)
      if (S.stageOf(A) == Stage)
        require(holds(A), A.Reason);
  }

  for (auto [Id, A] : enumerate(S.Arrays))
    if (A.K != Array::Temporary && !A.Unbounded)
      measure(Id);
  if (Opts.Break != Sabotage::Alias && !hasManyPairs(S))
    checkPairs();
  if (Opts.Break != Sabotage::Alias && needsRowCheck(S))
    checkRows();
  // Only now is it certain that the nest follows the row pointers seen here.
  for (const Magnitude &Limit : S.Magnitudes)
    checkMagnitude(Limit);
}

} // namespace polyloom
