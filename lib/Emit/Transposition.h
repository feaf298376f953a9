// A Transposition moves the vectors of a BodyPlan whose lanes lie in different
// rows, while the loop walks along those.
//
// The loop is unrolled by the length of a run. Each lane loads its run at once,
// and shuffles turn the runs into one vector for each iteration. Stores are
// held back to go the other way. The statements keep their order, and no cell
// is touched that they would not touch.

#ifndef POLYLOOM_EMIT_TRANSPOSITION_H
#define POLYLOOM_EMIT_TRANSPOSITION_H

#include "polyloom/Emit/Memory.h"

namespace polyloom {

/// The cells of one access in the lanes from First on.
struct LaneCells {
  const Access &Of;
  const Point &First;
  unsigned Lanes;
  /// The lanes that run, if not all.
  llvm::Value *Mask;
  /// Of a lane; if so asked, a harmless one unless that runs.
  llvm::function_ref<llvm::Value *(unsigned, bool)> AddressOf;
};

/// Turns a run of adjacent cells for each lane into a vector for each cell of a
/// run, and back.
struct RunMover {
  using Values = llvm::SmallVector<llvm::Value *, 8>;

  CodeBuilder &B;
  const Memory &Mem;
  const Access &Of;
  /// Whether all runs lie in the array.
  bool IsInside = true;

  Values load(llvm::ArrayRef<llvm::Value *> Starts, unsigned Length) const;
  void store(llvm::ArrayRef<llvm::Value *> Starts, const Values &Vectors) const;
};

class Transposition {
public:
  using Value = llvm::Value;

  Transposition(Memory &Mem, CodeBuilder &B, const BodyPlan &Plan)
      : Mem(Mem), B(B), Plan(Plan), Length(Plan.RunLength) {}

  /// The iteration of a run that is being written.
  unsigned Iteration = 0;

  /// The vector of \p Cells, or what \p Gather makes.
  Value *load(const BodyPlan::Transfer &How, const LaneCells &Cells,
              llvm::function_ref<Value *()> Gather);
  void store(const BodyPlan::Transfer &How, const LaneCells &Cells,
             Value *Stored);
  /// Ends a run.
  void flush();

private:
  /// A row, and a place in the register tile.
  using Key = std::pair<unsigned, llvm::SmallVector<int64_t, 2>>;
  struct Held {
    const Access *Write;
    llvm::SmallVector<Value *, 8> Starts, Vectors;
  };

  llvm::SmallVector<Value *, 8> starts(const BodyPlan::Row &R,
                                       const LaneCells &Cells);

  Memory &Mem;
  CodeBuilder &B;
  const BodyPlan &Plan;
  unsigned Length;
  std::map<Key, std::map<int64_t, Value *>> Known;
  std::map<Key, Held> Pending;
};

} // namespace polyloom

#endif
