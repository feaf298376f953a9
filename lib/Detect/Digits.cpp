#include "Digits.h"

#include "Shape.h"
#include "polyloom/Model/Worksharing.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polyloom {

constexpr unsigned MaxDigits = 5, MaxOperandDepth = 12;
/// The model copes with smaller constant divisors as they are.
constexpr int64_t LeastConstantRadix = 8;

std::optional<int64_t> constantStepOf(const PHINode &Phi, const Loop &L) {
  const APInt *Step = nullptr;
  if (match(Phi.getIncomingValueForBlock(L.getLoopLatch()),
            m_CombineOr(m_Add(m_Specific(&Phi), m_APInt(Step)),
                        m_PtrAdd(m_Specific(&Phi), m_APInt(Step)))) &&
      Step->getBitWidth() <= 64)
    return Step->getSExtValue();
  return std::nullopt;
}

/// Every number below Digits::Limit is the same in these types.
static bool holdsCounter(const Value *V) {
  return V->getType()->isIntegerTy(32) || V->getType()->isIntegerTy(64);
}

static bool isQuotient(const Instruction &I) {
  return holdsCounter(&I) && (match(&I, m_IDiv(m_Value(), m_Value())) ||
                              match(&I, m_Shr(m_Value(), m_ConstantInt())) ||
                              match(&I, m_And(m_Value(), m_NegatedPower2())));
}

namespace {

/// Evaluates the integers of a loop, modulo their width, to polynomials in the
/// invariants and in the quotients of the counter by a chain of strides.
class DigitFinder {
public:
  explicit DigitFinder(const Loop &L) : L(L) {}
  std::optional<Digits> run();

private:
  struct Form {
    Polynomial P;
    /// The invariants that it was computed from.
    SmallVector<Value *, 2> Inputs;
  };
  /// The counter modulo the stride High, if any, rounded down to a multiple of
  /// the stride Low, in units of the stride Unit.
  struct Slice {
    unsigned Low;
    std::optional<unsigned> High;
    unsigned Unit;
  };

  /// The atom for the iterations so far; those of the quotients follow.
  static constexpr unsigned Elapsed = 1U << 20;
  static bool isVariant(unsigned Id) { return Id >= Elapsed; }
  static Polynomial quotient(unsigned Stride) {
    return Polynomial::atom(Elapsed + 1 + Stride);
  }

  Polynomial invariant(Value *V, unsigned Depth = 0);
  std::optional<Form> evaluate(Value *V, unsigned Depth = 0);
  std::optional<Form> compute(Instruction &I, unsigned Depth);
  std::optional<Form> divide(Instruction &I, unsigned Depth);
  std::optional<unsigned> addStride(const Polynomial &Stride);
  Polynomial valueOf(const Slice &S) const;
  std::optional<Slice> sliceOf(const Polynomial &P);
  void record(Instruction &I, const Slice &S, const Form &Value);
  bool isWorthwhile() const;

  const Loop &L;
  Digits Found;
  /// Of any two, one divides the other. The first is 1, once the counter is
  /// known.
  SmallVector<Polynomial> Strides;
  std::map<Polynomial, Slice> Possible;
  MapVector<Instruction *, Slice> Slices;
  DenseMap<Value *, std::optional<Form>> Forms;
};

} // namespace

/// \p I as a polynomial, if it is a ring operation and \p Operand knows those.
static std::optional<Polynomial>
ringOperation(Instruction &I,
              function_ref<std::optional<Polynomial>(Value *)> Operand) {
  uint64_t Shift = 0;
  bool Shifts = match(&I, m_Shl(m_Value(), m_ConstantInt(Shift))) && Shift < 31;
  bool Adds = match(&I, m_AddLike(m_Value(), m_Value()));
  bool Inverts = match(&I, m_Xor(m_Value(), m_AllOnes()));
  if (isa<TruncInst, FreezeInst>(I))
    return Operand(I.getOperand(0));
  if (!Shifts && !Adds && !Inverts && I.getOpcode() != Instruction::Sub &&
      I.getOpcode() != Instruction::Mul)
    return std::nullopt;
  std::optional<Polynomial> A = Operand(I.getOperand(0));
  std::optional<Polynomial> B = A ? Operand(I.getOperand(1)) : std::nullopt;
  if (!B)
    return std::nullopt;
  if (Shifts || I.getOpcode() == Instruction::Mul)
    return *A * (Shifts ? int64_t(1) << Shift : *B);
  return Adds ? *A + *B : Inverts ? *B - *A : *A - *B;
}

