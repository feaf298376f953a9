// Vectors whose lanes lie in different rows, while the loop walks along those.
//
// The loop is unrolled by the length of a run. Each lane loads its run at once,
// and shuffles turn the runs into one vector for each iteration. Stores are
// held back to go the other way. The statements keep their order, and no cell
// is touched that they would not touch.

#ifndef POLYLOOM_EMIT_TRANSPOSITION_H
#define POLYLOOM_EMIT_TRANSPOSITION_H

#include "polyloom/Emit/Memory.h"

namespace polyloom {

class Transposition {
public:
  using Value = llvm::Value;

  /// A statement in the loop, and the text of its iterators.
  struct Call {
    const AstStatement *Of;
    std::string Where;
  };
  Transposition(Memory &Mem, CodeBuilder &B, const Scop &S,
                const ScheduleNode &Loop, llvm::ArrayRef<Call> Body);

  /// The iterations to unroll; one if there is nothing to gain.
  unsigned length() const { return Length; }
  /// The iteration of a run that is being written.
  unsigned Iteration = 0;

  /// The vector that begins at \p First, or what \p Gather makes.
  Value *load(const Statement &Stmt, const Access &A, const Point &First,
              llvm::function_ref<Value *()> Gather);
  /// Returns whether it takes care of the store.
  bool store(const Access &A, const Point &First, Value *Stored);
  /// Ends a run.
  void flush();

private:
  /// Accesses that differ only in a constant distance along the row.
  struct Row {
    const Call *By;
    const Access *First;
    /// Whether the loop moves up the row or down.
    int64_t Sign;
    /// The distance of the write from First, in iterations.
    std::optional<int64_t> Write;
  };
  /// A row, and a place in the register tile.
  using Key = std::pair<const Row *, llvm::SmallVector<int64_t, 2>>;
  struct Held {
    const Access *Write;
    llvm::SmallVector<Value *, 8> Starts, Vectors;
  };

  std::optional<int64_t> distance(const Row &R, const Call &By,
                                  const Access &A) const;
  std::pair<const Row *, int64_t> find(const AstStatement &Of,
                                       const Access &A) const;
  llvm::SmallVector<Value *, 8> starts(const Row &R, const Access &A,
                                       const Point &First);
  llvm::SmallVector<Value *, 8>
  transposed(llvm::SmallVector<Value *, 8> Vectors);

  Memory &Mem;
  CodeBuilder &B;
  llvm::ArrayRef<Call> Body;
  unsigned Lanes, Length = 1;
  llvm::SmallVector<Row, 4> Rows;
  std::map<Key, std::map<int64_t, Value *>> Known;
  std::map<Key, Held> Pending;
};

} // namespace polyloom

#endif
