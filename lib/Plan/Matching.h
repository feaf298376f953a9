// A Matching pairs the statements of a Scop with those of one of Polly's files.
//
// It need not be right to be safe: whatever times come of it must pass the
// check against the Scop's own dependences.

#ifndef POLYLOOM_PLAN_MATCHING_H
#define POLYLOOM_PLAN_MATCHING_H

#include "polyloom/Plan/PollyFile.h"

namespace polyloom {

class Matching {
public:
  /// Some instances of a statement, and the entry that they belong to.
  struct Share {
    const PollyFile::Entry *Of;
    isl::set Instances;
  };

  /// For a file whose SCoP lies in \p Outer loops of \p S. The statements in
  /// \p Taken belong to other files.
  Matching(const Scop &S, PollyFile &File, unsigned Outer,
           const llvm::BitVector &Taken);

  /// How much has been matched, and how well; zero for nothing.
  uint64_t weight() const;
  /// Throws JScopError unless the pairs' domains add up to the same.
  void checkDomains(bool MayLackInstances) const;
  /// Notes in the file which of its entries have found statements.
  void claim();
  /// The times of \p E, or of the \p Part of a share, as a function of the
  /// iterators of \p Stmt. A loop that it lacks is at its start.
  isl::map timesOf(const PollyFile::Entry &E, unsigned Stmt,
                   const std::optional<isl::set> &Part = std::nullopt) const;

  PollyFile &File;
  const unsigned Outer;
  /// By statement.
  std::map<unsigned, llvm::SmallVector<Share, 1>> Shares;

private:
  /// For the names of the file, those in the Scop.
  using Names = std::map<std::string, std::string>;
  struct Pair {
    unsigned Stmt, Entry;
    /// The write that is that of the statement, unless that is a temporary's.
    const PollyFile::Use *Write;
    /// How many of the statement's reads the entry has, less the others.
    int Likeness;
    /// Whether it may be the first pair, on which the others build.
    bool IsConvincing = false;
    /// How far the two are from being the same store of their loops' bodies.
    int Displacement = 0;
    bool IsPartial = false, IsSettled = false;
  };

  void propose(unsigned Stmt);
  bool isConsistent(const Pair &P) const;
  Pair *nextPair();
  std::optional<Names> bind(const Pair &P, Names Bound) const;
  void settle(Pair &P);

  const Scop &S;
  /// The instances of each statement in the file's terms: counted from zero,
  /// and with the outer loops as parameters.
  std::map<unsigned, isl::set> Domains;
  std::vector<Pair> Pairs;
  /// Those that have shares, and also those that would have if these did not.
  std::vector<const Pair *> Accepted, Fitting;
  Names Parameters;
};

} // namespace polyloom

#endif
