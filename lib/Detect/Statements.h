// Turns the stores, PHIs and live-outs of a region into statements.

#ifndef POLYLOOM_DETECT_STATEMENTS_H
#define POLYLOOM_DETECT_STATEMENTS_H

#include "Accesses.h"
#include "Rounding.h"
#include "polyloom/Model/Placement.h"

namespace polyloom {

/// A statement recomputes its operands from memory and from variables, as far
/// back as their values are sure to be unchanged; anything further back is
/// kept in a temporary. PHIs that flow into each other share one variable.
void buildStatements(Scop &S, Placement &Where, const Region &R, Symbols &Syms,
                     AffineForms &Forms, Domains &Doms, const Accesses &Memory,
                     const Precautions &Care,
                     const llvm::TargetLibraryInfo &Library,
                     const Options &Opts);

} // namespace polyloom

#endif
