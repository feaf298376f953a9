// Samples the data on which the source passes over whole loops.

#ifndef POLYLOOM_CODEGEN_PROBES_H
#define POLYLOOM_CODEGEN_PROBES_H

#include "Guard.h"
#include "polyloom/CodeGen/Ast.h"

namespace polyloom {

/// Has \p G, which has checked all else, fail if a probe seldom holds.
void checkProbes(Values &V, Guard &G, const Ast &Code);

} // namespace polyloom

#endif
