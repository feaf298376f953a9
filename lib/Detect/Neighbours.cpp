// Finds the two addresses that a condition on data chooses between, as where
// the sign of a velocity picks the cell on the windward side.

#include "Symbols.h"

#include "polyloom/Support/Versions.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polyloom {

/// The most instructions between an address and its condition.
constexpr size_t MaxAddressParts = 24;

/// The condition by which \p I chooses among its operands, if it does.
static Value *conditionOf(Instruction &I, const Region &R) {
  if (isa<SelectInst, ZExtInst, SExtInst>(I) &&
      I.getOperand(0)->getType()->isIntegerTy(1))
    return I.getOperand(0);
  if (!isa<PHINode>(I) || I.getNumOperands() != 2 ||
      R.LI.isLoopHeader(I.getParent()))
    return nullptr;
  auto *Fork = dyn_cast<BranchInst>(
      R.DT.getNode(I.getParent())->getIDom()->getBlock()->getTerminator());
  return Fork && Fork->isConditional() &&
                 R.loopOf(Fork->getParent()) == R.loopOf(I.getParent())
             ? Fork->getCondition()
             : nullptr;
}

std::optional<Neighbours> Symbols::neighboursOf(LoadInst &Load) {
  const Loop *L = R.loopOf(Load.getParent());
  Value *Pointer = Load.getPointerOperand();
  // LLVM could fold the reads of a constant table, and round in another way.
  auto *Table = dyn_cast<GlobalVariable>(getUnderlyingObject(Pointer));
  if (!L || Load.getType()->isPointerTy() || (Table && Table->isConstant()) ||
      !hasData(evaluate(Pointer, L).P))
    return std::nullopt;

  Value *Test = nullptr;
  SmallSetVector<Value *, 8> Parts;
  Parts.insert(Pointer);
  for (size_t Next = 0; !Test && Next < std::min(Parts.size(), MaxAddressParts);
       ++Next) {
    auto *I = dyn_cast<Instruction>(Parts[Next]);
    if (!I || !L->contains(I) || isa<LoadInst>(I))
      continue;
    if (Value *Own = conditionOf(*I, R); Own && !predicate(Own, L))
      Test = Own;
    else if (!isa<PHINode>(I))
      insertAll(Parts, I->operand_values());
  }
  if (!Test)
    return std::nullopt;

  auto AddressIf = [&](bool Holds) {
    spendOnScan(Invariants.ctx(), Values.size());
    SaveAndRestore Kept(Values);
    SaveAndRestore Taken(Supposed, {Test, Holds});
    for (auto Known = Values.begin(); Known != Values.end();)
      Known = hasData(Known->second.P) ? Values.erase(Known) : std::next(Known);
    return evaluate(Pointer, L);
  };
  Neighbours Both{Test, {AddressIf(true), AddressIf(false)}};
  auto IsPointer = [&](unsigned Id) { return isPointer(Id); };
  auto IsPlain = [&](const Symbol &Address) {
    return !Address.P.anyAtom([&](unsigned Id) { return isEntry(Id); }) &&
           !hasData(Address.P) && Address.P.termsWith(IsPointer).asAtom();
  };
  if (!all_of(Both.Sides, IsPlain) ||
      (Both.Sides[0].P - Both.Sides[1].P).anyAtom(IsPointer))
    return std::nullopt;
  return Both;
}

} // namespace polyloom
