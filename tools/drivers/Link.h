// What a link makes, and so which runtimes it can be given.

#ifndef POLYLOOM_DRIVERS_LINK_H
#define POLYLOOM_DRIVERS_LINK_H

#include "Request.h"

namespace polyloom {

struct Link {
  /// The target, as ARCHITECTURE-VENDOR-SYSTEM[-ENVIRONMENT].
  std::string Triple;
  /// Whether no shared library can be part of the result.
  bool Static = false;
  /// Whether it has the C library that the compiler came with.
  bool UsualLibc = true;
  /// Whether the compiler adds an OpenMP library.
  bool HasOpenMP = false;
  /// Whether it runs LTO in a linker that can load the plugin.
  bool LtoInLld = false;

  /// Asks clang or flang how it would link for \p Command. Only it knows what
  /// its name, its configuration files and its variables add to the flags.
  /// Nothing if it would fail, or not link a program or a shared library.
  static std::optional<Link> ofClang(Words Command);

  /// Whether it can have this machine's shared libraries.
  bool isNative() const;
  /// The linker's arguments for the runtimes that \p Asked calls for. They
  /// leave no trace in a program that calls none. libomp is that of \p
  /// Compiler.
  Words runtimes(const Request &Asked, llvm::StringRef Compiler) const;
  /// The same, and also for objects that other commands made, if that is safe.
  Words allRuntimes(const Request &Asked, llvm::StringRef Compiler) const;
  /// The paths of the runtimes that can be offered without being asked for.
  Words installedRuntimes(llvm::StringRef Compiler) const;

private:
  Words arguments(const Request &Asked, llvm::StringRef Compiler, bool Gpu,
                  bool Threads) const;
};

} // namespace polyloom

#endif
