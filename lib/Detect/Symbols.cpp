// Evaluates arithmetic and comparisons.

#include "Symbols.h"

#include "polyloom/Detect/Language.h"
#include "polyloom/Support/Versions.h"

#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polyloom {

constexpr unsigned MaxSymbolDepth = 200, MaxNeeds = 64;
/// isl would spend its budget on more quotients in one value.
constexpr unsigned MaxDivisions = 8;

static bool isSymbolic(Type *Ty) {
  return Ty->isPointerTy() ||
         (Ty->isIntegerTy() && Ty->getIntegerBitWidth() <= 64);
}

/// \p Value as a number of \p Bits, with the smallest coefficients for that.
static Symbol truncated(Symbol Value, unsigned Bits) {
  Polynomial Small;
  for (const auto &[M, C] : Value.P)
    Small += Polynomial::term(M, SignExtend64(C, Bits));
  Value.P = Small;
  Value.Exact = false;
  return Value;
}

Symbol Symbols::opaque(Value *V) {
  if (isSymbolic(V->getType()))
    if (std::optional<unsigned> Id = Invariants.find(V))
      return {Polynomial::atom(*Id), true};
  return {make(Atom{Atom::Data, 0, 0, 0, V}), true};
}

void Symbols::needInvariants(Symbol &Value) {
  for (const auto &[M, C] : Value.P)
    for (unsigned Id : M)
      if (!isVariant(Id) && Invariants.isAssumed(Id))
        Value.Requires.add(Need{0, std::nullopt, nullptr, Id});
}

Symbol Symbols::evaluate(Value *V, const Loop *Scope) {
  // A value looks the same from all loops inside its own.
  auto *I = dyn_cast<Instruction>(V);
  while (Scope && !(I && Scope->contains(I)))
    Scope = R.parentOf(Scope);
  if (auto Known = Values.find({V, Scope}); Known != Values.end())
    return Known->second;
  spend(Invariants.ctx());
  SaveAndRestore Deeper(Nesting, Nesting + 1);
  Symbol Result;
  try {
    Result = Nesting < MaxSymbolDepth ? compute(V, Scope) : opaque(V);
    if (Result.Requires.size() > MaxNeeds ||
        divisionsIn(Result.P) > MaxDivisions)
      Result = opaque(V);
  } catch (const PolynomialOverflow &) {
    Result = opaque(V);
  }
  needInvariants(Result);
  return Values[{V, Scope}] = Result;
}

Symbol Symbols::compute(Value *V, const Loop *Scope) {
  if (!isSymbolic(V->getType()))
    return opaque(V);
  if (auto *Known = dyn_cast<ConstantInt>(V))
    return {Known->getSExtValue(), true};
  auto *Op = dyn_cast<Operator>(V);
  auto *I = dyn_cast<Instruction>(V);
  if (!Op || (I && !R.defines(I) && H.Taken.contains(I->getParent())))
    return opaque(V);
  if (std::optional<Symbol> Result = polynomial(*Op, Scope))
    return *Result;
  if (std::optional<Symbol> Shift =
          H.KeepsLoops ? std::nullopt : constantShift(V, Scope))
    return *Shift;
  if (std::optional<Symbol> Extent = extentIfAny(*Op, Scope))
    return *Extent;
  Symbol Whole = opaque(V);
  if (isInvariant(Whole.P) || !I)
    return Whole;
  std::optional<Symbol> Form = piecewise(*I, Scope);
  if (!Form)
    Form = position(V, Scope);
  return Form.value_or(Whole);
}

void Symbols::needRange(Symbol &Value, unsigned Bits, bool Signed) {
  if (!Signed)
    Value.Requires.add(Need{Value.P});
  // Affine values are bounded by the limit on parameters.
  if (!Value.Exact && (Bits < 64 || !isAffine(withoutPointers(Value.P)))) {
    int64_t Half = int64_t(1) << std::min(Bits - 1, 53U);
    if (Signed)
      Value.Requires.add(Need{Value.P + Half});
    Value.Requires.add(Need{(Signed ? Half : 2 * Half) - 1 - Value.P});
  }
  Value.Exact = true;
}

Symbol Symbols::signedValue(Value *V, const Loop *Scope) {
  Symbol Result = evaluate(V, Scope);
  needRange(Result, DL.getTypeSizeInBits(V->getType()), true);
  return Result;
}

