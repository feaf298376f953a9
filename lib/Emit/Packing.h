// A Packing copies blocks of a contraction's operands into strips as wide as
// its register tile, in the order in which the kernel reads them.

#ifndef POLYLOOM_EMIT_PACKING_H
#define POLYLOOM_EMIT_PACKING_H

#include "polyloom/Emit/Memory.h"
#include "polyloom/Model/Operands.h"

namespace polyloom {

/// The inequalities of a convex set.
llvm::SmallVector<isl::aff, 8> facesOf(const isl::set &Set);

class Packing {
public:
  using Value = llvm::Value;

  Packing(Values &V, Memory &Mem, const Point &Outer, bool SharesColumns);

protected:
  /// One operand side: the rows or the columns.
  struct Side {
    unsigned Dim;
    llvm::ArrayRef<unsigned> Nodes;
    int64_t Tile, Block;
    /// The pairs of this iterator and the depth that the statement has.
    isl::set Pairs;
    /// One buffer for each node.
    llvm::SmallVector<Value *, 2> Buffers;
    Interval Current;
    /// Whether a strip holds each row in one piece, not each depth.
    bool ByRows = false;
  };

  llvm::SmallVector<int64_t, 4> along(unsigned Dim) const;
  Interval bounds(const isl::set &Set, unsigned Dim, const Point &P,
                  Interval Limits);
  void blocks(Interval All, int64_t Size,
              llvm::function_ref<void(Interval)> Each);
  Value *packed(const Side &Of, unsigned Operand, Value *Strip, Value *Step);
  void pack(const Side &Of, Interval Part, Interval Steps);
  /// Packs the current block, unless an earlier iteration of a loop around the
  /// contraction has left the same values there.
  void packOnce(const Side &Of);

  Values &V;
  CodeBuilder &B;
  Memory &Mem;
  const Point &Outer;
  const Statement &Stmt;
  const ScheduleNode::Product &Shape;
  unsigned Lanes;
  Operands Parts;
  Side Rows, Columns;
  Interval Depths = {};

private:
  llvm::SmallVector<Value *, 2> operands(const Side &Of, const Point &First,
                                         unsigned Dim, unsigned Width);
  void packStrip(const Side &Of, Value *Strip, Value *Step);
  void packRow(Value *Strip, Value *Offset);
  bool isInvariant(const Side &Of) const;
  bool liesAlongDepth(const Side &Of) const;
  bool packsInVectors(const Side &Of, unsigned Dim) const;
};

} // namespace polyloom

#endif
