// A sum or a maximum over a whole nest has no loop whose iterations could run
// side by side, and nor has an update of the cells that a table names. What it
// takes in can still be computed in lanes, if that is a statement of its own.

#include "Steps.h"
#include "polyloom/Model/DataExits.h"
#include "polyloom/Model/Operands.h"
#include "polyloom/Model/Records.h"
#include "polyloom/Model/Reductions.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/IR/Instructions.h"

#include <map>
#include <set>

using namespace llvm;

namespace polyloom {

/// Fewer operations run beside the sum at no cost. A division or a root counts
/// for so many.
constexpr unsigned LeastTermOperations = 3;

/// Whether \p Stmt writes one cell in all of its loops but one over time.
static bool gathersNest(const Statement &Stmt) {
  return writesOneCell(Stmt) && !reductionOf(Stmt) &&
         iteratorsOf(Stmt.Write, Stmt.depth()) <= (Stmt.depth() > 2 ? 1U : 0U);
}

/// Whether a table tells \p Stmt where to write in each of its iterations.
static bool scatters(const Statement &Stmt) {
  return Stmt.Write.Unknown &&
         Stmt.iteratorsOfNodes()[Stmt.Write.Address.value()] >>
             (Stmt.depth() - 1);
}

static bool isWorthLanes(const Statement &Stmt, unsigned Root) {
  unsigned Count = 0;
  BitVector Needed = Stmt.neededBy(Root);
  for (unsigned Index : Needed.set_bits())
    if (const Node &N = Stmt.Nodes[Index]; N.Operation)
      Count += isSlow(N) && !isCalledByLane(N) ? LeastTermOperations : 1;
  return Count >= LeastTermOperations && runsInVectors(Stmt, Root);
}

/// Takes out of \p Stmt the largest expressions that read none of \p Carried.
static std::vector<Statement> takeTerms(Scop &S, Statement &Stmt,
                                        const std::set<unsigned> &Carried) {
  std::vector<bool> Waits;
  for (const Node &N : Stmt.Nodes) {
    if (N.isLazy())
      return {};
    Waits.push_back(
        (N.K == Node::Read && Carried.count(Stmt.Reads[N.Id].ArrayId)) ||
        any_of(N.Operands, [&](unsigned X) -> bool { return Waits[X]; }));
  }
  std::set<unsigned, std::greater<>> Roots;
  auto Offer = [&](unsigned Root) {
    // Narrow values fill more lanes.
    while (Stmt.Nodes[Root].Operation &&
           isa<FPExtInst, SExtInst, ZExtInst>(Stmt.Nodes[Root].Operation))
      Root = Stmt.Nodes[Root].Operands[0];
    if (!Waits[Root] && isWorthLanes(Stmt, Root))
      Roots.insert(Root);
  };
  Offer(Stmt.Value);
  for (auto [Index, N] : enumerate(Stmt.Nodes))
    if (Waits[Index] && N.K == Node::Op)
      for_each(N.Operands, Offer);

  BitVector Certain = Stmt.neededBy(Stmt.Guard.value_or(Stmt.Value));
  std::vector<Statement> Terms;
  const Statement Whole = Stmt;
  for (unsigned Root : Roots) {
    if (!Certain[Root] && (!Stmt.Guard || Waits[*Stmt.Guard]))
      continue;
    Type *Ty = Whole.Nodes[Root].Ty;
    Statement &Term = Terms.emplace_back(Whole);
    Term.Id = S.newStatementId();
    Term.Value = Root;
    Term.Guard = Certain[Root] ? std::nullopt : Whole.Guard;
    Term.Write = S.temporaryAccess(
        S.addTemporary("term" + std::to_string(S.Arrays.size()), Ty,
                       Stmt.depth()),
        Stmt.depth());
    Term.dropUnusedNodes();
    Stmt.Nodes[Root] = {Node::Read, Ty, unsigned(Stmt.Reads.size())};
    Stmt.Reads.push_back(Term.Write);
  }
  if (!Terms.empty())
    Stmt.dropUnusedNodes();
  return Terms;
}

bool splitTerms(Scop &S) {
  if (S.OrdersErrno)
    return false;
  // For each innermost loop, the arrays whose values pass from one iteration to
  // the next, and the temporaries that follow from them.
  std::map<unsigned, std::set<unsigned>> Carried;
  for (const Statement &Stmt : S.Statements)
    if ((gathersNest(Stmt) || scatters(Stmt)) && !endingDims(S, Stmt))
      Carried[Stmt.Loops.back()].insert(Stmt.Write.ArrayId);
  if (Carried.empty())
    return false;
  std::vector<Statement> All;
  for (Statement Stmt : S.Statements) {
    auto Found = Stmt.depth() ? Carried.find(Stmt.Loops.back()) : Carried.end();
    if (Found != Carried.end() && any_of(Stmt.Reads, [&](const Access &A) {
          return Found->second.count(A.ArrayId);
        })) {
      append_range(All, takeTerms(S, Stmt, Found->second));
      if (S.Arrays[Stmt.Write.ArrayId].K == Array::Temporary)
        Found->second.insert(Stmt.Write.ArrayId);
    }
    All.push_back(Stmt);
  }
  bool Changed = All.size() > S.Statements.size();
  S.Statements = std::move(All);
  return Changed;
}

} // namespace polyloom
