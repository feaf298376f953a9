// `polyloom report`: the nests of a program, by the time that they have taken.

#include "Commands.h"
#include "Report.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace polyloom {

/// Nests with less of the time are only counted. So are further classes of
/// sizes.
constexpr double LeastShare = 0.005;
constexpr size_t MaxClasses = 3;

int runProfiled(Words Command, const std::string &Path) {
  ErrorOr<std::string> Program = sys::findProgramByName(Command[0]);
  if (!Program || !sys::fs::can_execute(*Program))
    fail("cannot run " + Command[0] + ": there is no such program");
  Command[0] = *Program;
  setVariable("POLYLOOM_PROFILE", pathOf(workingFolder(), Path));
  int Status = run(Command);
  if (!sys::fs::exists(Path))
    fail(Command[0] +
         " has left no profile; build it with -g -mllvm=-polyloom-profile, and "
         "let it end through exit()");
  return Status;
}

void addProfile(RunProfile &To, const std::string &Path) {
  if (Error E = To.add(Path))
    fail(toString(std::move(E)));
}

/// Whether the old loops ran for \p Reason although a variant was chosen.
static bool isOfGuard(StringRef Reason) {
  return !Reason.starts_with(ChosenReason) &&
         !Reason.starts_with(TooShortReason);
}

/// What may help against \p Reason, and cannot change the program's results.
static StringRef remedyFor(StringRef Reason) {
  if (Reason.starts_with(TooShortReason))
    return "; -polyloom-use-profile plans for the sizes seen";
  if (Reason.ends_with(" overlap"))
    return "; the new code needs arrays that lie apart, where the algorithm "
           "allows that";
  return "";
}

static std::string describeClass(const ProfiledNest &N,
                                 const ProfiledNest::Sizes &Class) {
  const ProfiledNest::Tallies &All = N.Classes.at(Class);
  const auto &[Number, Most] = *max_element(
      All, [](auto &A, auto &B) { return A.second.Runs < B.second.Runs; });
  Tally Sum;
  for (const Tally &Each : make_second_range(All))
    Sum += Each;
  std::string Text =
      Class.empty()
          ? ""
          : "at sizes " +
                join(
                    map_range(
                        Class,
                        [](int64_t Least) {
                          return formatv("{0}-{1}", Least, 2 * Least - 1).str();
                        }),
                    " x ") +
                ", ";
  Text += Number ? formatv("variant {0} ({1})", Number,
                           N.Descriptions.at(Number).Name)
                       .str()
                 : "the old loops";
  // The choice comes before the guard, and has the time of the old loops if
  // that fails.
  bool Fails = any_of(make_first_range(N.Failures), isOfGuard);
  Text +=
      formatv(" {0} {1:F0} of {2:F0} calls",
              Fails && Number ? "was chosen for" : "ran", Most.Runs, Sum.Runs);
  if (Fails)
    return Text;
  auto Pace = [](const Tally &Of) {
    return Of.Runs > 0 && Of.Seconds > 0 ? Of.Seconds / Of.Runs : HUGE_VAL;
  };
  double Old = All.count(0) ? Pace(All.at(0)) : HUGE_VAL,
         New = Number ? Pace(Most) : HUGE_VAL;
  for (const auto &[Other, Each] : All)
    if (!Number && Other)
      New = std::min(New, Pace(Each));
  if (Old == HUGE_VAL || New == HUGE_VAL)
    return Text + (Number ? "; the old loops were not timed" : "");
  return Text + formatv(Number ? ", {0:F2} times as fast as the old loops"
                               : "; the best variant was {0:F2} times as fast",
                        Old / New)
                    .str();
}

