#include "Statements.h"

#include "Allocations.h"
#include "Sites.h"
#include "polyloom/Model/AnyZero.h"
#include "polyloom/Model/LongBodies.h"
#include "polyloom/Support/Versions.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polyloom {

constexpr unsigned MaxRounds = 12;
/// With long bodies, the limit on statements may be passed by this factor.
constexpr unsigned LongBodyFactor = 20;

namespace {

class Builder {
public:
  Builder(Scop &S, const Region &R, Symbols &Syms, AffineForms &Forms,
          Domains &Doms, const Accesses &Memory, const Precautions &Care,
          const TargetLibraryInfo &Library)
      : S(S), R(R), Syms(Syms), Forms(Forms), Doms(Doms), Memory(Memory),
        Care(Care), Library(Library), Vars(R, Syms, Forms, Doms, Memory) {}
  void run(Placement &Where, const Options &Opts);

private:
  void build(unsigned SiteIndex, Placement &Where);
  Access storeTo(const Accesses::Use &U);
  unsigned add(Node N);
  unsigned operation(Instruction *I, ArrayRef<unsigned> Operands);
  unsigned read(const Access &A, const DebugLoc &Loc);
  unsigned fixed(unsigned Id);
  unsigned hidden(unsigned Index);
  unsigned strictExtremum(IntrinsicInst &I, unsigned X, unsigned Y);
  unsigned value(Value *V);
  unsigned compute(Instruction &I);
  unsigned chosen(const Polynomial &Base, Type *Ty);
  unsigned closed(const Symbol &Form, Type *Ty);
  unsigned gate(unsigned Id);
  Access temporary(Instruction *Name, bool Own);
  Access running(const Loop &L);
  bool entersEndingLoop(const Instruction &I) const;
  unsigned missing(Instruction &I);
  Access fitted(Access A) const;
  unsigned entry(const Accesses::Use::Entry &E);
  Access accessOf(const Accesses::Use &U);
  bool mayIntervene(const Instruction &Def, unsigned Other) const;
  bool isOverwritten(const Instruction &Def) const;
  bool isOverwritten(const Accesses::Use &Load) const;
  void checkErrno();

  Scop &S;
  const Region &R;
  Symbols &Syms;
  AffineForms &Forms;
  Domains &Doms;
  const Accesses &Memory;
  const Precautions &Care;
  const TargetLibraryInfo &Library;
  Variables Vars;
  /// Values that have a temporary of their own, and those that need one next.
  DenseSet<const Value *> Preserved, Missing;
  std::vector<Site> Sites;
  DenseMap<const Instruction *, unsigned> SiteAfter;
  std::map<std::pair<Instruction *, bool>, unsigned> Temporaries;
  DenseSet<const Instruction *> Computed;

  // The statement being built.
  unsigned Here = 0;
  Statement *Stmt = nullptr;
  /// A guard is evaluated whichever way control went, so also after the stores
  /// of other branches.
  bool InGuard = false;
  DenseMap<const Value *, unsigned> Built;
};

} // namespace

/// Whether the site \p Other may run after \p Def and before the current one.
bool Builder::mayIntervene(const Instruction &Def, unsigned Other) const {
  const Site &Use = Sites[Here], &Between = Sites[Other];
  if (Other >= SiteAfter.lookup(&Def) && Other < Here &&
      R.reaches(Def.getParent(), Between.From) &&
      (InGuard || R.reaches(Between.To, Use.From) ||
       (Between.From == Use.From && Between.To == Use.To)))
    return true;
  for (const Loop *L = Use.L; L && !L->contains(&Def); L = R.parentOf(L))
    if (Between.L && L->contains(Between.L))
      return true;
  return false;
}

bool Builder::isOverwritten(const Instruction &Def) const {
  Instruction *Name = Vars.variableOf(&Def);
  for (auto [Index, Other] : enumerate(Sites)) {
    // Passing a value within one variable writes nothing.
    bool Writes =
        Other.K == Site::Define ||
        (Other.K == Site::Pass && (Vars.variableOf(Other.Incoming) != Name ||
                                   Preserved.contains(Other.Incoming)));
    if (Writes && Vars.variableOf(Other.I) == Name && mayIntervene(Def, Index))
      return true;
  }
  return false;
}

