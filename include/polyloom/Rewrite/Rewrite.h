// Rewrites a Scop so that its dependences are the ones the computation needs,
// not the ones that earlier passes or the choice of variables left behind.

#ifndef POLYLOOM_REWRITE_REWRITE_H
#define POLYLOOM_REWRITE_REWRITE_H

#include "polyloom/Model/Scop.h"
#include "polyloom/Support/Options.h"

namespace polyloom {

/// Reads from memory again what a temporary carries to the next iteration.
void reloadCarriedValues(Scop &S);

/// Keeps each accumulator in the array element that it ends up in.
void mapAccumulators(Scop &S);

/// Removes the loops over tiles that the source has, so that the search can
/// choose its own.
void undoTiling(Scop &S);

/// Where a statement writes c[u + v], makes u + v an iterator. A convolution
/// that scatters then gathers, and a table that is filled by diagonals is
/// filled by rows.
void iterateOverCells(Scop &S);

/// Gives each outer iteration its own copy of a scratch array that it fills
/// before use. The last values still reach the array.
void privatizeScratchArrays(Scop &S);

/// Drops the stores that are overwritten before anything reads them, and the
/// statements that only compute unused temporaries.
void eliminateDeadCode(Scop &S);

/// Drops the statements that only run if a product is NaN, where the guard can
/// rule that out by looking at the operands.
void assumeAwayNaNPaths(Scop &S);

/// Where a temporary holds how a cell compares with an invariant, lets it hold
/// the cell, which a contraction can pack, and has its readers compare.
void postponeComparisons(Scop &S);

/// Marks the guarded accumulations that may be computed whatever their guards
/// say.
void speculateUpdates(Scop &S);
/// Lets those of them whose cells are written in any case store the old value
/// in place of nothing. That may declare an intrinsic in \p M.
void unguardUpdates(Scop &S, llvm::Module &M);
/// Adds a probe for each of the others by which the source passes over loops.
void probeSkips(Scop &S);
/// The cells of an array in memory that \p S is sure to touch.
isl::set certainCells(const Scop &S, unsigned ArrayId);

/// Takes from integer reductions the promises about overflow that only hold in
/// the order of the source.
void loosenReductions(Scop &S);

/// Splits a loop around the one iteration that overwrites what all the others
/// read, so that the parts before and after are parallel.
void splitAtPivots(Scop &S);

/// Finds the interior of each statement whose subscripts clamp or wrap.
void findInteriors(Scop &S);

/// All of the above, in an order in which each helps the next.
void normalize(Scop &S, llvm::Module &M, const Options &Opts);

} // namespace polyloom

#endif
