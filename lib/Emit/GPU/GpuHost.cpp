#include "polyloom/Emit/GpuHost.h"

#include "Backend.h"
#include "GpuCalls.h"
#include "KernelEmitter.h"
#include "Listing.h"
#include "Runs.h"
#include "Saving.h"
#include "Slices.h"
#include "polyloom/Emit/Outline.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polyloom {

std::string checkGpuOptions(const Options &Opts) {
  if (Opts.GpuArch == Options().GpuArch || !Backend::rejects(Opts.GpuArch))
    return "";
  return "invalid value '" + Opts.GpuArch +
         "' for -polyloom-gpu-arch: LLVM knows no such GPU";
}

void screenForGpu(const Scop &S, const Function &Host, const Options &Opts) {
  const Triple &Target = Host.getParent()->getTargetTriple();
  if (!is_contained({Triple::x86_64, Triple::aarch64}, Target.getArch()) ||
      Host.getDataLayout().getPointerSizeInBits() != 64)
    throw Unsupported("only x86-64 and AArch64 programs can drive a GPU");
  screenOperations(S, Opts.Libdevice);
}

namespace {

/// Writes the host's loops, and a kernel for each launch in them.
class Launcher {
public:
  Launcher(Values &V, DeviceScop &D, const Plan &Map, Value *Run,
           Module &Device)
      : V(V), B(V.B), D(D), Map(Map), Run(Run), Device(Device),
        Like(HostArithmetic::of(B.function())) {}

  void emit(const ScheduleNode &N);
  /// Gives each launch the arguments that its kernel has kept.
  void complete(const DeviceCode &Code);

private:
  void launch(unsigned Index);

  struct Site {
    std::string Kernel;
    CallInst *Call;
    SmallVector<Value *> Arguments;
  };

  Values &V;
  CodeBuilder &B;
  DeviceScop &D;
  const Plan &Map;
  Value *Run;
  Module &Device;
  HostArithmetic Like;
  SmallVector<const Axis *> Around;
  std::vector<Site> Sites;
};

} // namespace

/// The places of the list of arguments and of its length in a launch.
constexpr unsigned ListOperand = 5, CountOperand = 6;

void Launcher::launch(unsigned Index) {
  const Kernel &K = Map.Kernels[Index];
  std::string Name = "kernel" + std::to_string(Index);
  Launch L = emitKernel(V, D, K, Device, Name, Like);
  Value *Blocks = B.slot(B.getInt64Ty(), L.Blocks.size());
  for (auto [Along, Count] : enumerate(L.Blocks))
    B.CreateStore(Count, B.CreateConstGEP1_64(B.getInt64Ty(), Blocks, Along));
  CallInst *Call =
      callRuntime(B, "launch", B.getVoidTy(),
                  {Run, B.getInt32(Index), Blocks, B.getInt32(K.Width),
                   B.getInt32(K.Height),
                   B.slot(B.getInt64Ty(), L.Arguments.size()), B.getInt32(0)});
  Sites.push_back({Name, Call, L.Arguments});
}

void Launcher::emit(const ScheduleNode &N) {
  if (std::optional<unsigned> Index = Map.kernelAt(N))
    return launch(*Index);
  if (N.K == ScheduleNode::Sequence) {
    for (const ScheduleTree &Child : N.Children)
      emit(*Child);
    return;
  }
  IndexRange Steps = V.extent(rangesOf(V.S, N, N.Axes[0], Around));
  B.coldLoop(Steps.First, B.plus(B.plus(Steps.First, Steps.Count), -1), 1,
             [&](Value *Step) {
               SaveAndRestore Outer(Around);
               V.bind(originName(Around.size()), Step);
               Around.push_back(&N.Axes[0]);
               emit(*N.Children[0]);
             });
}

void Launcher::complete(const DeviceCode &Code) {
  for (const Site &Each : Sites) {
    IRBuilder<> At(Each.Call);
    ArrayRef<unsigned> Kept = Code.Parameters.at(Each.Kernel);
    for (auto [Slot, Index] : enumerate(Kept)) {
      Value *Argument = Each.Arguments[Index];
      if (Argument->getType()->isIntegerTy())
        Argument = At.CreateZExt(Argument, At.getInt64Ty());
      At.CreateStore(
          Argument,
          At.CreateConstGEP1_64(At.getInt64Ty(),
                                Each.Call->getArgOperand(ListOperand), Slot));
    }
    Each.Call->setArgOperand(CountOperand, At.getInt32(Kept.size()));
  }
}

/// Whether the nest has floating-point operations whose bits the IR fixes.
static bool hasExactArithmetic(const Scop &S) {
  return any_of(S.Statements, [](const Statement &Stmt) {
    return any_of(Stmt.Nodes, [](const Node &N) {
      return isa_and_nonnull<FPMathOperator>(N.Operation) &&
             !N.Operation->isFast();
    });
  });
}

