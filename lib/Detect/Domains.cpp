#include "Domains.h"

#include "Allocations.h"
#include "polyloom/Model/Placement.h"
#include "polyloom/Support/Versions.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace polyloom {

/// A branch that splits a domain into more is taken to depend on data.
constexpr unsigned MaxDisjuncts = 6;
/// So are further branches on remainders, which make isl very slow.
constexpr unsigned MaxLattices = 2;

Domains::Domains(Scop &S, const Region &R, Symbols &Syms, AffineForms &Forms,
                 const Hints &H, const Options &Opts)
    : S(S), R(R), Syms(Syms), Forms(Forms), H(H), InCase(S.Context) {
  assumeLoopsRun();
  // A routine is as likely to be given a row as a column.
  for (BasicBlock *BB : R.blocks())
    if (auto *Branch = dyn_cast<BranchInst>(BB->getTerminator());
        Branch && Branch->isConditional() && R.loopOf(BB) &&
        !Opts.keepsLoops() && !isInlined(*BB)) {
      assumeUnitStrides(Branch->getCondition());
      assumeAllocated(*Branch);
    }
  Execution Start{setSpace(S.ctx(), 0).universe_set()};
  Blocks.emplace(R.preheader(), Start);
  Edges.emplace(Edge(R.preheader(), R.blocks()[0]), Start);
  for (BasicBlock *BB : R.blocks()) {
    std::optional<Execution> Here = merge(BB);
    const Loop *L = R.loopOf(BB);
    if (!Here && !L)
      throw Refusal{Refusal::ConditionalNest, S.Loc};
    if (!Here)
      continue;
    if (L && L->getHeader() == BB)
      Here = enter(*L, *Here);
    Blocks.emplace(BB, *Here);
    if (BB != R.exit())
      leave(BB, *Here);
  }
}

const Execution *Domains::of(const BasicBlock *BB) const {
  auto Found = Blocks.find(BB);
  return Found == Blocks.end() ? nullptr : &Found->second;
}

const Execution *Domains::of(const BasicBlock *From,
                             const BasicBlock *To) const {
  auto Found = Edges.find({From, To});
  return Found == Edges.end() ? nullptr : &Found->second;
}

/// Assuming that every loop of invariant length runs removes the guards around
/// loops, and the copies that unswitching made for empty ones.
void Domains::assumeLoopsRun() {
  for (const Loop *L : R.loops()) {
    SmallVector<BasicBlock *, 2> Exits = R.exitsOf(*L);
    std::optional<ExitForm> Exit = Syms.exitOf(*L, Exits[0]);
    if (R.mayEndOnData(*L) && !Syms.backEdgesOf(*L))
      Exit = Syms.limitOf(*L);
    else if (Exits.size() > 1)
      continue;
    if (!Exit || !Forms.isTame(Exit->Count) ||
        Syms.mentions(Exit->Count,
                      [](const Atom &A) { return A.K != Atom::Floor; }))
      continue;
    // A loop over a remainder is often empty.
    bool Remainder = any_of(Exit->Count, [&](const auto &Term) {
      if (Term.first.size() != 1)
        return false;
      if (Symbols::isVariant(Term.first[0]))
        return Term.second < 0 && !Forms.options().keepsLoops();
      auto *Op =
          dyn_cast_or_null<BinaryOperator>(S.Invariants[Term.first[0]].V);
      return Op && (Term.second < 0 || Op->getOpcode() == Instruction::SRem ||
                    Op->getOpcode() == Instruction::URem ||
                    Op->getOpcode() == Instruction::And);
    });
    if ((!Remainder || L == R.loops()[0]) &&
        Forms.narrowContext(Exit->Count, Assumption::NonEmpty))
      Syms.markNonEmpty(*L);
  }
}

/// An empty container allocates nothing, and is no use to the loops either.
void Domains::assumeAllocated(BranchInst &Branch) {
  using namespace PatternMatch;
  Value *Length = nullptr;
  BasicBlock *Next = Branch.getSuccessor(1);
  if (!match(Branch.getCondition(),
             m_SpecificICmp(ICmpInst::ICMP_EQ, m_Value(Length), m_Zero())) ||
      !Length->getType()->isIntegerTy())
    return;
  if (BasicBlock *Only = Next->getUniqueSuccessor())
    Next = any_of(*Next, isAllocation) ? Next : Only;
  if (none_of(*Next, isAllocation) || !Next->getSinglePredecessor())
    return;
  Polynomial Count = Syms.evaluate(Length, R.loopOf(Branch.getParent())).P;
  if (Symbols::isInvariant(Count) && Forms.isTame(Count))
    Forms.narrowContext(Count - 1, Assumption::NonEmpty);
}