bool Builder::isOverwritten(const Accesses::Use &Load) const {
  if (!S.Arrays[Load.Model.ArrayId].Written)
    return false;
  auto Cells = [](const Accesses::Use &U) {
    return Statement{U.Domain}.relation(U.Model);
  };
  unsigned Depth = Load.Domain.tuple_dim();
  for (auto [Index, Other] : enumerate(Sites)) {
    if (Other.K != Site::Store || !mayIntervene(*Load.I, Index))
      continue;
    const Accesses::Use &Store = Memory.of(Other.I, true);
    if (Store.Model.ArrayId == Load.Model.ArrayId &&
        !Forms.isEmpty(
            equated(Cells(Load)
                        .intersect_domain(resized(Stmt->Domain, Depth))
                        .apply_range(Cells(Store).reverse()),
                    Depth)
                .domain()))
      return true;
  }
  return false;
}

unsigned Builder::add(Node N) {
  if (Stmt->Nodes.size() >= MaxNodes)
    throw LimitExceeded{"a statement has more than " +
                        std::to_string(MaxNodes) + " operations"};
  Stmt->Nodes.push_back(std::move(N));
  return Stmt->Nodes.size() - 1;
}

unsigned Builder::operation(Instruction *I, ArrayRef<unsigned> Operands) {
  Node N{Node::Op, I->getType()};
  N.Operands.assign(Operands.begin(), Operands.end());
  N.Operation = S.adopt(I);
  N.Loc = I->getDebugLoc();
  N.Math = mathFunctionOf(*I, Library);
  return add(N);
}

unsigned Builder::read(const Access &A, const DebugLoc &Loc) {
  Node N{Node::Read, A.Ty, unsigned(Stmt->Reads.size())};
  if (A.Address)
    N.Operands.push_back(*A.Address);
  N.Loc = Loc;
  Stmt->Reads.push_back(A);
  return add(N);
}

unsigned Builder::fixed(unsigned Id) {
  Syms.Invariants.use(Id);
  return add({Node::Fixed, S.Invariants[Id].Ty, Id});
}

/// The node \p Index times a one that LLVM does not know.
unsigned Builder::hidden(unsigned Index) {
  Type *Ty = Stmt->Nodes[Index].Ty;
  Value *Blank = PoisonValue::get(Ty);
  return operation(BinaryOperator::CreateFMul(Blank, Blank),
                   {Index, fixed(Syms.Invariants.opaqueOne(Ty))});
}

/// The node \p X if the minimum or maximum \p I must be that one, else \p Y.
unsigned Builder::strictExtremum(IntrinsicInst &I, unsigned X, unsigned Y) {
  Value *Blank = PoisonValue::get(I.getType());
  auto *Beats =
      new FCmpInst(I.getIntrinsicID() == Intrinsic::minnum ? FCmpInst::FCMP_OLT
                                                           : FCmpInst::FCMP_OGT,
                   Blank, Blank);
  return operation(
      SelectInst::Create(PoisonValue::get(Beats->getType()), Blank, Blank),
      {operation(Beats, {X, Y}), X, Y});
}

/// \p A, whose subscripts are those of its own block, for this statement.
Access Builder::fitted(Access A) const {
  for (isl::pw_aff &Subscript : A.Subscripts) {
    Subscript = resized(Subscript, Stmt->depth());
    if (Subscript.n_piece() > 1 && !Stmt->Guard)
      Subscript = Subscript.gist(Stmt->Domain);
  }
  return A;
}

/// What a table adds to a subscript, but for its factor.
unsigned Builder::entry(const Accesses::Use::Entry &E) {
  Value *Load = Syms.atom(E.Id).V;
  Type *Ty = Type::getInt64Ty(Load->getContext());
  Value *Blank = PoisonValue::get(Ty);
  // Each iteration has a position of its own, so that they can be found ahead.
  if (!isa<LoadInst>(Load) && !Preserved.contains(Load))
    Missing.insert(Load);
  unsigned Result = value(Load);
  if (Load->getType() != Ty)
    Result = operation(new SExtInst(PoisonValue::get(Load->getType()), Ty),
                       {Result});
  if (!E.Straight)
    return Result;
  Result = operation(BinaryOperator::CreateSub(Blank, Blank),
                     {Result, closed({E.Straight->Position}, Ty)});
  Node Inside{Node::Test, Type::getInt1Ty(Ty->getContext())};
  Inside.Set =
      Forms.satisfying(E.Straight->Inside, Stmt->Domain.space().universe_set());
  Result =
      operation(SelectInst::Create(PoisonValue::get(Inside.Ty), Blank, Blank),
                {add(Inside), fixed(E.Straight->Shift), Result});
  Stmt->Nodes[Result].Straightens = true;
  return Result;
}

