#include "polyloom-c/Polyloom.h"

#include "../Plugin/Passes.h"

#include "polyloom/Support/Versions.h"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"

using namespace llvm;

namespace polyloom {

namespace {
/// Takes the place of a context's handler, which would end the process on an
/// error. That one still gets what is not Polyloom's.
struct Listener : DiagnosticHandler {
  std::unique_ptr<DiagnosticHandler> Previous;
  PolyloomRemarkCallback Callback = nullptr;
  void *UserData = nullptr;
  std::string FirstError;

  bool isAnalysisRemarkEnabled(StringRef Pass) const override {
    return hears(Pass) || Previous->isAnalysisRemarkEnabled(Pass);
  }
  bool isMissedOptRemarkEnabled(StringRef Pass) const override {
    return hears(Pass) || Previous->isMissedOptRemarkEnabled(Pass);
  }
  bool isPassedOptRemarkEnabled(StringRef Pass) const override {
    return hears(Pass) || Previous->isPassedOptRemarkEnabled(Pass);
  }
  bool isAnyRemarkEnabled() const override {
    return Previous->isAnyRemarkEnabled();
  }
  bool hears(StringRef Pass) const {
    return Callback && Pass == OptimizePass::name();
  }
  bool handleDiagnostics(const DiagnosticInfo &Info) override;
};
} // namespace

bool Listener::handleDiagnostics(const DiagnosticInfo &Info) {
  if (const auto *R = dyn_cast<DiagnosticInfoOptimizationBase>(&Info)) {
    if (!hears(R->getPassName()))
      return Previous->handleDiagnostics(Info);
    DiagnosticLocation Loc = R->getLocation();
    std::string Name = R->getRemarkName().str(), Message = R->getMsg();
    std::string Function = R->getFunction().getName().str();
    std::string File = Loc.isValid() ? Loc.getRelativePath().str() : "";
    PolyloomRemark Remark{R->isPassed()   ? PolyloomRemarkOptimized
                          : R->isMissed() ? PolyloomRemarkMissed
                                          : PolyloomRemarkAnalysis,
                          Name.c_str(),
                          Function.c_str(),
                          Message.c_str(),
                          File.c_str(),
                          Loc.getLine(),
                          Loc.getColumn()};
    Callback(&Remark, UserData);
    return true;
  }
  std::string Text;
  raw_string_ostream OS(Text);
  DiagnosticPrinterRawOStream Printer(OS);
  Info.print(Printer);
  if (Info.getSeverity() == DS_Error) {
    FirstError = FirstError.empty() ? Text : FirstError;
    return true;
  }
  if (!Callback || !StringRef(Text).starts_with("polyloom: "))
    return Previous->handleDiagnostics(Info);
  PolyloomRemark Remark{PolyloomRemarkWarning, "Warning", "", Text.c_str(), ""};
  Callback(&Remark, UserData);
  return true;
}

static Expected<std::unique_ptr<TargetMachine>> createHostMachine() {
  static const bool Missing =
      InitializeNativeTarget() || InitializeNativeTargetAsmPrinter();
  Triple Host(sys::getProcessTriple());
  std::string Problem = "LLVM has no back end for " + Host.str();
  const Target *Backend =
      Missing ? nullptr
              : TargetRegistry::lookupTarget(asArgument(Host), Problem);
  if (!Backend)
    return createStringError(Problem);
  SubtargetFeatures Features;
  for (const auto &[Name, Present] : sys::getHostCPUFeatures())
    Features.AddFeature(Name, Present);
  return std::unique_ptr<TargetMachine>(Backend->createTargetMachine(
      asArgument(Host), sys::getHostCPUName(), Features.getString(), {},
      Reloc::PIC_, std::nullopt, CodeGenOptLevel::Aggressive));
}

static Error setTarget(Module &M, const TargetMachine &Machine) {
  const Triple &Has = tripleOf(M), &Wanted = Machine.getTargetTriple();
  DataLayout Layout = Machine.createDataLayout();
  if (!Has.str().empty() && Has.getArch() != Wanted.getArch())
    return createStringError("the module is for " + Has.str() +
                             ", but the target machine for " + Wanted.str());
  if (!M.getDataLayout().isDefault() && M.getDataLayout() != Layout)
    return createStringError("the module's data layout is not that of " +
                             Wanted.str());
  if (Has.str().empty())
    M.setTargetTriple(asArgument(Wanted));
  M.setDataLayout(Layout);
  for (Function &F : M)
    for (auto [Key, Value] :
         {std::pair("target-cpu", Machine.getTargetCPU()),
          {"target-features", Machine.getTargetFeatureString()}})
      if (!F.isDeclaration() && !F.hasFnAttribute(Key) && !Value.empty())
        F.addFnAttr(Key, Value);
  return Error::success();
}

static void runPipeline(Module &M, TargetMachine &Machine,
                        const Options &Opts) {
  LoopAnalysisManager LAM;
  FunctionAnalysisManager FAM;
  CGSCCAnalysisManager CGAM;
  ModuleAnalysisManager MAM;
  PipelineTuningOptions Tuning;
  Tuning.SLPVectorization = true;
  PassBuilder Builder(&Machine, Tuning);
  Builder.registerModuleAnalyses(MAM);
  Builder.registerCGSCCAnalyses(CGAM);
  Builder.registerFunctionAnalyses(FAM);
  Builder.registerLoopAnalyses(LAM);
  Builder.crossRegisterProxies(LAM, FAM, CGAM, MAM);
  extendPipelines(Builder,
                  {[](auto &&...) {},
                   [&](auto &Passes, auto Level, auto Phase) {
                     Passes.addPass(PipelinePass{{}, Opts, {}, Level, Phase});
                   },
                   FencePass::append});
  Builder.buildPerModuleDefaultPipeline(OptimizationLevel::O3).run(M, MAM);
}

static Error optimize(Module *M, TargetMachine *Machine, StringRef Text,
                      PolyloomRemarkCallback Callback, void *UserData) {
  if (!M)
    return createStringError("the module is null");
  Options Opts;
  if (Error E = Opts.parse(Text))
    return E;
  std::string Problem;
  raw_string_ostream OS(Problem);
  if (Error E = M->materializeAll())
    return E;
  if (verifyModule(*M, &OS))
    return createStringError("the module is invalid: " +
                             StringRef(Problem).rtrim());
  std::unique_ptr<TargetMachine> Host;
  if (!Machine) {
    if (Error E = createHostMachine().moveInto(Host))
      return E;
    Machine = Host.get();
  }
  if (Error E = setTarget(*M, *Machine))
    return E;

  LLVMContext &Context = M->getContext();
  auto Owner = std::make_unique<Listener>();
  Listener &Heard = *Owner;
  Heard.Previous = Context.getDiagnosticHandler();
  Heard.Callback = Callback;
  Heard.UserData = UserData;
  Context.setDiagnosticHandler(std::move(Owner));
  runPipeline(*M, *Machine, Opts);
  Problem = Heard.FirstError;
  std::unique_ptr<DiagnosticHandler> Previous = std::move(Heard.Previous);
  Context.setDiagnosticHandler(std::move(Previous));
  return Problem.empty() ? Error::success() : createStringError(Problem);
}

} // namespace polyloom

LLVMErrorRef PolyloomOptimizeModule(LLVMModuleRef Module,
                                    LLVMTargetMachineRef Machine,
                                    const char *Options,
                                    PolyloomRemarkCallback Callback,
                                    void *UserData) {
  return wrap(polyloom::optimize(unwrap(Module),
                                 reinterpret_cast<TargetMachine *>(Machine),
                                 Options, Callback, UserData));
}

LLVMErrorRef PolyloomCreateHostTargetMachine(LLVMTargetMachineRef *Result) {
  std::unique_ptr<TargetMachine> Machine;
  Error E = polyloom::createHostMachine().moveInto(Machine);
  *Result = reinterpret_cast<LLVMTargetMachineRef>(Machine.release());
  return wrap(std::move(E));
}

const char *PolyloomGetVersion(void) { return POLYLOOM_VERSION; }
