#include "EarlyExits.h"

#include "Domains.h"
#include "polyloom/Model/DataExits.h"
#include "polyloom/Model/Placement.h"
#include "polyloom/Support/Versions.h"

#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace polyloom {

/// The most blocks that a loop may be left for, and the most parts of a
/// condition that are looked at for a counter.
constexpr size_t MaxExitBlocks = 3, MaxExitTests = 16;

unsigned heightOf(const Loop &L) {
  unsigned Height = 0;
  for (const Loop *Inner : L)
    Height = std::max(Height, heightOf(*Inner));
  return Height + 1;
}

/// Whether \p L walks through arrays for a length that it knows on entry, as
/// through a row of a sparse matrix. Such a loop is better left to itself.
static bool walksKnownLength(const Loop &L) {
  using namespace PatternMatch;
  ICmpInst *Test = L.getLatchCmpInst();
  auto Counts = [&](Value *V) {
    match(V, m_Trunc(m_Value(V)));
    return any_of(L.getHeader()->phis(), [&](const PHINode &Phi) {
      Value *Next = Phi.getIncomingValueForBlock(L.getLoopLatch());
      return (V == &Phi || V == Next) &&
             match(Next, m_CombineOr(m_Add(m_Specific(&Phi), m_Constant()),
                                     m_PtrAdd(m_Specific(&Phi), m_Constant())));
    });
  };
  auto Moves = [&](const Instruction &I) {
    return isa<LoadInst, StoreInst>(I) &&
           !L.isLoopInvariant(getLoadStorePointerOperand(&I));
  };
  return Test && Region::exitOf(L) && pred_size(Region::exitOf(L)) == 1 &&
         any_of(Test->operand_values(), Counts) &&
         any_of(Test->operand_values(),
                [&](const Value *V) { return L.isLoopInvariant(V); }) &&
         any_of(L.blocks(), [&](BasicBlock *BB) { return any_of(*BB, Moves); });
}

bool mayEndOnData(const Loop &L, const Loop &Nest) {
  const Loop *Cells = L.getParentLoop();
  if (&L == &Nest || heightOf(L) > 2 || any_of(*Cells, [&](const Loop *Other) {
        return Other != &L && !Other->isInnermost();
      }))
    return false;
  for (const Loop *Up = Cells; Up != &Nest; Up = Up->getParentLoop())
    if (Up->getParentLoop()->getSubLoops().size() > 1)
      return false;
  // Lanes cannot follow pointers.
  auto IsPlain = [](const Instruction &I) {
    return !(isa<LoadInst, StoreInst>(I) && accessedType(I)->isPointerTy()) &&
           !screen(I);
  };
  return L.isLoopSimplifyForm() && !walksKnownLength(L) &&
         all_of(L.blocks(),
                [&](const BasicBlock *BB) { return all_of(*BB, IsPlain); });
}

bool joinDataExits(Function &F) {
  DominatorTree DT(F);
  LoopInfo LI(DT);
  SmallVector<SmallVector<Loop::Edge>, 1> Joins;
  for (Loop *L : LI.getLoopsInPreorder()) {
    Loop *Cells = L->getParentLoop();
    if (!Cells || Region::exitOf(*L) || !Cells->getLatchCmpInst() ||
        getBooleanLoopAttribute(L, VisitedLoop) || !mayEndOnData(*L, *Cells) ||
        screen(*Cells, /*WithEffects=*/true))
      continue;
    SmallVector<Loop::Edge> Exits;
    L->getExitEdges(Exits);
    erase_if(Exits, [&](const Loop::Edge &E) {
      return !Cells->contains(E.second) && isFailureBlock(E.second);
    });
    if (Exits.size() < 2 || Exits.size() > MaxExitBlocks ||
        any_of(Exits, [&](const Loop::Edge &E) {
          return LI.getLoopFor(E.first) != L ||
                 LI.getLoopFor(E.second) != Cells ||
                 !isa<BranchInst>(E.first->getTerminator());
        }))
      continue;
    Joins.push_back(Exits);
  }
  DomTreeUpdater Updates(DT, DomTreeUpdater::UpdateStrategy::Eager);
  for (ArrayRef<Loop::Edge> Exits : Joins)
    joinEdges(Exits, Updates, "left");
  return !Joins.empty();
}

