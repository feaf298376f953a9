// Evaluates PHIs and counts loops. The form of a PHI is only guessed here; the
// Need that comes with the guess has it proved once the domains are known.

#include "Symbols.h"

#include "polyloom/Support/Versions.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polyloom {

/// Follows \p V back to \p Phi and sums what is added on the way.
std::optional<Polynomial> Symbols::advance(Value *V, PHINode &Phi,
                                           unsigned Depth) {
  if (V == &Phi)
    return Polynomial();
  auto *I = dyn_cast<Instruction>(V);
  const Loop *L = R.loopOf(Phi.getParent());
  if (!I || !L->contains(I) || Depth > 24)
    return std::nullopt;
  spend(Invariants.ctx());
  auto Plus = [&](Value *From,
                  const Polynomial &Extra) -> std::optional<Polynomial> {
    std::optional<Polynomial> Rest = advance(From, Phi, Depth + 1);
    return Rest ? std::optional(*Rest + Extra) : std::nullopt;
  };
  auto Fixed = [&](Value *Term) {
    return Invariants.find(Term) ? std::optional(evaluate(Term, L).P)
                                 : std::nullopt;
  };

  if (auto *Other = dyn_cast<PHINode>(I)) {
    const Loop *Inner = R.loopOf(I->getParent());
    if (Inner->getHeader() != I->getParent()) {
      // A path that skips an inner loop adds only what lies beside it.
      std::optional<Polynomial> Constant;
      for (Value *In : Other->incoming_values())
        if (std::optional<Polynomial> Step = advance(In, Phi, Depth + 4);
            Step && !Step->isZero()) {
          if (H.KeepsLoops || !Step->asConstant())
            return Step;
          Constant = Constant.value_or(*Step);
        }
      return Constant;
    }
    std::optional<Polynomial> Step = Inner == L ? std::nullopt : stepOf(*Other);
    if (!Step)
      return std::nullopt;
    // Evaluating the inner count may look at Phi itself, so nothing of it is
    // kept.
    spendOnScan(Invariants.ctx(), Values.size());
    auto Saved = std::make_pair(Values, Forms);
    Values[{&Phi, L}] = {make(Atom{Atom::Iterator, 0, 0, -1, &Phi}), true};
    bool WasMarked = !NonEmpty.insert(Inner).second;
    std::optional<Symbol> Count = backEdgesOf(*Inner);
    if (!WasMarked)
      NonEmpty.erase(Inner);
    std::tie(Values, Forms) = Saved;
    if (!Count)
      return std::nullopt;
    return Plus(Other->getIncomingValueForBlock(Inner->getLoopPreheader()),
                *Step * Count->P);
  }
  if (auto *GEP = dyn_cast<GetElementPtrInst>(I)) {
    OffsetTerms Terms;
    unsigned Bits = DL.getIndexTypeSizeInBits(GEP->getType());
    APInt Constant(Bits, 0);
    if (!GEP->collectOffset(DL, Bits, Terms, Constant))
      return std::nullopt;
    Polynomial Sum = Constant.getSExtValue();
    for (auto &[Index, Scale] : Terms) {
      std::optional<Polynomial> Term = Fixed(Index);
      if (!Term)
        return std::nullopt;
      Sum += *Term * Scale.getSExtValue();
    }
    return Plus(GEP->getPointerOperand(), Sum);
  }
  if (isa<TruncInst, SExtInst, ZExtInst, FreezeInst>(I))
    return Plus(I->getOperand(0), 0);
  if (auto *Choice = dyn_cast<SelectInst>(I)) {
    std::optional<Polynomial> Step = Plus(Choice->getTrueValue(), 0);
    return Step && !Step->isZero() ? Step : Plus(Choice->getFalseValue(), 0);
  }
  unsigned Opcode = I->getOpcode();
  if (!is_contained({Instruction::Add, Instruction::Or, Instruction::Sub},
                    Opcode))
    return std::nullopt;
  for (unsigned Side : {1, 0}) {
    Value *Term = I->getOperand(Side);
    std::optional<Polynomial> Extra = Fixed(Term);
    // An inclusive range adds whether it goes on.
    auto Test = m_c_ICmp(m_Specific(&Phi), m_Value());
    if (match(Term, m_ZExt(m_CombineOr(Test, m_Not(Test)))))
      Extra = 1;
    if (Extra && (Side == 1 || Opcode != Instruction::Sub))
      return Plus(I->getOperand(1 - Side),
                  Opcode == Instruction::Sub ? -*Extra : *Extra);
  }
  return std::nullopt;
}

