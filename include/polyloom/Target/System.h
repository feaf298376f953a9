// A System is the operating system that code is for, as far as the embedded
// runtime needs its C library.

#ifndef POLYLOOM_TARGET_SYSTEM_H
#define POLYLOOM_TARGET_SYSTEM_H

#include "llvm/TargetParser/Triple.h"

#include <optional>

namespace polyloom {

struct System {
  /// The function that gives the address of errno, and one that a link has only
  /// with the library's start-up code.
  llvm::StringRef Errno, Sign;
  /// Whether it is Linux with its usual libraries, whose clocks and files are
  /// known.
  bool IsLinux = false;

  /// None where there is no such library.
  static std::optional<System> of(const llvm::Triple &Target) {
    if (Target.isOSWindows() && !Target.isWindowsCygwinEnvironment())
      return System{"_errno", "atexit"};
    if (Target.isOSDarwin() || Target.isOSFreeBSD())
      return System{"__error", "atexit"};
    if (Target.isAndroid() || Target.isOSOpenBSD() || Target.isOSNetBSD())
      return System{"__errno", "atexit"};
    if (Target.isOSLinux())
      return System{"__errno_location", "__libc_start_main", true};
    return std::nullopt;
  }
};

} // namespace polyloom

#endif
