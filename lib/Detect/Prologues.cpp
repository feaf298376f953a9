// A position that the nest computes, such as a running phase, is an entry of a
// table that is nowhere in memory. The guard finds its range by running the
// statements that lead to it.

#include "Tables.h"

#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace polyloom {

/// Whether the guard may run \p Stmt before it has looked for overlap, and
/// while a check of the nest may yet fail.
static bool mayRunAhead(const Scop &S, const Statement &Stmt) {
  auto IsPlain = [&](const Access &Cell) {
    const Array &A = S.Arrays[Cell.ArrayId];
    return A.K == Array::Temporary ? A.Extent.empty()
                                   : A.K == Array::Memory && !A.Written &&
                                         !A.Indirect && !Stmt.Guard;
  };
  auto MayTrap = [&](const Node &N) {
    return N.Operation && N.Operation->isIntDivRem() &&
           Stmt.Nodes[N.Operands[1]].K != Node::Fixed;
  };
  return !Stmt.setsErrno() && all_of(Stmt.accesses(), IsPlain) &&
         none_of(Stmt.Nodes, MayTrap);
}

/// Adds to \p P a result that is the least or greatest of what \p Held gets.
static unsigned keepEnd(Scop &P, unsigned Held, bool Upper) {
  auto Writer = find_if(P.Statements, [&](const Statement &Stmt) {
    return Stmt.Write.ArrayId == Held;
  });
  Type *Ty = P.Arrays[Held].Ty;
  unsigned End = P.addTemporary(Upper ? "max" : "min", Ty, 0);
  P.Arrays[End].Life = Lifetime::Result;

  Statement Update{Writer->Domain, Writer->Loops, P.newStatementId()};
  Update.Write = P.temporaryAccess(End, Update.depth());
  Update.Reads = {Writer->Write, Update.Write};
  Value *Blank = PoisonValue::get(Ty);
  Instruction *Beats = P.adopt(new ICmpInst(
      Upper ? ICmpInst::ICMP_SGT : ICmpInst::ICMP_SLT, Blank, Blank));
  Instruction *Choice = P.adopt(
      SelectInst::Create(PoisonValue::get(Beats->getType()), Blank, Blank));
  Update.Nodes = {{Node::Read, Ty, 0},
                  {Node::Read, Ty, 1},
                  {Node::Op, Beats->getType(), 0, {0, 1}, Beats},
                  {Node::Op, Ty, 0, {2, 0, 1}, Choice}};
  Update.Value = Update.Nodes.size() - 1;
  P.Statements.insert(std::next(Writer), Update);

  unsigned Bits = Ty->getIntegerBitWidth();
  Statement Start{setSpace(P.ctx(), 0).universe_set(), {}, P.newStatementId()};
  Start.Write = P.temporaryAccess(End, 0);
  Start.Nodes = {{Node::Fixed, Ty, unsigned(P.Invariants.size())}};
  P.Invariants.push_back(
      {Invariant::LiveIn, Ty,
       ConstantInt::get(Ty, Upper ? APInt::getSignedMinValue(Bits)
                                  : APInt::getSignedMaxValue(Bits))});
  P.Statements.insert(P.Statements.begin(), Start);
  return End;
}

void findPrologue(Scop &S) {
  std::vector<bool> Needed(S.Arrays.size());
  const Refusal Unknown{Refusal::UnboundedAccess, S.Loc, "an array"};
  for (const Table &T : S.Tables)
    if (T.IsComputed && (T.Least || T.Most)) {
      if (!T.Held)
        throw Refusal(Unknown);
      Needed[*T.Held] = true;
    }
  if (!is_contained(Needed, true))
    return;
  std::vector<bool> IsHeld = Needed;
  for (bool Changed = true; std::exchange(Changed, false);)
    for (const Statement &Stmt : S.Statements)
      for (const Access &A : Stmt.Reads)
        if (Needed[Stmt.Write.ArrayId] && !Needed[A.ArrayId] &&
            S.Arrays[A.ArrayId].K == Array::Temporary)
          Changed = Needed[A.ArrayId] = true;

  auto P = std::make_shared<Scop>(S);
  erase_if(P->Statements,
           [&](const Statement &Stmt) { return !Needed[Stmt.Write.ArrayId]; });
  bool ReadsMemory = false, Repeats = false;
  for (const Statement &Stmt : P->Statements) {
    if (!mayRunAhead(S, Stmt) || (IsHeld[Stmt.Write.ArrayId] && Stmt.Guard))
      throw Refusal(Unknown);
    ReadsMemory |= any_of(Stmt.Reads, [&](const Access &A) {
      return S.Arrays[A.ArrayId].K != Array::Temporary;
    });
    Repeats |=
        any_of(Stmt.Loops, [&](unsigned L) { return S.Loops[L].Endless; });
  }
  // What the nest would have overwritten by then might keep it going for ever.
  if (ReadsMemory && Repeats)
    throw Refusal(Unknown);
  for (Array &A : P->Arrays)
    if (A.Life == Lifetime::Result)
      A.Life = Lifetime::Local;
  for (const Table &T : S.Tables)
    for (auto [Id, Upper] :
         {std::pair(T.Least, false), std::pair(T.Most, true)})
      if (T.Held && Id)
        S.Ahead.Ends.push_back({*Id, keepEnd(*P, *T.Held, Upper)});
  S.Ahead.Code = P;
}

} // namespace polyloom
