#include "Verify.h"

#include "polyloom/Emit/EmbeddedRuntime.h"

using namespace llvm;

namespace polyloom {

Value *takeSnapshot(Values &V, Guard &G) {
  CodeBuilder &B = V.B;
  auto Written = [](const Array &A) { return A.Written; };
  Value *Bytes = B.slot(B.getInt64Ty());
  B.CreateStore(B.index(0), Bytes);
  G.forSpans(Written, [&](const Span &Each) {
    callEmbedded(B, "measureSpan", {Bytes, Each.Low, Each.High});
  });
  Value *Snapshot = callEmbedded(B, "newSnapshot", B.getPtrTy(),
                                 B.CreateLoad(B.getInt64Ty(), Bytes));
  G.require(B.CreateIsNotNull(Snapshot), "there is no memory");
  G.forSpans(Written, [&](const Span &Each) {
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
    if (A.K != Array::Temporary)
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
