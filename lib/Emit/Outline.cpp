#include "polyloom/Emit/Outline.h"

#include "polyloom/Emit/Attributes.h"
#include "polyloom/Support/Versions.h"

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polyloom {

/// LLVM takes some seconds for a function of this size, and far more for twice
/// as much.
constexpr unsigned MaxInstructions = 30000;

/// Where there are no masks for narrow lanes, each lane becomes a branch.
static unsigned weightOf(const Function &F) {
  constexpr unsigned PerLane = 10;
  unsigned Weight = F.getInstructionCount();
  if (F.getFnAttribute("target-features")
          .getValueAsString()
          .contains("+avx512bw"))
    return Weight;
  for (const Instruction &I : instructions(F))
    if (const auto *Call = dyn_cast<IntrinsicInst>(&I);
        Call && is_contained({Intrinsic::masked_load, Intrinsic::masked_store},
                             Call->getIntrinsicID())) {
      auto *Data = cast<FixedVectorType>(
          (I.getType()->isVoidTy() ? I.getOperand(0) : &I)->getType());
      if (Data->getScalarSizeInBits() < 32)
        Weight += PerLane * Data->getNumElements();
    }
  return Weight;
}

static Function *createLike(Function &Parent, const Twine &Name, Type *Result) {
  Function *F =
      Function::Create(FunctionType::get(Result, false),
                       Function::InternalLinkage, Name, Parent.getParent());
  inheritAttributes(*F, Parent);
  return F;
}

Outline::Outline(Function &Parent, const Twine &Name, Type *Result,
                 const DebugLoc &Loc)
    : Draft(createLike(Parent, Name, Result)),
      B(BasicBlock::Create(Parent.getContext(), "entry", Draft)) {
  DISubprogram *Old = Parent.getSubprogram();
  if (!Old)
    return;
  DIBuilder Info(*Parent.getParent(), false, Old->getUnit());
  unsigned Line = Loc && !Loc.getInlinedAt() ? Loc.getLine() : Old->getLine();
  DISubprogram *New = Info.createFunction(
      Old->getUnit(), Draft->getName(), Draft->getName(), Old->getFile(), Line,
      Info.createSubroutineType(Info.getOrCreateTypeArray({})), Line,
      DINode::FlagZero,
      DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized |
          DISubprogram::SPFlagLocalToUnit);
  Info.finalizeSubprogram(New);
  Draft->setSubprogram(New);
  B.SetCurrentDebugLocation(DILocation::get(Parent.getContext(), Line, 0, New));
}

Outline::~Outline() { Draft->eraseFromParent(); }

Bindings Outline::bindings() {
  return {[this](Value *V) {
            std::unique_ptr<Argument> &Input = Inputs[V];
            if (!Input)
              Input = std::make_unique<Argument>(V->getType());
            return Input.get();
          },
          [this](const DebugLoc &Loc) {
            DISubprogram *New = Draft->getSubprogram();
            return New ? DebugLoc::replaceInlinedAtSubprogram(
                             withoutAtom(Loc), *New, B.getContext(), Scopes)
                       : DebugLoc();
          }};
}

Value *Outline::extraParameter(Type *Ty) {
  return Extras.emplace_back(std::make_unique<Argument>(Ty ? Ty : B.getPtrTy()))
      .get();
}

Function *Outline::finish(SmallVectorImpl<Value *> &LiveIns) {
  if (weightOf(*Draft) > MaxInstructions)
    throw LimitExceeded{"its new code has more than " +
                        std::to_string(MaxInstructions) + " instructions"};
  SmallVector<Argument *> Standins;
  for (auto &[LiveIn, Input] : Inputs) {
    LiveIns.push_back(LiveIn);
    Standins.push_back(Input.get());
  }
  for (const std::unique_ptr<Argument> &Extra : Extras)
    Standins.push_back(Extra.get());
  SmallVector<Type *> Types(
      map_range(Standins, std::mem_fn(&Argument::getType)));

  Function *F =
      Function::Create(FunctionType::get(Draft->getReturnType(), Types, false),
                       Function::InternalLinkage, "", Draft->getParent());
  F->copyAttributesFrom(Draft);
  F->takeName(Draft);
  F->setSubprogram(Draft->getSubprogram());
  F->splice(F->end(), Draft);
  for (auto [Standin, Parameter] : zip(Standins, F->args()))
    Standin->replaceAllUsesWith(&Parameter);
  return F;
}

} // namespace polyloom