/// flang has two copies of each loop over an assumed-shape array, one for
/// adjacent elements. Assuming that they are leaves one.
void Domains::assumeUnitStrides(Value *Test) {
  using namespace PatternMatch;
  Value *X, *Y;
  if (match(Test, m_LogicalAnd(m_Value(X), m_Value(Y)))) {
    assumeUnitStrides(X);
    assumeUnitStrides(Y);
  }
  uint64_t Bytes = 0;
  if (!match(Test, m_SpecificICmp(ICmpInst::ICMP_EQ, m_Load(m_Value()),
                                  m_ConstantInt(Bytes))) ||
      Bytes > 16 || !isPowerOf2_64(Bytes))
    return;
  Value *Stride = cast<ICmpInst>(Test)->getOperand(0);
  std::optional<unsigned> Id = Syms.Invariants.find(Stride);
  if (!Id || !Stride->getType()->isIntegerTy(64) ||
      none_of(Stride->users(), [&](User *U) {
        return R.defines(U) && match(U, m_Mul(m_Value(), m_Value()));
      }))
    return;
  Polynomial Excess = Polynomial::atom(*Id) - int64_t(Bytes);
  if (Forms.narrowContext(Excess, Assumption::Form) &&
      Forms.narrowContext(-Excess, Assumption::Form))
    Syms.Invariants.fix(*Id, int64_t(Bytes));
}

std::optional<Execution> Domains::merge(const BasicBlock *BB) {
  std::vector<Execution> Ways;
  std::function<void(const Execution &)> Add = [&](const Execution &New) {
    if (New.Gate && !gate(*New.Gate).Ways.empty() && pred_size(BB) > 1) {
      for (const Execution &Way : gate(*New.Gate).Ways)
        Add({resized(Way.Domain, New.Domain.tuple_dim()).intersect(New.Domain),
             Way.Gate});
      return;
    }
    for (auto Old = Ways.begin(); Old != Ways.end(); ++Old) {
      Execution Joined = *Old;
      if (Old->Gate == New.Gate) {
        Joined.Domain = Old->Domain.unite(New.Domain).coalesce();
      } else if (Old->Gate && New.Gate && (*Old->Gate ^ 1) == *New.Gate &&
                 Forms.isEmpty(Old->Domain.subtract(New.Domain)) &&
                 Forms.isEmpty(New.Domain.subtract(Old->Domain))) {
        // The two sides of a branch have adjacent gates.
        Joined.Gate = gate(*New.Gate).Outer;
      } else {
        continue;
      }
      Ways.erase(Old);
      Add(Joined);
      return;
    }
    Ways.push_back(New);
  };
  for (const BasicBlock *From :
       SetVector<const BasicBlock *>(pred_begin(BB), pred_end(BB)))
    if (const Execution *Way = of(From, BB))
      Add(*Way);
  if (Ways.empty())
    return std::nullopt;

  Execution Result = Ways[0];
  if (Ways.size() > 1) {
    for (const Execution &Way : drop_begin(Ways))
      Result.Domain = Result.Domain.unite(Way.Domain).coalesce();
    Result.Gate = Gates.size();
    Gates.push_back({nullptr, true, std::nullopt, Ways});
    Gates.emplace_back();
  }
  // Where branches have met again, the set they started from is simpler.
  const BasicBlock *Fork = R.DT.getNode(BB)->getIDom()->getBlock();
  if (const Execution *Before = of(Fork);
      Before && pred_size(BB) > 1 &&
      Before->Domain.tuple_dim() == Result.Domain.tuple_dim() &&
      R.loopOf(Fork) == R.loopOf(BB) &&
      Forms.isEmpty(Before->Domain.subtract(Result.Domain)))
    Result.Domain = Before->Domain;
  return Result;
}

