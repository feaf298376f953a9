// Compiles sources for their optimization records, and reports on those.

#include "Commands.h"

#include "Report.h"
#include "polyloom/Support/Text.h"
#include "polyloom/Support/Versions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/StringSaver.h"

#include <chrono>
#include <set>

using namespace llvm;

namespace polyloom {

namespace {
/// One compilation. Flags has neither the compiler nor the file.
struct Unit {
  std::string Folder, File;
  Words Flags;
};

/// Says which file is next, every few seconds.
class Progress {
public:
  explicit Progress(size_t Count) : Count(Count) {}
  void next(StringRef File) {
    ++Done;
    if (Clock::now() - Shown < std::chrono::seconds(2))
      return;
    errs() << "[" << Done << "/" << Count << "] " << File << "\n";
    Shown = Clock::now();
  }

private:
  using Clock = std::chrono::steady_clock;
  size_t Count, Done = 0;
  Clock::time_point Shown = Clock::now();
};
} // namespace

static const Host *hostOf(StringRef File) {
  std::string Suffix = sys::path::extension(File).lower();
  if (is_contained({".c", ".i", ".ll", ".bc"}, Suffix))
    return &Clang;
  if (is_contained({".cc", ".cpp", ".cxx", ".c++", ".ii"}, Suffix))
    return &ClangXX;
  if (is_contained({".f", ".for", ".f77", ".f90", ".f95", ".f03", ".f08"},
                   Suffix))
    return &Flang;
  return Suffix == ".rs" ? &Rustc : nullptr;
}

std::string pathOf(StringRef Folder, StringRef File) {
  SmallString<128> Path = File;
  makeAbsolute(Folder, Path);
  sys::path::remove_dots(Path);
  return Path.str().str();
}

/// \p Flags less those that would write into the user's build.
static Words withoutOutputs(const Words &Flags) {
  Words All, Kept;
  for (const std::string &Flag : Flags)
    append_range(All, expanded(Flag));
  for (size_t I = 0; I < All.size(); ++I) {
    StringRef Flag = All[I];
    if (is_contained({"-o", "-MF", "-MT", "-MQ", "-MJ"}, Flag))
      ++I;
    else if (Flag == "-J" || Flag == "-module-dir")
      Kept.push_back("-I");
    else if (Flag.consume_front("-J"))
      Kept.push_back("-I" + Flag.str());
    else if (!Flag.starts_with("-M") && !Flag.starts_with("-Wp,-M") &&
             !Flag.starts_with("-save-temps") && Flag != "-c" && Flag != "--")
      Kept.push_back(Flag.str());
  }
  return Kept;
}

static std::vector<Unit> readDatabase(std::string Path, const Words &Files,
                                      const Words &MoreFlags) {
  if (sys::fs::is_directory(Path))
    Path += "/compile_commands.json";
  constexpr unsigned MaxMiB = 1024;
  Expected<std::string> Text = readText(Path, MaxMiB);
  if (!Text)
    fail("cannot read " + Path + ": " + toString(Text.takeError()));
  Expected<json::Value> Root = json::parse(*Text);
  if (!Root || !Root->getAsArray())
    fail(Path + ": " +
         (Root ? "expected an array" : toString(Root.takeError())));

  std::vector<Unit> Units;
  std::set<std::string> Unseen(Files.begin(), Files.end());
  for (auto [Index, Entry] : enumerate(*Root->getAsArray())) {
    Unit U;
    std::string Line;
    Words Command;
    std::string Name = "entry " + utostr(Index);
    json::Path::Root Where(Name);
    json::ObjectMapper Map(Entry, Where);
    if (!Map || !Map.map("directory", U.Folder) || !Map.map("file", U.File) ||
        !(Entry.getAsObject()->get("arguments") ? Map.map("arguments", Command)
                                                : Map.map("command", Line)))
      fail(Path + ": " + toString(Where.getError()));
    std::string File = pathOf(U.Folder, U.File);
    bool Wanted = Files.empty();
    for (const std::string &Asked : Files)
      if (sys::fs::equivalent(Asked, File)) {
        Wanted = true;
        Unseen.erase(Asked);
      }
    if (!Wanted || !hostOf(File))
      continue;
    BumpPtrAllocator Memory;
    StringSaver Saver(Memory);
    SmallVector<const char *> Tokens;
    cl::TokenizeGNUCommandLine(Line, Saver, Tokens);
    Command.insert(Command.end(), Tokens.begin(), Tokens.end());
    // The compiler and its launchers come before the first flag.
    for (const std::string &Word :
         ArrayRef(Command).drop_until([](const std::string &Word) {
           return Word[0] == '-' || Word[0] == '@';
         }))
      if (!sys::fs::equivalent(pathOf(U.Folder, Word), File))
        U.Flags.push_back(Word);
    append_range(U.Flags, MoreFlags);
    Units.push_back(U);
  }
  if (!Unseen.empty())
    fail(Path + " has no command for " + *Unseen.begin());
  return Units;
}

static Words commandFor(const Unit &U, const Scratch &Out) {
  const Host *Kind = hostOf(U.File);
  Words Command = {installed(("bin/" + Kind->Driver).str())};
  if (Kind == &Rustc) {
    append_range(Command, U.Flags);
    if (none_of(U.Flags,
                [](StringRef F) { return F.contains("crate-type"); }) &&
        !StringRef(readFile(U.File)).contains("fn main("))
      Command.push_back("--crate-type=lib");
    append_values(Command, "-Cdebuginfo=2", "-Cremark=polyloom", "--emit=obj",
                  "-Zremark-dir=" + Out / "");
  } else {
    append_range(Command, withoutOutputs(U.Flags));
    append_values(Command, "-c", "-g", "-w", "-fno-lto",
                  "-fsave-optimization-record",
                  "-foptimization-record-passes=polyloom",
                  "-foptimization-record-file=" + Out / "records.yaml");
  }
  if (Kind == &Flang)
    append_values(Command, "-module-dir", Out / "");
  append_values(Command, "-polyloom-explain", "-o", Out / "unit.o", U.File);
  return Command;
}

/// Moves the records in \p Out to \p Nests, and returns whether that has
/// worked.
static bool takeRecords(const Scratch &Out, std::vector<Nest> &Nests) {
  std::error_code EC;
  for (sys::fs::directory_iterator Each(Out / "", EC), End; !EC && Each != End;
       Each.increment(EC))
    if (StringRef(Each->path()).ends_with(".yaml")) {
      append_range(Nests, readRecords(Each->path()));
      EC = sys::fs::remove(Each->path());
    }
  return !EC;
}

/// Adds the nests of \p U to \p Nests, and returns whether it compiled.
static bool analyze(const Unit &U, const Scratch &Out,
                    std::vector<Nest> &Nests) {
  if (std::error_code EC = sys::fs::set_current_path(U.Folder)) {
    warn("cannot enter " + U.Folder + ": " + EC.message());
    return false;
  }
  if (!hostOf(U.File)) {
    append_range(Nests, readRecords(U.File));
    return true;
  }
  std::string Log;
  bool Compiled = run(commandFor(U, Out), Log) == 0;
  if (!Compiled)
    warn(U.File + " does not compile:\n" + StringRef(Log).rtrim());
  std::vector<Nest> Own;
  bool IsClean = takeRecords(Out, Own);
  if (Compiled)
    append_range(Nests, Own);
  return Compiled && IsClean;
}

/// Builds the project apart from its own folder of targets. cargo shows
/// progress.
static bool analyzeCargo(const std::string &Manifest, const Words &Flags,
                         const Scratch &Out, std::vector<Nest> &Nests) {
  ErrorOr<std::string> Cargo = sys::findProgramByName("cargo");
  if (!Cargo)
    fail("found no cargo");
  // cargo looks for its configuration from the working folder on.
  std::string Folder = sys::path::parent_path(Manifest).str();
  if (!sys::fs::exists(Manifest) || sys::fs::set_current_path(Folder))
    fail(Manifest + " does not exist");
  setVariable("RUSTC_WRAPPER", installed("bin/polyloom-rustc"));
  setVariable(RecordsVariable, (Out / ""));
  Words Command = {*Cargo, "build", "--target-dir", Out / "target"};
  if (none_of(Flags, [](StringRef Flag) {
        return Flag.starts_with("--profile") || Flag == "--release";
      }))
    Command.push_back("--release");
  append_range(Command, Flags);
  bool Compiled = run(Command) == 0;
  std::vector<Nest> All;
  Compiled &= takeRecords(Out, All);
  copy_if(All, std::back_inserter(Nests), [&](const Nest &N) {
    return StringRef(N.File).starts_with(Folder + "/");
  });
  stable_sort(Nests, [](const Nest &A, const Nest &B) {
    return std::tie(A.File, A.FirstLine) < std::tie(B.File, B.FirstLine);
  });
  return Compiled;
}

void shortenPath(Nest &N) {
  if (StringRef(N.File).starts_with(workingFolder() + "/"))
    N.File.erase(0, workingFolder().size() + 1);
}

/// A header's nests come once for each file that uses them, and a second try
/// may have overruled the first.
static std::vector<Nest> finalVerdicts(std::vector<Nest> Found) {
  std::set<std::pair<std::string, unsigned>> Settled;
  for (const Nest &N : Found)
    if (!N.IsOpen)
      Settled.emplace(N.File, N.FirstLine);
  std::set<std::tuple<std::string, unsigned, std::string, std::string>> Seen;
  erase_if(Found, [&](const Nest &N) {
    return (N.IsOpen && Settled.count({N.File, N.FirstLine})) ||
           !Seen.emplace(N.File, N.Line, N.Function, N.Verdict).second;
  });
  for_each(Found, shortenPath);
  return Found;
}

int explain(const Words &Arguments) {
  const std::string &Here = workingFolder();
  std::string Page, Database, Manifest;
  Words Files, Flags;
  for (size_t I = 0; I < Arguments.size(); ++I) {
    StringRef Word = Arguments[I];
    if (Word == "--html" || Word == "-p") {
      ++I;
      if (I == Arguments.size() || hostOf(Arguments[I]) ||
          Arguments[I][0] == '-')
        fail(Word + " needs " +
             (Word == "-p" ? "a build folder" : "the name of a page to write"));
      (Word == "-p" ? Database : Page) = Arguments[I];
    } else if (Word.consume_front("--html=")) {
      Page = Word;
    } else if (Word.starts_with("-") || (I && Arguments[I - 1] == "-include")) {
      Flags.push_back(Word.str());
    } else if (sys::path::filename(Word) == "Cargo.toml") {
      Manifest = Word;
    } else if (Word.ends_with(".json")) {
      Database = Word;
    } else {
      (hostOf(Word) || Word.ends_with(".yaml") ? Files : Flags)
          .push_back(Word.str());
    }
  }
  if (Files.empty() && Database.empty() && Manifest.empty())
    fail("explain needs a C, C++, Fortran or Rust file, a Cargo.toml, or -p "
         "BUILD");
  for (const std::string &File : Files)
    if (!sys::fs::exists(File))
      fail(File + " does not exist");

  std::vector<Unit> Units;
  if (!Database.empty()) {
    Units = readDatabase(Database, Files, Flags);
  } else {
    bool HasLevel = any_of(Flags, [](StringRef Flag) {
      return Flag.starts_with("-O") || Flag.contains("opt-level=");
    });
    for (const std::string &File : Files) {
      Units.push_back({Here, File, Flags});
      if (!HasLevel)
        Units.back().Flags.push_back(hostOf(File) == &Rustc ? "-O" : "-O3");
    }
  }

  std::vector<Nest> Found;
  bool Compiled = true;
  {
    Scratch Out;
    Progress Done(Units.size());
    for (const Unit &U : Units) {
      Done.next(U.File);
      Compiled &= analyze(U, Out, Found);
    }
    if (!Manifest.empty())
      Compiled &= analyzeCargo(pathOf(Here, Manifest), Flags, Out, Found);
  }
  std::vector<Nest> Nests = finalVerdicts(Found);
  if (!Compiled && Nests.empty())
    return 1;
  if (Page.empty())
    printText(Nests, outs());
  else
    writePage(Page, tally(Nests), Nests);
  return Compiled ? 0 : 1;
}

} // namespace polyloom
