// What ccache, sccache and distcc need from a driver that they start.
//
// They know a compilation by its command and its preprocessed source, and know
// nothing of the plugin or of POLYLOOM_OPTIONS. So when one of them asks for
// preprocessed source, that gets a stamp: a last line with what they miss.

#ifndef POLYLOOM_DRIVERS_LAUNCHERS_H
#define POLYLOOM_DRIVERS_LAUNCHERS_H

#include "Request.h"

namespace polyloom {

struct Launcher {
  enum Kind { None, Ccache, Sccache, Distcc };
  Kind K = None;
  std::string Path;

  /// The one that started this process, directly or through a script.
  static Launcher find();

  std::string stamp(const Request &Asked, llvm::StringRef Plugin,
                    llvm::StringRef Compiler) const;
  /// Arguments for a compilation that writes a dependency file. If ccache goes
  /// by that file alone, they keep it from storing the result.
  Words guardDependencies() const;
};

/// A digest of all that the plugin adds to the inputs of a compilation. It is
/// never the same twice if the compilation has files of its own.
std::string cacheKey(const Request &Asked, llvm::StringRef Plugin);

/// The options in the stamp that distcc's client put on \p Source, if any. Ends
/// the program if this machine cannot make the same object as the client, which
/// then compiles the file itself.
std::optional<Request> requestOfClient(llvm::StringRef Source,
                                       llvm::StringRef Plugin);

} // namespace polyloom

#endif
