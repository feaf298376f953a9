#include "Variables.h"

#include "Calls.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace polyloom {

/// Such a call runs once, in a statement of its own.
static bool hasEffects(const Instruction &I) {
  return maySetErrno(I) || isOrderedCall(I);
}

Variables::Variables(const Region &R, Symbols &Syms, AffineForms &Forms,
                     const Domains &Doms, const Accesses &Memory)
    : R(R), Syms(Syms), Forms(Forms), Doms(Doms), Memory(Memory) {
  findLiveOuts();
  for (Instruction *I : LiveOuts)
    Pending.push_back({I, nullptr});
  for (Instruction *I : R.instructions())
    if (const Execution *When = Doms.of(I->getParent());
        When && (isa<StoreInst, MemIntrinsic>(I) || hasEffects(*I))) {
      Pending.push_back({I, R.loopOf(I->getParent())});
      needGate(When->Gate, R.loopOf(I->getParent()));
      if (hasEffects(*I))
        Classes.insert(I);
    }
  for (const Loop *L : R.loops())
    if (Doms.endsOnData(L))
      for (BasicBlock *From : predecessors(L->getHeader()))
        if (const Execution *When = Doms.of(From, L->getHeader()))
          needGate(When->Gate, R.loopOf(From));
  while (!Pending.empty())
    std::apply([&](Value *V, const Loop *Scope) { need(V, Scope); },
               Pending.pop_back_val());

  for (bool OnEntry : {false, true})
    for (PHINode *Phi : Phis)
      share(*Phi, OnEntry);
}

void Variables::findLiveOuts() {
  SmallPtrSet<const BasicBlock *, 32> After;
  SmallVector<const BasicBlock *> Work = {R.exit()};
  while (!Work.empty())
    if (const BasicBlock *BB = Work.pop_back_val();
        BB != R.blocks()[0] && After.insert(BB).second)
      append_range(Work, successors(BB));

  for (Instruction *I : R.instructions())
    if (!R.loopOf(I->getParent()) && any_of(I->uses(), [&](const Use &U) {
          auto *User = cast<Instruction>(U.getUser());
          auto *Phi = dyn_cast<PHINode>(User);
          return !R.defines(User) &&
                 After.contains(Phi ? Phi->getIncomingBlock(U)
                                    : User->getParent());
        }))
      LiveOuts.push_back(I);
}

/// Whether \p P is an invariant, or an affine choice among some.
bool Variables::isChoice(const Polynomial &P) const {
  std::optional<unsigned> Id = P.asAtom();
  if (!Id || !Symbols::isVariant(*Id))
    return Id.has_value();
  const Atom &A = Syms.atom(*Id);
  return A.K == Atom::Select && Forms.isTame(unsigned(A.Number)) &&
         isChoice(A.A) && isChoice(A.B);
}

std::optional<Symbol> Variables::closedForm(Value *V, const Loop *Scope) {
  if (!isa<PHINode>(V) || !V->getType()->isIntOrPtrTy())
    return std::nullopt;
  Symbol Form = Syms.evaluate(V, Scope);
  Polynomial Pointer =
      Form.P.termsWith([&](unsigned Id) { return Syms.isPointer(Id); });
  bool Based =
      V->getType()->isPointerTy() ? isChoice(Pointer) : Pointer.isZero();
  if (!Based || !Forms.factors(Form.P - Pointer))
    return std::nullopt;
  return Form;
}

SmallVector<std::pair<Value *, BasicBlock *>>
Variables::incoming(const PHINode &Phi) const {
  SmallSetVector<std::pair<Value *, BasicBlock *>, 4> Live;
  for (auto [V, From] : zip(Phi.incoming_values(), Phi.blocks()))
    if (Doms.of(From, Phi.getParent()))
      Live.insert({V, From});
  return to_vector(Live);
}

void Variables::needGate(std::optional<unsigned> Id, const Loop *Scope) {
  if (!Id || !NeededGates.insert(*Id).second)
    return;
  const Gate &G = Doms.gate(*Id);
  if (G.Test)
    Pending.push_back({G.Test, Scope});
  needGate(G.Outer, Scope);
  for (const Execution &Way : G.Ways)
    needGate(Way.Gate, Scope);
}

