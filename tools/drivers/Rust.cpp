// The driver for rustc, by itself or as cargo's RUSTC_WRAPPER.

#include "CommandLine.h"
#include "Drivers.h"
#include "Launchers.h"
#include "RustCommand.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace polyloom {

/// Whether a compiler of this \p Release takes unstable flags for \p Crate.
static bool takesUnstable(StringRef Release, StringRef Crate) {
  StringRef Bootstrap = std::getenv("RUSTC_BOOTSTRAP");
  return Bootstrap == "1" ||
         (!Crate.empty() && is_contained(split(Bootstrap, ','), Crate)) ||
         (Bootstrap != "-1" &&
          (Release.contains("nightly") || Release.contains("dev")));
}

/// The name under which rustc finds \p Plugin. It splits the list of plugins at
/// spaces, and under sccache it inherits variables but no open files.
static StringRef loadable(StringRef Plugin) {
  if (!Plugin.contains(' '))
    return Plugin;
  std::string Folders = sys::path::parent_path(Plugin).str();
  if (StringRef More = std::getenv("LD_LIBRARY_PATH"); !More.empty())
    Folders += ":" + More.str();
  setVariable("LD_LIBRARY_PATH", Folders);
  return sys::path::filename(Plugin);
}

/// Neither kind of flag says whether the linker is a C compiler or ld itself.
static void addRuntimes(RustCommand &Command, const Link &L,
                        const Request &Asked) {
  // A library remembers these, and so they reach the links that no wrapper
  // sees, such as those of doctests.
  Words Runtimes = L.runtimes(Asked, Clang.find());
  if (!Runtimes.empty())
    Command.Flags.push_back("-Zunstable-options");
  for (const std::string &Word : Runtimes)
    Command.Flags.push_back("-llink-arg=" + Word);
  // Who runs ld itself may want no trace of a shared library, and lld leaves
  // one even of those that it drops.
  if (StringRef Linker = sys::path::filename(Command.valueOf("-Clinker="));
      Linker.ends_with("ld") || Linker.starts_with("ld."))
    return;
  // These are for objects from elsewhere. Before the user's own arguments, the
  // linker takes shared libraries, and only those that are needed.
  for (const std::string &Path : L.installedRuntimes(Clang.find()))
    Command.Flags.insert(Command.Flags.begin(), "-Clink-arg=" + Path);
}

/// The line of a dependency file that says what \p Value a variable had.
static std::string variableLine(StringRef Name,
                                const std::optional<std::string> &Value) {
  std::string Line = ("# env-dep:" + Name + (Value ? "=" : "")).str();
  for (char C : Value.value_or(""))
    Line += C == '\\'   ? "\\\\"
            : C == '\n' ? "\\n"
            : C == '\r' ? "\\r"
                        : std::string(1, C);
  return Line + "\n";
}

/// Adds \p Plugin and \p Variables to the inputs in a dependency file.
static void extendDependencies(const std::string &Path, StringRef Plugin,
                               StringRef Variables) {
  std::string Old = readFile(Path);
  auto [Rule, Rest] = StringRef(Old).split('\n');
  writeFile(Path, Rule + " " + join(to_vector(split(Plugin, ' ')), "\\ ") +
                      "\n" + Rest + "\n" + Variables);
}

/// An sccache before the driver has two ways to run rustc without it.
static void checkNotBypassed(const Words &Arguments) {
  // If this succeeds, it takes the driver for rustup's stand-in for rustc.
  if (Arguments == Words{"+stable"})
    fail("no input file");
  if (Arguments.size() > 2 && Arguments[0] == "rustc" &&
      !is_contained(Arguments, "--print=file-names") &&
      sys::path::filename(std::getenv("RUSTC_WRAPPER")) == "sccache")
    warn("sccache compiles libraries without a second wrapper; set "
         "RUSTC=polyloom-rustc in its place");
}

int driveRustc(const Words &Arguments) {
  checkNotBypassed(Arguments);
  RustCommand Command(Arguments);
  std::optional<std::string> Variable =
      sys::Process::GetEnv("POLYLOOM_OPTIONS");
  Request Asked(Variable.value_or(""));
  // rustc reads LLVM's options before it loads a plugin, and refuses ours.
  Command.Flags = withoutRustcOptions(Command.Flags, Asked);

  // cargo rebuilds everything when this answer changes, as it must when the
  // wrapper comes or goes.
  if (Arguments.size() > 1 && Command.Flags == Words{"-vV"}) {
    int Status = run(Command.words());
    outs() << "polyloom: " POLYLOOM_VERSION "\n";
    return Status;
  }
  if (Command.isQuery())
    become(Command.words());

  Asked.warnOfIgnored();
  std::string About = Command.ask({"-vV"});
  auto Field = [&](StringRef Name) {
    return getToken(StringRef(About).split(Name).second).first;
  };
  std::string Plugin = Rustc.requirePluginFor(join(Command.Compiler, " "),
                                              Field("LLVM version:"));
  // Loading a plugin is unstable, but the crate stays on the stable language.
  if (!takesUnstable(Field("release:"), Command.valueOf("--crate-name=")))
    Command.Flags.push_back("-Zallow-features=");
  setVariable("RUSTC_BOOTSTRAP", "1");
  if (StringRef Folder = std::getenv(RecordsVariable); !Folder.empty()) {
    append_values(Command.Flags, "-Cdebuginfo=2", "-Cremark=polyloom",
                  ("-Zremark-dir=" + Folder).str());
    Asked.take("-polyloom-explain");
  }
  addRuntimes(Command, Command.link(Field("host:")), Asked);
  Command.Flags.push_back(("-Zllvm-plugins=" + loadable(Plugin)).str());
  // rustc's incremental cache, and an sccache behind the driver, go by flags.
  std::string Key = cacheKey(Asked, Plugin);
  Command.Flags.push_back("-Zllvm-module-flag=polyloom." + Key + ":u32:1:max");
  setVariable("POLYLOOM_OPTIONS", Asked.text());

  std::string Dependencies = Command.dependencyFile();
  if (Dependencies.empty())
    become(Command.words());
  int Status = run(Command.words());
  // cargo goes by this file. So does an sccache before the driver, which asks
  // for it alone.
  std::string Variables = variableLine("POLYLOOM_OPTIONS", Variable);
  if (Command.valueOf("--emit=") == "dep-info")
    Variables += variableLine("POLYLOOM_KEY", Key);
  if (Status == 0 && sys::fs::is_regular_file(Dependencies))
    extendDependencies(Dependencies, Plugin, Variables);
  return Status;
}

} // namespace polyloom
