// `polyloom tune`: runs a command with each variant in turn, and stores the
// plans that were the fastest.

#include "Commands.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace polyloom {

/// The part of the time from which on a nest is tuned.
constexpr double HotShare = 0.01;
constexpr StringLiteral Heading = "# Written by polyloom tune.\n";

namespace {
struct Contest {
  NestFacts Facts;
  double Share = 0;
  /// The least time of each variant that could run all the calls.
  std::map<int64_t, double> Seconds;
  std::map<int64_t, ProfiledNest::Described> Descriptions;
};
} // namespace

static RunProfile runPinned(const Words &Command, const std::string &Pin) {
  errs() << "polyloom: running with POLYLOOM_VARIANT=" << Pin << "\n";
  std::string Path = scratchFile("profile");
  setVariable("POLYLOOM_VARIANT", Pin);
  if (int Status = runProfiled(Command, Path))
    fail(Command[0] + " has ended with status " + Twine(Status));
  RunProfile Profile;
  addProfile(Profile, Path);
  return Profile;
}

static void enter(Contest &C, const ProfiledNest &N, int64_t Variant) {
  // Where the variant cannot run, the model's choice does.
  if (!N.Descriptions.count(Variant) ||
      any_of(make_first_range(N.Descriptions),
             [&](int64_t Ran) { return Ran && Ran != Variant; }) ||
      N.Descriptions.at(Variant).Plan.empty())
    return;
  double &Least = C.Seconds.try_emplace(Variant, HUGE_VAL).first->second;
  Least = std::min(Least, N.seconds());
  C.Descriptions[Variant] = N.Descriptions.at(Variant);
}

static std::map<std::string, Contest> holdContests(const Words &Command,
                                                   unsigned Rounds) {
  std::map<std::string, Contest> All;
  RunProfile First = runPinned(Command, "model");
  int64_t Variants = 0;
  for (const ProfiledNest *N : First.ranked())
    if (N->Variants && N->seconds() > HotShare * First.seconds()) {
      All[N->text()] = {*N, N->seconds() / First.seconds()};
      Variants = std::max(Variants, N->Variants);
    }
  if (All.empty())
    fail("no nest with variants that can be timed takes 1% of the time; see "
         "polyloom report");
  for (unsigned Round = 0; Round < Rounds; ++Round)
    for (int64_t Variant = 0; Variant <= Variants; ++Variant) {
      RunProfile Pinned = runPinned(Command, itostr(Variant));
      for (const ProfiledNest *N : Pinned.ranked())
        if (auto Found = All.find(N->text()); Found != All.end())
          enter(Found->second, *N, Variant);
    }
  return All;
}

int tune(const Words &Arguments) {
  std::string Output = "polyloom.yaml", Count = "1";
  size_t I = 0;
  for (; I < Arguments.size() && Arguments[I] != "--"; ++I)
    if (!takeValue(Arguments, I, "-o", Output) &&
        !takeValue(Arguments, I, "--rounds", Count))
      fail("tune has no option " + Arguments[I] +
           "; put -- before the command");
  if (I + 1 >= Arguments.size())
    fail("tune needs -- COMMAND");
  unsigned Rounds = 0;
  if (StringRef(Count).getAsInteger(10, Rounds) || !Rounds)
    fail("--rounds needs a number from 1 on");
  if (sys::fs::exists(Output))
    fail(Output + " exists; remove it, or name another file with -o");

  std::string Text = Heading.str();
  for (const auto &[Key, C] :
       holdContests(ArrayRef(Arguments).drop_front(I + 1), Rounds)) {
    if (C.Seconds.empty())
      continue;
    auto [Winner, Seconds] = *min_element(C.Seconds, less_second());
    const ProfiledNest::Described &Best = C.Descriptions.at(Winner);
    outs() << formatv(
        "{0,6:P1}  {1}:{2} in {3}: variant {4} ({5}) takes {6:F3} s", C.Share,
        C.Facts.File, C.Facts.Line, C.Facts.Function, Winner, Best.Name,
        Seconds);
    if (Winner && C.Seconds.count(0))
      outs() << formatv(", the old loops {0:F3} s", C.Seconds.at(0));
    outs() << "\n";
    Text += Best.Plan;
  }
  writeFile(Output, Text);
  outs() << "Wrote " << Output
         << "; build with -mllvm=-polyloom-plan=" << Output << ".\n";
  return 0;
}

} // namespace polyloom