Symbol Symbols::unsignedValue(Value *V, const Loop *Scope) {
  if (auto *Known = dyn_cast<ConstantInt>(V);
      Known && Known->getBitWidth() < 62)
    return {int64_t(Known->getZExtValue()), true};
  Symbol Result = evaluate(V, Scope);
  needRange(Result, DL.getTypeSizeInBits(V->getType()), false);
  return Result;
}

std::optional<Symbol> Symbols::address(GEPOperator &GEP, const Loop *Scope) {
  Symbol Result = evaluate(GEP.getPointerOperand(), Scope);
  Result.Exact = false;
  for (auto Step = gep_type_begin(GEP); Step != gep_type_end(GEP); ++Step) {
    Value *Index = Step.getOperand();
    if (StructType *Record = Step.getStructTypeOrNull()) {
      Result.P += int64_t(DL.getStructLayout(Record)->getElementOffset(
          cast<ConstantInt>(Index)->getZExtValue()));
      continue;
    }
    TypeSize Stride = Step.getSequentialElementStride(DL);
    if (Stride.isScalable())
      return std::nullopt;
    bool Extended = Index->getType()->getScalarSizeInBits() <
                    DL.getIndexTypeSizeInBits(GEP.getType());
    Symbol Offset = evaluate(Index, Scope);
    if (Extended && hasData(Offset.P))
      Offset = opaque(Index);
    else if (Extended)
      Offset = signedValue(Index, Scope);
    Result.P += Offset.P * int64_t(Stride.getFixedValue());
    Result.Requires.add(Offset.Requires);
  }
  return Result;
}

/// flang takes an extent for zero if another one is. Empty arrays take the old
/// loops.
std::optional<Symbol> Symbols::extentIfAny(Operator &Op, const Loop *Scope) {
  Value *Other = nullptr, *Own = nullptr;
  auto IsEmpty =
      m_CombineOr(m_SpecificICmp(ICmpInst::ICMP_EQ, m_Value(Other), m_Zero()),
                  m_SpecificICmp(ICmpInst::ICMP_SLT, m_Value(Other), m_One()));
  if (H.KeepsLoops || !match(&Op, m_Select(IsEmpty, m_Zero(), m_Value(Own))) ||
      !Own->getType()->isIntegerTy(64) || !Other->getType()->isIntegerTy(64) ||
      languageOf(*R.exit()->getModule()) != Language::Fortran ||
      !Invariants.find(&Op))
    return std::nullopt;
  Symbol Result = evaluate(Own, Scope), Needed = signedValue(Other, Scope);
  Result.Requires.add(Needed.Requires);
  Result.Requires.add(Need{Needed.P - 1});
  return Result;
}

