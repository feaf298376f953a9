// The statements of a register tile that take its lanes one after another.

#ifndef POLYLOOM_EMIT_ORDEREDPART_H
#define POLYLOOM_EMIT_ORDEREDPART_H

#include "polyloom/Emit/Memory.h"

namespace polyloom {

/// Runs the statement of \p First and its followers for one step of their tile.
/// If \p Masked, some lanes may lie outside their domain.
void emitOrderedPart(Values &V, Memory &Mem, const Point &First, bool Masked);

} // namespace polyloom

#endif
