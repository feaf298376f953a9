// Puts the domains and accesses of a Scop's statements into the terms of
// Polly's files, where they can be compared.

#ifndef POLYLOOM_PLAN_POLLYTERMS_H
#define POLYLOOM_PLAN_POLLYTERMS_H

#include "polyloom/Plan/PollyFile.h"

namespace polyloom {

/// For each subscript, how far each loop moves it.
using StepRows = std::vector<llvm::SmallVector<int64_t, 4>>;

/// The parameter that stands for the iterator of an outer loop.
std::string outerName(unsigned Dim);

/// From the iterators of \p Stmt to \p Dims counts of its loops from \p Outer
/// on, where the parameters for the outer ones are their iterators. The
/// counts in the bits of \p Tiled lose their parameters, since no schedule has
/// tiles that start at one.
isl::map toFileTerms(const Scop &S, const Statement &Stmt, unsigned Outer,
                     unsigned Dims, uint64_t Tiled = 0);

/// \p Set with the parameters that \p Bound gives for its own. The others may
/// have any values.
isl::set translated(isl::set Set,
                    const std::map<std::string, std::string> &Bound);

/// The steps of \p A for each count of the loops from \p Outer on.
StepRows stepsOf(const Scop &S, const Statement &Stmt, const Access &A,
                 unsigned Outer);

/// The iterators that \p Times divides, as bits.
uint64_t tiledDims(const isl::map &Times);

/// The dimensions that have one value throughout \p Set, as bits.
uint64_t fixedDims(const isl::set &Set);

/// Whether \p U moves through its array as \p Ours does, by units of \p Ty.
bool movesAlike(const StepRows &Ours, const llvm::Type &Ty, int64_t Bytes,
                const PollyFile &File, const PollyFile::Use &U, uint64_t Fixed);

} // namespace polyloom

#endif
