// A command line of rustc, in one spelling.

#ifndef POLYLOOM_DRIVERS_RUSTCOMMAND_H
#define POLYLOOM_DRIVERS_RUSTCOMMAND_H

#include "Link.h"

namespace polyloom {

struct RustCommand {
  /// Reads the driver's \p Arguments. For a wrapper, cargo puts rustc at their
  /// front, perhaps behind another wrapper.
  explicit RustCommand(llvm::ArrayRef<std::string> Arguments);

  /// What follows \p Prefix in the last flag that has it.
  llvm::StringRef valueOf(llvm::StringRef Prefix) const;
  /// Whether it only prints facts about the compiler or the crate.
  bool isQuery() const;
  /// The dependency file that it writes, if any.
  std::string dependencyFile() const;
  /// What the compiler prints for \p Question; ends the program if it fails.
  std::string ask(const Words &Question) const;
  /// How the crate, or a program that has it, is linked on \p Host.
  Link link(llvm::StringRef Host) const;
  /// The whole command, to be run.
  Words words() const;

  /// The words that start the compiler.
  Words Compiler;
  /// With `@FILE` expanded, `-C X` as `-CX`, and the values of the long flags
  /// that matter here after an equals sign.
  Words Flags;
};

} // namespace polyloom

#endif
