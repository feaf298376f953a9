// A CodeBuilder is an IRBuilder with structured control flow and 64-bit index
// arithmetic.

#ifndef POLYLOOM_EMIT_CODEBUILDER_H
#define POLYLOOM_EMIT_CODEBUILDER_H

#include "llvm/IR/IRBuilder.h"

namespace polyloom {

/// From First to Last inclusive.
struct Interval {
  llvm::Value *First, *Last;
};

/// Always appends to the end of a block that has no terminator yet.
class CodeBuilder : public llvm::IRBuilder<> {
public:
  using Value = llvm::Value;
  using Body = llvm::function_ref<void()>;
  using Properties = llvm::ArrayRef<llvm::Metadata *>;

  explicit CodeBuilder(llvm::BasicBlock *BB) : IRBuilder(BB) {}

  llvm::Function &function() const { return *GetInsertBlock()->getParent(); }
  llvm::Module &module() const { return *function().getParent(); }
  llvm::BasicBlock *newBlock(const llvm::Twine &Name);
  /// A stack slot in the entry block.
  llvm::AllocaInst *slot(llvm::Type *Ty, unsigned Count = 1);

  void branch(Value *Test, Body IfTrue, Body IfFalse = nullptr);
  /// Evaluates only one of the two, which give the same number of values.
  llvm::SmallVector<Value *>
  choose(Value *Test, llvm::function_ref<llvm::SmallVector<Value *>()> IfTrue,
         llvm::function_ref<llvm::SmallVector<Value *>()> IfFalse,
         bool Rarely = false);
  Value *chooseValue(Value *Test, llvm::function_ref<Value *()> IfTrue,
                     llvm::function_ref<Value *()> IfFalse,
                     bool Rarely = false);
  /// `for (I = First; Continues(I); I += Step)`, marked as visited.
  void loop(Value *First, llvm::function_ref<Value *(Value *)> Continues,
            Value *Step, llvm::function_ref<void(Value *)> Each,
            Properties Extra = {});
  /// From \p First to \p Last inclusive, and kept as small as it is written.
  void coldLoop(Value *First, Value *Last, int64_t Step,
                llvm::function_ref<void(Value *)> Each);
  llvm::MDNode *property(llvm::StringRef Name,
                         llvm::Metadata *Operand = nullptr);
  llvm::MDNode *property(llvm::StringRef Name, int Number) {
    return property(Name, llvm::ConstantAsMetadata::get(getInt32(Number)));
  }
  /// The metadata of a loop with these properties, marked as visited.
  llvm::MDNode *loopId(Properties Given);
  /// The properties of a cold loop.
  llvm::SmallVector<llvm::Metadata *, 2> coldProperties();

  /// These take scalars and vectors in any mix.
  Value *index(int64_t Number) { return getInt64(Number); }
  Value *plus(Value *A, Value *B);
  Value *plus(Value *A, int64_t B) { return plus(A, index(B)); }
  Value *minus(Value *A, Value *B);
  Value *times(Value *A, Value *B);
  Value *times(Value *A, int64_t B) { return times(A, index(B)); }
  /// Not positive if \p I is empty.
  Value *length(Interval I) { return plus(minus(I.Last, I.First), 1); }
  Value *floorDiv(Value *A, int64_t Divisor);
  Value *least(Value *A, Value *B);
  Value *most(Value *A, Value *B);
  Value *atMost(Value *A, Value *B);
  Value *both(Value *A, Value *B);
  Value *either(Value *A, Value *B);
  Value *pick(Value *Test, Value *A, Value *B);
  /// \p V in each lane of \p Like, if that is a vector and \p V is not.
  Value *spread(Value *V, const Value *Like);
  void prefetch(Value *Address);
  /// Whether any lane of \p Mask is set.
  Value *any(Value *Mask);
  /// Which lanes of \p X and \p Y differ in their bits.
  Value *differInBits(Value *X, Value *Y);

  /// Index arithmetic may wrap until the guard has bounded the parameters.
  bool NoWrap = false;
};

/// A protector that the function did not have would need a symbol of the
/// library.
void exemptFromStackProtector(llvm::AllocaInst &Slot);

/// Lets the uses of \p Old see \p New when control came through \p From.
void mergeValues(llvm::Instruction &Old, llvm::Value *New,
                 llvm::BasicBlock *From);

} // namespace polyloom

#endif
