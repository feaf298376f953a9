#include "HeldLoops.h"

#include "polyloom/Model/Operands.h"
#include "polyloom/Support/Versions.h"

#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace polyloom {

/// Fewer operations run beside a sum or a call at no cost. A division counts
/// for half as many, and so does a call, which may be a root.
constexpr unsigned LeastFreeOperations = 8;
/// So many pay for moving lanes that lie apart.
constexpr unsigned LeastLongOperations = 24;

/// Whether \p Access takes a field of a large structure, or a cell that a table
/// names.
static bool liesApart(const Instruction &Access) {
  using namespace PatternMatch;
  const DataLayout &DL = Access.getDataLayout();
  uint64_t Near = MaxInterleaving *
                  DL.getTypeStoreSize(accessedType(Access)).getKnownMinValue();
  const Value *Pointer = getLoadStorePointerOperand(&Access);
  while (const auto *Step = dyn_cast<GetElementPtrInst>(Pointer)) {
    Pointer = Step->getPointerOperand();
    for (auto At = gep_type_begin(Step); At != gep_type_end(Step); ++At) {
      Value *Index = At.getOperand();
      if (isa<Constant>(Index))
        continue;
      uint64_t Bytes = At.getSequentialElementStride(DL).getKnownMinValue();
      for (uint64_t Factor = 0;
           isa<CastInst>(Index) ||
           (isa<BinaryOperator>(Index) &&
            match(cast<User>(Index)->getOperand(1), m_ConstantInt(Factor)));
           Index = cast<User>(Index)->getOperand(0)) {
        unsigned Opcode = Operator::getOpcode(Index);
        Bytes = Opcode == Instruction::Mul   ? Bytes * Factor
                : Opcode == Instruction::Shl ? Bytes << Factor % 64
                                             : Bytes;
      }
      if (Bytes > Near || isa<LoadInst>(Index))
        return true;
    }
  }
  // An iterator may step from structure to structure.
  const auto *Cursor = dyn_cast<PHINode>(Pointer);
  return Cursor && any_of(Cursor->incoming_values(), [&](const Value *Next) {
           uint64_t Bytes = 0;
           return match(Next,
                        m_PtrAdd(m_Specific(Cursor), m_ConstantInt(Bytes))) &&
                  Bytes > Near;
         });
}

bool isHeldBack(const Loop &L) {
  unsigned Operations = 0;
  bool Held = false;
  for (BasicBlock *BB : L.blocks())
    for (Instruction &I : *BB) {
      if (!I.getType()->isFloatingPointTy() || !isa<FPMathOperator>(I))
        continue;
      if (isa<PHINode>(I) && BB == L.getHeader()) {
        for (User *U : I.users()) {
          if (isa<FPMathOperator>(U) && cast<Instruction>(U)->hasAllowReassoc())
            continue;
          if (isa<FCmpInst>(U))
            return true;
          Held = true;
        }
        continue;
      }
      bool IsLibrary = isa<CallInst>(I) && !isa<IntrinsicInst>(I);
      Held |= IsLibrary;
      Operations += IsLibrary || I.getOpcode() == Instruction::FDiv
                        ? LeastFreeOperations / 2
                        : 1;
    }
  if (Held || Operations < LeastLongOperations)
    return Held && Operations >= LeastFreeOperations;
  return any_of(L.blocks(), [](const BasicBlock *BB) {
    return any_of(*BB, [](const Instruction &I) {
      return isa<LoadInst, StoreInst>(I) && liesApart(I);
    });
  });
}

} // namespace polyloom