std::optional<Polynomial> Symbols::stepOf(PHINode &Phi) {
  if (auto [Known, New] = Steps.try_emplace(&Phi); !New)
    return Known->second;
  if (H.Varying.contains(&Phi) || H.Varying.contains(Phi.getParent()) ||
      !Phi.getType()->isIntOrPtrTy() ||
      Phi.getType()->getScalarSizeInBits() > 64)
    return std::nullopt;
  const Loop *L = R.loopOf(Phi.getParent());
  Value *Next = Phi.getIncomingValueForBlock(L->getLoopLatch());
  std::optional<Polynomial> Step = advance(Next, Phi, 0);
  // It may instead trail another counter.
  for (PHINode &Other : L->getHeader()->phis())
    if (!Step && &Other != &Phi && advance(Next, Other, 0))
      Step = stepOf(Other);
  if (Step && (!isInvariant(*Step) ||
               Step->anyAtom([&](unsigned Id) { return isPointer(Id); })))
    Step.reset();
  return Steps[&Phi] = Step;
}

/// The iterator is the loop's own counter where it has one that steps by one,
/// so that triangular nests keep their shape.
const LoopForm &Symbols::formOf(const Loop &L) {
  if (auto Known = Forms.find(&L); Known != Forms.end())
    return Known->second;
  LoopForm Form;
  int Best = -1;
  for (PHINode &Phi : L.getHeader()->phis()) {
    std::optional<Polynomial> Step =
        Phi.getType()->isIntegerTy() ? stepOf(Phi) : std::nullopt;
    if (!Step || (*Step != 1 && *Step != -1))
      continue;
    Symbol Start = evaluate(Phi.getIncomingValueForBlock(L.getLoopPreheader()),
                            R.parentOf(&L));
    // A counter that only ends the loop or starts another has few users.
    int Score = std::min(Phi.getNumUses(), 2U) * 2 + (*Step == 1);
    if (any_of(Phi.users(), IsaPred<GetElementPtrInst>))
      Score += 4;
    if (isAffine(Start.P) && Score > Best) {
      Best = Score;
      Form = {{Start.P * *Step, true}, &Phi};
    }
  }
  return Forms[&L] = Form;
}

/// How many iterations of \p L have gone before the one that \p Scope sees.
std::optional<Symbol> Symbols::countOf(const Loop &L, const Loop *Scope) {
  if (Scope && L.contains(Scope))
    return Symbol{iterator(R.depthOf(&L) - 1) - formOf(L).First.P};
  std::optional<Symbol> Count = backEdgesOf(L);
  // The count must not speak of loops that have ended too.
  if (Count && mentions(Count->P, [&](const Atom &A) {
        return A.K == Atom::Iterator && A.Number >= R.depthOf(Scope);
      }))
    return std::nullopt;
  return Count;
}

/// A row pointer that LLVM keeps from the iteration before, to save its load.
std::optional<Symbol> Symbols::carriedRow(PHINode &Phi, const Loop &L,
                                          const Loop *Scope) {
  Value *Next = Phi.getIncomingValueForBlock(L.getLoopLatch()), *Origin = Next;
  for (unsigned Hops = 0; Hops < 3 && isa<PHINode>(Origin); ++Hops)
    if (auto *Other = cast<PHINode>(Origin);
        Other->getParent() == L.getHeader())
      Origin = Other->getIncomingValueForBlock(L.getLoopLatch());
  auto *Load = dyn_cast<LoadInst>(Origin);
  if (!Load || Scope != &L || !Phi.getType()->isPointerTy() ||
      !Invariants.find(getUnderlyingObject(Load->getPointerOperand())))
    return std::nullopt;
  Symbol Result = evaluate(Next, Scope);
  std::optional<unsigned> Row = Result.P.asAtom();
  unsigned Iterator = iterator(R.depthOf(&L) - 1).asAtom().value();
  if (!Row || !isVariant(*Row) || atom(*Row).K != Atom::Row ||
      mentions(atom(*Row).A,
               [](const Atom &A) { return A.K != Atom::Iterator; }))
    return std::nullopt;
  Polynomial Slot =
      atom(*Row).A.substituted(Iterator, Polynomial::atom(Iterator) - 1);
  Polynomial FirstSlot = Slot.substituted(Iterator, formOf(L).First.P);
  Symbol First =
      evaluate(Phi.getIncomingValueForBlock(L.getLoopPreheader()), Scope);
  std::optional<unsigned> Given = First.P.asAtom();
  if (First.P != make(Atom{Atom::Row, FirstSlot})) {
    if (!Given || isVariant(*Given) ||
        Invariants.addressOf(*Given) != FirstSlot)
      return std::nullopt;
    Invariants.assumeStillThere(*Given, *Load);
  }
  Result.P = make(Atom{Atom::Row, Slot});
  Result.Requires.add(First.Requires);
  return Result;
}

