// Wires a dispatcher into the function that it came from.

#include "polyloom/Dispatch/Dispatcher.h"

#include "Guard.h"
#include "Profile.h"
#include "ShortLoops.h"
#include "Timing.h"
#include "Verify.h"
#include "polyloom/Emit/SizeTest.h"
#include "polyloom/Support/Versions.h"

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

/// Messages at run time tell a nest's runs on the GPU by this.
constexpr const char *GpuSuffix = " on the GPU";

namespace {

/// The lines that -polyloom-profile prints for one nest. To that of the GPU all
/// runs on the CPU are original ones; that of the CPU counts only those.
class ProfileLines {
public:
  ProfileLines(CodeBuilder &B, const Dispatcher &D, const std::string &Place)
      : B(B) {
    if (D.hasGpu()) {
      Gpu.emplace(B, D, Place + GpuSuffix, /*ForGpu=*/true);
      GpuFailure = B.slot(B.getInt32Ty());
      B.CreateStore(B.getInt32(0), GpuFailure);
    }
    if (!D.Reasons.empty())
      Cpu.emplace(B, D, Place, /*ForGpu=*/false);
  }

  void start() {
    for (std::optional<NestProfile> *Line : {&Gpu, &Cpu})
      if (*Line)
        (*Line)->start();
  }
  void count(Value *Outcome, Value *OnGpu) {
    if (Gpu) {
      // If the GPU was not even tried, the outcome says why.
      Value *Own = B.CreateLoad(B.getInt32Ty(), GpuFailure);
      Own = B.pick(B.CreateIsNull(Own), Outcome, Own);
      Gpu->count(B.pick(OnGpu, B.getInt32(0), Own));
    }
    if (Cpu)
      B.branch(OnGpu, nullptr, [&] { Cpu->count(Outcome); });
  }
  void stopOnGpu() { Gpu->stop(true); }
  void stopOnCpu(bool Optimized) {
    if (Cpu)
      Cpu->stop(Optimized);
    if (Gpu)
      Gpu->stop(false);
  }

  /// Where the dispatcher leaves the reason why the GPU passed on.
  Value *GpuFailure = nullptr;

private:
  CodeBuilder &B;
  std::optional<NestProfile> Gpu, Cpu;
};

} // namespace

/// Calls the function of \p D if \p IsLarge, and returns the outcome.
static Value *callDispatcher(CodeBuilder &B, const Dispatcher &D,
                             Value *IsLarge, ArrayRef<Value *> Arguments) {
  // The old loops then get the registers that they would have had without it.
  if (const Triple &Target = tripleOf(B.module());
      Target.isOSLinux() &&
      (Target.getArch() == Triple::x86_64 || Target.isAArch64()))
    D.Body->setCallingConv(CallingConv::PreserveMost);
  // The call counts as rare, so that small sizes do not pay for its spills.
  return B.chooseValue(
      IsLarge,
      [&] {
        SmallVector<OperandBundleDef, 1> Bundles;
        if (D.Where.Funclet)
          Bundles.emplace_back("funclet", ArrayRef<Value *>(D.Where.Funclet));
        CallInst *Call = B.CreateCall(D.Body, Arguments, Bundles);
        Call->setCallingConv(D.Body->getCallingConv());
        return Call;
      },
      [&] { return B.getInt32(Guard::TooSmall); }, /*Rarely=*/true);
}

void install(const Dispatcher &D, const DebugLoc &Loc, const std::string &Place,
             const Options &Opts) {
  const Placement &Where = D.Where;
  Function &F = *Where.Exit->getParent();
  // New code uses them outside the lifetimes that the old loops declare.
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

  SmallVector<Value *> Arguments = D.LiveIns, Slots;
  for (auto [Value, Id] : Where.LiveOuts)
    Slots.push_back(B.slot(Value->getType()));
  Arguments.append(Slots);
  Value *Watch = D.Record ? makeWatch(B) : nullptr;
  if (Watch)
    Arguments.append({D.Record, D.Forecast, Watch});
  AllocaInst *Snapshot = Opts.Verify ? B.slot(B.getPtrTy()) : nullptr;
  Constant *None = ConstantPointerNull::get(B.getPtrTy());
  if (Snapshot) {
    IRBuilder<>(Snapshot->getParent(), std::next(Snapshot->getIterator()))
        .CreateStore(None, Snapshot);
    Arguments.push_back(Snapshot);
  }
  std::optional<ProfileLines> Profile;
  if (Opts.Profile) {
    Profile.emplace(B, D, Place).start();
    if (D.hasGpu())
      Arguments.push_back(Profile->GpuFailure);
  }

  CallInst *Test =
      D.IsLarge.Body ? B.CreateCall(D.IsLarge.Body, D.IsLarge.Inputs) : nullptr;
  Value *Outcome = callDispatcher(
      B, D, Test ? static_cast<Value *>(Test) : B.getTrue(), Arguments);
  Value *OnGpu = B.getFalse();
  if (D.hasGpu())
    OnGpu = B.CreateICmpEQ(
        Outcome, ConstantInt::getSigned(B.getInt32Ty(), Dispatcher::OnGpu));
  if (Profile)
    Profile->count(Outcome, OnGpu);
  BasicBlock *Ran = B.newBlock("polyloom.ran");
  B.CreateCondBr(B.CreateICmpSLE(Outcome, B.getInt32(0)), Ran, Old);
  B.SetInsertPoint(Ran);
  if (Watch)
    stopWatch(B, Watch, Opts);
  if (Profile) {
    B.branch(
        OnGpu, [&] { Profile->stopOnGpu(); },
        [&] { Profile->stopOnCpu(true); });
    if (Snapshot)
      Profile->start();
  }
  // Other code may branch into the old loops, so OnGpu reaches their end in a
  // slot.
  Value *WasOnGpu = Snapshot && D.hasGpu() ? B.slot(B.getInt1Ty()) : nullptr;
  if (WasOnGpu)
    B.CreateStore(OnGpu, WasOnGpu);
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
  if (Watch)
    stopWatch(B, Watch, Opts);
  if (Profile)
    Profile->stopOnCpu(false);
  if (Snapshot) {
    Value *Taken = B.CreateLoad(B.getPtrTy(), Snapshot);
    B.branch(B.CreateIsNotNull(Taken), [&] {
      LoadResults();
      B.branch(
          WasOnGpu ? B.CreateLoad(B.getInt1Ty(), WasOnGpu) : OnGpu,
          [&] {
            compareSnapshot(B, Taken, D.Arrays, Results, Place + GpuSuffix);
          },
          [&] { compareSnapshot(B, Taken, D.Arrays, Results, Place); });
      B.CreateStore(None, Snapshot);
    });
  }
  B.CreateBr(After);
  if (!Snapshot)
    for (auto [Original, Loaded] : Results)
      mergeValues(*cast<Instruction>(Original), Loaded, Ran);

  if (Test)
    inlineTest(*Test);
  copyShortLoops(D, Outcome);
}

} // namespace polyloom
