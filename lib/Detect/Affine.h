// Turns symbols into isl objects, and conditions on them into assumptions.

#ifndef POLYLOOM_DETECT_AFFINE_H
#define POLYLOOM_DETECT_AFFINE_H

#include "Symbols.h"
#include "polyloom/Support/Options.h"

#include "llvm/ADT/SetVector.h"

namespace polyloom {

class AffineForms {
public:
  AffineForms(Scop &S, Symbols &Syms, const Options &Opts)
      : S(S), Syms(Syms), Opts(Opts) {}

  const Options &options() const { return Opts; }

  /// The affine polynomial \p P as a function on at least \p Where.
  isl::pw_aff function(const Polynomial &P, const isl::set &Where);
  /// The part of \p Where that satisfies an affine condition.
  isl::set satisfying(unsigned ConditionId, const isl::set &Where);
  /// Whether \p Set is empty for all parameters in the context.
  bool isEmpty(const isl::set &Set) const;
  /// \p P as a sum of affine factors times products of invariants, if it is.
  std::optional<std::map<Monomial, Polynomial>> factors(const Polynomial &P);

  /// Records the first value and the number of back edges of a loop.
  void boundIterator(const Polynomial &First, const Polynomial &Count);
  /// Whether isl and 64-bit code can work with the numbers in \p P.
  bool isTame(const Polynomial &P) const;
  bool isTame(unsigned ConditionId) const;

  /// Assumes that the parameters leave \p Bad empty.
  void exclude(const isl::set &Bad, Assumption::Kind K);
  /// Assumes that the invariant \p P is not negative, and adds that to the
  /// context. Does nothing and returns false if the context rules it out.
  bool narrowContext(const Polynomial &P, Assumption::Kind K);
  /// Assumes that \p P is not negative on \p Where; false if it has no bound.
  bool assumeNonNegative(const Polynomial &P, const isl::set &Where,
                         Assumption::Kind K);

  /// The table of an Atom::Entry, and the least or greatest entry in it.
  Table &tableOf(unsigned Entry);
  Polynomial endOfTable(unsigned Entry, bool Upper);
  /// One entry for each of Scop::Tables.
  llvm::ArrayRef<unsigned> entries() const { return Entries; }

  /// \p Set for one choice of small sizes; it may be empty.
  isl::set sample(const isl::set &Set, int64_t Size,
                  llvm::ArrayRef<Polynomial> Strides);
  /// The value that sample() gives the invariant \p Id.
  int64_t sampleOf(unsigned Id, int64_t Size,
                   llvm::ArrayRef<Polynomial> Strides) const;

private:
  isl::pw_aff atomFunction(const Atom &A, const isl::set &Where);
  std::map<Monomial, Polynomial>
  byStrides(const Polynomial &P, std::map<Monomial, Polynomial> Parts);
  bool assumeAtEnds(const Polynomial &P, unsigned Entry, const isl::set &Where,
                    Assumption::Kind K);
  double magnitude(const Polynomial &P) const;

  Scop &S;
  Symbols &Syms;
  const Options &Opts;
  double IteratorBound = 0;
  /// The invariants that make a loop longer.
  std::set<unsigned> Sizes;
  llvm::SmallVector<unsigned> Entries;
};

} // namespace polyloom

#endif
