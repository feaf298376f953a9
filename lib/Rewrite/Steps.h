// The function behind each Rewrite. It returns whether it changed the Scop.

#ifndef POLYLOOM_REWRITE_STEPS_H
#define POLYLOOM_REWRITE_STEPS_H

#include "polyloom/Model/Scop.h"

namespace polyloom {

/// Reads from memory again what a temporary carries to the next iteration.
bool reloadCarriedValues(Scop &S);

/// Keeps each accumulator in the array element that it ends up in.
bool mapAccumulators(Scop &S);

/// Reads an element again where a temporary only holds copies of elements.
bool readThroughCopies(Scop &S);

/// Rolls up the loops that the source has unrolled, or unrolled and jammed.
bool rerollLoops(Scop &S);

/// Removes the loops over tiles that the source has, so that the search can
/// choose its own.
bool undoTiling(Scop &S);

/// Where a statement writes c[u + v], makes u + v an iterator. A convolution
/// that scatters then gathers, and a table that is filled by diagonals is
/// filled by rows.
bool iterateOverCells(Scop &S);

/// Unrolls the short loops over the fields of a structure, so that the
/// structures can take the lanes.
bool unrollFields(Scop &S);

/// Gives each outer iteration its own copy of a scratch array that it fills
/// before use. The last values still reach the array, if anything may read it.
bool privatizeScratchArrays(Scop &S);

/// Drops the stores that are overwritten before anything reads them, and the
/// statements that only compute unused temporaries.
bool eliminateDeadCode(Scop &S);

/// Computes a stage where it is read, if that repeats little work.
bool inlineStages(Scop &S);
/// Computes the remaining stages for one tile of the results at a time, with
/// the margins that it needs.
bool tileStages(Scop &S);

/// Drops the statements that only run if a product is NaN, where the guard can
/// rule that out by looking at the operands.
bool assumeAwayNaNPaths(Scop &S);

/// Where a temporary holds how a cell compares with an invariant, lets it hold
/// the cell, which a contraction can pack, and has its readers compare.
bool postponeComparisons(Scop &S);

/// Marks the guarded accumulations that may be computed whatever their guards
/// say.
bool speculateUpdates(Scop &S);
/// Lets those of them whose cells are written in any case store the old value
/// in place of nothing. That may declare an intrinsic in \p M.
bool unguardUpdates(Scop &S, llvm::Module &M);
/// Adds a probe for each of the others by which the source passes over loops.
bool probeSkips(Scop &S);

/// Splits a loop around the one iteration that overwrites what all the others
/// read, so that the parts before and after are parallel.
bool splitAtPivots(Scop &S);

/// Gives the terms of a sum or a maximum over a whole nest, and those of
/// scattered updates, their own statements.
bool splitTerms(Scop &S);

/// Gives each row of a recurrence its own part of an integer reduction.
bool splitReductions(Scop &S);

/// Finds the interior of each statement whose subscripts clamp or wrap.
bool findInteriors(Scop &S);

} // namespace polyloom

#endif
