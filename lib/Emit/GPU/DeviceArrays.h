// DeviceArrays are the places of a Scop's arrays on the device, and the code
// that moves their cells.

#ifndef POLYLOOM_EMIT_GPU_DEVICEARRAYS_H
#define POLYLOOM_EMIT_GPU_DEVICEARRAYS_H

#include "Footprints.h"
#include "polyloom/Emit/Memory.h"

namespace polyloom {

/// The statements of a Scop on the device's arrays. Each of those is a plain
/// array whose base and strides are live-ins that the host computes, so the
/// statement emitter needs to know nothing of the device.
struct DeviceScop {
  Scop Model;
  /// The invariants that are addresses on the device.
  llvm::SmallVector<unsigned> Bases;
  /// By array, the bytes from a cell to its mask, and to its second copy.
  std::map<unsigned, unsigned> Masks, Twins;
  /// The address of a byte and its mask, for a square root to set on an error.
  std::optional<unsigned> Errors;
  /// The array in shared memory for each tile.
  std::map<const Staging::Tile *, unsigned> Tiles;
  /// The address of the partial results of each kernel that has any.
  std::map<const Kernel *, unsigned> Partials;

  /// A box has no padding, so it keeps only the alignment of its cells.
  llvm::Align alignmentOf(const Access &InBox) const {
    return llvm::commonAlignment(
        llvm::Align(16),
        Model.Arrays[InBox.ArrayId].Strides.back().coefficient({}));
  }
  /// Adds \p Bytes on the device to the bases.
  unsigned allocate(CodeBuilder &B, llvm::Value *Run, llvm::StringRef Name,
                    int64_t Bytes, bool Masked);
};

unsigned addLiveIn(Scop &S, llvm::Value *V, const std::string &Name);

class DeviceArrays {
public:
  using Value = llvm::Value;
  /// The bytes from its base that each array with a Footprint::HasSpan lies in.
  using Spans = std::map<unsigned, IndexRange>;

  /// Works out the sizes, for \p Exits to check. \p Nothing is an empty tree.
  DeviceArrays(Values &V, Checks &Exits, const Footprints &Prints,
               const Spans &Measured, const Ast &Nothing);

  /// Allocates the arrays in \p Run. The result outlives this object. With
  /// \p HasAddresses, memory may be used in place, and a base lie anywhere.
  DeviceScop allocate(Value *Run, bool HasAddresses);
  /// \p OnDevice is over the model that allocate() gave. It copies the arrays
  /// that \p Part is the first to use.
  void copyIn(Value *Run, Values &OnDevice, const ScheduleNode &Part);
  void copyOut(Value *Run, Values &OnDevice);

  // Once the run has succeeded:

  /// The statements on the host's arrays, and on its copies of temporaries.
  Scop hostModel();
  /// The last value of a temporary.
  Value *liveOut(unsigned Id);
  /// Sets errno, and frees those copies.
  void finish();

private:
  struct Layout {
    /// Strides and Offset, which is that of the box's first cell, count cells.
    llvm::SmallVector<Value *, 4> Strides;
    Value *Offset, *Bytes;
    /// The host's bytes, if they are known to lie in one piece.
    Value *Span = nullptr, *SpanBytes = nullptr;
    /// Where those, or else the box, begin on the device.
    Value *Address = nullptr, *IsInPlace = nullptr;
    /// The host's copy of a temporary.
    Value *Result = nullptr;
    bool IsSent = false;
  };
  void layOut(unsigned Id, Checks &Exits, const Spans &Measured);
  void allocateCopies(Checks &Exits);
  Value *findInPlace(Value *Run, unsigned Id);
  void place(DeviceScop &D, unsigned Id, Value *Run, bool HasAddresses);
  void restate(Scop &Model, unsigned Id, Value *Base, Value *Shift,
               llvm::ArrayRef<Value *> Strides);
  void copy(llvm::StringRef Call, Value *Run, Values &OnDevice, unsigned Id,
            const std::optional<isl::set> &Cells);

  Values &V;
  CodeBuilder &B;
  const Scop &S;
  const Footprints &Prints;
  const Ast &Nothing;
  std::map<unsigned, Layout> Layouts;
  Value *HostCopies = nullptr;
  /// A square root that sets errno, if there is one, and its flag.
  const llvm::Instruction *Root = nullptr;
  Layout Errors = {};
};

} // namespace polyloom

#endif