/// The operations that keep a polynomial a polynomial.
std::optional<Symbol> Symbols::polynomial(Operator &Op, const Loop *Scope) {
  if (auto *GEP = dyn_cast<GEPOperator>(&Op))
    return address(*GEP, Scope);
  if (!Op.getNumOperands() || !isSymbolic(Op.getOperand(0)->getType()))
    return std::nullopt;
  Value *X = Op.getOperand(0), *Y = nullptr;
  unsigned Bits = DL.getTypeSizeInBits(Op.getType());
  const APInt *C = nullptr;
  auto Known = [&](Symbol S) {
    return hasData(S.P) ? std::nullopt : std::optional(S);
  };
  auto Combine = [&](bool Exact, auto Arithmetic) {
    Symbol A = evaluate(X, Scope), B = evaluate(Op.getOperand(1), Scope);
    A.P = Arithmetic(A.P, B.P);
    A.Exact &= B.Exact && Exact;
    A.Requires.add(B.Requires);
    return A;
  };
  auto *Wrapping = dyn_cast<OverflowingBinaryOperator>(&Op);
  bool NoWrap = Wrapping && Wrapping->hasNoSignedWrap();

  switch (Op.getOpcode()) {
  case Instruction::Add:
    return Combine(NoWrap, std::plus<>());
  case Instruction::Sub:
    return Combine(NoWrap, std::minus<>());
  case Instruction::Mul:
    return Combine(NoWrap, std::multiplies<>());
  case Instruction::Or:
    if (!match(&Op, m_DisjointOr(m_Value(), m_Value())))
      return std::nullopt;
    return Combine(true, std::plus<>());
  case Instruction::Xor:
    if (!match(Op.getOperand(1), m_AllOnes()))
      return std::nullopt;
    return Combine(true, [](auto &A, auto &B) { return B - A; });
  case Instruction::Shl:
    if (!match(Op.getOperand(1), m_APInt(C)) || C->uge(std::min(Bits, 62U)))
      return std::nullopt;
    return Combine(NoWrap, [&](auto &A, auto &) {
      return A * (int64_t(1) << C->getZExtValue());
    });
  case Instruction::Trunc:
  case Instruction::Freeze:
  case Instruction::PtrToInt: {
    Symbol A = evaluate(X, Scope);
    if (Bits == 1 || Bits > DL.getTypeSizeInBits(X->getType()))
      return std::nullopt;
    auto *Trunc = dyn_cast<TruncInst>(&Op);
    bool Exact =
        A.Exact && (Trunc ? Trunc->hasNoSignedWrap()
                          : isa<FreezeInst>(Op) && A.P.asAtom().has_value());
    return Known(Exact ? A : truncated(A, Bits));
  }
  case Instruction::SExt:
  case Instruction::ZExt:
    // Small invariants use all of their bits.
    if (X->getType()->isIntegerTy(1) ||
        (X->getType()->getIntegerBitWidth() < 32 && Invariants.find(X)))
      return std::nullopt;
    if (isa<SExtInst>(Op) || match(&Op, m_NNegZExt(m_Value())))
      return Known(signedValue(X, Scope));
    return Known(unsignedValue(X, Scope));
  case Instruction::And:
    if (Bits == 64 && match(Op.getOperand(1), m_APInt(C)) &&
        (C->isMask(32) || C->isMask(31))) {
      Symbol A = truncated(evaluate(X, Scope), C->countr_one());
      needRange(A, C->countr_one(), false);
      return Known(A);
    }
    return std::nullopt;
  case Instruction::AShr:
  case Instruction::LShr:
  case Instruction::SDiv:
  case Instruction::UDiv: {
    bool Shift = Instruction::isShift(Op.getOpcode());
    if (!match(Op.getOperand(1), m_APInt(C)) || C->isZero() ||
        C->uge(Shift ? std::min(Bits, 40U) : 1U << 30) || C->isNegative())
      return std::nullopt;
    int64_t Divisor =
        Shift ? int64_t(1) << C->getZExtValue() : C->getSExtValue();
    bool Signed =
        is_contained({Instruction::AShr, Instruction::SDiv}, Op.getOpcode());
    // Shifting up and back down extends a narrower value.
    if (const APInt *Up = nullptr;
        Shift && match(X, m_Shl(m_Value(Y), m_APInt(Up))) && Up->uge(*C) &&
        Up->ult(Bits - 1) && Up->ult(48)) {
      Symbol A = truncated(evaluate(Y, Scope), Bits - Up->getZExtValue());
      needRange(A, Bits - Up->getZExtValue(), Signed);
      A.P = A.P * (int64_t(1) << (*Up - *C).getZExtValue());
      return Known(A);
    }
    Symbol A = evaluate(X, Scope);
    if (hasData(A.P))
      return std::nullopt;
    if (Shift && A.P.content() % Divisor == 0) {
      A.P = A.P.divided(Divisor);
      A = truncated(A, Bits - C->getZExtValue());
      needRange(A, Bits - C->getZExtValue(), Signed);
      return A;
    }
    // A size or stride in bytes is expected to be a multiple of the element.
    bool InBytes = isInvariant(A.P) ? withoutPointers(A.P) != A.P
                                    : Shift && Signed && !isAffine(A.P);
    std::optional<Polynomial> Quotient =
        InBytes ? exactQuotient(A.P, Divisor) : std::nullopt;
    if (!Quotient)
      return std::nullopt;
    A.P = *Quotient * Divisor;
    A.Exact = false;
    needRange(A, Bits, Signed);
    A.P = *Quotient;
    return A;
  }
  default:
    // Trip counts come clamped like this; smaller sizes take the old loops.
    if (match(&Op, m_CombineOr(m_SMax(m_Value(Y), m_APInt(C)),
                               m_UMax(m_Value(Y), m_APInt(C)))) &&
        C->ule(4) && Invariants.find(Y)) {
      Symbol A = signedValue(Y, Scope);
      A.Requires.add(Need{A.P - C->getSExtValue()});
      return A;
    }
    return std::nullopt;
  }
}

