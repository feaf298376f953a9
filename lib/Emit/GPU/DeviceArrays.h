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
  /// For each masked array, its base and the bytes from a cell to its mask.
  llvm::SmallVector<std::pair<unsigned, unsigned>> Masks;
  /// The address of a byte and its mask, for a square root to set on an error.
  std::optional<unsigned> Errors;
  /// The array in shared memory for each tile.
  std::map<const Staging::Tile *, unsigned> Tiles;
};

unsigned addLiveIn(Scop &S, llvm::Value *V, const std::string &Name);

class DeviceArrays {
public:
  using Value = llvm::Value;

  /// Works out the sizes, for \p Exits to check. \p Nothing is an empty tree.
  DeviceArrays(Values &V, Checks &Exits, const Footprints &Prints,
               const Ast &Nothing);

  /// At least the bytes that cross, as a double.
  Value *traffic();
  /// Allocates the arrays in \p Run. The result outlives this object.
  DeviceScop allocate(Value *Run);
  /// \p OnDevice is over the model that allocate() gave.
  void copyIn(Value *Run, Values &OnDevice);
  void copyOut(Value *Run, Values &OnDevice);
  /// Once the run has succeeded: the last value of a temporary, and the errno.
  Value *liveOut(unsigned Id);
  void reportErrors();

private:
  struct Layout {
    /// Strides and Offset, which is that of the box's first cell, count cells.
    llvm::SmallVector<Value *, 4> Strides;
    Value *Offset, *Bytes, *Address = nullptr, *Result = nullptr;
  };
  void relocate(DeviceScop &D, unsigned Id);
  void copy(llvm::StringRef Call, Value *Run, Values &OnDevice, unsigned Id,
            const isl::set &Cells);

  Values &V;
  CodeBuilder &B;
  const Scop &S;
  const Footprints &Prints;
  const Ast &Nothing;
  std::map<unsigned, Layout> Layouts;
  /// A square root that sets errno, if there is one, and its flag.
  const llvm::Instruction *Root = nullptr;
  Layout Errors = {};
};

} // namespace polyloom

#endif
