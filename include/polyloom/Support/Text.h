// Text is what users bring in files: options, plans, JScop and profiles.

#ifndef POLYLOOM_SUPPORT_TEXT_H
#define POLYLOOM_SUPPORT_TEXT_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace polyloom {

/// The most brackets that may be open at once.
constexpr int MaxNesting = 64;

/// Whether the brackets in \p Text could exhaust the stack of a parser.
bool nestsTooDeeply(llvm::StringRef Text);

/// The contents of a file of up to \p MaxMiB, without a byte order mark.
llvm::Expected<std::string> readText(const llvm::Twine &Path, unsigned MaxMiB);

} // namespace polyloom

#endif
