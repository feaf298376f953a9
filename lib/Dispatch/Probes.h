// Samples the data on which the source passes over whole loops.

#ifndef POLYLOOM_DISPATCH_PROBES_H
#define POLYLOOM_DISPATCH_PROBES_H

#include "Guard.h"
#include "polyloom/Emit/Ast.h"

namespace polyloom {

/// Has \p G, which has checked all else, fail if a probe seldom holds.
void checkProbes(Values &V, Guard &G, const Ast &Code);

} // namespace polyloom

#endif
