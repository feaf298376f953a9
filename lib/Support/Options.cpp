#include "polyloom/Support/Options.h"
#include "polyloom/Support/Names.h"
#include "polyloom/Support/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace polyloom {

template <bool Options::*Member>
static Setting setFlag(Options &O, StringRef Value) {
  bool On = is_contained({"", "1", "true", "on"}, Value);
  Setting Result{On || is_contained({"0", "false", "off"}, Value),
                 "true or false", O.*Member ? "true" : "false"};
  if (Result.Accepted)
    O.*Member = On;
  return Result;
}

template <uint64_t Options::*Member, uint64_t Least, uint64_t Most>
static Setting setNumber(Options &O, StringRef Value) {
  auto Fits = [](uint64_t N) { return N >= Least && N <= Most; };
  uint64_t Number = 0;
  Setting Result{!Value.getAsInteger(10, Number) && Fits(Number),
                 "a number from " + utostr(Least) + " to " + utostr(Most),
                 Fits(O.*Member) ? utostr(O.*Member) : ""};
  if (Result.Accepted)
    O.*Member = Number;
  return Result;
}

template <std::vector<uint64_t> Options::*Member, uint64_t Least, uint64_t Most,
          size_t Count>
static Setting setNumbers(Options &O, StringRef Value) {
  // A comma cannot stand in the parameters of a pass, but a colon can.
  SmallVector<StringRef> Words;
  SplitString(Value, Words, ",:");
  std::vector<uint64_t> Numbers(Words.size());
  Setting Result{
      !Words.empty() && Words.size() <= Count,
      "up to " + utostr(Count) + " numbers from " + utostr(Least) + " to " +
          utostr(Most) + ", separated by commas",
      join(map_range(O.*Member, [](uint64_t N) { return utostr(N); }), ",")};
  for (auto [Word, Number] : zip(Words, Numbers))
    Result.Accepted &=
        !Word.getAsInteger(10, Number) && Number >= Least && Number <= Most;
  if (Result.Accepted)
    O.*Member = std::move(Numbers);
  return Result;
}

template <std::vector<std::string> Options::*Member>
static Setting setPatterns(Options &O, StringRef Value) {
  Setting Result{true, "regular expressions, separated by commas",
                 join(O.*Member, ",")};
  for (StringRef Pattern : split(Value, ',')) {
    std::string Problem;
    if (!Regex(Pattern).isValid(Problem))
      return {false, Result.Expected + " (" + Problem + ")", Result.Before};
    (O.*Member).push_back(Pattern.str());
  }
  return Result;
}

template <std::string Options::*Member>
static Setting setText(Options &O, StringRef Value) {
  return {true, "text", std::exchange(O.*Member, Value.str())};
}

template <typename T>
static Setting setChoice(T &Member, StringRef Value,
                         ArrayRef<StringRef> Names) {
  const auto *Found = find(Names, Value);
  Setting Result{Found != Names.end(), "one of " + join(Names, ", "),
                 Names[static_cast<size_t>(Member)].str()};
  if (Result.Accepted)
    Member = static_cast<T>(Found - Names.begin());
  return Result;
}

ArrayRef<StringRef> candidateNames() {
  static const StringRef Names[] = {"best",           "original", "distributed",
                                    "fused",          "skewed",   "isl-fused",
                                    "isl-distributed"};
  return Names;
}

