// Registers the options and passes with the host.

#include "Passes.h"

#include "polyloom/Emit/GpuHost.h"
#include "polyloom/Support/Isl.h"
#include "polyloom/Support/Versions.h"

#include "llvm-c/Core.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"

#include <cstdlib>
#include <deque>

#ifdef _WIN32
#define POLYLOOM_EXPORT __declspec(dllexport)
#else
#define POLYLOOM_EXPORT __attribute__((visibility("default")))
#include <dlfcn.h>
#include <unistd.h>
#endif

using namespace llvm;

namespace polyloom {

// A DLL names the library of each symbol, so no other can take its place.
#ifndef _WIN32
/// Ends a host of another LLVM version before its objects are misread.
static void checkHost() {
  unsigned Major = 0, Minor = 0, Patch = 0;
  // It is looked up, since old versions lack it.
  if (auto *GetVersion = reinterpret_cast<decltype(&LLVMGetVersion)>(
          dlsym(RTLD_DEFAULT, "LLVMGetVersion"))) {
    GetVersion(&Major, &Minor, &Patch);
    if (Major != LLVM_VERSION_MAJOR) {
      // This may run before IslStreams.cpp has set the plugin's stderr.
      dprintf(STDERR_FILENO,
              "error: Polyloom needs LLVM %d, but this compiler has LLVM %u\n",
              LLVM_VERSION_MAJOR, Major);
      std::_Exit(1);
    }
  }
}

/// A plugin that was built with a shared isl would run a mix of that and the
/// host's.
static void checkIsl() {
  Dl_info Isl, Host;
  if (dladdr(reinterpret_cast<void *>(&isl_ctx_alloc), &Isl) &&
      dladdr(reinterpret_cast<void *>(&llvm::errs), &Host) &&
      Isl.dli_fbase == Host.dli_fbase) {
    dprintf(STDERR_FILENO, "error: this compiler has Polly's isl, so it needs "
                           "a Polyloom that was built with libisl.a\n");
    std::_Exit(1);
  }
}
#endif

namespace {
/// One command-line option for each entry of the table.
struct Flags {
  Flags() {
#ifndef _WIN32
    checkHost();
    checkIsl();
#endif
    static cl::OptionCategory Category("Polyloom options");
    for (const OptionInfo &Info : optionTable())
      Values.emplace_back(
          StringRef(Names.emplace_back(std::string("polyloom-") + Info.Name)),
          cl::desc(Info.Help), cl::ValueOptional, cl::cat(Category));
  }
  std::deque<std::string> Names;
  std::deque<cl::list<std::string>> Values;
};
Flags CommandLine;
} // namespace

/// The environment, then the command line, then \p Parameters.
static Expected<Options> readOptions(StringRef Parameters) {
  Options Opts;
  if (Error E = Opts.parse(std::getenv("POLYLOOM_OPTIONS")))
    return createStringError(llvm::toString(std::move(E)) +
                             " (in POLYLOOM_OPTIONS)");
  for (auto [Info, Given] : zip(optionTable(), CommandLine.Values))
    for (const std::string &Value : Given)
      if (Error E = Opts.set(Info.Name, Value))
        return E;
  if (Error E = Opts.parse(Parameters))
    return E;
  if (std::string Problem = checkGpuOptions(Opts); !Problem.empty())
    return createStringError(Problem);
  return Opts;
}

/// Calls \p Add with the options, or adds a pass that says what is wrong.
static void withOptions(ModulePassManager &Passes, StringRef Parameters,
                        function_ref<void(Options &)> Add) {
  if (Expected<Options> Opts = readOptions(Parameters))
    Add(*Opts);
  else
    Passes.addPass(ErrorPass{{}, llvm::toString(Opts.takeError())});
}

static std::optional<PrintPass::Stage> printedStage(StringRef Name) {
  static const StringRef Stages[] = {"detect",   "scops", "deps",
                                     "schedule", "ast",   "plan"};
  if (!Name.consume_front("print<polyloom-") || !Name.consume_back(">") ||
      !is_contained(Stages, Name))
    return std::nullopt;
  return PrintPass::Stage(find(Stages, Name) - Stages);
}

static bool parseModulePass(StringRef Text, ModulePassManager &Passes,
                            ArrayRef<PassBuilder::PipelineElement>) {
  if (std::optional<PrintPass::Stage> Stage = printedStage(Text)) {
    withOptions(Passes, "", [&](Options &Opts) {
      Passes.addPass(
          createModuleToFunctionPassAdaptor(PrintPass{{}, Opts, *Stage}));
    });
    return true;
  }
  if (Text == "print<polyloom-version>") {
    errs() << "Polyloom " POLYLOOM_VERSION " with " << islVersion() << "\n";
    return true;
  }
  auto [Name, Parameters] = Text.split('<');
  bool Regenerates = Name == "polyloom-codegen";
  bool Offloads = Name == "polyloom-gpu";
  bool Threads = Name == "polyloom-openmp";
  if (Name != "polyloom" && !Regenerates && !Offloads && !Threads)
    return false;
  Parameters.consume_back(">");
  withOptions(Passes, Parameters, [&](Options &Opts) {
    if (Offloads && !Opts.offloads())
      Opts.RunOn = Processor::Gpu;
    Opts.Enable = true;
    Opts.Parallel |= Threads;
    if (Regenerates)
      cantFail(Opts.parse("force scheduler=none dispatch=false"));
    if (Opts.Dot)
      Passes.addPass(createModuleToFunctionPassAdaptor(DotPass{{}, Opts}));
    Passes.addPass(OptimizePass{{}, Opts});
  });
  return true;
}

static bool parseFunctionPass(StringRef Text, FunctionPassManager &Passes,
                              ArrayRef<PassBuilder::PipelineElement>) {
  std::optional<PrintPass::Stage> Stage = printedStage(Text);
  std::optional<Options> Opts =
      Stage ? expectedToOptional(readOptions("")) : std::nullopt;
  if (Opts)
    Passes.addPass(PrintPass{{}, *Opts, *Stage});
  return Opts.has_value();
}

static void prepare(ModulePassManager &Passes, OptimizationLevel Level,
                    ThinOrFullLTOPhase Phase) {
  if (std::optional<Options> Opts = expectedToOptional(readOptions(""));
      Opts && Level.getSpeedupLevel() >= 2)
    Passes.addPass(PreparePass{{}, *Opts, Phase});
}

static void extendPipeline(ModulePassManager &Passes, OptimizationLevel Level,
                           ThinOrFullLTOPhase Phase) {
  withOptions(Passes, "", [&](Options &Opts) {
    GivenOptions Given;
    for (StringRef Word : splitOptions(std::getenv("POLYLOOM_OPTIONS")))
      Given.emplace_back(Word.split('='));
    for (auto [Info, Values] : zip(optionTable(), CommandLine.Values))
      for (const std::string &Value : Values)
        Given.emplace_back(Info.Name, Value);
    Passes.addPass(PipelinePass{{}, Opts, Given, Level, Phase});
  });
}

static void registerCallbacks(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback(parseModulePass);
  Builder.registerPipelineParsingCallback(parseFunctionPass);
  extendPipelines(Builder, {prepare, extendPipeline, FencePass::append});
  if (auto *Hooks = Builder.getPassInstrumentationCallbacks())
    Hooks->registerShouldRunOptionalPassCallback([](StringRef Pass, Any Unit) {
      const Function **F = any_cast<const Function *>(&Unit);
      return !F || !isPostponed(Pass, **F);
    });
  Builder.registerPipelineStartEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel Level) {
        if (Level.getSpeedupLevel() >= 2)
          Passes.addPass(TilesPass());
      });
  Builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel Level) {
        extendPipeline(Passes, Level, ThinOrFullLTOPhase::FullLTOPostLink);
      });
  Builder.registerFullLinkTimeOptimizationLastEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel Level) {
        FencePass::append(Passes, Level, ThinOrFullLTOPhase::FullLTOPostLink);
      });
}

} // namespace polyloom

extern "C" POLYLOOM_EXPORT PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polyloom", POLYLOOM_VERSION,
          polyloom::registerCallbacks};
}
