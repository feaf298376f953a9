// When each block of a region runs, and what is assumed to make that so.

#ifndef POLYLOOM_DETECT_DOMAINS_H
#define POLYLOOM_DETECT_DOMAINS_H

#include "Affine.h"

namespace polyloom {

/// A block runs at the points of Domain where its gate, if any, is open.
struct Execution {
  isl::set Domain;
  std::optional<unsigned> Gate;
};

/// A condition on data.
struct Gate {
  /// Open if the gate Outer is, and Test equals Wanted.
  llvm::Value *Test = nullptr;
  bool Wanted = true;
  std::optional<unsigned> Outer;
  /// Without a Test: open if control comes one of these ways, ...
  std::vector<Execution> Ways;
  /// ... or until this loop has ended on data.
  const llvm::Loop *Runs = nullptr;
};

class Domains {
public:
  /// Throws a Refusal if a loop cannot be counted, Retry and Fork.
  Domains(Scop &S, const Region &R, Symbols &Syms, AffineForms &Forms,
          const Hints &H, const Options &Opts);

  /// Nothing if the block, or the edge, is never taken under the assumptions.
  /// An edge is seen from the loop of \p To, and a back edge like its latch.
  const Execution *of(const llvm::BasicBlock *BB) const;
  const Execution *of(const llvm::BasicBlock *From,
                      const llvm::BasicBlock *To) const;
  const Gate &gate(unsigned Id) const { return Gates[Id]; }
  bool endsOnData(const llvm::Loop *L) const { return HasLimit.count(L); }
  bool isEndless(const llvm::Loop *L) const {
    return endsOnData(L) && !HasLimit.at(L);
  }
  /// The exit at the end of \p BB, as seen from its loop, if that ends on data.
  const Execution *leaving(const llvm::BasicBlock *BB) const;

  /// For SourceLoop::Count.
  std::optional<isl::pw_aff> countOf(const llvm::Loop &L) const;

  /// Makes \p N hold wherever \p Where does: by proof, or by an assumption.
  void require(const Needs &N, const isl::set &Where);
  /// Proves the guesses that require() has met; throws Retry for a wrong one.
  void proveGuesses();
  /// Assumes that each hoisted operation is reached, and gives it its stage.
  void stageHoisted();

private:
  /// A check that was assumed to pass, with one of its assumptions.
  struct Check {
    const llvm::Instruction *Branch;
    size_t Assumed;
    /// Whether its condition depends on an iterator.
    bool Varies;
  };

  bool bringBefore(const Check &C, unsigned Stage);
  using Edge = std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>;

  void assumeLoopsRun();
  void assumeAllocated(llvm::BranchInst &Branch);
  void assumeUnitStrides(llvm::Value *Test);
  std::optional<Execution> merge(const llvm::BasicBlock *BB);
  bool readsData(llvm::Value *V);
  Execution enter(const llvm::Loop &L, const Execution &Entry);
  void leave(llvm::BasicBlock *BB, const Execution &Here);
  void leaveCounted(llvm::BasicBlock *BB, const Execution &Here);
  void staysInside(llvm::BranchInst &Branch, unsigned Side,
                   const Execution &Here);
  bool takeCase(llvm::BranchInst &Branch, const Predicate &Test,
                const Execution &Here);
  bool assumeHolds(unsigned ConditionId, const isl::set &Where,
                   Assumption::Kind K);
  void addEdge(llvm::BasicBlock *From, llvm::BasicBlock *To, Execution E);
  void proveGuess(llvm::PHINode &Phi);
  isl::set iterations(const llvm::Loop &L, const Polynomial &Below);
  isl::set countedTo(const llvm::Loop &L, const Polynomial &Count);

  // DataExits.cpp
  Execution enterUntilDone(const llvm::Loop &L, const Execution &Entry);
  void leaveWhenDone(llvm::BranchInst &Branch, const Execution &Here);

  Scop &S;
  const Region &R;
  Symbols &Syms;
  AffineForms &Forms;
  const Hints &H;
  /// The parameters for which the branches of Hints::Case go as assumed.
  isl::set InCase;
  unsigned Lattices = 0;
  std::deque<Gate> Gates;
  std::map<const llvm::BasicBlock *, Execution> Blocks, Leaving;
  /// For each loop that ends on data, whether a counter does so too.
  std::map<const llvm::Loop *, bool> HasLimit;
  std::map<Edge, Execution> Edges;
  std::map<const llvm::Loop *, Polynomial> BackEdges;
  std::map<const llvm::Loop *, isl::pw_aff> Counts;
  llvm::SetVector<llvm::PHINode *> Guesses;
  /// The inequalities that have been seen to, each with the set of its key.
  std::map<std::tuple<const isl_set *, Polynomial, std::optional<unsigned>>,
           isl::set>
      Required;
  std::vector<Check> Checks;
};

} // namespace polyloom

#endif