/// The points at which fewer than \p Below back edges of \p L have been taken.
isl::set Domains::iterations(const Loop &L, const Polynomial &Below) {
  unsigned Depth = R.depthOf(&L);
  isl::set Entry =
      resized(of(L.getLoopPreheader(), L.getHeader())->Domain, Depth);
  Polynomial Count = Syms.iterator(Depth - 1) - Syms.formOf(L).First.P;
  isl::pw_aff Done = Forms.function(Count, Entry);
  if (H.KeepsLoops)
    Counts.insert_or_assign(&L, Done);
  return Entry.intersect(whereNonNegative(Done))
      .intersect(whereNegative(Forms.function(Count - Below, Entry)))
      .coalesce();
}

std::optional<isl::pw_aff> Domains::countOf(const Loop &L) const {
  auto Found = Counts.find(&L);
  return Found == Counts.end() ? std::nullopt : std::optional(Found->second);
}

/// The iterations of \p L, which takes \p Count back edges.
isl::set Domains::countedTo(const Loop &L, const Polynomial &Count) {
  BackEdges[&L] = Count;
  Forms.boundIterator(Syms.formOf(L).First.P, Count);
  if (!Forms.isTame(Syms.iterator(0) * 64))
    throw Refusal{Refusal::UncountableLoop, locationOf(L)};
  return iterations(L, Count + 1);
}

/// Whether \p V is computed from memory that varies, or from floating point.
bool Domains::readsData(Value *V) {
  SmallSetVector<Value *, 16> Seen;
  Seen.insert(V);
  for (size_t Next = 0; Next != Seen.size(); ++Next) {
    Value *Each = Seen[Next];
    if (Syms.Invariants.find(Each))
      continue;
    if (isa<LoadInst, FCmpInst>(Each))
      return true;
    insertAll(Seen, cast<Instruction>(Each)->operand_values());
  }
  return false;
}

Execution Domains::enter(const Loop &L, const Execution &Entry) {
  SmallVector<ExitForm, 2> Exits;
  for (BasicBlock *From : R.exitsOf(L)) {
    auto *Branch = cast<BranchInst>(From->getTerminator());
    std::optional<ExitForm> Exit = Syms.exitOf(L, From);
    if (Exit && Forms.isTame(Exit->Count))
      Exits.push_back(*Exit);
    else if (R.mayEndOnData(L))
      return enterUntilDone(L, Entry);
    else
      throw Refusal{readsData(Branch->getCondition())
                        ? Refusal::DataDependentExit
                        : Refusal::UncountableLoop,
                    locationOf(L)};
  }
  bool NonEmpty = true;
  for (const ExitForm &Exit : Exits) {
    for (unsigned Id : Exit.OnEntry)
      if (!assumeHolds(Id, Entry.Domain, Assumption::Form))
        throw Refusal{Refusal::UncountableLoop, locationOf(L)};
    NonEmpty &= !Exit.OnEntry.empty() && Exits.size() == 1 &&
                        Syms.condition(Exit.OnEntry.back()).P == Exit.Count
                    ? true
                    : Forms.isEmpty(Entry.Domain.intersect(whereNegative(
                          Forms.function(Exit.Count, Entry.Domain))));
  }
  if (NonEmpty)
    Syms.markNonEmpty(L);
  Polynomial Count = Syms.backEdgesOf(L).value().P;
  isl::set Domain = countedTo(L, Count);
  for (const ExitForm &Exit : Exits) {
    require(Exit.Requires, Domain);
    for (unsigned Id : Exit.NeverEarly)
      Forms.exclude(
          Forms.satisfying(Id, iterations(L, Count + (Exits.size() > 1))),
          Assumption::Form);
  }
  return {Domain, Entry.Gate};
}

void Domains::addEdge(BasicBlock *From, BasicBlock *To, Execution E) {
  if (!Forms.isEmpty(E.Domain))
    Edges.emplace(Edge(From, To), E);
}

void Domains::leaveCounted(BasicBlock *BB, const Execution &Here) {
  const Loop &L = *R.loopOf(BB);
  BasicBlock *Exit = Region::exitOf(L);
  Instruction *Branch = BB->getTerminator();
  BasicBlock *Next = Branch->getSuccessor(Branch->getSuccessor(0) == Exit);
  Execution Out = *of(L.getLoopPreheader(), L.getHeader()), On = Here;
  bool Alone = pred_size(Exit) == 1;
  if (Next != L.getHeader() || !Alone) {
    isl::set Early =
        iterations(L, Alone ? BackEdges[&L] : Syms.exitOf(L, BB).value().Count);
    if (Next != L.getHeader())
      On.Domain = Here.Domain.intersect(Early).coalesce();
    if (!Alone)
      Out.Domain = resized(Here.Domain.subtract(Early), R.depthOf(&L) - 1);
  }
  addEdge(BB, Next, On);
  addEdge(BB, Exit, Out);
}

