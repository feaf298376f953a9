#include "polyloom/Support/RunProfile.h"

#include "polyloom/Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace polyloom {

constexpr int64_t ProfileVersion = 1, MaxProfiledVariants = 64;
constexpr unsigned MaxProfileMiB = 1024;

/// Calls \p Visit with each key and member, for as long as it returns true.
template <typename Facts, typename Visitor>
static bool forMembers(Facts &N, Visitor Visit) {
  return Visit("unit", N.Unit) && Visit("symbol", N.Symbol) &&
         Visit("hash", N.Hash) && Visit("loops", N.Loops) &&
         Visit("function", N.Function) && Visit("file", N.File) &&
         Visit("line", N.Line) && Visit("column", N.Column) &&
         Visit("optimized", N.Optimized) && Visit("calls", N.Calls) &&
         Visit("verdict", N.Verdict) && Visit("gain", N.Gain) &&
         Visit("variants", N.Variants);
}

static std::string membersOf(json::Object All) {
  std::string Text = formatv("{0}", json::Value(std::move(All)));
  return Text.substr(1, Text.size() - 2);
}

static std::string validText(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

std::string NestFacts::text() const {
  json::Object All;
  forMembers(*this, [&](StringLiteral Key, const auto &Member) {
    if constexpr (std::is_same_v<decltype(Member), const std::string &>)
      All[Key] = validText(Member);
    else
      All[Key] = Member;
    return true;
  });
  return membersOf(json::Object{{"nest", std::move(All)}});
}

std::string recordLabel(StringRef What, StringRef Text, StringRef Plan) {
  json::Object All{{"what", What}};
  if (!Text.empty())
    All["text"] = validText(Text);
  if (!Plan.empty())
    All["plan"] = validText(Plan);
  return membersOf(std::move(All));
}

static bool fromJSON(const json::Value &From, NestFacts &To, json::Path Where) {
  json::ObjectMapper Map(From, Where);
  return Map && forMembers(To, [&](StringLiteral Key, auto &Member) {
           return Map.map(Key, Member);
         });
}

/// Each module reports the process, and each shared library from a start of its
/// own.
void RunProfile::addProcess(const std::string &Id, double Start, double End) {
  for (auto &[From, To] :
       make_second_range(make_range(Processes.equal_range(Id))))
    if (From <= End && Start <= To) {
      From = std::min(From, Start);
      To = std::max(To, End);
      return;
    }
  Processes.insert({Id, {Start, End}});
}

Error RunProfile::addRecord(StringRef Line) {
  if (nestsTooDeeply(Line))
    return createStringError("it nests brackets more than " +
                             Twine(MaxNesting) + " deep");
  Expected<json::Value> Record = json::parse(Line);
  if (!Record)
    return createStringError("it is no record of a profile: " +
                             toString(Record.takeError()));
  json::Path::Root Where("the record");
  json::ObjectMapper Map(*Record, Where);
  int64_t Version = 0, Runs = 0, Nanoseconds = 0, Variant = 0, Start = 0;
  std::string What, Text, Plan;
  ProfiledNest::Sizes Sizes;
  NestFacts Facts;
  if (!Map || !Map.map("profile", Version))
    return Where.getError();
  if (Version != ProfileVersion)
    return createStringError("this Polyloom reads version " +
                             Twine(ProfileVersion) + ", not " + Twine(Version));
  if (!Map.map("what", What) || !Map.map("runs", Runs) ||
      !Map.map("ns", Nanoseconds) || !Map.mapOptional("start", Start) ||
      !Map.mapOptional("text", Text) || !Map.mapOptional("plan", Plan) ||
      !Map.mapOptional("variant", Variant) ||
      !Map.mapOptional("sizes", Sizes) ||
      (What != "process" && !Map.map("nest", Facts)))
    return Where.getError();
  if (Runs < 0 || Variant < 0 || Variant > Facts.Variants ||
      Facts.Variants > MaxProfiledVariants ||
      any_of(Sizes, [](int64_t Least) { return Least <= 0 || Least >> 62; }))
    return createStringError("it has a number that is out of range");
  // What the clock itself takes is subtracted, and may be more than a loop
  // took.
  Tally Counted{double(Runs), 1e-9 * double(std::max<int64_t>(Nanoseconds, 0))};
  if (What == "process") {
    addProcess(Text, 1e-9 * double(Start),
               1e-9 * double(Start) + Counted.Seconds);
    return Error::success();
  }
  ProfiledNest &N =
      Nests.try_emplace(Facts.text(), ProfiledNest{Facts}).first->second;
  if (What == "old" || What == "new" || What == "gpu") {
    (What == "old" ? N.Old : What == "new" ? N.New : N.OnGpu) += Counted;
  } else if (What == "failed") {
    N.Failures[Text] += Counted.Runs;
  } else if (What == "variant") {
    N.Classes[Sizes][Variant] += Counted;
    N.Descriptions[Variant] = {Text, Plan};
  } else {
    return createStringError("there is no record '" + What + "'");
  }
  return Error::success();
}

Error RunProfile::add(const Twine &Path) {
  Expected<std::string> Text = readText(Path, MaxProfileMiB);
  if (!Text)
    return createStringError(Path + ": " + toString(Text.takeError()));
  size_t Number = 0;
  for (StringRef Line : split(*Text, '\n'))
    if (++Number; !Line.trim().empty())
      if (Error E = addRecord(Line))
        return createStringError(Path + ":" + Twine(Number) + ": " +
                                 toString(std::move(E)));
  return Error::success();
}

std::vector<ProfiledNest::Sizes> ProfiledNest::rankedSizes() const {
  auto SecondsAt = [&](const Sizes &Class) {
    Tally All;
    for (const Tally &Each : make_second_range(Classes.at(Class)))
      All += Each;
    return All.Seconds;
  };
  std::vector<Sizes> All;
  append_range(All, make_first_range(Classes));
  stable_sort(All, [&](const Sizes &A, const Sizes &B) {
    return SecondsAt(A) > SecondsAt(B);
  });
  return All;
}

std::vector<const ProfiledNest *> RunProfile::ranked() const {
  std::vector<const ProfiledNest *> All;
  for (const ProfiledNest &N : make_second_range(Nests))
    All.push_back(&N);
  stable_sort(All, [](const ProfiledNest *A, const ProfiledNest *B) {
    return A->seconds() > B->seconds();
  });
  return All;
}

double RunProfile::seconds() const {
  double InNests = 0, InAll = 0;
  for (auto [Start, End] : make_second_range(Processes))
    InAll += End - Start;
  for (const ProfiledNest &N : make_second_range(Nests))
    InNests += N.Calls ? 0 : N.seconds();
  return std::max(InNests, InAll);
}

} // namespace polyloom