/// The model of \p U for this statement, with the nodes for its address.
Access Builder::accessOf(const Accesses::Use &U) {
  Access A = fitted(U.Model);
  if (A.Subscripts.empty())
    A.Address = value(U.Pointer);
  Value *Blank = PoisonValue::get(Type::getInt64Ty(U.I->getContext()));
  for (const Accesses::Use::Entry &E : U.Entries) {
    Polynomial Bytes = S.Arrays[A.ArrayId].Strides[E.Dim] * E.Factor;
    unsigned Term =
        operation(BinaryOperator::CreateMul(Blank, Blank),
                  {entry(E), fixed(Syms.Invariants.quotient(Bytes, 1))});
    A.Address = A.Address ? operation(BinaryOperator::CreateAdd(Blank, Blank),
                                      {*A.Address, Term})
                          : Term;
  }
  return A;
}

/// The variable \p Name, or the temporary that is the value's own.
Access Builder::temporary(Instruction *Name, bool Own) {
  auto [Entry, New] = Temporaries.try_emplace({Name, Own});
  if (New) {
    std::string Text = sourceNameOf(Name);
    unsigned Depth = Vars.variableOf(Name) ? Vars.depthOf(Name) : 0;
    if (Own) {
      const Loop *L = R.loopOf(Name->getParent());
      for (User *U : Name->users())
        while (L && !L->contains(cast<Instruction>(U)) && R.defines(U) &&
               Vars.variableOf(U))
          L = R.parentOf(L);
      Depth = R.depthOf(L);
    }
    Entry->second =
        S.addTemporary(Text.empty() ? "t" + std::to_string(S.Arrays.size())
                                    : Text + (Own ? "_old" : ""),
                       Name->getType(), Depth);
  }
  return S.temporaryAccess(Entry->second, Stmt->depth());
}

/// The flag of \p L, which ends on data.
Access Builder::running(const Loop &L) {
  SourceLoop &Modelled = S.Loops[find(R.loops(), &L) - R.loops().begin()];
  if (!Modelled.Running)
    Modelled.Running = S.addTemporary(Modelled.Name + "_runs",
                                      Type::getInt1Ty(R.exit()->getContext()),
                                      R.depthOf(&L) - 1);
  Modelled.Endless = Doms.isEndless(&L);
  return S.temporaryAccess(*Modelled.Running, Stmt->depth());
}

/// Whether the current site is in a loop that ends on data, and \p I is not.
/// Loaded again, its operands would need masks.
bool Builder::entersEndingLoop(const Instruction &I) const {
  for (const Loop *L = Sites[Here].L; L && !L->contains(&I); L = R.parentOf(L))
    if (Doms.endsOnData(L))
      return true;
  return false;
}

/// Stands for \p I until the next round gives that a temporary.
unsigned Builder::missing(Instruction &I) {
  Missing.insert(&I);
  return fixed(Syms.Invariants.liveIn(PoisonValue::get(I.getType())));
}

unsigned Builder::chosen(const Polynomial &Base, Type *Ty) {
  unsigned Id = Base.asAtom().value();
  if (!Symbols::isVariant(Id))
    return fixed(Id);
  const Atom &A = Syms.atom(Id);
  Node Which{Node::Test, Type::getInt1Ty(Ty->getContext())};
  Which.Set = Forms.satisfying(A.Number, Stmt->Domain).gist(Stmt->Domain);
  Value *Blank = PoisonValue::get(Ty);
  return operation(SelectInst::Create(PoisonValue::get(Which.Ty), Blank, Blank),
                   {add(Which), chosen(A.A, Ty), chosen(A.B, Ty)});
}