/// A guess, which a premise will confirm.
Polynomial DigitFinder::invariant(Value *V, unsigned Depth) {
  if (auto *Known = dyn_cast<ConstantInt>(V))
    return Known->getSExtValue();
  if (auto *I = dyn_cast<Instruction>(V);
      I && Depth < MaxOperandDepth / 2 &&
      all_of(I->operand_values(), holdsCounter)) {
    if (isa<SExtInst, ZExtInst>(I))
      return invariant(I->getOperand(0), Depth + 1);
    if (std::optional<Polynomial> P = ringOperation(
            *I, [&](Value *Operand) { return invariant(Operand, Depth + 1); }))
      return *P;
  }
  if (!is_contained(Found.Atoms, V))
    Found.Atoms.push_back(V);
  return Polynomial::atom(find(Found.Atoms, V) - Found.Atoms.begin());
}

Polynomial DigitFinder::valueOf(const Slice &S) const {
  Polynomial P = quotient(S.Low);
  if (S.High)
    P -= quotient(*S.High) *
         divideExactly(Strides[*S.High], Strides[S.Low]).value();
  return P * divideExactly(Strides[S.Low], Strides[S.Unit]).value();
}

/// The first value that rises by one in each iteration becomes the counter.
std::optional<DigitFinder::Slice> DigitFinder::sliceOf(const Polynomial &P) {
  if (Polynomial Start = P - Polynomial::atom(Elapsed);
      Strides.empty() && !Start.anyAtom(isVariant)) {
    Found.Start = Start;
    addStride(1);
  }
  auto Known = Possible.find(P.substituted(Elapsed, quotient(0) - Found.Start));
  return Known == Possible.end() ? std::nullopt : std::optional(Known->second);
}

std::optional<unsigned> DigitFinder::addStride(const Polynomial &Stride) {
  if (auto *Known = find(Strides, Stride); Known != Strides.end())
    return Known - Strides.begin();
  if (Strides.size() == MaxDigits ||
      !all_of(Strides, [&](const Polynomial &Other) {
        return divideExactly(Stride, Other).has_value() !=
               divideExactly(Other, Stride).has_value();
      }))
    return std::nullopt;
  Strides.push_back(Stride);
  auto Divides = [&](unsigned A, unsigned B) {
    return divideExactly(Strides[B], Strides[A]).has_value();
  };
  for (unsigned Low : seq<unsigned>(Strides.size()))
    for (unsigned Unit : seq<unsigned>(Strides.size()))
      for (unsigned High : seq<unsigned>(Strides.size()))
        if (Divides(Unit, Low) && Divides(Low, High)) {
          Slice S{Low, High == Low ? std::nullopt : std::optional(High), Unit};
          Possible.emplace(valueOf(S), S);
        }
  return Strides.size() - 1;
}

void DigitFinder::record(Instruction &I, const Slice &S, const Form &Value) {
  Slices[&I] = S;
  for (llvm::Value *Input : Value.Inputs)
    Found.Premises[Input] = invariant(Input);
}

std::optional<DigitFinder::Form> DigitFinder::divide(Instruction &I,
                                                     unsigned Depth) {
  const APInt *C = nullptr;
  bool Rounds = match(&I, m_And(m_Value(), m_NegatedPower2(C)));
  std::optional<Form> Divisor;
  if (I.isIntDivRem())
    Divisor = evaluate(I.getOperand(1), Depth);
  else if (match(&I, m_Shr(m_Value(), m_APInt(C))) && C->ult(31))
    Divisor = {int64_t(1) << C->getZExtValue()};
  else if (Rounds && C->countr_zero() < 31)
    Divisor = {-C->getSExtValue()};
  else if (match(&I, m_And(m_Value(), m_LowBitMask(C))) && C->ult(1U << 30))
    Divisor = {C->getSExtValue() + 1};
  if (!Divisor || Divisor->P.anyAtom(isVariant) ||
      Divisor->P.asConstant().value_or(2) < 2)
    return std::nullopt;
  std::optional<Form> Result = evaluate(I.getOperand(0), Depth);
  std::optional<Slice> Part = Result ? sliceOf(Result->P) : std::nullopt;
  if (!Part || Part->Unit != Part->Low)
    return std::nullopt;
  Polynomial Stride = Strides[Part->Low] * Divisor->P;
  if (Part->High && (Strides[*Part->High] == Stride ||
                     !divideExactly(Strides[*Part->High], Stride)))
    return std::nullopt;
  std::optional<unsigned> Cut = addStride(Stride);
  if (!Cut)
    return std::nullopt;
  if (Rounds)
    Part->Low = *Cut;
  else if (isQuotient(I))
    Part->Low = Part->Unit = *Cut;
  else
    Part->High = Cut;
  Result->P = valueOf(*Part);
  Result->Inputs.append(Divisor->Inputs);
  record(I, *Part, *Result);
  return Result;
}