ArrayRef<OptionInfo> optionTable() {
  constexpr uint64_t Huge = uint64_t(1) << 40;
  static const OptionInfo Table[] = {
      {"enable", "Run in the -O2 and -O3 pipelines", setFlag<&Options::Enable>},
      {"force",
       "Transform whatever is legal, single loops too, at every size; safety "
       "checks stay",
       setFlag<&Options::Force>},
      {"scheduler",
       "none keeps the order of the source; isl runs Polyloom's search, which "
       "asks isl's scheduler only about a few small nests",
       [](Options &O, StringRef V) {
         return setChoice(O.Reschedule, V, {"none", "isl"});
       }},
      {"candidate", "Prefer one family of schedules",
       [](Options &O, StringRef V) {
         return setChoice(O.Prefer, V, candidateNames());
       }},
      {"tiling", "Tile loops for the caches, which includes contractions",
       setFlag<&Options::Tiling>},
      {"tile-sizes",
       "Prefer tiles of these sizes to the cost model's, outermost first; the "
       "last repeats. For a contraction: rows, columns, depth",
       setNumbers<&Options::TileSizes, 1, 65536, 8>},
      {"register-tiling", "Emit register tiles and contractions",
       setFlag<&Options::RegisterTiling>},
      {"short-loops",
       "Keep an unrolled copy of the old loops for the smallest sizes",
       setFlag<&Options::ShortLoops>},
      {"adapt",
       "Time the variants in the running program, and keep the fastest",
       setFlag<&Options::Adapt>},
      {"dispatch", "Add variants for AVX2 and AVX-512 to baseline x86-64 code",
       setFlag<&Options::Dispatch>},
      {"codegen", "Change the code; if false, only analyze and report",
       setFlag<&Options::CodeGen>},
      {"only-func",
       "Optimize only functions whose whole name, mangled or not, matches",
       setPatterns<&Options::OnlyFunctions>},
      {"skip-func",
       "Leave functions alone whose whole name, mangled or not, matches",
       setPatterns<&Options::SkipFunctions>},
      {"function-options",
       "A file with lines 'FUNCTION: OPTIONS', which give single functions "
       "options of their own",
       setText<&Options::FunctionOptions>},
      {"cache-sizes",
       "Bytes in the level 1, 2 and 3 data caches, if not those of the target "
       "CPU",
       setNumbers<&Options::CacheSizes, 256, Huge, 3>},
      {"vector-bits", "Width of a vector register, if not the target's",
       setNumber<&Options::VectorBits, 64, 2048>},
      {"vector-registers", "Number of vector registers, if not the target's",
       setNumber<&Options::VectorRegisters, 8, 128>},
      {"max-scratch",
       "Bytes that a nest may allocate for expanded scalars; beyond them the "
       "old loops run",
       setNumber<&Options::MaxScratch, 0, Huge>},
      {"heap",
       "Let new code call malloc. If false there is no packing, and no "
       "threads or GPU",
       setFlag<&Options::Heap>},
      {"max-depth", "Deepest nest", setNumber<&Options::MaxDepth, 1, 16>},
      {"max-statements",
       "Most statements in a SCoP; a long body counts as 12, and all may be 20 "
       "times as many",
       setNumber<&Options::MaxStatements, 1, 1024>},
      {"max-parameters", "Most parameters in a SCoP",
       setNumber<&Options::MaxParameters, 0, 256>},
      {"budget", "Operations, isl's and others, for each phase of each SCoP",
       setNumber<&Options::Budget, 1, Huge>},
      {"function-budget", "Operations, isl's and others, for each function",
       setNumber<&Options::FunctionBudget, 1, Huge>},
      {"parallel", "Run large nests on OpenMP threads; link with -fopenmp",
       setFlag<&Options::Parallel>},
      {"num-threads", "The most threads; 0 leaves that to OMP_NUM_THREADS",
       setNumber<&Options::NumThreads, 0, 4096>},
      {"omp-backend", "The interface of the OpenMP runtime; libomp has both",
       [](Options &O, StringRef V) {
         return setChoice(O.OmpBackend, V, {"gnu", "llvm"});
       }},
      {"omp-schedule",
       "How work is dealt to threads; runtime reads OMP_SCHEDULE",
       [](Options &O, StringRef V) {
         return setChoice(O.OmpSchedule, V,
                          {"static", "dynamic", "guided", "runtime"});
       }},
      {"omp-chunk",
       "Iterations of the shared loop that are dealt at a time; 0 sizes them "
       "at run time",
       setNumber<&Options::OmpChunk, 0, Huge>},
      {"target", "Where nests run: cpu, gpu, or auto to choose at run time",
       [](Options &O, StringRef V) {
         return setChoice(O.RunOn, V, {"cpu", "gpu", "auto"});
       }},
      {"gpu-api", "What drives the GPU: cuda, or opencl with SPIR-V",
       [](Options &O, StringRef V) {
         return setChoice(O.Api, V, {"cuda", "opencl"});
       }},
      {"gpu-arch", "The oldest NVIDIA GPU that the kernels are for",
       [](Options &O, StringRef V) {
         return Setting{Regex("^sm_[0-9]+[af]?$").match(V),
                        "a name such as sm_90",
                        std::exchange(O.GpuArch, V.str())};
       }},
      {"gpu-libdevice", "The bitcode file of CUDA's math functions",
       setText<&Options::Libdevice>},
      {"gpu-dump", "Print the schedule, code, ir or ptx of offloaded nests",
       [](Options &O, StringRef V) {
         Setting Result = setChoice(O.GpuDumps.emplace_back(), V,
                                    {"schedule", "code", "ir", "ptx"});
         Result.Before.clear();
         return Result;
       }},
      {"profile", "Report at exit which version of each nest ran",
       setFlag<&Options::Profile>},
      {"use-profile",
       "Plan for the sizes and the hot functions in this file of a program's "
       "profile",
       setText<&Options::ProfilePath>},
      {"verify", "Run both versions of each nest and compare them",
       setFlag<&Options::Verify>},
      {"explain", "Add each nest's schedule and new loops to the remarks",
       setFlag<&Options::Explain>},
      {"trace", "Print each candidate with its features and price, as JSON",
       setFlag<&Options::Trace>},
      {"dot", "Draw the SCoPs of each function in polyloom.FUNCTION.dot",
       setFlag<&Options::Dot>},
      {"export", "Write each SCoP to a JScop file", setFlag<&Options::Export>},
      {"import", "Take the schedule of each SCoP that has a JScop file from it",
       setFlag<&Options::Import>},
      {"jscop-dir", "The folder of the JScop files",
       setText<&Options::JScopDirectory>},
      {"jscop-postfix", "Import NAME.jscop.POSTFIX in place of NAME.jscop",
       setText<&Options::JScopPostfix>},
      {"plan",
       "Take plans from this file, in the form that print<polyloom-plan> has",
       setText<&Options::PlanPath>},
      {"export-plan", "Write the plans of the compiled file to this new file",
       setText<&Options::PlanExport>},
      {"bisect-limit", "Transform only the first N nests of each module",
       setNumber<&Options::BisectLimit, 0, Huge>},
      {"unsafe-skip-check",
       "Omit a safety check, which gives wrong code, or corrupt the model, to "
       "test the tests",
       [](Options &O, StringRef V) {
         return setChoice(
             O.Break, V, {"none", "alias", "row", "wrap", "legality", "model"});
       }},
  };
  return Table;
}

