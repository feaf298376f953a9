// Wires a new version into the function that it came from.

#include "polyloom/Dispatch/Dispatch.h"

#include "Profile.h"
#include "ShortLoops.h"
#include "Verify.h"
#include "polyloom/Emit/SizeTest.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polyloom {

static void markVisited(Instruction &Latch, CodeBuilder &B) {
  SmallVector<Metadata *> Parts;
  if (MDNode *Old = Latch.getMetadata(LLVMContext::MD_loop))
    append_range(Parts, drop_begin(Old->operands()));
  Latch.setMetadata(LLVMContext::MD_loop, B.loopId(Parts));
}

std::string placeOf(const DebugLoc &Loc, const Module &M, StringRef Name) {
  return (Loc ? Loc->getFilename() + ":" + Twine(Loc.getLine())
              : Twine(M.getSourceFileName()))
             .str() +
         " in " + Name.str();
}

void install(const Version &New, const Placement &Where, const DebugLoc &Loc,
             StringRef Name, const Options &Opts) {
  Function &F = *Where.Exit->getParent();
  std::string Place = placeOf(Loc, *F.getParent(), Name);
  // The new version uses them outside the lifetimes that the old one declares.
  for (AllocaInst *Local : Where.Locals)
    for (User *U : make_early_inc_range(Local->users()))
      if (auto *Marker = cast<Instruction>(U); Marker->isLifetimeStartOrEnd())
        Marker->eraseFromParent();

  BasicBlock *Before = Where.Entry->getParent();
  BasicBlock *Old = Before->splitBasicBlock(Where.Entry, "polyloom.old");
  BasicBlock *After = Where.Exit->splitBasicBlock(
      Where.Exit->getFirstNonPHIIt(), "polyloom.after");
  Before->getTerminator()->eraseFromParent();
  Where.Exit->getTerminator()->eraseFromParent();
  CodeBuilder B(Before);
  if (DISubprogram *Scope = F.getSubprogram())
    B.SetCurrentDebugLocation(
        Loc ? Loc.get() : DILocation::get(F.getContext(), 0, 0, Scope));
  for (Instruction *Latch : Where.Latches)
    markVisited(*Latch, B);

  SmallVector<Value *> Arguments = New.LiveIns, Slots;
  for (auto [Value, Id] : Where.LiveOuts)
    Slots.push_back(B.slot(Value->getType()));
  Arguments.append(Slots);
  AllocaInst *Snapshot = Opts.Verify ? B.slot(B.getPtrTy()) : nullptr;
  Constant *None = ConstantPointerNull::get(B.getPtrTy());
  if (Snapshot) {
    IRBuilder<>(Snapshot->getParent(), std::next(Snapshot->getIterator()))
        .CreateStore(None, Snapshot);
    Arguments.push_back(Snapshot);
  }
  std::optional<NestProfile> Profile;
  if (Opts.Profile)
    Profile.emplace(B, Place, New.Reasons).start();

  // The old loops then get the registers that they would have had without it.
  if (const Triple &Target = F.getParent()->getTargetTriple();
      Target.isOSLinux() && (Target.isX86_64() || Target.isAArch64()))
    New.Body->setCallingConv(CallingConv::PreserveMost);
  CallInst *Test = New.IsLarge.Body
                       ? B.CreateCall(New.IsLarge.Body, New.IsLarge.Inputs)
                       : nullptr;
  // The call counts as rare, so that small sizes do not pay for its spills.
  Value *Outcome = B.chooseValue(
      Test ? static_cast<Value *>(Test) : B.getTrue(),
      [&] {
        SmallVector<OperandBundleDef, 1> Bundles;
        if (Where.Funclet)
          Bundles.emplace_back("funclet", ArrayRef<Value *>(Where.Funclet));
        CallInst *Call = B.CreateCall(New.Body, Arguments, Bundles);
        Call->setCallingConv(New.Body->getCallingConv());
        return Call;
      },
      [&] { return B.getInt32(Guard::TooSmall); }, /*Rarely=*/true);
  if (Profile)
    Profile->count(Outcome);
  BasicBlock *Ran = B.newBlock("polyloom.ran");
  B.CreateCondBr(B.CreateICmpSLE(Outcome, B.getInt32(0)), Ran, Old);
  B.SetInsertPoint(Ran);
  if (Profile) {
    Profile->stop(true);
    if (Snapshot)
      Profile->start();
  }
  SmallVector<std::pair<Value *, Value *>> Results;
  auto LoadResults = [&] {
    for (auto [Out, Slot] : zip(Where.LiveOuts, Slots))
      Results.push_back({Out.first, B.CreateLoad(Out.first->getType(), Slot)});
  };
  if (!Snapshot)
    LoadResults();
  Ran = B.GetInsertBlock();
  B.CreateBr(Snapshot ? Old : After);

  B.SetInsertPoint(Where.Exit);
  if (Profile)
    Profile->stop(false);
  if (Snapshot) {
    Value *Taken = B.CreateLoad(B.getPtrTy(), Snapshot);
    B.branch(B.CreateIsNotNull(Taken), [&] {
      LoadResults();
      compareSnapshot(B, Taken, New.Arrays, Results, Place);
      B.CreateStore(None, Snapshot);
    });
  }
  B.CreateBr(After);
  if (!Snapshot)
    for (auto [Original, Loaded] : Results)
      mergeValues(*cast<Instruction>(Original), Loaded, Ran);

  if (Test)
    inlineTest(*Test);
  copyShortLoops(New, Where, Outcome);
}

} // namespace polyloom
