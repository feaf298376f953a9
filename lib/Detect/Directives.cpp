#include "polyloom/Detect/Directives.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace polyloom {

constexpr const char *TileLoop = "polyloom.tile";
/// LLVM ignores a greater width too.
constexpr int MaxAskedCount = 64;

/// clang keeps the counter of such a loop in a variable of its own. It is
/// compared with the lesser of two ends, stepped, and scaled to give the
/// source's variable; nothing else reads it.
static bool isTileOfClang(const Loop &L) {
  const auto *Read = dyn_cast<LoadInst>(&L.getHeader()->front());
  const auto *Counter =
      Read ? dyn_cast<AllocaInst>(Read->getPointerOperand()) : nullptr;
  if (!Counter)
    return false;
  SmallVector<unsigned, 3> Uses;
  for (const User *Load : Counter->users())
    if (isa<LoadInst>(Load))
      for (const User *U : Load->users()) {
        if (isa<ICmpInst>(U) && !isa<PHINode>(U->getOperand(1)))
          return false;
        while (isa<CastInst>(U) && U->hasOneUser())
          U = U->user_back();
        Uses.push_back(cast<Instruction>(U)->getOpcode());
      }
  sort(Uses);
  return equal(Uses, ArrayRef<unsigned>{Instruction::Add, Instruction::Mul,
                                        Instruction::ICmp});
}

void markTileLoops(Module &M) {
  if (!M.getModuleFlag("openmp"))
    return;
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    DominatorTree DT(F);
    LoopInfo LI(DT);
    for (Loop *L : LI.getLoopsInPreorder())
      // The name is that of OpenMPIRBuilder, which flang uses.
      if (!L->isOutermost() &&
          (L->getHeader()->getName().starts_with("omp_tile") ||
           isTileOfClang(*L)))
        addStringMetadataToLoop(L, TileLoop, 1);
  }
}

/// An array that `omp simd` makes private to each lane is a single one there,
/// and its iterations do depend on each other.
static bool writesStack(const Loop &L) {
  SmallVector<const Value *> Objects;
  for (const BasicBlock *BB : L.blocks())
    for (const Instruction &I : *BB)
      if (const auto *Store = dyn_cast<StoreInst>(&I))
        getUnderlyingObjects(Store->getPointerOperand(), Objects, nullptr,
                             /*MaxLookup=*/0);
  return any_of(Objects, IsaPred<AllocaInst>);
}

Pragmas pragmasOf(const Loop &L) {
  auto Count = [&](StringRef Name) {
    int Value = getOptionalIntLoopAttribute(&L, Name).value_or(0);
    return Value > 1 && Value <= MaxAskedCount ? unsigned(Value) : 0;
  };
  Pragmas P;
  // `omp simd`, `assume_safety` and `ivdep` also enable the vectorizer, but say
  // what it may do rather than what it must.
  bool Permits = findOptionMDForLoop(&L, "llvm.loop.parallel_accesses");
  // clang gives the same permission to any loop with a dynamic schedule.
  bool IsEnabled = getBooleanLoopAttribute(&L, "llvm.loop.vectorize.enable");
  unsigned Width = Count("llvm.loop.vectorize.width");
  if (isPowerOf2_32(Width) &&
      !getBooleanLoopAttribute(&L, "llvm.loop.vectorize.scalable.enable"))
    P.Lanes = Width;
  else if (IsEnabled && !Permits)
    P.Lanes = 0;
  if (unsigned Rows = Count("llvm.loop.unroll_and_jam.count");
      !L.isInnermost() &&
      (Rows || getBooleanLoopAttribute(&L, "llvm.loop.unroll_and_jam.enable")))
    P.Rows = Rows;
  P.Distributes = getBooleanLoopAttribute(&L, "llvm.loop.distribute.enable");
  P.IsTile = getBooleanLoopAttribute(&L, TileLoop);
  P.IsSafe = IsEnabled && L.isInnermost() && L.isAnnotatedParallel() &&
             !writesStack(L);
  return P;
}

} // namespace polyloom
