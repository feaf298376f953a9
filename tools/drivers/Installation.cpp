#include "Installation.h"

#include "Process.h"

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
const Host Rustc{"polyloom-rustc", "rustc", "POLYLOOM_RUSTC", "Rust 1.95"};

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
  std::string Plugin = installed("lib/libPolyloom.so");
  if (!sys::fs::exists(Plugin))
    fail("the plugin " + Plugin + " is missing; keep bin/ and lib/ together");
  return Plugin;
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
  Words Names = {POLYLOOM_LLVM_TOOLS "/" + Plain,
                 Plain + "-" + std::to_string(LLVM_VERSION_MAJOR)};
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

void Host::requireVersion(StringRef Compiler, StringRef Version) const {
  if (Version.split('.').first != std::to_string(LLVM_VERSION_MAJOR))
    fail("Polyloom needs LLVM " + Twine(LLVM_VERSION_MAJOR) + ", as in " +
         Package + ", but " + Compiler + " has " +
         (Version.empty() ? "no LLVM" : "LLVM " + Version));
}

std::string besideCompiler(StringRef Compiler, StringRef Name) {
  SmallString<128> Real;
  return sys::fs::real_path(Compiler, Real) ? "" : inPrefixOf(Real, Name);
}

std::string requireTool(StringRef Name) {
  std::string Plain = Name.str(), Major = std::to_string(LLVM_VERSION_MAJOR);
  // The last name is that of GNU's tool, which CMake would take in its place.
  Name.consume_front("llvm-");
  std::string Path = firstProgram(
      {POLYLOOM_LLVM_TOOLS "/" + Plain, Plain + "-" + Major,
       besideCompiler(Clang.require(), "bin/" + Plain), Name.str()});
  if (Path.empty())
    fail("found no " + Plain + " for LLVM " + Major + "; install it");
  return Path;
}

std::optional<std::string> libompOf(StringRef Compiler) {
  std::string Path = besideCompiler(Compiler, "lib/libomp.so");
  return sys::fs::exists(Path) ? std::optional(Path) : std::nullopt;
}

} // namespace polyloom