std::optional<Symbol> Symbols::choice(Value *Test, Value *IfTrue,
                                      Value *IfFalse, const Loop *Scope) {
  if (Test == Supposed.first)
    return evaluate(Supposed.second ? IfTrue : IfFalse, Scope);
  std::optional<Predicate> When = predicate(Test, Scope);
  Symbol A = evaluate(IfTrue, Scope), B = evaluate(IfFalse, Scope);
  if (!When || !isAffine(When->Id) || hasData(A.P) || hasData(B.P))
    return std::nullopt;
  Symbol Result{select(When->Id, A.P, B.P), A.Exact && B.Exact, When->Requires};
  Result.Requires.add(A.Requires, When->Id);
  Result.Requires.add(B.Requires, negate(When->Id));
  return Result;
}

std::optional<Symbol> Symbols::division(Instruction &I, const Loop *Scope) {
  unsigned Opcode = I.getOpcode();
  bool Truncates = Opcode == Instruction::SDiv || Opcode == Instruction::SRem;
  bool Remainder = is_contained(
      {Instruction::SRem, Instruction::URem, Instruction::And}, Opcode);
  auto Operand = [&](unsigned Index) {
    if (Opcode == Instruction::And)
      return evaluate(I.getOperand(Index), Scope);
    return Truncates || Opcode == Instruction::AShr
               ? signedValue(I.getOperand(Index), Scope)
               : unsignedValue(I.getOperand(Index), Scope);
  };
  Symbol A = Operand(0), B = Operand(1);
  if (I.isIntDivRem())
    if (std::optional<Symbol> Steps = dividedByStep(A, B, Remainder))
      return Steps;
  if (!isAffine(A.P) || !isAffine(B.P) || !isInvariant(B.P))
    return std::nullopt;
  A.Exact = true;

  std::optional<int64_t> Divisor = B.P.asConstant();
  if (!Divisor) {
    // A periodic index is expected to stay within two periods of the first.
    if (!Remainder || Opcode == Instruction::And)
      return std::nullopt;
    A.Requires.add(B.Requires);
    A.Requires.add(Need{A.P});
    A.Requires.add(Need{B.P * 3 - A.P - 1});
    auto AtLeast = [&](int64_t Periods) {
      return make(Condition{Condition::NonNegative, A.P - B.P * Periods});
    };
    A.P = select(AtLeast(1), select(AtLeast(2), A.P - B.P * 2, A.P - B.P), A.P);
    return A;
  }
  if (Opcode == Instruction::And) {
    // The mask keeps one run of bits.
    auto Mask = uint64_t(*Divisor);
    if (!isShiftedMask_64(Mask) || countr_zero(Mask) > 20 ||
        *Divisor >= int64_t(1) << (H.KeepsLoops ? 30 : 32))
      return std::nullopt;
    int64_t Low = int64_t(1) << countr_zero(Mask), High = *Divisor + Low;
    // One that reaches so high stands for the extension of a narrower value.
    if (High > 1 << 30) {
      A.Requires.add(Need{A.P});
      A.Requires.add(Need{High - 1 - A.P});
      High = 0;
    }
    if (*Divisor < 0)
      A.Exact = evaluate(I.getOperand(0), Scope).Exact;
    A.P = floorOf(A.P, Low) * Low - (High ? floorOf(A.P, High) * High : 0);
    return A;
  }
  if (I.isShift())
    Divisor = *Divisor >= 0 && *Divisor < 30 ? 1 << *Divisor : 0;
  if (*Divisor <= 0 || *Divisor >= 1 << 30)
    return std::nullopt;
  Polynomial Quotient = floorOf(A.P, *Divisor);
  if (Truncates)
    Quotient = select(make(Condition{Condition::NonNegative, A.P}), Quotient,
                      -floorOf(-A.P, *Divisor));
  A.P = Remainder ? A.P - Quotient * *Divisor : Quotient;
  return A;
}