/// Bindings for live-ins that may also be values of the function of \p Body.
static Bindings withOwnValues(Outline &Body) {
  Bindings Both = Body.bindings();
  Both.LiveIn = [&Body, Outer = Both.LiveIn](Value *V) {
    auto *I = dyn_cast<Instruction>(V);
    return I && I->getFunction() == &Body.builder().function() ? V : Outer(V);
  };
  return Both;
}

static void emitHost(Scop &S, const Placement &Where, GpuHost &Host,
                     const Footprints &Prints, StringRef Name, StringRef Place,
                     const Options &Opts) {
  Function &Parent = *Where.Exit->getParent();
  const Plan &Map = Host.Map;
  Backend Compiler(Opts);
  Outline Body(Parent, Name + ".polyloom.gpu",
               Type::getInt32Ty(Parent.getContext()), S.Loc);
  CodeBuilder &B = Body.builder();
  Values V(S, B, Body.bindings());
  V.locate(S.Loc);
  V.computeInvariantsHere();
  Checks Exits(B, /*Numbered=*/true);
  Ast Nothing(S, ScheduleNode{ScheduleNode::Sequence}, {});
  DeviceArrays Arrays(V, Exits, Prints, Nothing);
  Value *Saving = ConstantFP::get(B.getDoubleTy(), 1e9);
  if (Map.CpuSeconds) {
    Saving = emitSaving(V, Map, Arrays.traffic());
    Exits.require(B.CreateFCmpOGT(Saving, ConstantFP::getZero(B.getDoubleTy())),
                  "the GPU is not expected to be faster");
  }

  Constant *Null = ConstantPointerNull::get(B.getPtrTy());
  CallInst *Run = callRuntime(
      B, "begin", B.getPtrTy(),
      {new GlobalVariable(B.module(), B.getPtrTy(), false,
                          GlobalValue::InternalLinkage, Null, "polyloom.state"),
       B.CreateGlobalString(Place), /*Ptx=*/Null,
       B.getInt32(Map.Kernels.size()), B.getInt32(hasExactArithmetic(S)),
       Saving});
  Exits.require(B.CreateIsNotNull(Run),
                "the GPU is missing or not worth starting");
  DeviceScop D = Arrays.allocate(Run);
  std::unique_ptr<Module> Device = Compiler.createModule(Parent.getContext());
  for (const Kernel &K : Map.Kernels)
    if (K.Staged)
      addTiles(D, K, *Device);
  if (is_contained(Opts.GpuDumps, GpuDump::Code))
    printCode(D.Model, Map, Prints, errs());
  Values OnDevice(D.Model, B, withOwnValues(Body));
  OnDevice.computeInvariantsHere();
  Arrays.copyIn(Run, OnDevice);
  Launcher Launches(OnDevice, D, Map, Run, *Device);
  Launches.emit(*Map.Root);
  Arrays.copyOut(Run, OnDevice);
  Exits.require(B.CreateIsNull(callRuntime(B, "end", B.getInt32Ty(), {Run})),
                "the GPU fails");

  Arrays.reportErrors();
  for (auto [Old, Id] : Where.LiveOuts)
    B.CreateStore(Arrays.liveOut(Id), Body.extraParameter());
  B.CreateRet(B.getInt32(0));

  DeviceCode Code = Compiler.compile(*Device);
  Launches.complete(Code);
  Run->setArgOperand(2, B.CreateGlobalString(Code.Ptx, "polyloom.ptx"));
  Host.Reasons = Exits.reasons();
  Host.Body.reset(Body.finish(Host.LiveIns));
}

GpuHost emitGpuHost(Scop &S, const Placement &Where, Plan Map, StringRef Name,
                    StringRef Place, const Options &Opts, IslContext &Isl) {
  GpuHost Host{std::move(Map)};
  Footprints Prints = Isl.phase("working out the transfers", [&] {
    return footprintsOf(S, Host.Map, Where.Exit->getDataLayout());
  });
  for (const auto &[Id, F] : Prints)
    if (F.ObjectBytes && !F.Private && !S.Arrays[Id].Indirect)
      Host.Objects.push_back({Id, F.ObjectBytes});
  if (!Opts.GpuDumps.empty())
    errs() << "// " << Place << "\n";
  Isl.phase("code generation for the GPU", [&] {
    if (is_contained(Opts.GpuDumps, GpuDump::Schedule))
      printMapping(S, Host.Map, errs());
    emitHost(S, Where, Host, Prints, Name, Place, Opts);
  });
  return Host;
}

} // namespace polyloom
