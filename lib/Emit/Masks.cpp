#include "polyloom/Emit/Masks.h"

#include "polyloom/Support/Versions.h"

#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace polyloom {

constexpr StringLiteral MasksMark = "polyloom-masks";

void noteMasks(Function &F) { F.addFnAttr(MasksMark); }

/// Whether \p V makes a mask of other masks.
static bool joinsMasks(const Value *V) {
  const auto *I = dyn_cast<Instruction>(V);
  return I && isa<FixedVectorType>(I->getType()) &&
         I->getType()->isIntOrIntVectorTy(1) &&
         (isa<PHINode, FreezeInst>(I) || I->isBitwiseLogicOp() ||
          (isa<SelectInst>(I) && I->getOperand(0)->getType() == I->getType()));
}

/// The narrowest of the numbers that \p Web compares, or else a float's width.
static unsigned widthFor(ArrayRef<Instruction *> Web) {
  unsigned Bits = UINT_MAX;
  for (const Instruction *I : Web)
    for (const Value *Operand : I->operand_values())
      if (const auto *Test = dyn_cast<CmpInst>(Operand))
        Bits = std::min(Bits,
                        Test->getOperand(0)->getType()->getScalarSizeInBits());
  return Bits == 64 ? 64 : 32;
}

/// \p Web has each member after its operands, PHIs aside.
static void widenWeb(ArrayRef<Instruction *> Web) {
  Type *Ty = Web[0]->getType()->getWithNewBitWidth(widthFor(Web));
  DenseMap<Value *, Value *> Wide;
  auto WideOf = [&](Value *V, Instruction *Before) {
    if (Value *Known = Wide.lookup(V))
      return Known;
    auto *Source = dyn_cast<Instruction>(V);
    IRBuilder<> B(Source ? &*Source->getInsertionPointAfterDef().value()
                         : Before);
    Value *Spread = B.CreateSExt(V, Ty);
    if (!isGuaranteedNotToBePoison(Spread))
      Spread = B.CreateFreeze(Spread);
    return Source ? Wide[V] = Spread : Spread;
  };
  for (Instruction *I : Web) {
    IRBuilder<> B(I);
    auto Operand = [&](unsigned Index) {
      return WideOf(I->getOperand(Index), I);
    };
    Value *New = nullptr;
    if (isa<PHINode>(I)) {
      New = B.CreatePHI(Ty, I->getNumOperands());
    } else if (isa<FreezeInst>(I)) {
      New = Operand(0);
    } else {
      Value *X = Operand(0), *Y = Operand(1);
      if (isa<SelectInst>(I)) {
        Value *Taken = B.CreateAnd(X, Y), *Other = Operand(2);
        New = B.CreateOr(Taken, B.CreateAnd(B.CreateNot(X), Other));
      } else {
        New = B.CreateBinOp(cast<BinaryOperator>(I)->getOpcode(), X, Y);
      }
    }
    Wide[I] = New;
  }
  for (Instruction *I : Web)
    if (auto *Phi = dyn_cast<PHINode>(I))
      for (auto [V, From] : zip(Phi->incoming_values(), Phi->blocks())) {
        auto *New = cast<PHINode>(Wide[I]);
        int Twin = New->getBasicBlockIndex(From);
        New->addIncoming(Twin < 0 ? WideOf(V, From->getTerminator())
                                  : New->getIncomingValue(Twin),
                         From);
      }
  for (Instruction *I : Web)
    for (Use &U : make_early_inc_range(I->uses()))
      U.set(joinsMasks(U.getUser())
                ? PoisonValue::get(I->getType())
                : IRBuilder<>(cast<Instruction>(U.getUser()))
                      .CreateIsNeg(Wide[I]));
  for (Instruction *I : Web)
    I->eraseFromParent();
}

bool widenMasks(Function &F) {
  if (!F.hasFnAttribute(MasksMark))
    return false;
  F.removeFnAttr(MasksMark);
  const Triple &Target = tripleOf(*F.getParent());
  if (!(Target.isX86() || Target.isAArch64()) ||
      F.getFnAttribute("target-features")
          .getValueAsString()
          .contains("+avx512f"))
    return true;
  EliminateUnreachableBlocks(F);
  SmallVector<Instruction *> Members;
  EquivalenceClasses<Instruction *> Webs;
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *BB)
      if (joinsMasks(&I)) {
        Webs.insert(Members.emplace_back(&I));
        for (Value *Operand : make_filter_range(I.operand_values(), joinsMasks))
          Webs.unionSets(&I, cast<Instruction>(Operand));
      }
  MapVector<Instruction *, SmallVector<Instruction *>> InOrder;
  for (Instruction *I : Members)
    InOrder[Webs.getLeaderValue(I)].push_back(I);
  for (ArrayRef<Instruction *> Web : make_second_range(InOrder))
    if (any_of(Web, [](Instruction *I) {
          return isa<PHINode>(I) || I->isUsedOutsideOfBlock(I->getParent());
        }))
      widenWeb(Web);
  return true;
}

} // namespace polyloom
