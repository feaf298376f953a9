// Writes the three loops of a contraction around a kernel in registers.
//
// Blocks of both operands are computed into packed buffers, in strips as wide
// as the register tile. The kernel keeps a tile of cells in registers while it
// runs along the depth, in the order of the source, so the bits stay. A tile
// that the domain cuts goes through a buffer on the stack; the depths that only
// some of a tile's cells have run before and after the kernel, one by one.

#ifndef POLYLOOM_EMIT_CONTRACTION_H
#define POLYLOOM_EMIT_CONTRACTION_H

#include "polyloom/Emit/Memory.h"

namespace polyloom {

class Team;

struct PackedBytes {
  int64_t Rows = 0, Columns = 0;
};
PackedBytes packedBytes(const Scop &S, const ScheduleNode &Product);

/// With \p Workers, all of its threads run the code, and share it as \p How
/// says.
void emitContraction(Values &V, Memory &Mem, const Point &Outer,
                     Team *Workers = nullptr, const Sharing *How = nullptr);

} // namespace polyloom

#endif