Error Options::set(StringRef Name, StringRef Value) {
  constexpr size_t MaxValue = 64 << 10;
  if (Value.size() > MaxValue || nestsTooDeeply(Value))
    return createStringError(
        "the value of -polyloom-" + Name +
        " is longer than 64 KiB, or nests brackets more than " +
        Twine(MaxNesting) + " deep");
  for (const OptionInfo &Info : optionTable()) {
    if (Name != Info.Name)
      continue;
    Setting Result = Info.Set(*this, Value);
    if (Result.Accepted)
      return Error::success();
    return createStringError("invalid value '" + Value + "' for -polyloom-" +
                             Name + ": expected " + Result.Expected);
  }
  return createStringError("unknown option -polyloom-" + Name);
}

std::vector<std::string> splitOptions(StringRef Text) {
  std::vector<std::string> Words(1);
  for (bool Quoted = false; !Text.empty();) {
    if (Quoted && Text.consume_front("\"\"")) {
      Words.back() += '"';
      continue;
    }
    if (Text[0] == '"')
      Quoted = !Quoted;
    else if (!Quoted && (isSpace(Text[0]) || Text[0] == ';'))
      Words.emplace_back();
    else
      Words.back() += Text[0];
    Text = Text.drop_front();
  }
  erase_if(Words,
           [](StringRef Word) { return Word.empty() || Word == "-mllvm"; });
  for (std::string &Word : Words) {
    StringRef Bare = StringRef(Word).ltrim('-');
    Bare.consume_front("polyloom-");
    Word = Bare.str();
  }
  return Words;
}

Error Options::parse(StringRef Text) {
  for (StringRef Word : splitOptions(Text)) {
    auto [Name, Value] = Word.split('=');
    if (Error E = set(Name, Value))
      return E;
  }
  return Error::success();
}

bool Options::admits(StringRef Function, bool IsFortran) const {
  auto Matches = [&](StringRef Pattern) {
    return namesFunction(Pattern, Function, IsFortran);
  };
  return (OnlyFunctions.empty() || any_of(OnlyFunctions, Matches)) &&
         none_of(SkipFunctions, Matches);
}

} // namespace polyloom