std::optional<Symbol> Symbols::headerPhi(PHINode &Phi, const Loop &L,
                                         const Loop *Scope) {
  if (H.Varying.contains(L.getHeader()))
    return std::nullopt;
  if (std::optional<Symbol> Turn = rotation(Phi, L, Scope))
    return Turn;
  std::optional<Polynomial> Step = stepOf(Phi);
  if (!Step)
    return carriedRow(Phi, L, Scope);
  Symbol Result =
      evaluate(Phi.getIncomingValueForBlock(L.getLoopPreheader()), Scope);
  std::optional<Symbol> Count = countOf(L, Scope);
  if (!Count || hasData(Result.P))
    return std::nullopt;
  Result.Requires.add(Count->Requires);
  Value *Next = Phi.getIncomingValueForBlock(L.getLoopLatch());
  auto *Increment = dyn_cast<BinaryOperator>(Next);
  Result.Exact &= Increment && Increment->getOpcode() == Instruction::Add &&
                  Increment->hasNoSignedWrap() &&
                  Increment->getOperand(0) == &Phi &&
                  isa<ConstantInt>(Increment->getOperand(1));
  Result.P += *Step * Count->P;
  Result.Requires.add(Need{0, std::nullopt, &Phi});
  return Result;
}

std::optional<Symbol> Symbols::mergePhi(PHINode &Phi, const Loop *Scope) {
  SmallVector<std::pair<Value *, BasicBlock *>> Edges;
  for (auto [V, From] : zip(Phi.incoming_values(), Phi.blocks()))
    if (R.contains(From))
      Edges.push_back({V, From});
  if (Edges.size() == 1)
    return evaluate(Edges[0].first, Scope);

  if (!H.Varying.contains(&Phi)) {
    // A container has no memory only if it is empty.
    std::stable_partition(Edges.begin(), Edges.end(), [&](const auto &Edge) {
      return H.KeepsLoops || !Edge.first->getType()->isPointerTy() ||
             !isa<ConstantData, ConstantExpr>(Edge.first);
    });
    // Jump threading specializes a value on some paths; guess the general one.
    // It is chosen where it is proved, since from outside others may look so.
    auto Rank = [&](const Polynomial &P) {
      size_t Sizes = P.size() - (P.coefficient({}) != 0);
      return std::pair(P.termsWith(isVariant).size(),
                       H.KeepsLoops ? Sizes != 0 : Sizes);
    };
    Value *General = nullptr;
    Polynomial Best;
    for (auto [V, From] : Edges) {
      Polynomial In = evaluate(V, R.loopOf(Phi.getParent())).P;
      if (hasData(In))
        return std::nullopt;
      if (!General || Rank(In) > Rank(Best))
        std::tie(General, Best) = std::pair(V, In);
    }
    if (!General)
      return std::nullopt;
    Symbol Guess{evaluate(General, Scope).P};
    if (hasData(Guess.P))
      return std::nullopt;
    Guess.Requires.add(Need{0, std::nullopt, &Phi});
    return Guess;
  }

  BasicBlock *Fork = R.DT.getNode(Phi.getParent())->getIDom()->getBlock();
  auto *Branch = dyn_cast<BranchInst>(Fork->getTerminator());
  if (Edges.size() != 2 || !Branch || !Branch->isConditional() ||
      R.loopOf(Fork) != R.loopOf(Phi.getParent()))
    return std::nullopt;
  auto ComesFrom = [&](unsigned Edge, unsigned Side) {
    BasicBlock *Arm = Branch->getSuccessor(Side), *From = Edges[Edge].second;
    return From == Fork ? Arm == Phi.getParent()
                        : R.DT.dominates(BasicBlockEdge(Fork, Arm), From);
  };
  for (unsigned Edge : {0, 1})
    if (ComesFrom(Edge, 0) && ComesFrom(1 - Edge, 1))
      return choice(Branch->getCondition(), Edges[Edge].first,
                    Edges[1 - Edge].first, Scope);
  return std::nullopt;
}

