#include "Verify.h"

#include "polyloom/Emit/EmbeddedRuntime.h"
#include "polyloom/Model/Worksharing.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace polyloom {

/// Visits each run of adjacent \p Cells of an array whose first subscripts are
/// \p At.
static void forRuns(Values &V, unsigned ArrayId, const isl::set &Cells,
                    Iterators At, function_ref<void(const Span &)> Each) {
  CodeBuilder &B = V.B;
  const Array &A = V.S.Arrays[ArrayId];
  const Range &Extent = A.Extent[At.size()];
  Value *First = V.function(Extent.Low), *Last = V.function(Extent.High);
  At.push_back(nullptr);
  if (At.size() < A.Extent.size())
    return B.coldLoop(First, Last, 1, [&](Value *Index) {
      At.back() = Index;
      forRuns(V, ArrayId, Cells, At, Each);
    });

  Value *Base = V.chosenBase(A, A.firstStrided() ? At[0] : B.index(0));
  if (A.K == Array::Rows)
    Base = B.CreateLoad(
        B.getPtrTy(),
        B.CreatePtrAdd(Base, B.times(At[0], V.polynomial(A.Strides[0]))));
  Value *Row = V.polynomial(A.Offset), *Cell = V.polynomial(A.Strides.back());
  for (size_t Dim = A.firstStrided(); Dim + 1 < At.size(); ++Dim)
    Row = B.plus(Row, B.times(At[Dim], V.polynomial(A.Strides[Dim])));
  Value *Start = B.slot(B.getInt64Ty());
  B.CreateStore(First, Start);
  B.coldLoop(First, B.plus(Last, 1), 1, [&](Value *Index) {
    At.back() = Index;
    B.branch(B.both(B.atMost(Index, Last), V.contains(Cells, At)), nullptr,
             [&] {
               Value *From = B.CreateLoad(B.getInt64Ty(), Start);
               B.CreateStore(B.plus(Index, 1), Start);
               B.branch(B.CreateICmpSLT(From, Index), [&] {
                 Each({ArrayId, Base, B.plus(Row, B.times(From, Cell)),
                       B.plus(Row, B.times(Index, Cell))});
               });
             });
  });
}

/// Visits the cells that the Scop may write, and none between them: those may
/// be another thread's.
static void forWrittenSpans(Values &V, Guard &G,
                            function_ref<void(const Span &)> Each) {
  G.forSpans([](const Array &A) { return A.Written && A.Indirect; }, Each);
  std::map<unsigned, isl::set> Written;
  for (const Statement &Stmt : V.S.Statements) {
    const Array &A = V.S.Arrays[Stmt.Write.ArrayId];
    if (A.K == Array::Temporary || A.Indirect)
      continue;
    isl::set Cells = Stmt.relation(Stmt.Write).range();
    if (auto [Entry, IsNew] = Written.try_emplace(Stmt.Write.ArrayId, Cells);
        !IsNew)
      Entry->second = Entry->second.unite(Cells).coalesce();
  }
  for (const auto &[Id, Cells] : Written)
    V.B.branch(V.contains(Cells.params()), [&, Id = Id, &Cells = Cells] {
      forRuns(V, Id, Cells, {}, Each);
    });
}

Value *takeSnapshot(Values &V, Guard &G, const Function &Parent) {
  CodeBuilder &B = V.B;
  bool IsShared = any_of(instructions(Parent),
                         [](const Instruction &I) { return isChunkBound(I); });
  // An extent that only the type of a subscript gives may not all be there.
  // A cell that only data keep this thread from may be another's.
  auto IsGuarded = [&](const Array &A) {
    return A.K != Array::Temporary &&
           any_of(V.S.Statements, [&](const Statement &Stmt) {
             return Stmt.Guard && &V.S.Arrays[Stmt.Write.ArrayId] == &A;
           });
  };
  for (const Array &A : V.S.Arrays)
    if ((A.Written && A.Indirect && (A.Listed.empty() || IsShared)) ||
        (IsShared && IsGuarded(A)))
      G.require(B.getFalse(), "its stores to " + A.Name + " cannot be undone");
  V.computeInvariantsHere();
  Value *Bytes = B.slot(B.getInt64Ty());
  B.CreateStore(B.index(0), Bytes);
  forWrittenSpans(V, G, [&](const Span &Each) {
    callEmbedded(B, "measureSpan", {Bytes, Each.Low, Each.High});
  });
  Value *Snapshot = callEmbedded(B, "newSnapshot", B.getPtrTy(),
                                 B.CreateLoad(B.getInt64Ty(), Bytes));
  G.require(B.CreateIsNotNull(Snapshot), "there is no memory");
  forWrittenSpans(V, G, [&](const Span &Each) {
    Value *Id = B.index(Each.ArrayId);
    callEmbedded(B, "saveSpan", {Snapshot, Id, Each.Base, Each.Low, Each.High});
  });
  return Snapshot;
}

