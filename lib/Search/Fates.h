// Statements of a long body share a fate if the search has no reason to part
// them: they then get the same loops, and cost it little more than one.

#ifndef POLYLOOM_SEARCH_FATES_H
#define POLYLOOM_SEARCH_FATES_H

#include "DependenceGraph.h"

namespace polyloom {

/// For each statement of \p S, the first of those that share its fate. They are
/// next to each other.
std::vector<unsigned> fatesOf(const Scop &S, DependenceGraph &Deps);

} // namespace polyloom

#endif
