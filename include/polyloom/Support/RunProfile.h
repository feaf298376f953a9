// A RunProfile is what programs that were built with -polyloom-profile have
// recorded, summed over their runs. docs/profiles.md has the format.

#ifndef POLYLOOM_SUPPORT_RUNPROFILE_H
#define POLYLOOM_SUPPORT_RUNPROFILE_H

#include "llvm/Support/JSON.h"

#include <map>

namespace polyloom {

/// How the reasons begin for which the old loops run by choice. All others are
/// failures of a guard.
constexpr const char *TooShortReason = "the loops are too short",
                     *ChosenReason = "timing or POLYLOOM_VARIANT has chosen ";

/// What the compiler knows of a nest. Each of its records repeats that.
struct NestFacts {
  /// The name of the compiled file without its folder, the function's symbol, a
  /// hash of its code unless a link has changed that, and the nest's name in
  /// it.
  std::string Unit, Symbol, Hash, Loops;
  /// Where it is written.
  std::string Function, File;
  int64_t Line = 0, Column = 0;
  bool Optimized = false;
  /// Whether its time includes that of functions that it calls.
  bool Calls = false;
  /// What was done, or why nothing was.
  std::string Verdict;
  /// The estimate, and the number of variants that can be timed.
  double Gain = 1;
  int64_t Variants = 0;

  /// As a member of a record.
  std::string text() const;
};

/// The members of a record that say what it counts.
std::string recordLabel(llvm::StringRef What, llvm::StringRef Text = "",
                        llvm::StringRef Plan = "");

struct Tally {
  double Runs = 0, Seconds = 0;
  Tally &operator+=(const Tally &More) {
    Runs += More.Runs;
    Seconds += More.Seconds;
    return *this;
  }
};

struct ProfiledNest : NestFacts {
  /// Each loop is at least as long as this says, and less than twice as long.
  using Sizes = std::vector<int64_t>;
  /// By number; zero is the old loops.
  using Tallies = std::map<int64_t, Tally>;
  struct Described {
    std::string Name, Plan;
  };

  Tally Old, New, OnGpu;
  /// The runs of the old loops, by reason.
  std::map<std::string, double> Failures;
  std::map<Sizes, Tallies> Classes;
  std::map<int64_t, Described> Descriptions;

  double seconds() const { return Old.Seconds + New.Seconds + OnGpu.Seconds; }
  /// Those that took the most time come first.
  std::vector<Sizes> rankedSizes() const;
};

class RunProfile {
public:
  /// Adds the records in a file. The error names it.
  llvm::Error add(const llvm::Twine &Path);

  /// Those that took the most time come first.
  std::vector<const ProfiledNest *> ranked() const;
  size_t processes() const { return Processes.size(); }
  /// The time of all processes, or that of their nests if threads make it more.
  double seconds() const;

private:
  void addProcess(const std::string &Id, double Start, double End);
  llvm::Error addRecord(llvm::StringRef Line);

  std::map<std::string, ProfiledNest> Nests;
  /// When each began and ended, by its number.
  std::multimap<std::string, std::pair<double, double>> Processes;
};

} // namespace polyloom

#endif
