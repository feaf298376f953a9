#include "Sites.h"

#include "polyloom/Support/Versions.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace polyloom {

namespace {
/// Adds the sites that lie between two blocks.
struct Edges {
  void planPasses(const BasicBlock *From, BasicBlock *To);
  void planExit(const BasicBlock *From, const Execution &When);

  const Region &R;
  Domains &Doms;
  const Variables &Vars;
  std::vector<Site> &Sites;
};
} // namespace

void Edges::planPasses(const BasicBlock *From, BasicBlock *To) {
  const Loop *L = R.loopOf(To);
  bool IntoHeader = L && L->getHeader() == To;
  const Execution *When = Doms.of(From, To);
  if (!When || (Doms.leaving(From) && !R.loopOf(From)->contains(To)))
    return;
  for (PHINode &Phi : To->phis())
    if (Vars.variableOf(&Phi))
      Sites.push_back({Site::Pass, &Phi, From, IntoHeader ? From : To,
                       IntoHeader ? R.loopOf(From) : L, When,
                       Phi.getIncomingValueForBlock(From)});
  if (IntoHeader && Doms.endsOnData(L))
    Sites.push_back(
        {Site::Run, To->getTerminator(), From, From, R.loopOf(From), When});
}

/// Nothing after a loop that ends on data knows which way it was left, so
/// values pass out of it in the iteration that leaves.
void Edges::planExit(const BasicBlock *From, const Execution &When) {
  const Loop *L = R.loopOf(From);
  BasicBlock *To = Region::exitOf(*L);
  for (PHINode &Phi : To->phis())
    if (Vars.variableOf(&Phi))
      Sites.push_back({Site::Pass, &Phi, From, To, L, &When,
                       Phi.getIncomingValueForBlock(From)});
}

std::vector<Site>
planSites(const Region &R, Domains &Doms, const Variables &Vars,
          const DenseSet<const Value *> &Preserved,
          DenseMap<const Instruction *, unsigned> &SiteAfter) {
  std::vector<Site> Sites;
  Edges Along{R, Doms, Vars, Sites};
  Along.planPasses(R.preheader(), R.blocks()[0]);
  for (BasicBlock *BB : R.blocks()) {
    const Execution *When = Doms.of(BB);
    const Loop *L = R.loopOf(BB);
    if (!When)
      continue;
    if (!L || L->getHeader() != BB)
      for (BasicBlock *From :
           SetVector<BasicBlock *>(pred_begin(BB), pred_end(BB)))
        Along.planPasses(From, BB);
    for (Instruction &I : *BB) {
      if (!R.defines(&I))
        continue;
      bool Held = Vars.variableOf(&I);
      if (isa<StoreInst, MemIntrinsic>(I) || (Held && !isa<PHINode>(I)))
        Sites.push_back(
            {Held ? Site::Define : Site::Store, &I, BB, BB, L, When});
      SiteAfter[&I] = Sites.size();
      if (Preserved.contains(&I))
        Sites.push_back({Site::Preserve, &I, BB, BB, L, When});
    }
    if (const Execution *Leaves = Doms.leaving(BB))
      Along.planExit(BB, *Leaves);
    if (BB != R.exit())
      for (BasicBlock *To : successors(BB))
        if (R.loopOf(To) && R.loopOf(To)->getHeader() == To)
          Along.planPasses(BB, To);
  }
  for (Instruction *I : Vars.liveOuts())
    Sites.push_back(
        {Site::Export, I, R.exit(), R.exit(), nullptr, Doms.of(R.exit())});
  return Sites;
}

DenseSet<const Value *> largeParts(const Region &R, const Variables &Vars) {
  // The operations that make a part worth keeping, and those that its further
  // users would repeat. A load counts for its address.
  constexpr unsigned LargePart = 100, SharedPart = 20, LoadSize = 2;
  constexpr size_t MaxRepeats = 3;
  auto IsComputed = [&](const Value *V) {
    return R.defines(V) && V->getType()->isFPOrFPVectorTy() &&
           !isa<PHINode, LoadInst>(V) && !Vars.variableOf(V);
  };
  size_t Total = 0, Largest = 0;
  for (Instruction *I : R.instructions()) {
    if (!isa<StoreInst, PHINode, FCmpInst>(I) && !Vars.variableOf(I))
      continue;
    SmallSetVector<Value *, 16> Parts(I->op_begin(), I->op_end());
    for (size_t Next = 0; Next != Parts.size() && Next <= MaxNodes; ++Next)
      if (IsComputed(Parts[Next]))
        insertAll(Parts, cast<User>(Parts[Next])->operand_values());
    Total += Parts.size();
    Largest = std::max(Largest, Parts.size());
  }
  if (Largest <= MaxNodes / 2 &&
      Total <= std::max<size_t>(MaxNodes, MaxRepeats * R.instructions().size()))
    return {};
  DenseSet<const Value *> Preserved;
  DenseMap<const Value *, unsigned> Sizes;
  for (Instruction *I : R.instructions()) {
    bool Loads = isa<LoadInst>(I) && I->getType()->isFPOrFPVectorTy();
    if (!IsComputed(I) && !Loads)
      continue;
    unsigned Size = Loads ? LoadSize : 1;
    for (Value *Operand : I->operand_values())
      Size += Loads ? 0 : Sizes.contains(Operand) ? Sizes.at(Operand) : 1;
    if (Size > LargePart || Size * I->getNumUses() > Size + SharedPart)
      Preserved.insert(I);
    else if (!Loads)
      Sizes[I] = Size;
  }
  return Preserved;
}

} // namespace polyloom
