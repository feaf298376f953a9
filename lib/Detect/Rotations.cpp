// A circular shift by a constant, as in Fortran's CSHIFT, first reduces that
// constant modulo the array's length. Arrays that are no longer than the shift
// take the old loops, and so it stays a constant.

#include "Symbols.h"

#include "polyloom/Support/Versions.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polyloom {

constexpr unsigned ShiftBits = 8;

static bool isReducedShift(Value *V, const APInt *&Shift, Value *&Length) {
  return match(V, m_SRem(m_APInt(Shift), m_Value(Length))) &&
         Shift->isSignedIntN(ShiftBits);
}

/// What \p Test is if the lengths exceed their shifts. \p Shifts gets those.
static std::optional<bool>
outcomeOf(Value *Test, SmallVectorImpl<Value *> &Shifts, bool MaySplit = true) {
  Value *X = nullptr, *Y = nullptr;
  if (MaySplit && match(Test, m_LogicalAnd(m_Value(X), m_Value(Y)))) {
    std::optional<bool> A = outcomeOf(X, Shifts, false),
                        B = outcomeOf(Y, Shifts, false);
    return A && B ? std::optional(*A && *B) : std::nullopt;
  }
  MatchedPredicate How;
  const APInt *Bound = nullptr, *Shift = nullptr;
  if (!match(Test, m_ICmp(How, m_Value(X), m_APInt(Bound))))
    return std::nullopt;
  if (isReducedShift(X, Shift, Y)) {
    Shifts.push_back(X);
    return ICmpInst::compare(*Shift, *Bound, How);
  }
  if (isa<Constant>(X) || !Bound->isNonPositive() || !ICmpInst::isSigned(How))
    return std::nullopt;
  for (User *U : X->users())
    if (isReducedShift(U, Shift, Y) && Y == X) {
      Shifts.push_back(U);
      return ICmpInst::compare(APInt(Bound->getBitWidth(), 1), *Bound, How);
    }
  return std::nullopt;
}

std::optional<Symbol> Symbols::constantShift(Value *V, const Loop *Scope) {
  const APInt *Shift = nullptr;
  Value *Length = nullptr;
  if (isReducedShift(V, Shift, Length) && Invariants.find(Length)) {
    Symbol Result = signedValue(Length, Scope);
    Result.Requires.add(Need{Result.P - Shift->abs().getZExtValue() - 1});
    Result.P = Shift->getSExtValue();
    return Result;
  }
  auto *Choice = dyn_cast<SelectInst>(V);
  SmallVector<Value *, 2> Shifts;
  std::optional<bool> Holds =
      Choice ? outcomeOf(Choice->getCondition(), Shifts) : std::nullopt;
  if (!Holds || !all_of(Shifts, [&](Value *Each) {
        return Invariants.find(cast<User>(Each)->getOperand(1));
      }))
    return std::nullopt;
  Value *Chosen = *Holds ? Choice->getTrueValue() : Choice->getFalseValue();
  // The length is added to a negative shift only.
  bool IsLeast = match(Chosen, m_SMin(m_Value(Length), m_Zero())) &&
                 cast<User>(Shifts[0])->getOperand(1) == Length;
  Symbol Result = IsLeast ? Symbol{0, true} : evaluate(Chosen, Scope);
  for (Value *Each : Shifts)
    Result.Requires.add(evaluate(Each, Scope).Requires);
  return Result;
}

} // namespace polyloom
