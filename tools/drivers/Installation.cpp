#include "Installation.h"

#include "Process.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace polyloom {

const Host Clang{"polyloom-cc", "clang", "POLYLOOM_CC",
                 "clang-" POLYLOOM_LLVM_MAJOR};
const Host ClangXX{"polyloom-c++", "clang++", "POLYLOOM_CXX",
                   "clang-" POLYLOOM_LLVM_MAJOR};
const Host Flang{"polyloom-flang", "flang", "POLYLOOM_FC",
                 "flang-" POLYLOOM_LLVM_MAJOR};
const Host Rustc{"polyloom-rustc", "rustc", "POLYLOOM_RUSTC", POLYLOOM_RUST};

const std::string &ownPath() {
  static const std::string Path = sys::fs::getMainExecutable("", nullptr);
  return Path;
}

static std::string inPrefixOf(StringRef Program, StringRef Name) {
  return (sys::path::parent_path(sys::path::parent_path(Program)) + "/" + Name)
      .str();
}

std::string installed(StringRef Name) { return inPrefixOf(ownPath(), Name); }

std::string requirePlugin() {
  std::string Plugin = installed("lib/" POLYLOOM_PLUGIN_FILE);
  if (!sys::fs::exists(Plugin))
    fail("the plugin " + Plugin + " is missing; keep bin/ and lib/ together");
  return Plugin;
}

std::map<unsigned, std::string, std::greater<>> otherPlugins() {
  std::map<unsigned, std::string, std::greater<>> All;
  std::error_code EC;
  for (sys::fs::directory_iterator Folder(installed("lib/polyloom"), EC), End;
       !EC && Folder != End; Folder.increment(EC)) {
    std::string Plugin = Folder->path() + "/" POLYLOOM_PLUGIN_FILE;
    if (unsigned Major = 0;
        to_integer(sys::path::filename(Folder->path()), Major, 10) &&
        Major != LLVM_VERSION_MAJOR && sys::fs::exists(Plugin))
      All[Major] = Plugin;
  }
  return All;
}

/// The path of \p Name among the tools of the drivers' own LLVM.
static std::string ownTool(StringRef Name) {
  // conda writes a shorter path over this one, so its length is no constant.
  const char *volatile Folder = POLYLOOM_LLVM_TOOLS;
  return (Twine(Folder) + "/" + Name).str();
}

/// The first program of \p Names that can be run, other than this one.
static std::string firstProgram(const Words &Names) {
  for (const std::string &Name : Names)
    if (ErrorOr<std::string> Path = sys::findProgramByName(Name);
        Path && sys::fs::can_execute(*Path) &&
        !sys::fs::equivalent(*Path, ownPath()))
      return *Path;
  return "";
}

std::string Host::find() const {
  std::string Plain = Program.str();
  Words Names = {ownTool(Plain), Plain + "-" POLYLOOM_LLVM_MAJOR};
  for (const auto &Other : otherPlugins())
    Names.push_back(Plain + "-" + utostr(Other.first));
  if (this == &Rustc)
    Names = {Plain};
  if (std::string Asked = sys::Process::GetEnv(Variable).value_or("");
      !Asked.empty())
    Names = {Asked};
  return firstProgram(Names);
}

std::string Host::require() const {
  std::string Path = find();
  if (!Path.empty())
    return Path;
  if (std::string Asked = sys::Process::GetEnv(Variable).value_or("");
      !Asked.empty())
    fail(Variable + " names '" + Asked + "', which is not a " + Program +
         " that can be run");
  fail("found no " + Program + "; install " + Package + ", or set " + Variable);
}

bool Host::isOwn(StringRef Compiler) const {
  return sys::fs::equivalent(Compiler, ownTool(Program));
}

std::string Host::requirePluginFor(StringRef Compiler,
                                   StringRef Version) const {
  StringRef Major = Version.split('.').first;
  if (Major == POLYLOOM_LLVM_MAJOR)
    return requirePlugin();
  std::string Others;
  for (const auto &[Other, Plugin] : otherPlugins()) {
    if (Major == utostr(Other))
      return Plugin;
    Others += " or " + utostr(Other);
  }
  fail("Polyloom needs LLVM " POLYLOOM_LLVM_MAJOR ", as in " + Package +
       (Others.empty() ? "" : "," + Others) + ", but " + Compiler + " has " +
       (Version.empty() ? "no LLVM"
                        : "LLVM " + Version +
                              "; install.md says how to add a plugin for "
                              "another version"));
}

std::string besideCompiler(StringRef Compiler, StringRef Name) {
  SmallString<128> Real;
  return sys::fs::real_path(Compiler, Real) ? "" : inPrefixOf(Real, Name);
}

std::string requireTool(StringRef Name) {
  std::string Plain = Name.str(), Major = std::to_string(LLVM_VERSION_MAJOR);
  // The last name is that of GNU's tool, which CMake would take in its place.
  Name.consume_front("llvm-");
  Words Names = {ownTool(Plain), Plain + "-" + Major, Name.str()};
  if (std::string Compiler = Clang.find(); !Compiler.empty())
    Names.insert(Names.begin(), besideCompiler(Compiler, "bin/" + Plain));
  std::string Path = firstProgram(Names);
  if (Path.empty())
    fail("found no " + Plain + " for LLVM " + Major + "; install it");
  return Path;
}

std::optional<std::string> libompOf(StringRef Compiler) {
  std::string Path =
      besideCompiler(Compiler, "lib/libomp" POLYLOOM_LIBRARY_SUFFIX);
  return sys::fs::exists(Path) ? std::optional(Path) : std::nullopt;
}

} // namespace polyloom
