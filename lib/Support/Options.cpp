#include "polyloom/Support/Options.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace polyloom {

template <bool Options::*Member>
static std::string setFlag(Options &O, StringRef Value) {
  bool On = is_contained({"", "1", "true", "on"}, Value);
  if (!On && !is_contained({"0", "false", "off"}, Value))
    return "true or false";
  O.*Member = On;
  return "";
}

template <uint64_t Options::*Member, uint64_t Least, uint64_t Most>
static std::string setNumber(Options &O, StringRef Value) {
  uint64_t Number = 0;
  if (Value.getAsInteger(10, Number) || Number < Least || Number > Most)
    return "a number from " + utostr(Least) + " to " + utostr(Most);
  O.*Member = Number;
  return "";
}

template <std::vector<uint64_t> Options::*Member, uint64_t Least, uint64_t Most,
          size_t Count>
static std::string setNumbers(Options &O, StringRef Value) {
  // A comma cannot stand in the parameters of a pass, but a colon can.
  SmallVector<StringRef> Words;
  SplitString(Value, Words, ",:");
  std::vector<uint64_t> Numbers(Words.size());
  bool Valid = !Words.empty() && Words.size() <= Count;
  for (auto [Word, Number] : zip(Words, Numbers))
    Valid &=
        !Word.getAsInteger(10, Number) && Number >= Least && Number <= Most;
  if (!Valid)
    return "up to " + utostr(Count) + " numbers from " + utostr(Least) +
           " to " + utostr(Most) + ", separated by commas";
  O.*Member = std::move(Numbers);
  return "";
}

template <std::vector<std::string> Options::*Member>
static std::string setPatterns(Options &O, StringRef Value) {
  for (StringRef Pattern : split(Value, ',')) {
    std::string Problem;
    if (!Regex(Pattern).isValid(Problem))
      return "regular expressions, separated by commas (" + Problem + ")";
    (O.*Member).push_back(Pattern.str());
  }
  return "";
}

template <typename T>
static std::string setChoice(T &Member, StringRef Value,
                             ArrayRef<StringRef> Names) {
  const auto *Found = find(Names, Value);
  if (Found == Names.end())
    return "one of " + join(Names, ", ");
  Member = static_cast<T>(Found - Names.begin());
  return "";
}

ArrayRef<OptionInfo> optionTable() {
  constexpr uint64_t Huge = uint64_t(1) << 40;
  static const OptionInfo Table[] = {
      {"enable", "Run in the -O2 and -O3 pipelines", setFlag<&Options::Enable>},
      {"force", "Transform whatever is legal, at every size",
       setFlag<&Options::Force>},
      {"scheduler", "none keeps the order of the source; isl reschedules",
       [](Options &O, StringRef V) {
         return setChoice(O.Reschedule, V, {"none", "isl"});
       }},
      {"candidate", "Prefer one family of schedules",
       [](Options &O, StringRef V) {
         return setChoice(O.Prefer, V,
                          {"best", "original", "distributed", "fused", "skewed",
                           "isl-fused", "isl-distributed"});
       }},
      {"tiling", "Tile loops for the caches", setFlag<&Options::Tiling>},
      {"tile-sizes", "Tile sizes, outermost loop first; the last one repeats",
       setNumbers<&Options::TileSizes, 1, 65536, 8>},
      {"register-tiling", "Emit register tiles as vector code",
       setFlag<&Options::RegisterTiling>},
      {"codegen", "Change the code; if false, only analyze and report",
       setFlag<&Options::CodeGen>},
      {"only-func", "Optimize only functions that match",
       setPatterns<&Options::OnlyFunctions>},
      {"skip-func", "Leave functions that match alone",
       setPatterns<&Options::SkipFunctions>},
      {"cache-sizes", "Bytes in the level 1, 2 and 3 data caches",
       setNumbers<&Options::CacheSizes, 256, Huge, 3>},
      {"vector-bits", "Width of a vector register",
       setNumber<&Options::VectorBits, 64, 2048>},
      {"vector-registers", "Number of vector registers",
       setNumber<&Options::VectorRegisters, 8, 128>},
      {"max-scratch", "Bytes that a nest may allocate for expanded scalars",
       setNumber<&Options::MaxScratch, 0, Huge>},
      {"max-depth", "Deepest nest", setNumber<&Options::MaxDepth, 1, 16>},
      {"max-statements", "Most statements in a SCoP",
       setNumber<&Options::MaxStatements, 1, 1024>},
      {"max-parameters", "Most parameters in a SCoP",
       setNumber<&Options::MaxParameters, 0, 256>},
      {"budget", "isl operations for each phase of each SCoP",
       setNumber<&Options::Budget, 1, Huge>},
      {"function-budget", "isl operations for each function",
       setNumber<&Options::FunctionBudget, 1, Huge>},
      {"profile", "Report at exit which version of each nest ran",
       setFlag<&Options::Profile>},
      {"verify", "Run both versions of each nest and compare them",
       setFlag<&Options::Verify>},
      {"bisect-limit", "Transform only the first N nests of each module",
       setNumber<&Options::BisectLimit, 0, Huge>},
      {"unsafe-skip-check", "Omit a safety check, to test the tests",
       [](Options &O, StringRef V) {
         return setChoice(O.Break, V,
                          {"none", "alias", "row", "wrap", "legality"});
       }},
  };
  return Table;
}

Error Options::set(StringRef Name, StringRef Value) {
  for (const OptionInfo &Info : optionTable()) {
    if (Name != Info.Name)
      continue;
    std::string Expected = Info.Set(*this, Value);
    if (Expected.empty())
      return Error::success();
    return createStringError("invalid value '" + Value + "' for -polyloom-" +
                             Name + ": expected " + Expected);
  }
  return createStringError("unknown option -polyloom-" + Name);
}

Error Options::parse(StringRef Text) {
  SmallVector<StringRef> Words;
  SplitString(Text, Words, " \t\r\n;");
  for (StringRef Word : Words) {
    if (Word == "-mllvm")
      continue;
    Word = Word.ltrim('-');
    Word.consume_front("polyloom-");
    auto [Name, Value] = Word.split('=');
    if (Error E = set(Name, Value))
      return E;
  }
  return Error::success();
}

bool Options::admits(StringRef Function) const {
  if (OnlyFunctions.empty() && SkipFunctions.empty())
    return true;
  std::string Readable = demangle(Function);
  StringRef Bare = StringRef(Readable).split('(').first;
  auto Matches = [&](const std::string &Pattern) {
    Regex Whole("^(" + Pattern + ")$");
    return Whole.match(Function) || Whole.match(Bare);
  };
  return (OnlyFunctions.empty() || any_of(OnlyFunctions, Matches)) &&
         none_of(SkipFunctions, Matches);
}

} // namespace polyloom
