// Fields moves the structures of a BodyPlan through the lanes, for statements
// that run under one mask.
//
// Each lane loads runs of adjacent fields, and shuffles turn those into one
// vector for each field. Stores are held back to go the other way. A lane that
// does not run has a harmless structure on the stack.

#ifndef POLYLOOM_EMIT_FIELDS_H
#define POLYLOOM_EMIT_FIELDS_H

#include "Transposition.h"

namespace polyloom {

class Fields {
public:
  using Value = llvm::Value;

  Fields(Memory &Mem, CodeBuilder &B, const BodyPlan &Plan)
      : Mem(Mem), B(B), Plan(Plan) {}

  Value *load(const BodyPlan::Transfer &How, const LaneCells &Cells);
  void store(const BodyPlan::Transfer &How, const LaneCells &Cells,
             Value *Stored);
  /// Makes the stores.
  void flush();

private:
  /// One structure for each lane of a vector.
  struct Open {
    RunMover Mover;
    /// The address of its first cell.
    llvm::SmallVector<Value *, 8> Starts;
    std::map<int64_t, Value *> Known;
    std::set<int64_t> Changed;
  };
  Open &open(const BodyPlan::Transfer &How, const LaneCells &Cells);
  llvm::SmallVector<Value *, 8> startsOf(const Open &Of, int64_t Cells);

  Memory &Mem;
  CodeBuilder &B;
  const BodyPlan &Plan;
  /// By structure, and by place in the register tile.
  std::map<std::pair<unsigned, int64_t>, Open> All;
};

} // namespace polyloom

#endif
