// The commands of `polyloom`. Each returns the status to exit with.

#ifndef POLYLOOM_POLYLOOM_COMMANDS_H
#define POLYLOOM_POLYLOOM_COMMANDS_H

#include "../drivers/Drivers.h"

#include "polyloom/Support/RunProfile.h"

namespace polyloom {

int doctor();
int explain(const Words &Arguments);
int report(const Words &Arguments);
int tune(const Words &Arguments);

/// Takes `NAME VALUE` or `NAME=VALUE` if it is at \p Index, which then is that
/// of its last word.
bool takeValue(const Words &Arguments, size_t &Index, llvm::StringRef Name,
               std::string &Value);
/// The folder in which this program was started.
const std::string &workingFolder();
/// A new path in a folder that lasts as long as this program.
std::string scratchFile(llvm::StringRef Stem);

/// Runs \p Command so that it adds to the profile \p Path, and returns its
/// status.
int runProfiled(Words Command, const std::string &Path);
/// Ends the program if the file is no profile.
void addProfile(RunProfile &To, const std::string &Path);

/// A folder that is removed, with its contents, at the end of its life.
class Scratch {
public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;

  std::string operator/(llvm::StringRef Name) const {
    return Path + "/" + Name.str();
  }

private:
  std::string Path;
};

} // namespace polyloom

#endif
