// What each array needs on the device, and which of its cells cross.

#ifndef POLYLOOM_EMIT_GPU_FOOTPRINTS_H
#define POLYLOOM_EMIT_GPU_FOOTPRINTS_H

#include "polyloom/Plan/Plan.h"

namespace polyloom {

struct Footprint {
  /// A temporary that each thread holds in a register.
  bool Private = false;
  /// Otherwise the device has a dense box of cells. It has these of the
  /// subscripts, with these values. Of an indirect array it has instead all the
  /// bytes that the host's may lie in, and all of those cross.
  llvm::SmallVector<unsigned, 4> Dims;
  llvm::SmallVector<Range, 4> Box;
  int64_t CellBytes = 1;
  /// The cells whose old values are read, and those that may be written.
  std::optional<isl::set> In, Out;
  /// Whether only the data can tell which cells are written, and which are
  /// read.
  bool Masked = false, MayBeUnmapped = false;
  /// Whether it lies in one piece of memory, which the guard has measured. If
  /// not, it may yet be a variable of so many bytes.
  bool HasSpan = false;
  int64_t ObjectBytes = 0;
  /// Whether kernels come back to its cells.
  bool IsReused = false;
  /// Whether launches take turns between it and a second copy.
  bool HasTwin = false;
  /// Whether it is a temporary that the host needs for its own part.
  bool GoesOnOnHost = false;
};

/// By array, for those that a statement touches.
using Footprints = std::map<unsigned, Footprint>;

bool touchesBelow(const Scop &S, const ScheduleNode &N, unsigned ArrayId);

/// Throws Unsupported if nothing says where some array ends.
Footprints footprintsOf(const Scop &S, const Plan &Map,
                        const llvm::DataLayout &DL);

} // namespace polyloom

#endif
