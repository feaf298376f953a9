// An Instance writes one instance of a statement, or a vector of adjacent ones
// as its BodyPlan says.

#ifndef POLYLOOM_EMIT_INSTANCE_H
#define POLYLOOM_EMIT_INSTANCE_H

#include "polyloom/Emit/Memory.h"

namespace polyloom {

/// A value stays scalar until it depends on something that differs between
/// lanes. Each lane sees the operations, types and flags of the source.
class Instance {
public:
  using Value = llvm::Value;

  /// Without a \p Plan, vectors can touch no memory.
  Instance(Values &V, Memory &Mem, const Statement &Stmt, Point First,
           unsigned Lanes = 1, const BodyPlan::Part *Plan = nullptr);

  /// Runs the statement in all lanes, or in those that are in \p Domain.
  void run(const isl::set *Domain = nullptr);
  /// Runs it in the lanes in which its guard is known to hold: those of
  /// \p Active, or all. If it is skipped where none does, some lane of the tile
  /// must.
  void runUnder(Value *Active);
  /// Runs a statement that only writes registers, and reads memory just in the
  /// lanes of \p Active. The other lanes get arbitrary values.
  void runIdly(Value *Active);
  Value *lanesIn(const isl::set &Set);
  Value *evaluate(unsigned Index);
  /// Has node \p Index take the given value.
  void assume(unsigned Index, Value *Given) { Known[Index] = Given; }
  Value *widened(Value *V);

  /// A vector needs to be told \p How.
  Value *load(const Access &A, const BodyPlan::Transfer *How = nullptr);
  void store(const Access &A, Value *Stored,
             const BodyPlan::Transfer *How = nullptr);

private:
  Point lane(unsigned Index) const;
  Iterators vectorIterators();
  Value *laneMask(unsigned Index);
  Value *address(const Access &A, unsigned Lane, Value *Active = nullptr);
  Value *entriesOf(const Access &A, unsigned Lane);
  void assign(bool KeepsOthers);
  Value *callByLane(const Node &N, llvm::ArrayRef<Value *> Operands);
  Value *operation(const Node &N);
  void runLaneByLane(const isl::set *Domain);
  Value *lazily(const Node &N);
  Value *picked(const Node &N);
  /// Runs \p Body with only the lanes in which \p Test holds.
  void where(Value *Test, bool Skips, CodeBuilder::Body Body);

  Values &V;
  CodeBuilder &B;
  Memory &Mem;
  const Statement &Stmt;
  Point First;
  unsigned Lanes;
  const BodyPlan::Part *Plan;
  /// From lane to lane.
  llvm::ArrayRef<int64_t> Across;
  /// The lanes that run, if not all. If IsSkipped, some lane always does.
  Value *Mask = nullptr;
  bool IsSkipped;
  std::vector<Value *> Known;
};

} // namespace polyloom

#endif