bool Domains::assumeHolds(unsigned ConditionId, const isl::set &Where,
                          Assumption::Kind K) {
  const Condition &C = Syms.condition(ConditionId);
  if (C.K == Condition::And)
    return assumeHolds(C.Left, Where, K) && assumeHolds(C.Right, Where, K);
  if (C.K == Condition::NonNegative)
    return Forms.assumeNonNegative(C.P, Where, K);
  if (Forms.isTame(ConditionId)) {
    Forms.exclude(Forms.satisfying(Syms.negate(ConditionId), Where), K);
    return true;
  }
  if (C.K != Condition::Not)
    return false;
  // An index that must not reach a length comes up to it from below.
  const Polynomial &Gap = Syms.condition(C.Left).P;
  Polynomial Moving = Gap.termsWith(Symbols::isVariant);
  return !Moving.isZero() &&
         Forms.assumeNonNegative((Moving.begin()->second > 0 ? -Gap : Gap) - 1,
                                 Where, K);
}

/// \p Branch leaves the region on its other side, which must not happen.
void Domains::staysInside(BranchInst &Branch, unsigned Side,
                          const Execution &Here) {
  BasicBlock *BB = Branch.getParent(), *Other = Branch.getSuccessor(1 - Side);
  addEdge(BB, Branch.getSuccessor(Side), Here);
  if (isa<UnreachableInst>(Other->getFirstNonPHIOrDbg()))
    return;
  std::optional<Predicate> Test =
      Syms.predicate(Branch.getCondition(), R.loopOf(BB), true);
  if (Test && Side)
    Test->Id = Syms.negate(Test->Id);
  if (!R.loopOf(BB) && !isFailureBlock(Other)) {
    if (!Test || !Forms.isTame(Test->Id) ||
        !Forms.isEmpty(Forms.satisfying(Syms.negate(Test->Id), Here.Domain)))
      throw Refusal{Refusal::ConditionalNest, Branch.getDebugLoc()};
    require(Test->Requires, Here.Domain);
    return;
  }
  size_t Before = S.Assumptions.size();
  if (!Test || !assumeHolds(Test->Id, Here.Domain, Assumption::InBounds))
    throw Refusal{Refusal::DataDependentCheck, Branch.getDebugLoc()};
  require(Test->Requires, Here.Domain);
  bool Varies = Syms.mentions(Test->Id, [](const Atom &) { return true; });
  for (size_t Index = Before; Index < S.Assumptions.size(); ++Index)
    Checks.push_back({&Branch, Index, Varies});
}

/// A routine often has loops for each value of an argument, and nothing has
/// unswitched its caller's loop on that. Only one side is modelled at a time.
bool Domains::takeCase(BranchInst &Branch, const Predicate &Test,
                       const Execution &Here) {
  BasicBlock *BB = Branch.getParent();
  auto HasOwnLoops = [&](unsigned Side) {
    return any_of(R.loops(), [&](const Loop *L) {
      return R.reaches(Branch.getSuccessor(Side), L->getHeader()) &&
             !R.reaches(Branch.getSuccessor(1 - Side), L->getHeader());
    });
  };
  if (!isInlined(*BB) || !Forms.isTame(Test.Id) ||
      !Syms.Invariants.find(Branch.getCondition()) ||
      Syms.mentions(Test.Id,
                    [](const Atom &A) { return A.K == Atom::Iterator; }) ||
      !HasOwnLoops(0) || !HasOwnLoops(1))
    return false;
  isl::set Yes =
      Forms.satisfying(Test.Id, setSpace(S.ctx(), 0).universe_set()).params();
  bool Holds = !Forms.isEmpty(InCase.intersect(Yes));
  if (Holds && !Forms.isEmpty(InCase.subtract(Yes))) {
    if (!H.Case.contains(&Branch))
      throw Fork{&Branch};
    Holds = H.Case.lookup(&Branch);
    isl::set Other = Holds ? Yes.complement() : Yes;
    S.Assumptions.push_back(
        {Assumption::Form, "a routine takes other loops", Other});
    InCase = InCase.subtract(Other);
  }
  require(Test.Requires, Here.Domain);
  addEdge(BB, Branch.getSuccessor(!Holds), Here);
  return true;
}