void exchangeSnapshot(CodeBuilder &B, Value *Snapshot) {
  callEmbedded(B, "exchangeSnapshot", Snapshot);
}

std::vector<Dispatcher::Compared> describeArrays(const Scop &S) {
  bool Inexact = S.fastMathFlags().any();
  std::vector<Dispatcher::Compared> Arrays;
  for (const Array &A : S.Arrays)
    Arrays.push_back({A.Name, nullptr, Inexact});
  for (const Statement &Stmt : S.Statements) {
    const Array &A = S.Arrays[Stmt.Write.ArrayId];
    Type *&Ty = Arrays[Stmt.Write.ArrayId].Ty, *Stored = Stmt.Write.Ty;
    bool Whole = (Stored->isIntegerTy() || Stored->isFloatingPointTy()) &&
                 !A.Indirect && Stmt.Write.Cells == 1 && (!Ty || Ty == Stored);
    if (A.Life == Lifetime::Callers)
      Ty = Whole ? Stored : Type::getInt8Ty(Stored->getContext());
  }
  return Arrays;
}

/// NaNs are all alike. With \p Inexact, so are numbers that agree in about a
/// third of their digits, or differ by that little from each other.
static Value *differ(CodeBuilder &B, Value *X, Value *Y, bool Inexact) {
  Type *Ty = X->getType();
  if (!Ty->isFloatingPointTy())
    return B.CreateICmpNE(X, Y);
  Type *Bits = B.getIntNTy(Ty->getPrimitiveSizeInBits());
  Value *Same = B.either(
      B.CreateICmpEQ(B.CreateBitCast(X, Bits), B.CreateBitCast(Y, Bits)),
      B.both(B.CreateFCmpUNO(X, X), B.CreateFCmpUNO(Y, Y)));
  if (Inexact) {
    auto Size = [&](Value *V) {
      return B.CreateUnaryIntrinsic(Intrinsic::fabs, V);
    };
    Value *Scale = B.CreateFAdd(Size(X), ConstantFP::get(Ty, 1));
    Value *Slack = B.CreateFMul(
        Scale, ConstantFP::get(Ty, Ty->isDoubleTy() ? 1e-9 : 1e-3));
    Same = B.either(Same, B.CreateFCmpOLE(Size(B.CreateFSub(X, Y)), Slack));
  }
  return B.CreateNot(Same);
}

void compareSnapshot(CodeBuilder &B, Value *Snapshot,
                     ArrayRef<Dispatcher::Compared> Arrays,
                     ArrayRef<std::pair<Value *, Value *>> Results,
                     StringRef Place) {
  auto Check = [&](Value *Differs, StringRef What, Value *Index) {
    B.branch(Differs, [&] {
      callEmbedded(
          B, "reportDifference",
          {B.CreateGlobalString(Place), B.CreateGlobalString(What), Index});
    });
  };
  for (size_t Id = 0; Id < Arrays.size(); ++Id) {
    const Dispatcher::Compared &A = Arrays[Id];
    if (!A.Ty)
      continue;
    int64_t Size = A.Ty->getScalarSizeInBits() / 8;
    Value *Old = B.slot(A.Ty), *New = B.slot(A.Ty),
          *At = B.slot(B.getInt64Ty());
    auto Next = [&](Value *) {
      return callEmbedded(
          B, "nextElement", B.getInt1Ty(),
          {Snapshot, B.getInt64(Id), B.index(Size), Old, New, At});
    };
    auto Compare = [&](Value *) {
      Value *Index = B.floorDiv(B.CreateLoad(B.getInt64Ty(), At), Size);
      Value *X = B.CreateLoad(A.Ty, Old), *Y = B.CreateLoad(A.Ty, New);
      Check(differ(B, X, Y, A.Inexact), A.Name, Index);
    };
    B.loop(B.index(0), Next, B.index(1), Compare, B.coldProperties());
  }
  for (auto [Index, Pair] : enumerate(Results))
    if (Type *Ty = Pair.first->getType();
        Ty->isIntOrPtrTy() || Ty->isFloatingPointTy())
      Check(differ(B, Pair.first, Pair.second, Arrays[0].Inexact),
            "the scalar results", B.index(int64_t(Index)));
  release(B, Snapshot);
}

} // namespace polyloom