/// Adds to \p Form that \p L is left once the condition holds.
bool Symbols::addExit(ExitForm &Form, bool &Counted, unsigned ConditionId,
                      const Loop &L) {
  const Condition &C = condition(ConditionId);
  if (C.K == Condition::Or)
    return addExit(Form, Counted, C.Left, L) &&
           addExit(Form, Counted, C.Right, L);

  // LLVM may fold the test for an empty nest into the exit of its loop.
  if (C.K == Condition::And && !H.KeepsLoops)
    for (auto [Fixed, Other] :
         {std::pair(C.Left, C.Right), std::pair(C.Right, C.Left)})
      if (!mentions(Fixed, [](const Atom &A) { return A.K != Atom::Floor; })) {
        Form.OnEntry.push_back(Fixed);
        return addExit(Form, Counted, Other, L);
      }

  // The tested value is Start + Slope * count.
  unsigned Depth = R.depthOf(&L) - 1;
  unsigned Iterator = iterator(Depth).asAtom().value();
  Polynomial Slope = C.P.factorOf({Iterator});
  Polynomial Start = C.P.substituted(Iterator, formOf(L).First.P);
  std::optional<int64_t> Rate = Slope.asConstant();
  std::optional<Polynomial> Count;
  if (C.K > Condition::Zero || Slope.isZero() || !isInvariant(Slope) ||
      mentions(Start, [&](const Atom &A) {
        return A.K == Atom::Iterator && A.Number == Depth;
      })) {
    // Not linear in the count.
  } else if (C.K == Condition::NonNegative && Rate > 0) {
    Count = floorOf(*Rate - 1 - Start, *Rate);
  } else if (C.K == Condition::Zero && Rate) {
    Polynomial Distance = *Rate > 0 ? -Start : Start;
    Count = exactQuotient(Distance, std::abs(*Rate));
    if (!Count) {
      Count = floorOf(Distance, std::abs(*Rate));
      Form.OnEntry.push_back(make(
          Condition{Condition::Zero, Distance - *Count * std::abs(*Rate)}));
    }
    Form.OnEntry.push_back(make(Condition{Condition::NonNegative, *Count}));
  } else if (Slope.size() == 1 && !Rate) {
    // A pointer walks in strides up to an end that is a multiple away.
    auto [Stride, Scale] = *Slope.begin();
    Polynomial Strides = -Start.factorOf(Stride);
    if (Strides.content() % Scale == 0 &&
        Start + Strides * Polynomial::term(Stride, 1) ==
            (C.K == Condition::Zero ? 0 : Start.coefficient({})) &&
        is_contained({0, -1}, Start.coefficient({}))) {
      Count = Strides.divided(Scale) - Start.coefficient({});
      Form.OnEntry.push_back(make(Condition{Condition::NonNegative, *Count}));
      Form.OnEntry.push_back(make(Condition{
          Condition::NonNegative,
          (C.K == Condition::Zero && Scale < 0 ? -Slope : Slope) - 1}));
    }
  }
  if (!Count && C.K == Condition::NonNegative && !Rate)
    Count = stepsUntil(Form, Start, Slope);
  if (!Count) {
    Form.NeverEarly.push_back(ConditionId);
    return isAffine(ConditionId);
  }
  Form.Count = std::exchange(Counted, true)
                   ? make(Atom{Atom::Min, Form.Count, *Count})
                   : *Count;
  return true;
}

std::optional<ExitForm> Symbols::exitOf(const Loop &L, BasicBlock *From) {
  if (!R.DT.dominates(From, L.getLoopLatch()))
    return std::nullopt;
  auto *Branch = cast<BranchInst>(From->getTerminator());
  std::optional<Predicate> Test = predicate(Branch->getCondition(), &L, true);
  if (!Test)
    return std::nullopt;
  ExitForm Form{0, Test->Requires};
  bool Counted = false;
  bool LeavesIfTrue = Branch->getSuccessor(0) == Region::exitOf(L);
  if (!addExit(Form, Counted, LeavesIfTrue ? Test->Id : negate(Test->Id), L) ||
      !Counted)
    return std::nullopt;
  return Form;
}

std::optional<Symbol> Symbols::backEdgesOf(const Loop &L) {
  if (!Counting.insert(&L).second)
    return std::nullopt;
  auto Done = make_scope_exit([&] { Counting.erase(&L); });
  std::optional<Symbol> Result;
  for (BasicBlock *From : R.exitsOf(L)) {
    std::optional<ExitForm> Exit = exitOf(L, From);
    if (!Exit)
      return std::nullopt;
    Result = Symbol{Result ? make(Atom{Atom::Min, Result->P, Exit->Count})
                           : Exit->Count,
                    true};
  }
  if (Result && !NonEmpty.count(&L))
    Result->P = make(Atom{Atom::Max, Result->P, 0});
  return Result;
}

} // namespace polyloom