std::optional<DigitFinder::Form> DigitFinder::compute(Instruction &I,
                                                      unsigned Depth) {
  if (auto *Phi = dyn_cast<PHINode>(&I)) {
    if (I.getParent() != L.getHeader() || constantStepOf(*Phi, L) != 1)
      return std::nullopt;
    Value *First = Phi->getIncomingValueForBlock(L.getLoopPredecessor());
    return Form{invariant(First) + Polynomial::atom(Elapsed), {First}};
  }
  // Only of a slice is the true value known.
  if (isa<SExtInst, ZExtInst>(I)) {
    std::optional<Form> Narrow = evaluate(I.getOperand(0), Depth);
    return Narrow && sliceOf(Narrow->P) ? Narrow : std::nullopt;
  }
  Form Result;
  std::optional<Polynomial> P =
      ringOperation(I, [&](Value *V) -> std::optional<Polynomial> {
        std::optional<Form> Operand = evaluate(V, Depth);
        if (!Operand)
          return std::nullopt;
        for (Value *Input : Operand->Inputs)
          if (!is_contained(Result.Inputs, Input))
            Result.Inputs.push_back(Input);
        return Operand->P;
      });
  if (!P)
    return divide(I, Depth);
  Result.P = *P;
  return Result;
}

std::optional<DigitFinder::Form> DigitFinder::evaluate(Value *V,
                                                       unsigned Depth) {
  if (!holdsCounter(V) || Depth > MaxOperandDepth)
    return std::nullopt;
  if (auto Known = Forms.find(V); Known != Forms.end())
    return Known->second;
  std::optional<Form> Result;
  try {
    Result = L.isLoopInvariant(V) ? Form{invariant(V), {V}}
                                  : compute(*cast<Instruction>(V), Depth + 1);
  } catch (const PolynomialOverflow &) {
    Result.reset();
  }
  return Forms[V] = Result;
}

/// Ordinary loops have periodic subscripts, and shift and mask their counters.
bool DigitFinder::isWorthwhile() const {
  if (none_of(Slices, [](const auto &Entry) { return Entry.second.Low; }))
    return false;
  if (!all_of(Found.Radices, std::mem_fn(&Polynomial::asConstant)))
    return true;
  bool IsChunk = Found.Start.anyAtom([&](unsigned Id) {
    auto *Load = dyn_cast<LoadInst>(Found.Atoms[Id]);
    return Load && isChunkBound(*Load->getPointerOperand());
  });
  return (IsChunk || !L.isInnermost()) &&
         any_of(Slices, [](const auto &Entry) { return Entry.second.High; }) &&
         any_of(Found.Radices, [](const Polynomial &Radix) {
           return Radix.asConstant() >= LeastConstantRadix;
         });
}

std::optional<Digits> DigitFinder::run() {
  // LLVM makes t - t % n of t / n * n, so there may be no quotient left.
  for (bool Quotients : {true, false})
    for (BasicBlock *BB : L.blocks())
      for (Instruction &I : *BB)
        if (Quotients ? isQuotient(I) : I.isIntDivRem())
          evaluate(&I);
  if (Strides.size() < 2)
    return std::nullopt;
  for (BasicBlock *BB : L.blocks())
    for (Instruction &I : *BB)
      if (std::optional<Form> Value = evaluate(&I))
        if (std::optional<Slice> Part = sliceOf(Value->P))
          record(I, *Part, *Value);

  // A digit has as many before it as there are multiples of its stride.
  auto DigitOf = [&](unsigned Stride) -> unsigned {
    return count_if(Strides, [&](const Polynomial &Other) {
      return Other != Strides[Stride] && divideExactly(Other, Strides[Stride]);
    });
  };
  SmallVector<Polynomial> Sorted(Strides.size());
  for (auto [Index, Stride] : enumerate(Strides))
    Sorted[DigitOf(Index)] = Stride;
  if (is_contained(Sorted, Polynomial()))
    return std::nullopt;
  for (auto [Outer, Inner] : zip(Sorted, drop_begin(Sorted)))
    if (std::optional<Polynomial> Radix = divideExactly(Outer, Inner))
      Found.Radices.push_back(*Radix);
    else
      return std::nullopt;
  for (auto &[I, Part] : Slices)
    Found.Runs[I] = {Part.High ? DigitOf(*Part.High) + 1 : 0,
                     DigitOf(Part.Low) + 1, DigitOf(Part.Unit) + 1};
  return isWorthwhile() ? std::optional(std::move(Found)) : std::nullopt;
}

std::optional<Digits> digitsOf(const Loop &L) {
  if (!L.getLoopPredecessor() || !L.getLoopLatch())
    return std::nullopt;
  try {
    return DigitFinder(L).run();
  } catch (const PolynomialOverflow &) {
    return std::nullopt;
  }
}

} // namespace polyloom
