// Running other programs, and ending this one.

#ifndef POLYLOOM_DRIVERS_PROCESS_H
#define POLYLOOM_DRIVERS_PROCESS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Twine.h"

#include <string>
#include <vector>

namespace polyloom {

using Words = std::vector<std::string>;

/// Prints an error in the name of this program, and exits with status 1.
[[noreturn]] void fail(const llvm::Twine &Message);
void warn(const llvm::Twine &Message);

/// For the programs that this one starts.
void setVariable(const char *Name, const std::string &Value);

/// Replaces this process with \p Command, whose first word is a path. Where the
/// system cannot, it runs the command and ends with its status.
[[noreturn]] void become(const Words &Command);

/// Runs \p Command and returns its status, as a shell would give it.
int run(const Words &Command);
/// The same, with what it prints on both streams in \p Output.
int run(const Words &Command, std::string &Output);

/// A path at which the programs that this one starts can read \p Text.
std::string inheritedFile(llvm::StringRef Text);
/// The contents of a file; ends the program if it cannot be read.
std::string readFile(const llvm::Twine &Path);
/// Writes \p Text to a file or "-"; ends the program if it cannot.
void writeFile(llvm::StringRef Path, const llvm::Twine &Text,
               bool Append = false);

} // namespace polyloom

#endif
