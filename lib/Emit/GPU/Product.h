// Writes a contraction for a block of threads.
//
// The block goes along the depth in slices. Its threads compute a slice of
// both operands into shared memory, and each updates a tile of cells in its
// registers from that, in the order of the source, so the bits stay. The next
// slice is fetched meanwhile; two buffers take turns, so that a slice needs one
// barrier. All conditions around a barrier are the same for the whole block.

#ifndef POLYLOOM_EMIT_GPU_PRODUCT_H
#define POLYLOOM_EMIT_GPU_PRODUCT_H

#include "polyloom/Emit/Memory.h"

#include "polyloom/Plan/Plan.h"

namespace polyloom {

/// For the current steps of \p Rows and \p Columns, whose origins follow those
/// of the loops around the body of \p K. With \p InBackground, the operands
/// that are plain reads go to shared memory by cp.async.
void emitProduct(Values &V, Memory &Mem, const Kernel &K, const Axis &Rows,
                 const Axis &Columns, bool InBackground);

} // namespace polyloom

#endif
