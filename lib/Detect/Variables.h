// Decides which values of a region live in variables, and which share one.

#ifndef POLYLOOM_DETECT_VARIABLES_H
#define POLYLOOM_DETECT_VARIABLES_H

#include "Accesses.h"

#include "llvm/ADT/EquivalenceClasses.h"

namespace polyloom {

class Variables {
public:
  Variables(const Region &R, Symbols &Syms, AffineForms &Forms,
            const Domains &Doms, const Accesses &Memory);

  /// The values that the code after the region uses.
  llvm::ArrayRef<llvm::Instruction *> liveOuts() const { return LiveOuts; }
  /// \p V as a function of the iterators of \p Scope, if it is a PHI that is.
  std::optional<Symbol> closedForm(llvm::Value *V, const llvm::Loop *Scope);
  /// The value that names the variable of \p V, if \p V is in one.
  llvm::Instruction *variableOf(const llvm::Value *V) const;
  /// How many loops have a copy of the variable \p Name in each iteration.
  unsigned depthOf(llvm::Instruction *Name) const;
  /// The values that come in on live edges, with the blocks they come from.
  llvm::SmallVector<std::pair<llvm::Value *, llvm::BasicBlock *>>
  incoming(const llvm::PHINode &Phi) const;

private:
  /// None unless \p I is in a class.
  llvm::iterator_range<
      llvm::EquivalenceClasses<llvm::Instruction *>::member_iterator>
  membersOf(llvm::Instruction *I) const {
    return {Classes.findLeader(I), Classes.member_end()};
  }
  bool isChoice(const Polynomial &P) const;
  void findLiveOuts();
  void need(llvm::Value *V, const llvm::Loop *Scope);
  void needGate(std::optional<unsigned> Gate, const llvm::Loop *Scope);
  void share(llvm::PHINode &Phi, bool OnEntry);

  const Region &R;
  Symbols &Syms;
  AffineForms &Forms;
  const Domains &Doms;
  const Accesses &Memory;
  std::vector<llvm::Instruction *> LiveOuts;
  llvm::DenseSet<const llvm::Value *> Needed;
  llvm::DenseSet<unsigned> NeededGates;
  llvm::SmallVector<std::pair<llvm::Value *, const llvm::Loop *>> Pending;
  llvm::SetVector<llvm::PHINode *> Phis;
  llvm::EquivalenceClasses<llvm::Instruction *> Classes;
};

} // namespace polyloom

#endif
