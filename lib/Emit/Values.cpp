#include "polyloom/Emit/Values.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polyloom {

void Values::computeInvariantsHere() {
  BasicBlock *Next = B.newBlock("start");
  Preamble = B.CreateBr(Next);
  B.SetInsertPoint(Next);
}

Value *Values::hoisted(function_ref<Value *()> Compute) {
  CodeBuilder::InsertPointGuard Back(B);
  SaveAndRestore Wrapping(B.NoWrap, false);
  if (Preamble)
    B.SetInsertPoint(Preamble);
  return Compute();
}

void Values::locate(const DebugLoc &Loc) {
  if (Loc)
    B.SetCurrentDebugLocation(Outer.Location(Loc));
}

Instruction *Values::apply(const Instruction &Operation,
                           ArrayRef<Value *> Operands) {
  Instruction *Copy = Operation.clone();
  for (auto [Index, Operand] : enumerate(Operands))
    Copy->setOperand(Index, Operand);
  if (auto *Call = dyn_cast<CallInst>(Copy))
    Call->setTailCall(false);
  Copy->setDebugLoc(DebugLoc());
  return B.Insert(Copy);
}

Value *Values::imported(Value *V) {
  // The address of a thread-local variable must be the caller's.
  auto *Fixed = dyn_cast<Constant>(V);
  return Fixed && !(Enclosing && Fixed->isThreadDependent()) ? V
                                                             : Outer.LiveIn(V);
}

Value *Values::invariant(unsigned Id) {
  if (Known[Id])
    return Known[Id];
  if (Enclosing)
    return Known[Id] = imported(Enclosing->invariant(Id));
  const Invariant &I = S.Invariants[Id];
  if (I.K == Invariant::Survey)
    bug("a table is not surveyed in time");
  if (I.K == Invariant::LiveIn)
    return Known[Id] = imported(I.V);
  return Known[Id] = hoisted([&]() -> Value * {
           SmallVector<Value *> Operands;
           for (unsigned Operand : I.Operands)
             Operands.push_back(invariant(Operand));
           if (I.K == Invariant::Op)
             return apply(*cast<Instruction>(I.V), Operands);
           if (I.K == Invariant::Column)
             return B.CreateAlignedLoad(
                 I.Ty,
                 B.CreatePtrAdd(Operands[0], function(I.Slots.value().Low)),
                 Align(1));
           if (!Operands.empty())
             return B.CreatePtrAdd(Operands[0], polynomial(I.Poly));
           return B.floorDiv(polynomial(I.Poly), I.Divisor);
         });
}

Value *Values::number(unsigned Id) { return polynomial(Polynomial::atom(Id)); }

Value *Values::polynomial(const Polynomial &P) {
  if (auto Found = Sums.find(P); Found != Sums.end())
    return Found->second;
  Value *Sum = hoisted([&] {
    if (std::optional<unsigned> Id = P.asAtom()) {
      // The old code may never have looked at it.
      Value *V = B.CreateFreeze(invariant(*Id));
      return V->getType()->isPointerTy() ? B.CreatePtrToInt(V, B.getInt64Ty())
                                         : B.CreateSExt(V, B.getInt64Ty());
    }
    Value *Total = B.index(0);
    for (const auto &[M, C] : P) {
      Value *Term = B.index(C);
      for (unsigned Id : M)
        Term = B.times(number(Id), Term);
      Total = B.plus(Total, Term);
    }
    return Total;
  });
  return Sums[P] = Sum;
}

Value *Values::chosenBase(const Array &A, Value *Choice) {
  Value *Base = invariant(A.Bases[0]);
  for (auto [Rank, Id] : drop_begin(enumerate(A.Bases)))
    Base = B.CreateSelect(B.CreateICmpEQ(Choice, B.getInt64(Rank)),
                          invariant(Id), Base);
  return Base;
}

Value *Values::named(StringRef Name) {
  if (Name.starts_with("p"))
    return polynomial(Polynomial::term(S.parameter(Name), 1));
  if (Value *V = Names.lookup(Name))
    return V;
  if (Enclosing)
    return imported(Enclosing->named(Name));
  bug("a loop bound depends on a tile that is not around it");
}

Value *Values::affine(const isl::aff &Rational, ArrayRef<Value *> At) {
  isl::val Denominator =
      isl::manage(isl_aff_get_denominator_val(Rational.get()));
  isl::aff F = Denominator.is_one() ? Rational : Rational.scale(Denominator);
  // What changes least is summed first, so that it can be hoisted.
  Value *Sum = B.index(0);
  for (isl_dim_type Type : {isl_dim_param, isl_dim_in, isl_dim_div})
    for (unsigned I = 0, E = countOf(F, Type); I < E; ++I) {
      int64_t Factor = coefficientOf(F, Type, I);
      if (!Factor)
        continue;
      Value *Term = Type == isl_dim_param
                        ? named(isl_aff_get_dim_name(F.get(), Type, I))
                    : Type == isl_dim_in
                        ? At[I]
                        : affine(isl::manage(isl_aff_get_div(F.get(), I)), At);
      Sum = B.plus(Sum, B.times(Term, Factor));
    }
  return B.floorDiv(B.plus(Sum, toInt(F.constant_val())), toInt(Denominator));
}

