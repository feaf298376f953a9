// Writes the loops of an Ast.

#ifndef POLYLOOM_EMIT_LOOPS_H
#define POLYLOOM_EMIT_LOOPS_H

#include "polyloom/Emit/Memory.h"

namespace polyloom {

class Team;

/// \p Workers is needed if \p Code is for threads.
void emitLoops(Values &V, Memory &Mem, const Ast &Code,
               Team *Workers = nullptr);
/// Only \p Part, a node of \p Code.
void emitLoops(Values &V, Memory &Mem, const Ast &Code, const AstNode &Part);

} // namespace polyloom

#endif
