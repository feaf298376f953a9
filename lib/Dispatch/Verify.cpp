#include "Verify.h"

#include "polyloom/Emit/Heap.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace polyloom {

// A snapshot is a count of records, and the records. Each is a header, followed
// by a copy of its span and padding to a multiple of eight bytes.
enum Field : unsigned { ArrayField, BaseField, LowField, LengthField, Fields };

namespace {
struct Record {
  Value *ArrayId, *Low, *Length, *Live, *Copy;
};
} // namespace

static Value *fieldOf(CodeBuilder &B, Value *Header, unsigned Index) {
  return B.CreateConstGEP1_64(B.getInt64Ty(), Header, Index);
}

static Value *paddedLength(CodeBuilder &B, Value *Length) {
  return B.CreateAnd(B.plus(Length, 8 * Fields + 7), -8);
}

static void forRecords(CodeBuilder &B, Value *Snapshot,
                       function_ref<void(const Record &)> Each) {
  Type *Int = B.getInt64Ty();
  Value *Cursor = B.slot(B.getPtrTy());
  B.CreateStore(fieldOf(B, Snapshot, 1), Cursor);
  B.coldLoop(B.index(1), B.CreateLoad(Int, Snapshot), 1, [&](Value *) {
    Value *Header = B.CreateLoad(B.getPtrTy(), Cursor);
    auto Get = [&](Field F) {
      return B.CreateLoad(Int, fieldOf(B, Header, F));
    };
    Record R{Get(ArrayField), Get(LowField), Get(LengthField)};
    R.Live = B.CreatePtrAdd(
        B.CreateLoad(B.getPtrTy(), fieldOf(B, Header, BaseField)), R.Low);
    R.Copy = fieldOf(B, Header, Fields);
    Each(R);
    B.CreateStore(B.CreatePtrAdd(Header, paddedLength(B, R.Length)), Cursor);
  });
}

Value *takeSnapshot(Values &V, Guard &G) {
  CodeBuilder &B = V.B;
  Type *Int = B.getInt64Ty();
  auto Written = [](const Array &A) { return A.Written; };
  Value *Used = B.slot(Int);
  auto Advance = [&](const Span &Each) {
    Value *Before = B.CreateLoad(Int, Used);
    B.CreateStore(B.plus(Before, paddedLength(B, B.minus(Each.High, Each.Low))),
                  Used);
    return Before;
  };
  B.CreateStore(B.index(8), Used);
  G.forSpans(Written, [&](const Span &Each) { Advance(Each); });
  Value *Snapshot = allocate(B, B.CreateLoad(Int, Used));
  G.require(B.CreateIsNotNull(Snapshot), "there is no memory");
  B.CreateStore(G.countSpans(Written), Snapshot);
  B.CreateStore(B.index(8), Used);
  G.forSpans(Written, [&](const Span &Each) {
    Value *Header = B.CreatePtrAdd(Snapshot, Advance(Each));
    Value *Length = B.minus(Each.High, Each.Low);
    for (auto [Index, Given] : enumerate(
             std::array{B.index(Each.ArrayId), Each.Base, Each.Low, Length}))
      B.CreateStore(Given, fieldOf(B, Header, Index));
    B.CreateMemCpy(fieldOf(B, Header, Fields), Align(1),
                   B.CreatePtrAdd(Each.Base, Each.Low), Align(1), Length);
  });
  return Snapshot;
}

void exchangeSnapshot(CodeBuilder &B, Value *Snapshot) {
  forRecords(B, Snapshot, [&](const Record &R) {
    B.coldLoop(B.index(0), B.plus(R.Length, -1), 1, [&](Value *Offset) {
      Value *Live = B.CreatePtrAdd(R.Live, Offset),
            *Copy = B.CreatePtrAdd(R.Copy, Offset);
      Value *New = B.CreateLoad(B.getInt8Ty(), Live),
            *Old = B.CreateLoad(B.getInt8Ty(), Copy);
      B.branch(B.CreateICmpNE(New, Old), [&] {
        B.CreateStore(Old, Live);
        B.CreateStore(New, Copy);
      });
    });
  });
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
  auto Check = [&](Value *Differs, const Twine &What, Value *Index) {
    B.branch(Differs, [&] {
      B.print("polyloom: %s: the two versions differ in %s[%lld]\n",
              {B.CreateGlobalString(Place), B.CreateGlobalString(What.str()),
               Index});
      B.CreateCall(B.module().getOrInsertFunction("abort", B.getVoidTy()));
    });
  };
  forRecords(B, Snapshot, [&](const Record &R) {
    for (auto [Id, A] : enumerate(Arrays)) {
      if (!A.Ty)
        continue;
      int64_t Size = A.Ty->getScalarSizeInBits() / 8;
      Value *Length = B.pick(B.CreateICmpEQ(R.ArrayId, B.index(int64_t(Id))),
                             R.Length, B.index(0));
      B.coldLoop(B.index(0), B.plus(Length, -Size), Size,
                 [&, &A = A](Value *Offset) {
                   auto Get = [&](Value *From) {
                     return B.CreateAlignedLoad(
                         A.Ty, B.CreatePtrAdd(From, Offset), Align(1));
                   };
                   Value *Old = Get(R.Live);
                   Check(differ(B, Old, Get(R.Copy), A.Inexact), A.Name,
                         B.floorDiv(B.plus(R.Low, Offset), Size));
                 });
    }
  });
  for (auto [Index, Pair] : enumerate(Results))
    if (Type *Ty = Pair.first->getType();
        Ty->isIntOrPtrTy() || Ty->isFloatingPointTy())
      Check(differ(B, Pair.first, Pair.second, Arrays[0].Inexact),
            "the scalar results", B.index(int64_t(Index)));
  release(B, Snapshot);
}

} // namespace polyloom
