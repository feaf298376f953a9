// A History holds what the last steps of a wavefront have written, for the
// reads that are relayed (Model/Relays.h).

#ifndef POLYLOOM_EMIT_HISTORY_H
#define POLYLOOM_EMIT_HISTORY_H

#include "Transposition.h"

namespace polyloom {

class History {
public:
  using Value = llvm::Value;

  History(Memory &Mem, CodeBuilder &B, const BodyPlan &Plan);

  /// The steps that must be recorded before the first relay, and those at the
  /// end in which all lanes must store.
  int64_t Filling = 0, Draining = 0;
  /// Whether the current steps are before the latter.
  bool IsThinned = false;

  void record(const LaneCells &Cells, Value *Stored);
  Value *load(const BodyPlan::Transfer &How, const LaneCells &Cells);
  /// Stores the lanes whose values no later lane replaces.
  void storeLast(const BodyPlan::Transfer &How, const LaneCells &Cells,
                 Value *Stored);
  /// Ends a step.
  void advance();

private:
  llvm::AllocaInst *slotOf(const Access &A, unsigned Lanes, int64_t Place,
                           int64_t Age);

  Memory &Mem;
  CodeBuilder &B;
  /// The oldest step that is read of each array.
  std::map<unsigned, int64_t> Oldest;
  /// By array and by place in the register tile, the latest first.
  std::map<std::pair<unsigned, int64_t>, llvm::SmallVector<llvm::AllocaInst *>>
      Slots;
};

} // namespace polyloom

#endif