Value *Values::contains(const isl::set &Set, ArrayRef<Value *> At) {
  Value *Any = B.getFalse();
  for (const isl::basic_set &Part :
       disjunctsOf(isl::manage(isl_set_compute_divs(Set.copy())))) {
    Value *All = B.getTrue();
    for (const Constraint &C : constraintsOf(Part)) {
      Value *V = affine(C.Value, At);
      All = B.both(All,
                   C.IsEquality ? B.CreateIsNull(V) : B.atMost(B.index(0), V));
    }
    Any = B.either(Any, All);
  }
  return Any;
}

Value *Values::function(const isl::pw_aff &F, ArrayRef<Value *> At) {
  Value *Result = nullptr;
  for (const Piece &P : piecesOf(F)) {
    Value *V = affine(P.Value, At);
    Result = Result ? B.pick(contains(P.Where, At), V, Result) : V;
  }
  return Result ? Result : B.index(0);
}

IndexRange Values::extent(ArrayRef<Range> Ranges) {
  Value *First = B.index(0), *Last = B.index(-1), *Any = B.getFalse();
  for (const Range &R : Ranges) {
    Value *Low = function(R.Low), *High = function(R.High);
    Value *Exists = contains(R.Low.domain());
    // A first value that is a constant stays one.
    if (&R == Ranges.begin()) {
      First = Low;
      Last = High;
    } else {
      auto Widen = [&](Value *Old, Value *New, Value *Wider) {
        return Old == New ? Old : B.pick(Exists, B.pick(Any, Wider, New), Old);
      };
      First = Widen(First, Low, B.least(First, Low));
      Last = Widen(Last, High, B.most(Last, High));
    }
    Any = B.either(Any, Exists);
  }
  return {First, B.pick(Any, B.length({First, Last}), B.index(0))};
}

Iterators Values::arguments(const isl::ast_node &Call) {
  auto Op = Call.as<isl::ast_node_user>().expr().as<isl::ast_expr_op>();
  Iterators At;
  for (unsigned Index = 1; Index < Op.n_arg(); ++Index)
    At.push_back(expression(Op.arg(Index)));
  return At;
}

Value *Values::condition(const isl::ast_expr &E) {
  Value *V = expression(E);
  return V->getType()->isIntegerTy(1) ? V : B.CreateIsNotNull(V);
}

Value *Values::expression(const isl::ast_expr &E) {
  if (E.isa<isl::ast_expr_int>())
    return B.index(toInt(E.as<isl::ast_expr_int>().val()));
  if (E.isa<isl::ast_expr_id>())
    return named(E.as<isl::ast_expr_id>().id().name());
  auto Op = E.as<isl::ast_expr_op>();
  isl_ast_expr_op_type Type = isl_ast_expr_op_get_type(Op.get());
  auto Argument = [&](unsigned Index) {
    return B.CreateZExt(expression(Op.arg(Index)), B.getInt64Ty());
  };
  switch (Type) {
  case isl_ast_expr_op_minus:
    return B.times(Argument(0), -1);
  case isl_ast_expr_op_cond:
  case isl_ast_expr_op_select: {
    Value *Test = condition(Op.arg(0)), *IfTrue = Argument(1);
    return B.pick(Test, IfTrue, Argument(2));
  }
  case isl_ast_expr_op_and:
  case isl_ast_expr_op_and_then:
  case isl_ast_expr_op_or:
  case isl_ast_expr_op_or_else: {
    Value *X = condition(Op.arg(0)), *Y = condition(Op.arg(1));
    return Type <= isl_ast_expr_op_and_then ? B.both(X, Y) : B.either(X, Y);
  }
  case isl_ast_expr_op_min:
  case isl_ast_expr_op_max: {
    Value *V = Argument(0);
    for (unsigned Index = 1; Index < Op.n_arg(); ++Index)
      V = Type == isl_ast_expr_op_min ? B.least(V, Argument(Index))
                                      : B.most(V, Argument(Index));
    return V;
  }
  default:
    break;
  }
  Value *X = Argument(0), *Y = Argument(1);
  switch (Type) {
  case isl_ast_expr_op_add:
    return B.plus(X, Y);
  case isl_ast_expr_op_sub:
    return B.minus(X, Y);
  case isl_ast_expr_op_mul:
    return B.times(X, Y);
  case isl_ast_expr_op_div:
  case isl_ast_expr_op_fdiv_q:
  case isl_ast_expr_op_pdiv_q:
    return B.floorDiv(X, cast<ConstantInt>(Y)->getSExtValue());
  case isl_ast_expr_op_pdiv_r:
  case isl_ast_expr_op_zdiv_r:
    return B.minus(
        X, B.times(B.floorDiv(X, cast<ConstantInt>(Y)->getSExtValue()), Y));
  case isl_ast_expr_op_eq:
    return B.CreateICmpEQ(X, Y);
  case isl_ast_expr_op_le:
    return B.CreateICmpSLE(X, Y);
  case isl_ast_expr_op_lt:
    return B.CreateICmpSLT(X, Y);
  case isl_ast_expr_op_ge:
    return B.CreateICmpSGE(X, Y);
  case isl_ast_expr_op_gt:
    return B.CreateICmpSGT(X, Y);
  default:
    bug("unexpected operation in a loop bound");
  }
}

} // namespace polyloom
