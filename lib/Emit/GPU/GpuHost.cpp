#include "polyloom/Emit/GpuHost.h"
#include "polyloom/Target/System.h"

#include "Backend.h"
#include "Folds.h"
#include "GpuCalls.h"
#include "KernelEmitter.h"
#include "Listing.h"
#include "Runs.h"
#include "Slices.h"
#include "Streaming.h"
#include "polyloom/Emit/Loops.h"
#include "polyloom/Emit/Outline.h"
#include "polyloom/Support/Versions.h"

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
  const Triple &Target = tripleOf(*Host.getParent());
  if (!is_contained({Triple::x86_64, Triple::aarch64}, Target.getArch()) ||
      Host.getDataLayout().getPointerSizeInBits() != 64 ||
      !System::of(Target).value_or(System()).IsLinux)
    throw Unsupported(
        "only x86-64 and AArch64 programs for Linux can drive a GPU");
  screenOperations(S, Opts);
}

namespace {

/// Writes the host's loops, and a kernel for each launch in them.
class Launcher {
public:
  Launcher(Values &V, DeviceScop &D, const Plan &Map, Value *Run,
           Module &Device, const Backend &Compiler)
      : V(V), B(V.B), D(D), Map(Map), Run(Run), Device(Device),
        Traits{HostArithmetic::of(B.function()),
               Compiler.hasBackgroundCopies()} {}

  void emit(const ScheduleNode &N);
  /// Gives each launch the arguments that its kernel has kept.
  void complete(const DeviceCode &Code);

private:
  void launch(unsigned Index);
  void launch(unsigned Index, const Launch &L);
  void launchOverTime(unsigned Index, const Sweeps &Fused);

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
  KernelTraits Traits;
  SmallVector<const Axis *> Around;
  std::vector<Site> Sites;
};

} // namespace

/// The places of the list of arguments and of its length in a launch.
constexpr unsigned ListOperand = 5, CountOperand = 6;

static std::string kernelName(unsigned Index) {
  return "kernel" + std::to_string(Index);
}

void Launcher::launch(unsigned Index, const Launch &L) {
  const Kernel &K = Map.Kernels[Index];
  Value *Blocks = B.slot(B.getInt64Ty(), L.Blocks.size());
  for (auto [Along, Count] : enumerate(L.Blocks))
    B.CreateStore(Count, B.CreateConstGEP1_64(B.getInt64Ty(), Blocks, Along));
  CallInst *Call =
      callRuntime(B, "launch", B.getVoidTy(),
                  {Run, B.getInt32(Index), Blocks, B.getInt32(K.Width),
                   B.getInt32(K.Height),
                   B.slot(B.getInt64Ty(), L.Arguments.size()), B.getInt32(0)});
  Sites.push_back({kernelName(Index), Call, L.Arguments});
}

void Launcher::launch(unsigned Index) {
  const Kernel &K = Map.Kernels[Index];
  Launch L = emitKernel(V, D, K, Device, kernelName(Index), Traits);
  if (K.Folds.empty())
    return launch(Index, L);
  L.Arguments.push_back(B.getInt32(false));
  launch(Index, L);
  L.Arguments.back() = B.getInt32(true);
  for (Value *&Count : L.Blocks)
    Count = B.least(Count, B.index(1));
  launch(Index, L);
}

/// The last launch may have no steps, and only bring the results back.
void Launcher::launchOverTime(unsigned Index, const Sweeps &Fused) {
  IndexRange Times =
      V.extent(rangesOf(V.S, *Map.Kernels[Index].Root, *Fused.Time, {}));
  Value *First = B.floorDiv(Times.First, Fused.Steps);
  Value *Last =
      B.floorDiv(B.plus(B.plus(Times.First, Times.Count), -1), Fused.Steps);
  Last = B.pick(B.CreateIsNull(Times.Count), B.index(-1),
                B.CreateOr(B.minus(Last, First), 1));
  B.coldLoop(B.index(0), Last, 1, [&](Value *Round) {
    V.bind(originName(timeLevel(Fused)),
           B.times(B.plus(First, Round), Fused.Steps));
    V.bind(originName(copyLevel(Fused)), B.CreateAnd(Round, 1));
    launch(Index);
  });
}