unsigned Builder::closed(const Symbol &Form, Type *Ty) {
  Doms.require(Form.Requires, Stmt->Domain);
  Polynomial Base =
      Form.P.termsWith([&](unsigned Id) { return Syms.isPointer(Id); });
  Type *Int = Ty->isPointerTy() ? Type::getInt64Ty(Ty->getContext()) : Ty;
  Value *Blank = PoisonValue::get(Int);
  auto Index = [&](const Polynomial &P) {
    Node N{Node::Index, Int};
    N.Affine = Forms.function(P, Stmt->Domain);
    return add(N);
  };
  std::optional<unsigned> Sum;
  std::map<Monomial, Polynomial> Parts = Forms.factors(Form.P - Base).value();
  for (const auto &[M, Factor] : Parts) {
    unsigned Term = Index(Factor);
    if (!M.empty())
      Term = operation(BinaryOperator::CreateMul(Blank, Blank),
                       {Term, Index(Polynomial::term(M, 1))});
    Sum = Sum ? operation(BinaryOperator::CreateAdd(Blank, Blank), {*Sum, Term})
              : Term;
  }
  if (!Ty->isPointerTy())
    return Sum.value();
  return operation(GetElementPtrInst::Create(Type::getInt8Ty(Ty->getContext()),
                                             PoisonValue::get(Ty), {Blank}),
                   {chosen(Base, Ty), Sum.value()});
}

unsigned Builder::compute(Instruction &I) {
  if (isa<LoadInst>(I)) {
    auto Read = [&](const Accesses::Use &U) {
      if (isOverwritten(U))
        Missing.insert(&I);
      return read(accessOf(U), I.getDebugLoc());
    };
    const Accesses::Use &U = Memory.of(&I, false);
    if (!U.Test)
      return Read(U);
    return add({Node::Pick,
                I.getType(),
                0,
                {value(U.Test), Read(U), Read(*std::next(&U))}});
  }
  // What is slow is not computed again, in another statement or a deeper loop.
  auto *Intrinsic = dyn_cast<IntrinsicInst>(&I);
  bool Slow = I.getOpcode() == Instruction::FDiv ||
              (I.isIntDivRem() && !isa<Constant>(I.getOperand(1))) ||
              (isa<CallInst>(I) &&
               (!Intrinsic || Intrinsic->getIntrinsicID() == Intrinsic::sqrt));
  // Nor is what gets stored, as it can be read back.
  bool Stored = any_of(I.users(), [&](User *U) {
    return isa<StoreInst>(U) && U->getOperand(0) == &I &&
           cast<StoreInst>(U)->getParent() == I.getParent();
  });
  if ((Slow || Stored) && Sites[Here].I != &I &&
      (!Computed.insert(&I).second || R.loopOf(I.getParent()) != Sites[Here].L))
    return missing(I);

  SmallVector<unsigned, 3> Operands;
  for (unsigned Index = 0; Index < dataOperands(I); ++Index) {
    unsigned Operand = value(I.getOperand(Index));
    bool Hides = Care.Hidden.contains(&I.getOperandUse(Index));
    Operands.push_back(Hides ? hidden(Operand) : Operand);
  }
  if (Care.LiteralWins.contains(&I))
    return strictExtremum(*Intrinsic, Operands[0], Operands[1]);
  Instruction *Copy = I.clone();
  if (isPureCall(I))
    cast<CallInst>(Copy)->setDoesNotAccessMemory();
  unsigned Result = operation(Copy, Operands);
  if (Care.AnyZero.contains(&I))
    Copy->setMetadata(AnyZeroMark, MDNode::get(I.getContext(), {}));
  return Result;
}

unsigned Builder::value(Value *V) {
  if (auto Known = Built.find(V); Known != Built.end())
    return Known->second;
  auto *I = dyn_cast<Instruction>(V);
  const Site &At = Sites[Here];
  unsigned Result = 0;
  if (!R.defines(V)) {
    Result = fixed(Syms.Invariants.liveIn(V));
  } else if (isAllocation(*I)) {
    Result = fixed(Syms.Invariants.find(V).value());
  } else if (std::optional<Symbol> Form = Vars.closedForm(V, At.L)) {
    Result = closed(*Form, V->getType());
  } else if (Preserved.contains(V) && (At.K != Site::Preserve || At.I != V)) {
    Result = read(temporary(I, true), I->getDebugLoc());
  } else if (Instruction *Name = Vars.variableOf(V)) {
    if (isOverwritten(*I))
      Missing.insert(V);
    Result = read(temporary(Name, false), I->getDebugLoc());
  } else {
    Result = entersEndingLoop(*I) ? missing(*I) : compute(*I);
  }
  return Built[V] = Result;
}

