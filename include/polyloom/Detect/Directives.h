// Reads the directives of loops: `#pragma clang loop`, OpenMP's `simd` and
// `tile`, and flang's `!dir$`.

#ifndef POLYLOOM_DETECT_DIRECTIVES_H
#define POLYLOOM_DETECT_DIRECTIVES_H

#include "polyloom/Model/Pragmas.h"

namespace llvm {
class Loop;
class Module;
} // namespace llvm

namespace polyloom {

/// Marks the loops that a front end has made for the tiles of `omp tile`. It
/// leaves no metadata on them, so this must run before any other pass.
void markTileLoops(llvm::Module &M);

Pragmas pragmasOf(const llvm::Loop &L);

} // namespace polyloom

#endif