std::optional<ExitForm> Symbols::limitOf(const Loop &L) {
  using namespace PatternMatch;
  // Conditions, each with the value for which it is enough to leave.
  SmallVector<std::pair<Value *, bool>> Ways;
  SmallVector<BasicBlock *, 2> Exits = R.exitsOf(L);
  for (BasicBlock *From : reverse(Exits))
    if (auto *Branch = cast<BranchInst>(From->getTerminator());
        R.DT.dominates(From, L.getLoopLatch()))
      Ways.push_back({Branch->getCondition(),
                      Branch->getSuccessor(0) == Region::exitOf(L)});
  for (size_t Next = 0; Next < std::min(Ways.size(), MaxExitTests); ++Next) {
    auto [Test, Leaves] = Ways[Next];
    if (Value *X = nullptr, *Y = nullptr;
        Leaves ? match(Test, m_LogicalOr(m_Value(X), m_Value(Y)))
               : match(Test, m_LogicalAnd(m_Value(X), m_Value(Y)))) {
      Ways.append({{X, Leaves}, {Y, Leaves}});
    } else if (std::optional<Predicate> Holds = predicate(Test, &L, true)) {
      ExitForm Form{0, Holds->Requires};
      if (bool Counted = false;
          addExit(Form, Counted, Leaves ? Holds->Id : negate(Holds->Id), L) &&
          Counted)
        return Form;
    }
  }
  return std::nullopt;
}

Execution Domains::enterUntilDone(const Loop &L, const Execution &Entry) {
  std::optional<ExitForm> Limit = Syms.limitOf(L);
  if (Limit &&
      (!Forms.isTame(Limit->Count) || !all_of(Limit->OnEntry, [&](unsigned Id) {
        return assumeHolds(Id, Entry.Domain, Assumption::Form);
      })))
    Limit.reset();
  // Without a limit, nothing may be known from the range of the iterator.
  if (!Limit && !H.Varying.contains(L.getHeader()) &&
      any_of(L.getHeader()->phis(),
             [](const PHINode &Phi) { return Phi.getType()->isIntOrPtrTy(); }))
    throw Retry{L.getHeader()};
  Polynomial Count = Limit ? Limit->Count : TypicalRounds - 1;
  if (!Forms.isEmpty(Entry.Domain.intersect(
          whereNegative(Forms.function(Count, Entry.Domain)))))
    Count = Syms.select(Syms.make(Condition{Condition::NonNegative, Count}),
                        Count, 0);
  isl::set Domain = countedTo(L, Count);
  if (Limit)
    require(Limit->Requires, Domain);
  HasLimit[&L] = Limit.has_value();
  Gates.emplace_back().Runs = &L;
  Gates.emplace_back();
  return {Domain, Gates.size() - 2};
}

/// Each exit is a condition on data, even the one that a counter takes.
void Domains::leaveWhenDone(BranchInst &Branch, const Execution &Here) {
  BasicBlock *BB = Branch.getParent();
  const Loop &L = *R.loopOf(BB);
  for (unsigned Side : {0, 1}) {
    Execution Taken{Here.Domain, Gates.size()};
    Gates.push_back({Branch.getCondition(), Side == 0, Here.Gate});
    BasicBlock *To = Branch.getSuccessor(Side);
    if (!L.contains(To))
      Leaving.emplace(
          BB, std::exchange(Taken, *of(L.getLoopPreheader(), L.getHeader())));
    addEdge(BB, To, Taken);
  }
}

const Execution *Domains::leaving(const BasicBlock *BB) const {
  auto Found = Leaving.find(BB);
  return Found == Leaving.end() ? nullptr : &Found->second;
}

} // namespace polyloom
