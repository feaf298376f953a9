// Writes the loops of an Ast.

#ifndef POLYLOOM_CODEGEN_LOOPS_H
#define POLYLOOM_CODEGEN_LOOPS_H

#include "Memory.h"

namespace polyloom {

void emitLoops(Values &V, Memory &Mem, const Ast &Code);

} // namespace polyloom

#endif
