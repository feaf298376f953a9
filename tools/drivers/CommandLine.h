// Finds Polyloom's and Polly's flags in a compiler's command line.

#ifndef POLYLOOM_DRIVERS_COMMANDLINE_H
#define POLYLOOM_DRIVERS_COMMANDLINE_H

#include "Request.h"

namespace polyloom {

/// Whether the word after clang's \p Flag is its value, and might pass for a
/// file or a flag.
bool takesValue(llvm::StringRef Flag);

/// \p Arguments of clang or flang, less the flags that \p Asked takes.
Words withoutClangOptions(const Words &Arguments, Request &Asked);
/// The same for rustc, whose -C flags must be joined to their values.
Words withoutRustcOptions(const Words &Arguments, Request &Asked);

} // namespace polyloom

#endif