void Launcher::emit(const ScheduleNode &N) {
  if (std::optional<unsigned> Index = Map.kernelAt(N)) {
    const Kernel &K = Map.Kernels[*Index];
    if (K.Fused && K.Fused->Time)
      launchOverTime(*Index, *K.Fused);
    else if (!K.OnHost)
      launch(*Index);
    return;
  }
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

namespace {
/// Writes the function of a GpuHost.
class HostEmitter {
public:
  HostEmitter(Scop &S, Function &Parent, GpuHost &Host, StringRef Name,
              const Options &Opts)
      : S(S), Host(Host), Map(Host.Map), Opts(Opts), Compiler(Opts),
        Body(Parent, Name + ".polyloom.gpu",
             Type::getInt32Ty(Parent.getContext()), S.Loc) {}

  void emit(const Placement &Where, const Footprints &Prints, StringRef Place);

private:
  Values valuesOf(const Scop &Model);
  CallInst *begin(StringRef Place);
  void complete(CallInst &Begin, const DeviceCode &Code);
  void runRest(Scop Model);

  Scop &S;
  GpuHost &Host;
  const Plan &Map;
  const Options &Opts;
  Backend Compiler;
  Outline Body;
  CodeBuilder &B = Body.builder();
  SmallVector<Value *> Surveys;
};
} // namespace

/// \p Model has the invariants of the Scop, and perhaps more.
Values HostEmitter::valuesOf(const Scop &Model) {
  Values V(Model, B, withOwnValues(Body));
  V.locate(S.Loc);
  V.computeInvariantsHere();
  for (auto [Id, Found] : zip(Host.Surveyed, Surveys))
    V.define(Id, Found);
  return V;
}

/// The operands that depend on the compiled kernels are still to come.
CallInst *HostEmitter::begin(StringRef Place) {
  Constant *Null = ConstantPointerNull::get(B.getPtrTy());
  Value *State =
      new GlobalVariable(B.module(), B.getPtrTy(), false,
                         GlobalValue::InternalLinkage, Null, "polyloom.state");
  Value *Text = B.CreateGlobalString(Place);
  Value *Count = B.getInt32(
      Map.Kernels.size() - count_if(Map.Kernels, std::mem_fn(&Kernel::OnHost)));
  Value *Exact = B.getInt32(hasExactArithmetic(S));
  if (Opts.Api == GpuApi::OpenCl)
    return callRuntime(
        B, "begin", B.getPtrTy(),
        {State, Text, Null, B.index(0), Null, Count, Exact, B.getInt32(0)},
        "opencl");
  // The dispatcher has found it worth starting.
  return callRuntime(
      B, "begin", B.getPtrTy(),
      {State, Text, Null, Count, Exact, ConstantFP::get(B.getDoubleTy(), 1e9)});
}

void HostEmitter::complete(CallInst &Begin, const DeviceCode &Code) {
  enum { Image = 2, Bytes, Signatures, Needs = 7 };
  bool IsOpenCl = Opts.Api == GpuApi::OpenCl;
  GlobalVariable *Kernels = B.CreateGlobalString(
      Code.Image, IsOpenCl ? "polyloom.spirv" : "polyloom.ptx");
  Begin.setArgOperand(Image, Kernels);
  if (!IsOpenCl)
    return;
  Kernels->setAlignment(Align(4));
  Begin.setArgOperand(Bytes, B.index(int64_t(Code.Image.size())));
  Begin.setArgOperand(Signatures, B.CreateGlobalString(Code.Signatures));
  Begin.setArgOperand(Needs, B.getInt32(Code.Needs));
}

void HostEmitter::runRest(Scop Model) {
  for (const Kernel &K :
       make_filter_range(Map.Kernels, std::mem_fn(&Kernel::OnHost))) {
    Ast Code(Model, *K.Body, {});
    // By now the results are on the host, so nothing may fail.
    if (!all_of(make_second_range(Code.temporaries()),
                std::mem_fn(&Storage::InRegisters)))
      bug("the loops after the kernels need memory");
    Values V = valuesOf(Model);
    Checks Unused(B, /*Numbered=*/false);
    Memory Mem(V, Code);
    Mem.allocate(Unused, 0, B.index(1));
    emitLoops(V, Mem, Code);
  }
}

void HostEmitter::emit(const Placement &Where, const Footprints &Prints,
                       StringRef Place) {
  for (unsigned Id : Host.Surveyed)
    Surveys.push_back(Body.extraParameter(S.Invariants[Id].Ty));
  DeviceArrays::Spans Spans;
  for (unsigned Id : Host.Measured)
    Spans[Id] = {Body.extraParameter(B.getInt64Ty()),
                 Body.extraParameter(B.getInt64Ty())};
  Values V = valuesOf(S);
  Checks Exits(B, /*Numbered=*/true);
  Ast Nothing(S, ScheduleNode{ScheduleNode::Sequence}, {});
  DeviceArrays Arrays(V, Exits, Prints, Spans, Nothing);
  CallInst *Run = begin(Place);
  Exits.require(B.CreateIsNotNull(Run), GpuHost::Missing);

  DeviceScop D =
      Arrays.allocate(Run, /*HasAddresses=*/Opts.Api == GpuApi::Cuda);
  std::unique_ptr<Module> Device = Compiler.createModule(B.getContext());
  for (const Kernel &K : Map.Kernels)
    if (K.Staged)
      addTiles(D, K, *Device);
    else if (!K.Folds.empty())
      D.Partials[&K] =
          D.allocate(B, Run, "partial results", bytesForFolds(S, K), false);
  if (is_contained(Opts.GpuDumps, GpuDump::Code))
    printCode(D.Model, Map, Prints, errs());
  Values OnDevice = valuesOf(D.Model);
  Launcher Launches(OnDevice, D, Map, Run, *Device, Compiler);
  ArrayRef<ScheduleTree> Parts = Map.Root;
  if (Map.Root->K == ScheduleNode::Sequence && !Map.kernelAt(*Map.Root))
    Parts = Map.Root->Children;
  // The arrays of later kernels cross while earlier ones run.
  for (const ScheduleTree &Part : Parts) {
    Arrays.copyIn(Run, OnDevice, *Part);
    Launches.emit(*Part);
  }
  Arrays.copyOut(Run, OnDevice);
  Exits.require(B.CreateIsNull(callRuntime(B, "end", B.getInt32Ty(), {Run})),
                "the GPU fails");

  runRest(Arrays.hostModel());
  for (auto [Old, Id] : Where.LiveOuts)
    B.CreateStore(Arrays.liveOut(Id), Body.extraParameter());
  Arrays.finish();
  B.CreateRet(B.getInt32(0));

  DeviceCode Code = Compiler.compile(*Device);
  Launches.complete(Code);
  complete(*Run, Code);
  Host.Reasons = Exits.reasons();
  Host.Body.reset(Body.finish(Host.LiveIns));
}

GpuHost emitGpuHost(Scop &S, const Placement &Where, Plan Map, StringRef Name,
                    StringRef Place, const Options &Opts, IslContext &Isl) {
  GpuHost Host{std::move(Map)};
  Footprints Prints = Isl.phase("working out the transfers", [&] {
    return footprintsOf(S, Host.Map, Where.Exit->getDataLayout());
  });
  for (auto [Id, I] : enumerate(S.Invariants))
    if (I.K == Invariant::Survey)
      Host.Surveyed.push_back(Id);
  for (const auto &[Id, F] : Prints) {
    if (F.HasSpan)
      Host.Measured.push_back(Id);
    if (int Trips =
            F.In.has_value() + F.Out.has_value() + F.Masked + F.GoesOnOnHost)
      Host.Traffic.push_back({F.Box, Trips * F.CellBytes});
  }
  if (!Opts.GpuDumps.empty())
    errs() << "// " << Place << "\n";
  Isl.phase("code generation for the GPU", [&] {
    if (is_contained(Opts.GpuDumps, GpuDump::Schedule))
      printMapping(S, Host.Map, errs());
    HostEmitter(S, *Where.Exit->getParent(), Host, Name, Opts)
        .emit(Where, Prints, Place);
  });
  return Host;
}

} // namespace polyloom
