// A PollyFile is a JScop file that Polly has exported. Polly cuts a nest into
// other statements than a Scop has, counts loops from zero, and numbers arrays
// and parameters in its own way, so its statements have to be matched.

#ifndef POLYLOOM_PLAN_POLLYFILE_H
#define POLYLOOM_PLAN_POLLYFILE_H

#include "polyloom/Model/Dependences.h"
#include "polyloom/Plan/JScop.h"

#include <list>

namespace polyloom {

struct PollyFile {
  struct Use {
    std::string Array;
    /// For each subscript, how far each loop moves it.
    std::vector<llvm::SmallVector<int64_t, 4>> Steps;
  };
  struct Layout {
    std::string Type;
    /// The length of each dimension, or zero if that is no constant.
    llvm::SmallVector<int64_t, 3> Lengths;
  };
  struct Entry {
    std::string Name, Field;
    /// Their tuples are anonymous.
    isl::set Domain;
    isl::map Times;
    /// Of arrays; scalars are left out.
    std::vector<Use> Reads, Writes;
    /// Whether a statement of some Scop has taken its times, and whether one
    /// could have.
    bool IsTaken = false, Fits = false;
  };

  /// Whether \p Text is such a file, rather than one of Polyloom's. Nothing if
  /// it is too broken to tell.
  static std::optional<bool> isOne(llvm::StringRef Text);
  /// Throws JScopError.
  PollyFile(isl::ctx Ctx, std::string Path, llvm::StringRef Text);

  /// Of its deepest statement.
  unsigned depth() const;
  /// Throws JScopError if a statement that is worth a schedule fits no Scop.
  void checkAllFit() const;

  std::string Path;
  /// The lines of the source, if it was compiled with -g.
  unsigned FirstLine = 0, LastLine = 0;
  std::map<std::string, Layout> Arrays;
  /// In the order of the source.
  std::vector<Entry> Statements;
};

/// The times that \p Files give the statements of \p S, or none if they are for
/// other nests. \p MayLackInstances says that dead stores have been removed.
/// Throws JScopError.
std::vector<Timing> timesFromPolly(const Scop &S,
                                   llvm::ArrayRef<Dependence> Deps,
                                   bool MayLackInstances,
                                   std::list<PollyFile> &Files);

} // namespace polyloom

#endif