void Domains::leave(BasicBlock *BB, const Execution &Here) {
  // The new code makes no such call: it allocates, or stands for a routine.
  if (auto *Invoke = dyn_cast<InvokeInst>(BB->getTerminator());
      Invoke && !R.contains(Invoke->getUnwindDest()) &&
      R.loopOf(Invoke->getNormalDest()) == R.loopOf(BB))
    return addEdge(BB, Invoke->getNormalDest(), Here);
  auto *Branch = dyn_cast<BranchInst>(BB->getTerminator());
  if (!Branch)
    throw Refusal{Refusal::IrregularControlFlow,
                  BB->getTerminator()->getDebugLoc(),
                  "a switch with many cases"};
  if (BasicBlock *Only = BB->getUniqueSuccessor())
    return addEdge(BB, Only, Here);
  const Loop *L = R.loopOf(BB);
  if (L && is_contained(successors(BB), Region::exitOf(*L)))
    return endsOnData(L) ? leaveWhenDone(*Branch, Here)
                         : leaveCounted(BB, Here);
  const BasicBlock *Following = *std::next(find(R.blocks(), BB));
  for (unsigned Side : {0, 1})
    if (L ? !L->contains(Branch->getSuccessor(1 - Side))
          : Branch->getSuccessor(Side) == Following)
      return staysInside(*Branch, Side, Here);

  // A test on narrow or scattered values is better left to run time.
  std::optional<Predicate> Test = Syms.predicate(Branch->getCondition(), L);
  if (Test && takeCase(*Branch, *Test, Here))
    return;
  size_t Divisions = Test ? Syms.divisionsIn(Test->Id) : 0;
  // So the iterations are counted that an unrolled loop has left over.
  if (Divisions == 1 && !Forms.options().keepsLoops() &&
      !Syms.mentions(Test->Id,
                     [](const Atom &A) { return A.K == Atom::Iterator; }))
    Divisions = 0;
  if (Test && Forms.isTame(Test->Id) &&
      (!Divisions || (Divisions <= 2 && !Here.Domain.involves_locals() &&
                      ++Lattices <= MaxLattices)) &&
      none_of(Test->Requires, [](const Need &N) {
        int64_t Bound = std::abs(N.NonNegative.coefficient({}));
        return !Symbols::isInvariant(N.NonNegative) && Bound > 100 &&
               Bound < 1 << 17;
      })) {
    isl::set Yes = Forms.satisfying(Test->Id, Here.Domain).coalesce();
    isl::set No =
        Forms.satisfying(Syms.negate(Test->Id), Here.Domain).coalesce();
    if (std::max(Yes.n_basic_set(), No.n_basic_set()) <= MaxDisjuncts) {
      require(Test->Requires, Here.Domain);
      addEdge(BB, Branch->getSuccessor(0),
              {Forms.isEmpty(No) ? Here.Domain : Yes, Here.Gate});
      addEdge(BB, Branch->getSuccessor(1),
              {Forms.isEmpty(Yes) ? Here.Domain : No, Here.Gate});
      return;
    }
  }
  for (unsigned Side : {0, 1}) {
    addEdge(BB, Branch->getSuccessor(Side), {Here.Domain, Gates.size()});
    Gates.push_back({Branch->getCondition(), Side == 0, Here.Gate});
  }
}

void Domains::require(const Needs &All, const isl::set &Where) {
  for (const Need &N : All) {
    if (N.isInequality() &&
        !Required.try_emplace({Where.get(), N.NonNegative, N.When}, Where)
             .second)
      continue;
    if (N.Guess)
      Guesses.insert(N.Guess);
    else if (N.Assumed)
      Syms.Invariants.use(*N.Assumed);
    else if (!Forms.assumeNonNegative(N.NonNegative,
                                      N.When ? Forms.satisfying(*N.When, Where)
                                             : Where,
                                      Assumption::NoWrap))
      throw Refusal{Refusal::UnsupportedInstruction, S.Loc,
                    "an index that is not linear and may wrap"};
  }
}