std::optional<Symbol> Symbols::extremum(IntrinsicInst &I, const Loop *Scope) {
  Intrinsic::ID Id = I.getIntrinsicID();
  if (!isa<MinMaxIntrinsic>(I) && Id != Intrinsic::abs &&
      Id != Intrinsic::usub_sat)
    return std::nullopt;
  bool Signed =
      is_contained({Intrinsic::smin, Intrinsic::smax, Intrinsic::abs}, Id);
  auto Operand = [&](unsigned Index) {
    return Signed ? signedValue(I.getOperand(Index), Scope)
                  : unsignedValue(I.getOperand(Index), Scope);
  };
  Symbol A = Operand(0), B = Id == Intrinsic::abs ? Symbol{-A.P} : Operand(1);
  if (hasData(A.P) || hasData(B.P))
    return std::nullopt;
  A.Requires.add(B.Requires);
  // An unsigned result may have its sign bit set.
  A.Exact = Signed && Id != Intrinsic::abs;
  if (Id == Intrinsic::usub_sat) {
    A.P -= B.P;
    B.P = 0;
  }
  bool IsMin = Id == Intrinsic::smin || Id == Intrinsic::umin;
  if (isAffine(A.P) && isAffine(B.P)) {
    A.P = make(Atom{IsMin ? Atom::Min : Atom::Max, A.P, B.P});
    return A;
  }
  // Hoisted bounds checks clamp an offset to a length, which it stays below.
  if (Signed || (!isInvariant(A.P) && !isInvariant(B.P)))
    return std::nullopt;
  if (Id != Intrinsic::usub_sat && isInvariant(B.P))
    std::swap(A.P, B.P);
  A.Requires.add(Need{A.P - B.P});
  A.P = IsMin ? B.P : A.P;
  return A;
}

/// The operations whose results are atoms.
std::optional<Symbol> Symbols::piecewise(Instruction &I, const Loop *Scope) {
  switch (I.getOpcode()) {
  case Instruction::PHI: {
    const Loop *L = R.loopOf(I.getParent());
    // What is supposed does not hold for the iterations before.
    if (L && L->getHeader() == I.getParent())
      return Supposed.first ? std::nullopt
                            : headerPhi(cast<PHINode>(I), *L, Scope);
    return mergePhi(cast<PHINode>(I), Scope);
  }
  case Instruction::Select:
    return choice(I.getOperand(0), I.getOperand(1), I.getOperand(2), Scope);
  case Instruction::ZExt:
  case Instruction::SExt:
    if (!I.getOperand(0)->getType()->isIntegerTy(1))
      return std::nullopt;
    return choice(
        I.getOperand(0),
        ConstantInt::getSigned(I.getType(), isa<ZExtInst>(I) ? 1 : -1),
        ConstantInt::get(I.getType(), 0), Scope);
  case Instruction::SDiv:
  case Instruction::UDiv:
  case Instruction::SRem:
  case Instruction::URem:
  case Instruction::AShr:
  case Instruction::LShr:
  case Instruction::And:
    return division(I, Scope);
  case Instruction::Load: {
    if (I.getType()->isIntegerTy())
      return entry(cast<LoadInst>(I), Scope);
    if (!I.getType()->isPointerTy() || H.Varying.contains(&I))
      return std::nullopt;
    if (StoreInst *Store = storeAfter(cast<LoadInst>(I)))
      return rotation(I, *R.loopOf(Store->getParent()), Scope);
    Symbol Slot = evaluate(I.getOperand(0), Scope);
    if (hasData(Slot.P) || isInvariant(Slot.P))
      return std::nullopt;
    Slot.P = make(Atom{Atom::Row, Slot.P});
    return Slot;
  }
  default:
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    return Call ? extremum(*Call, Scope) : std::nullopt;
  }
}

