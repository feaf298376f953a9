// Where the parts of Polyloom and their compilers are.

#ifndef POLYLOOM_DRIVERS_INSTALLATION_H
#define POLYLOOM_DRIVERS_INSTALLATION_H

#include "llvm/ADT/StringRef.h"

#include <map>
#include <optional>
#include <string>

namespace polyloom {

/// A compiler that can load the plugin.
struct Host {
  llvm::StringRef Driver;
  /// Its name without a version, and the variable that names another one.
  llvm::StringRef Program, Variable;
  /// What to install if it is missing.
  llvm::StringRef Package;

  /// The one that Variable names, or that of the LLVM that Polyloom was built
  /// with, or one on PATH. Empty if there is none.
  std::string find() const;
  /// The same, but ends the program with an error if there is none.
  std::string require() const;
  /// Whether \p Compiler is that of the LLVM that the drivers were built with.
  bool isOwn(llvm::StringRef Compiler) const;
  /// The plugin for the LLVM of this \p Version, which \p Compiler has. Ends
  /// the program with an error if there is none.
  std::string requirePluginFor(llvm::StringRef Compiler,
                               llvm::StringRef Version) const;
};
extern const Host Clang, ClangXX, Flang, Rustc;

/// The path of the running program, with links resolved.
const std::string &ownPath();
/// The path of \p Name in the prefix that the running program belongs to.
std::string installed(llvm::StringRef Name);
/// The path of the plugin for the drivers' own LLVM; ends the program with an
/// error if it is missing.
std::string requirePlugin();
/// The paths of the plugins for other versions of LLVM, the latest first.
std::map<unsigned, std::string, std::greater<>> otherPlugins();
/// The path of \p Name in the prefix that \p Compiler belongs to.
std::string besideCompiler(llvm::StringRef Compiler, llvm::StringRef Name);
/// The path of a tool such as llvm-ar that goes with the drivers' clang; ends
/// the program with an error if there is none.
std::string requireTool(llvm::StringRef Name);
/// The libomp of the LLVM that \p Compiler is part of, if it has one.
std::optional<std::string> libompOf(llvm::StringRef Compiler);

} // namespace polyloom

#endif
