// Samples the data on which the source passes over whole loops.

#ifndef POLYLOOM_DISPATCH_PROBES_H
#define POLYLOOM_DISPATCH_PROBES_H

#include "polyloom/Emit/Ast.h"
#include "polyloom/Emit/Values.h"

namespace polyloom {

/// Whether each probe of the Scop holds often enough. The guard must have
/// passed.
llvm::Value *emitProbes(Values &V, const Ast &Code);

} // namespace polyloom

#endif