std::optional<Predicate> Symbols::comparison(ICmpInst &Compare,
                                             const Loop *Scope, bool Plain) {
  Value *X = Compare.getOperand(0), *Y = Compare.getOperand(1);
  // The distance from null or a function would be too large for a parameter.
  if (!isSymbolic(X->getType()) || (isa<ConstantPointerNull, Function>(Y) &&
                                    !H.KeepsLoops && Invariants.find(&Compare)))
    return std::nullopt;
  CmpInst::Predicate Kind = Compare.getPredicate();
  if (ICmpInst::isGT(Kind) || ICmpInst::isGE(Kind)) {
    std::swap(X, Y);
    Kind = CmpInst::getSwappedPredicate(Kind);
  }
  bool Pointers = X->getType()->isPointerTy();
  bool Unsigned =
      CmpInst::isUnsigned(Kind) && !Pointers && !hasSameSign(Compare);
  Symbol A = Pointers ? evaluate(X, Scope) : signedValue(X, Scope);
  Symbol B = Pointers ? evaluate(Y, Scope) : signedValue(Y, Scope);
  Polynomial Gap = withoutPointers(B.P - A.P);
  if (hasData(A.P) || hasData(B.P) ||
      Gap.anyAtom([&](unsigned Id) { return isPointer(Id); }))
    return std::nullopt;
  auto NonNegative = [&](const Polynomial &P) {
    return make(Condition{Condition::NonNegative, P});
  };
  Predicate Result{NonNegative(ICmpInst::isLT(Kind) ? Gap - 1 : Gap),
                   A.Requires};
  Result.Requires.add(B.Requires);
  if (Compare.isEquality()) {
    Result.Id = make(Condition{Condition::Zero, Gap});
    if (Kind == CmpInst::ICMP_NE)
      Result.Id = negate(Result.Id);
  }
  if (!Unsigned)
    return Result;

  // A negative number is above all others. Invariants are assumed not to be.
  auto Sign = [&](const Polynomial &P) {
    if (P.asConstant() || !(Plain || isInvariant(P)))
      return NonNegative(P);
    Result.Requires.add(Need{P});
    return NonNegative(0);
  };
  auto Join = [&](Condition::Kind K, unsigned Left, unsigned Right) {
    for (auto [Known, Other] : {std::pair(Left, Right), std::pair(Right, Left)})
      if (condition(Known).K == Condition::NonNegative)
        if (std::optional<int64_t> Value = condition(Known).P.asConstant())
          return (*Value >= 0) == (K == Condition::And) ? Other : Known;
    return make(Condition{K, 0, Left, Right});
  };
  unsigned Small = Sign(A.P), Large = negate(Sign(B.P));
  Result.Id =
      Join(Condition::Or, Join(Condition::And, Small, Large),
           Join(Condition::And, Join(Condition::Or, Small, Large), Result.Id));
  return Result;
}

std::optional<Predicate> Symbols::logic(Instruction &I, const Loop *Scope,
                                        bool Plain) {
  if (auto *Compare = dyn_cast<ICmpInst>(&I))
    return comparison(*Compare, Scope, Plain);
  Value *X = nullptr, *Y = nullptr;
  if (match(&I, m_CombineOr(m_Not(m_Value(X)), m_Freeze(m_Value(X))))) {
    std::optional<Predicate> Inner = predicate(X, Scope, Plain);
    if (Inner && !isa<FreezeInst>(I))
      Inner->Id = negate(Inner->Id);
    return Inner;
  }
  bool IsAnd = match(&I, m_LogicalAnd(m_Value(X), m_Value(Y)));
  if (!IsAnd && !match(&I, m_LogicalOr(m_Value(X), m_Value(Y))))
    return std::nullopt;
  std::optional<Predicate> Left = predicate(X, Scope, Plain);
  std::optional<Predicate> Right = predicate(Y, Scope, Plain);
  if (!Left || !Right)
    return std::nullopt;
  Left->Id = make(Condition{IsAnd ? Condition::And : Condition::Or, 0, Left->Id,
                            Right->Id});
  Left->Requires.add(Right->Requires);
  return Left;
}

std::optional<Predicate> Symbols::predicate(Value *V, const Loop *Scope,
                                            bool Plain) {
  spend(Invariants.ctx());
  SaveAndRestore Deeper(Nesting, Nesting + MaxSymbolDepth / 16);
  if (auto *Known = dyn_cast<ConstantInt>(V))
    return Predicate{
        make(Condition{Condition::NonNegative, Known->isOne() ? 0 : -1})};
  if (auto *I = dyn_cast<Instruction>(V);
      I && Nesting < MaxSymbolDepth &&
      (R.defines(I) || !H.Taken.contains(I->getParent()))) {
    try {
      if (std::optional<Predicate> Result = logic(*I, Scope, Plain))
        return Result;
    } catch (const PolynomialOverflow &) {
      if (!Invariants.find(V))
        return std::nullopt;
    }
  }
  if (std::optional<unsigned> Flag = Invariants.find(V))
    return Predicate{
        make(Condition{Condition::NonNegative, -Polynomial::atom(*Flag) - 1})};
  return std::nullopt;
}

} // namespace polyloom
