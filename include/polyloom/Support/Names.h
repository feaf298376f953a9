// Names are those of functions as their source has them.

#ifndef POLYLOOM_SUPPORT_NAMES_H
#define POLYLOOM_SUPPORT_NAMES_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace polyloom {

/// The qualified name for \p Symbol, of C, C++, Fortran or Rust, without
/// parameters. An external procedure of Fortran shows only by \p IsFortran.
std::string sourceName(llvm::StringRef Symbol, bool IsFortran = false);

/// Whether the regular expression \p Pattern is the whole of \p Symbol, or of
/// its name.
bool namesFunction(llvm::StringRef Pattern, llvm::StringRef Symbol,
                   bool IsFortran);

} // namespace polyloom

#endif