unsigned Builder::gate(unsigned Id) {
  const Gate &G = Doms.gate(Id);
  Type *Bool = Type::getInt1Ty(R.exit()->getContext());
  auto Join = [&](Node::Kind K, std::optional<unsigned> Left, unsigned Right) {
    return Left ? add({K, Bool, 0, {*Left, Right}}) : Right;
  };
  if (G.Runs)
    return read(running(*G.Runs), Stmt->Loc);
  std::optional<unsigned> Result;
  if (G.Test) {
    if (G.Outer)
      Result = gate(*G.Outer);
    // A test whose operands have changed since is kept as a whole.
    DenseSet<const Value *> Before = Missing;
    unsigned Test = value(G.Test);
    if (Missing.size() > Before.size() && !Preserved.contains(G.Test)) {
      Missing = Before;
      Missing.insert(G.Test);
    }
    if (!G.Wanted)
      Test = operation(BinaryOperator::CreateXor(PoisonValue::get(Bool),
                                                 PoisonValue::get(Bool)),
                       {Test, value(ConstantInt::getTrue(Bool))});
    return Join(Node::AndThen, Result, Test);
  }
  for (const Execution &Way : G.Ways) {
    Node Inside{Node::Test, Bool};
    Inside.Set = resized(Way.Domain, Stmt->depth()).gist(Stmt->Domain);
    unsigned Open = add(Inside);
    if (Way.Gate)
      Open = Join(Node::AndThen, Open, gate(*Way.Gate));
    Result = Join(Node::OrElse, Result, Open);
  }
  return Result.value();
}

Access Builder::storeTo(const Accesses::Use &U) {
  if (auto *Store = dyn_cast<StoreInst>(U.I)) {
    Stmt->Value = value(Store->getValueOperand());
  } else if (isa<MemCpyInst>(U.I)) {
    Stmt->Value = read(Memory.of(U.I, false).Model, Stmt->Loc);
  } else if (Value *Byte = U.I->getOperand(1); !isa<ConstantInt>(Byte)) {
    Stmt->Value = value(Byte);
  } else {
    APInt Pattern = APInt::getSplat(U.Model.Ty->getScalarSizeInBits(),
                                    cast<ConstantInt>(Byte)->getValue());
    Stmt->Value = value(ConstantExpr::getBitCast(
        ConstantInt::get(Byte->getContext(), Pattern), U.Model.Ty));
  }
  return accessOf(U);
}

void Builder::build(unsigned SiteIndex, Placement &Where) {
  const Site &At = Sites[Here = SiteIndex];
  Statement New{At.K == Site::Store ? Memory.of(At.I, true).Domain
                                    : At.When->Domain};
  Stmt = &New;
  Built.clear();
  New.Loc = At.I->getDebugLoc();
  for (const Loop *L = At.L; L; L = R.parentOf(L))
    New.Loops.insert(New.Loops.begin(), find(R.loops(), L) - R.loops().begin());
  while (New.depth() < New.Domain.tuple_dim()) {
    New.Loops.push_back(S.Loops.size());
    S.Loops.push_back({"e" + std::to_string(New.depth()), New.Loc});
  }
  New.Domain =
      New.Domain.intersect_params(S.Context).coalesce().gist_params(S.Context);

  if (At.K == Site::Pass &&
      (isa<UndefValue>(At.Incoming) ||
       (Vars.variableOf(At.Incoming) == Vars.variableOf(At.I) &&
        !Preserved.contains(At.Incoming)))) {
    // The variable already has the value, unless that is found to be lost.
    value(At.Incoming);
    return;
  }
  if (At.When->Gate) {
    SaveAndRestore Guarding(InGuard, true);
    New.Guard = gate(*At.When->Gate);
  }
  switch (At.K) {
  case Site::Store:
    New.Write = storeTo(Memory.of(At.I, true));
    break;
  case Site::Define:
  case Site::Pass:
    New.Value = At.K == Site::Pass ? value(At.Incoming) : compute(*At.I);
    New.Write = temporary(Vars.variableOf(At.I), false);
    break;
  case Site::Run:
    New.Value = New.Guard ? *std::exchange(New.Guard, std::nullopt)
                          : value(ConstantInt::getTrue(At.I->getContext()));
    New.Write = running(*R.loopOf(At.I->getParent()));
    break;
  case Site::Preserve:
    New.Value = value(At.I);
    New.Write = temporary(At.I, true);
    break;
  case Site::Export:
    New.Value = value(At.I);
    New.Write = S.temporaryAccess(
        S.addTemporary("out" + std::to_string(Where.LiveOuts.size()),
                       At.I->getType(), 0),
        0);
    S.Arrays.back().Life = Lifetime::Result;
    Where.LiveOuts.push_back({At.I, New.Write.ArrayId});
    break;
  }
  if (!New.Loc)
    New.Loc = New.Nodes[New.Value].Loc;
  S.Statements.push_back(std::move(New));
}

