// What each array needs on the device, and which of its cells cross.

#ifndef POLYLOOM_EMIT_GPU_FOOTPRINTS_H
#define POLYLOOM_EMIT_GPU_FOOTPRINTS_H

#include "polyloom/Plan/Plan.h"

namespace polyloom {

struct Footprint {
  /// A temporary that each thread holds in a register.
  bool Private = false;
  /// Otherwise the device has a dense box of cells. It has these of the
  /// subscripts, with these values.
  llvm::SmallVector<unsigned, 4> Dims;
  llvm::SmallVector<Range, 4> Box;
  int64_t CellBytes = 1;
  /// The cells whose old values are read, and those that may be written.
  std::optional<isl::set> In, Out;
  /// Whether only the data can tell which of Out are written.
  bool Masked = false;
  /// If not zero, In is safe to read only where it lies within so many bytes
  /// from the array's base. An indirect array crosses as all of those.
  int64_t ObjectBytes = 0;
};

/// By array, for those that a statement touches.
using Footprints = std::map<unsigned, Footprint>;

/// Throws Unsupported if the host might fault on a cell that it must send.
Footprints footprintsOf(const Scop &S, const Plan &Map,
                        const llvm::DataLayout &DL);

} // namespace polyloom

#endif