void Domains::proveGuess(PHINode &Phi) {
  BasicBlock *BB = Phi.getParent();
  const Loop *L = R.loopOf(BB);
  if (!of(BB))
    return;
  Polynomial Guess = Syms.evaluate(&Phi, L).P;
  for (auto [V, From] : zip(Phi.incoming_values(), Phi.blocks())) {
    const Execution *Edge = of(From, BB);
    bool IsHeader = L && L->getHeader() == BB;
    if (!Edge || (IsHeader && !L->contains(From)))
      continue;
    isl::set Where = IsHeader ? iterations(*L, BackEdges[L]) : Edge->Domain;
    Symbol In = Syms.evaluate(V, L);
    Polynomial Error = In.P - Guess;
    if (IsHeader)
      Error -= Syms.stepOf(Phi).value();
    std::optional<std::map<Monomial, Polynomial>> Parts = Forms.factors(Error);
    if (!Parts || any_of(make_second_range(*Parts), [&](const Polynomial &P) {
          return !P.isZero() && !Forms.isEmpty(Where.subtract(
                                    whereZero(Forms.function(P, Where))));
        }))
      throw Retry{&Phi};
    require(In.Requires, Where);
  }
}

void Domains::proveGuesses() {
  // Proving one guess may bring up more.
  for (size_t Next = 0; Next != Guesses.size();)
    proveGuess(*Guesses[Next++]);
}

/// Whether the guard can make \p C before \p Stage. One that fails in all
/// iterations or in none need not wait for their number.
/// \p Set for any values of the parameters that are known only from \p Stage
/// on.
static isl::set knownBefore(const Scop &S, isl::set Set, unsigned Stage) {
  for (const std::string &Name : parametersOf(Set))
    if (S.stageOf(ArrayRef(Name)) >= Stage)
      Set = Set.project_out_param(Name);
  return Set;
}

bool Domains::bringBefore(const Check &C, unsigned Stage) {
  Assumption &A = S.Assumptions[C.Assumed];
  if (S.stageOf(A) < Stage)
    return true;
  if (!A.Violated || C.Varies || Forms.options().keepsLoops())
    return false;
  isl::set Wider = knownBefore(S, *A.Violated, Stage);
  if (Wider.complement().is_empty())
    return false;
  A.Violated = Wider;
  return true;
}

void Domains::stageHoisted() {
  auto Before = [&](const Instruction *A, const Instruction *B) {
    return R.positionOf(A) < R.positionOf(B);
  };
  std::vector<std::pair<Instruction *, unsigned>> Risky;
  for (InvariantTable::Hoisted &H : Syms.Invariants.hoisted()) {
    if (!H.MayTrap)
      continue;
    sort(H.Origins, Before);
    auto *First =
        find_if(H.Origins, [&](Instruction *I) { return of(I->getParent()); });
    if (First == H.Origins.end() || of((*First)->getParent())->Gate)
      throw Retry{First == H.Origins.end() ? H.Origins[0] : *First};
    Risky.push_back({*First, H.Id});
  }
  sort(Risky, [&](auto &A, auto &B) { return Before(A.first, B.first); });
  for (auto [Index, Entry] : enumerate(Risky))
    S.Invariants[Entry.second].Stage = Index + 1;
  for (Invariant &I : S.Invariants) {
    I.Stage = std::max(I.Stage, S.stageOf(I.Poly));
    for (unsigned Operand : I.Operands)
      I.Stage = std::max(I.Stage, S.Invariants[Operand].Stage);
  }

  for (auto [Index, Entry] : enumerate(Risky)) {
    auto [Origin, Id] = Entry;
    unsigned Stage = Index + 1;
    if (S.Invariants[Id].Stage != Stage)
      throw Retry{Origin};
    for (const Check &C : Checks)
      if (Before(C.Branch, Origin) && !bringBefore(C, Stage))
        throw Retry{Origin};
    // The first iteration of a loop runs whatever a later load says of its end.
    isl::set Reached = of(Origin->getParent())->Domain;
    if (S.stageOf(parametersOf(Reached)) >= Stage) {
      for (const Loop *L = R.loopOf(Origin->getParent()); L; L = R.parentOf(L))
        Reached =
            Reached.intersect(resized(iterations(*L, 1), Reached.tuple_dim()));
      Reached = knownBefore(S, Reached, Stage);
    }
    if (Forms.isEmpty(Reached))
      throw Retry{Origin};
    // The context cannot vouch for it: some of that is checked only later.
    isl::set Missed = Reached.params().complement().coalesce();
    if (!Missed.is_empty())
      S.Assumptions.push_back(
          {Assumption::Reachable,
           "the nest may not reach its use of " + S.Invariants[Id].Name,
           Missed});
  }
}

} // namespace polyloom
