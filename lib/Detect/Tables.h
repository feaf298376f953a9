// Subscripts that are taken from tables, as in `in[column[e] * width + f]`.
//
// An entry of a table is an atom of its own, so the shape of such an array is
// found like any other. The subscript that has the entry is unknown, and the
// others stay exact. Where a range is needed, the guard surveys the table.

#ifndef POLYLOOM_DETECT_TABLES_H
#define POLYLOOM_DETECT_TABLES_H

#include "Accesses.h"

namespace polyloom {

/// Fills Hints::Tables and Hints::Positions with the integers of \p R that
/// addresses are computed from, and that repeat in some loop or serve much
/// arithmetic, so that a survey is cheap beside the nest. \p AtAnyCost takes
/// the others too: a GPU must be told what to copy.
void findTables(const Region &R, Hints &H, bool AtAnyCost);

/// Says for each of Scop::Tables what the guard reads, and when. Throws Retry
/// if the nest may not read all of that, or may write it.
void spanTables(Scop &S, Symbols &Syms, AffineForms &Forms, const Domains &Doms,
                const Accesses &Memory);

/// Fills Scop::Ahead, or throws a Refusal if the guard cannot run that.
void findPrologue(Scop &S);

} // namespace polyloom

#endif
