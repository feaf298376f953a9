// Register tiles that a side of a box cuts, in the loop that accumulates into
// them. They run as full tiles do, without a test for each row.

#ifndef POLYLOOM_EMIT_EDGETILES_H
#define POLYLOOM_EMIT_EDGETILES_H

#include "polyloom/Emit/Memory.h"

namespace polyloom {

/// Writes the call that begins at \p First, if it is of that kind.
bool emitEdgeOfBox(Values &V, Memory &Mem, const StatementBody &Body,
                   const Point &First, const BodyPlan::Part &Plan);

} // namespace polyloom

#endif
