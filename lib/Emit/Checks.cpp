#include "polyloom/Emit/Checks.h"

#include "polyloom/Support/Versions.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polyloom {

Checks::Checks(const Checks &Before, BasicBlock *Next)
    : B(Before.B), Reasons(Before.Reasons), Numbered(Before.Numbered),
      Failed(PHINode::Create(B.getInt32Ty(), 0, "", Next)) {}

void Checks::require(Value *Holds, const std::string &Reason) {
  Holds = B.both(std::exchange(Exact, B.getTrue()), Holds);
  if (Holds == B.getTrue())
    return;
  size_t Index = find(Reasons, Reason) - Reasons.begin();
  if (Index == Reasons.size())
    Reasons.push_back(Reason);
  // Reasons have names from debug information, which must not change the code.
  Value *Number = B.getInt32(Numbered ? Index + 1 : 1);
  BasicBlock *Fails = Failed ? Failed->getParent() : B.newBlock("fails");
  BasicBlock *Passes = B.newBlock("passes");
  if (Failed) {
    // Without weights: LLVM would take the loops that follow there to be cold.
    Failed->addIncoming(Number, B.GetInsertBlock());
    B.CreateCondBr(Holds, Passes, Fails);
  } else {
    B.CreateCondBr(Holds, Passes, Fails,
                   MDBuilder(B.getContext()).createLikelyBranchWeights());
    B.SetInsertPoint(Fails);
    if (BeforeReturn)
      BeforeReturn();
    B.CreateRet(Number);
  }
  B.SetInsertPoint(Passes);
}

Value *Checks::isWithin(Value *X, int64_t Limit) {
  return B.CreateICmpULE(B.CreateAdd(X, B.index(Limit)), B.index(2 * Limit));
}

Value *Checks::checkedProduct(Value *X, Value *Y) {
  constexpr int64_t Limit = int64_t(1) << 55;
  if (isa<ConstantInt>(X))
    std::swap(X, Y);
  if (auto *Factor = dyn_cast<ConstantInt>(Y)) {
    if (!Factor->isZero())
      Exact =
          B.both(Exact, isWithin(X, Limit / std::abs(Factor->getSExtValue())));
    return B.CreateMul(X, Y);
  }
  Value *Product = nullptr;
  if (const Triple &Target = tripleOf(B.module());
      Target.getArch() == Triple::x86_64 || Target.isAArch64()) {
    Value *Pair = B.CreateBinaryIntrinsic(Intrinsic::smul_with_overflow, X, Y);
    Product = B.CreateExtractValue(Pair, 0);
    Exact = B.both(Exact, B.CreateNot(B.CreateExtractValue(Pair, 1)));
  } else {
    // Other targets may call a library for that. Within the limit, the lesser
    // factor has half of its bits at most.
    constexpr unsigned Half = 28;
    Value *A = B.most(X, B.CreateNeg(X)), *C = B.most(Y, B.CreateNeg(Y));
    Value *Lesser = B.CreateBinaryIntrinsic(Intrinsic::umin, A, C);
    Value *Greater = B.CreateBinaryIntrinsic(Intrinsic::umax, A, C);
    Value *Upper = B.CreateMul(B.CreateLShr(Greater, Half), Lesser);
    Exact = B.both(
        Exact, B.CreateIsNull(B.CreateLShr(B.CreateOr(Lesser, Upper), Half)));
    Product = B.CreateMul(X, Y);
  }
  Exact = B.both(Exact, isWithin(Product, Limit));
  return Product;
}

} // namespace polyloom