static Nest nestOf(const ProfiledNest &From, double AllSeconds) {
  Nest N{From.Optimized,        From.File,   From.Function, unsigned(From.Line),
         unsigned(From.Column), From.Verdict};
  N.FirstLine = N.Line;
  N.Seconds = From.seconds();
  N.Share = N.Seconds / AllSeconds;
  double Runs = From.Old.Runs + From.New.Runs + From.OnGpu.Runs;
  if (From.Optimized && From.Old.Runs == Runs) {
    N.Optimized = false;
    N.Verdict = "its new code (" + From.Verdict + ") never ran";
  }
  if (From.Calls)
    N.Function += ", with the functions that it calls";
  if (From.OnGpu.Runs > 0)
    N.Notes.push_back(
        formatv("the GPU ran {0:F0} of {1:F0} calls", From.OnGpu.Runs, Runs));
  std::vector<ProfiledNest::Sizes> Classes = From.rankedSizes();
  for (const ProfiledNest::Sizes &Class :
       ArrayRef(Classes).take_front(MaxClasses))
    N.Notes.push_back(describeClass(From, Class));
  if (Classes.size() > MaxClasses)
    N.Notes.push_back(formatv("{0} more classes of sizes took less time",
                              Classes.size() - MaxClasses));
  for (const auto &[Reason, Count] : From.Failures)
    if (Classes.empty() || !StringRef(Reason).starts_with(ChosenReason))
      N.Notes.push_back(
          formatv("the old loops ran {0:F0} of {1:F0} calls: {2}{3}", Count,
                  Runs, Reason, remedyFor(Reason)));
  addSource(N);
  shortenPath(N);
  return N;
}

int report(const Words &Arguments) {
  std::string Page, Saved;
  Words Files, Command;
  for (size_t I = 0; I < Arguments.size(); ++I)
    if (Arguments[I] == "--") {
      Command = ArrayRef(Arguments).drop_front(I + 1);
      break;
    } else if (!takeValue(Arguments, I, "--html", Page) &&
               !takeValue(Arguments, I, "--save", Saved)) {
      if (Arguments[I][0] == '-')
        fail("report has no option " + Arguments[I] +
             "; put -- before a command");
      Files.push_back(Arguments[I]);
    }
  if (Command.empty() && (Files.empty() || !Saved.empty()))
    fail("report needs -- COMMAND" + Twine(Saved.empty()
                                               ? ", or the files of a profile"
                                               : " to have something to save"));

  RunProfile Profile;
  for (const std::string &File : Files)
    if (!sys::fs::equivalent(File, Saved))
      addProfile(Profile, File);
  // A file of another kind must not get records.
  if (RunProfile Earlier; sys::fs::exists(Saved))
    addProfile(Earlier, Saved);
  int Status = 0;
  if (!Command.empty()) {
    std::string Path = Saved.empty() ? scratchFile("profile") : Saved;
    Status = runProfiled(Command, Path);
    if (Status)
      warn(Command[0] + " has ended with status " + Twine(Status));
    addProfile(Profile, Path);
  }

  double Seconds = Profile.seconds(), Rest = 0;
  std::vector<Nest> Nests;
  std::vector<const ProfiledNest *> All = Profile.ranked();
  // A loop around calls would otherwise rank above the nests that do the work.
  std::stable_partition(All.begin(), All.end(),
                        [](const ProfiledNest *N) { return !N->Calls; });
  for (const ProfiledNest *Each : All)
    if (Each->seconds() > LeastShare * Seconds)
      Nests.push_back(nestOf(*Each, Seconds));
    else
      Rest += Each->Calls ? 0 : Each->seconds();
  std::string Title =
      formatv("{0:F3} s in {1} process{2}", Seconds, Profile.processes(),
              Profile.processes() == 1 ? "" : "es");
  if (size_t Others = All.size() - Nests.size(); Others && Seconds > 0)
    Title += formatv("; {0} smaller nest{1} took {2:P1}", Others,
                     Others == 1 ? "" : "s", Rest / Seconds);
  if (Page.empty())
    printRanking(Title, Nests, outs());
  else
    writePage(Page, Title, Nests);
  return Status;
}

} // namespace polyloom
