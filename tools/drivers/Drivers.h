// Compilers with the plugin loaded.

#ifndef POLYLOOM_DRIVERS_DRIVERS_H
#define POLYLOOM_DRIVERS_DRIVERS_H

#include "Installation.h"
#include "Process.h"

namespace polyloom {

/// Each runs the compiler on \p Arguments and returns its status, unless it
/// becomes the compiler.
int driveClang(const Host &Kind, const Words &Arguments);
/// `polyloom explain` names a folder in this variable, for rustc's optimization
/// records.
constexpr const char *RecordsVariable = "POLYLOOM_RECORDS";

int driveRustc(const Words &Arguments);

/// \p Argument, or the words in it if it is a response file that can be read.
Words expanded(const std::string &Argument);

} // namespace polyloom

#endif
