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

class Transposition {
public:
  using Value = llvm::Value;

  /// \p Plan has a part for each of \p Body.
  Transposition(Memory &Mem, CodeBuilder &B, const BodyPlan &Plan,
                llvm::ArrayRef<const AstStatement *> Body)
      : Mem(Mem), B(B), Plan(Plan), Body(Body), Lanes(Body[0]->Block->Lanes),
        Length(Plan.RunLength) {}

  /// The iteration of a run that is being written.
  unsigned Iteration = 0;

  const BodyPlan::Part &partOf(const AstStatement &Of) const {
    return Plan.Parts[llvm::find(Body, &Of) - Body.begin()];
  }
  /// The vector that begins at \p First, or what \p Gather makes.
  Value *load(const BodyPlan::Transfer &How, const Access &A,
              const Point &First, llvm::function_ref<Value *()> Gather);
  void store(const BodyPlan::Transfer &How, const Access &A, const Point &First,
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

  llvm::SmallVector<Value *, 8> starts(const BodyPlan::Row &R, const Access &A,
                                       const Point &First);
  llvm::SmallVector<Value *, 8>
  transposed(llvm::SmallVector<Value *, 8> Vectors);

  Memory &Mem;
  CodeBuilder &B;
  const BodyPlan &Plan;
  llvm::ArrayRef<const AstStatement *> Body;
  unsigned Lanes, Length;
  std::map<Key, std::map<int64_t, Value *>> Known;
  std::map<Key, Held> Pending;
};

} // namespace polyloom

#endif