void Variables::need(Value *V, const Loop *Scope) {
  if (!R.defines(V) || closedForm(V, Scope))
    return;
  auto *I = cast<Instruction>(V);
  const Loop *Own = R.loopOf(I->getParent());
  if (Own && !(Scope && Own->contains(Scope)))
    Classes.insert(I);
  if (!Needed.insert(V).second)
    return;

  if (auto *Phi = dyn_cast<PHINode>(I)) {
    Phis.insert(Phi);
    Classes.insert(Phi);
    for (auto [In, From] : incoming(*Phi)) {
      // A counter has a closed form where the loop is left.
      bool Counts = Doms.leaving(From) && In->getType()->isIntOrPtrTy();
      Pending.push_back({In, Counts ? R.loopOf(From) : Own});
      needGate(Doms.of(From, Phi->getParent())->Gate, Own);
    }
  } else if (isa<LoadInst, StoreInst>(I)) {
    if (isa<StoreInst>(I))
      Pending.push_back({I->getOperand(0), Own});
    const Accesses::Use &U = Memory.of(I, isa<StoreInst>(I));
    if (U.Model.Subscripts.empty())
      Pending.push_back({U.Pointer, Own});
    if (U.Test)
      Pending.push_back({U.Test, Own});
    for (const Accesses::Use::Entry &E : U.Entries)
      Pending.push_back({Syms.atom(E.Id).V, Own});
  } else if (auto *Fill = dyn_cast<MemSetInst>(I)) {
    Pending.push_back({Fill->getValue(), Own});
  } else if (!isa<MemCpyInst>(I)) {
    for (unsigned Index = 0; Index < dataOperands(*I); ++Index)
      Pending.push_back({I->getOperand(Index), Own});
  }
}

/// Any sharing is correct, since statements copy a value out of its variable
/// where it would be lost. These rules only avoid the need to.
void Variables::share(PHINode &Phi, bool OnEntry) {
  const Loop *L = R.loopOf(Phi.getParent());
  bool IsHeader = L && L->getHeader() == Phi.getParent();
  for (auto [V, From] : incoming(Phi)) {
    auto *In = dyn_cast<Instruction>(V);
    if (!In || !R.defines(In) || OnEntry != (IsHeader && !L->contains(From)))
      continue;
    bool Held = !membersOf(In).empty();
    bool Wanted = OnEntry ? Held && In->hasOneUse() &&
                                R.loopOf(In->getParent()) == R.parentOf(L)
                  : Held  ? !hasEffects(*In)
                          : !isa<LoadInst, PHINode>(In) && !In->hasOneUse() &&
                                R.loopOf(In->getParent()) == L;
    // The two would lose their copies for the iterations of the outer loop.
    if (!Wanted || (OnEntry && R.LI.isLoopHeader(In->getParent()) &&
                    isa<PHINode>(In) && !Forms.options().keepsLoops()))
      continue;
    Classes.insert(In);
    // PHIs of one block are set at the same moment.
    bool Clash = any_of(membersOf(In), [&](Instruction *A) {
      return isa<PHINode>(A) && any_of(membersOf(&Phi), [&](Instruction *B) {
               return isa<PHINode>(B) && A != B &&
                      A->getParent() == B->getParent();
             });
    });
    if (!Clash)
      Classes.unionSets(&Phi, In);
  }
}

Instruction *Variables::variableOf(const Value *V) const {
  auto *I = const_cast<Instruction *>(dyn_cast<Instruction>(V));
  return !membersOf(I).empty() ? Classes.getLeaderValue(I) : nullptr;
}

unsigned Variables::depthOf(Instruction *Name) const {
  const Loop *Common = R.loopOf(Name->getParent());
  auto Cover = [&](const BasicBlock *BB) {
    while (Common && !Common->contains(BB))
      Common = R.parentOf(Common);
  };
  for (Instruction *Member : membersOf(Name)) {
    Cover(Member->getParent());
    if (auto *Phi = dyn_cast<PHINode>(Member))
      for (auto [V, From] : incoming(*Phi))
        Cover(From);
    for (User *U : Member->users())
      if (Phis.contains(dyn_cast<PHINode>(U)))
        Cover(cast<Instruction>(U)->getParent());
  }
  return R.depthOf(Common);
}

} // namespace polyloom