/// Calls that can only fail in one way leave the same errno in any order.
void Builder::checkErrno() {
  auto Calls = to_vector(make_filter_range(
      R.instructions(), [](Instruction *I) { return maySetErrno(*I); }));
  if (Calls.empty())
    return;
  auto AllHave = [&](MathFunction::Property P) {
    return all_of(Calls, [&](Instruction *I) {
      return mathFunctionOf(*I, Library).has(P);
    });
  };
  S.OrdersErrno = !AllHave(MathFunction::NoRangeError) &&
                  !AllHave(MathFunction::NoDomainError);
  for (const Accesses::Use &U : Memory.all()) {
    // errno is an int of its own, not an element or a field.
    MDNode *Tag = U.I->getMetadata(LLVMContext::MD_tbaa);
    bool IsField = Tag && Tag->getOperand(0) != Tag->getOperand(1);
    if (U.Model.Ty->isIntegerTy(32) && U.Offset.isZero() && !IsField &&
        !isIdentifiedObject(getUnderlyingObject(U.Pointer)))
      throw Refusal{Refusal::ErrnoAccess, U.I->getDebugLoc()};
  }
}

static LimitExceeded tooMany(const Options &Opts) {
  return {"it has more than " + std::to_string(Opts.MaxStatements) +
              " statements",
          "max-statements"};
}

void Builder::run(Placement &Where, const Options &Opts) {
  for (auto [Index, L] : enumerate(R.loops())) {
    PHINode *Counter = Syms.formOf(*L).Counter;
    std::string Name = Counter ? sourceNameOf(Counter) : "";
    if (Name.empty() || Syms.stepOf(*Counter) != 1)
      Name = "i" + std::to_string(Index);
    S.Loops.push_back({Name, locationOf(*L)});
  }
  if (!Opts.keepsLoops())
    Preserved = largeParts(R, Vars);
  size_t Arrays = S.Arrays.size();
  for (unsigned Round = 0;; ++Round) {
    Sites = planSites(R, Doms, Vars, Preserved, SiteAfter);
    for (unsigned Index = 0; Index < Sites.size(); ++Index) {
      build(Index, Where);
      if (S.Statements.size() > Opts.MaxStatements * LongBodyFactor)
        throw tooMany(Opts);
    }
    if ((Opts.keepsLoops() ? S.Statements.size() : countedStatements(S)) >
        Opts.MaxStatements)
      throw tooMany(Opts);
    if (Missing.empty())
      break;
    if (Round == MaxRounds)
      throw LimitExceeded{"its scalars are too entangled"};
    insertAll(Preserved, std::exchange(Missing, {}));
    S.Arrays.erase(S.Arrays.begin() + Arrays, S.Arrays.end());
    S.Loops.resize(R.loops().size());
    for (SourceLoop &L : S.Loops)
      L.Running.reset();
    S.Statements.clear();
    Where.LiveOuts.clear();
    Temporaries.clear();
    Computed.clear();
  }
  for (Statement &Each : S.Statements)
    Each.Id = Opts.Break == Sabotage::Model ? ~0U : S.newStatementId();
  for (auto [Entry, Of] : zip(Forms.entries(), S.Tables))
    if (auto Held =
            Temporaries.find({cast<Instruction>(Syms.atom(Entry).V), true});
        Of.IsComputed && Held != Temporaries.end())
      Of.Held = Held->second;
  checkErrno();
}

void buildStatements(Scop &S, Placement &Where, const Region &R, Symbols &Syms,
                     AffineForms &Forms, Domains &Doms, const Accesses &Memory,
                     const Precautions &Care, const TargetLibraryInfo &Library,
                     const Options &Opts) {
  Builder(S, R, Syms, Forms, Doms, Memory, Care, Library).run(Where, Opts);
}

} // namespace polyloom
