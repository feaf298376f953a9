#include "Shape.h"

#include <numeric>

using namespace llvm;

namespace polyloom {

static bool ranksBelow(const Monomial &A, const Monomial &B) {
  return A.size() != B.size() ? A.size() < B.size() : A < B;
}

static std::pair<Monomial, int64_t> leadingTerm(const Polynomial &P) {
  return *max_element(
      P, [](auto &A, auto &B) { return ranksBelow(A.first, B.first); });
}

/// The multiples of the leading term of \p Divisor in \p P, divided by it.
static Polynomial quotientOf(const Polynomial &P, const Polynomial &Divisor) {
  auto [Lead, Scale] = leadingTerm(Divisor);
  Polynomial Quotient;
  for (const auto &[M, C] : P.factorOf(Lead))
    Quotient += Polynomial::term(
        M,
        Lead.empty() ? divideFloorSigned(2 * C + Scale, 2 * Scale) : C / Scale);
  return Quotient;
}

std::optional<Polynomial> divideExactly(const Polynomial &A,
                                        const Polynomial &B) {
  Polynomial Quotient, Rest = A;
  for (unsigned Round = 0; Round < 8 && !Rest.isZero(); ++Round) {
    Polynomial Part = quotientOf(Rest, B);
    Quotient += Part;
    Rest -= Part * B;
  }
  return Rest.isZero() ? std::optional(Quotient) : std::nullopt;
}

/// By how many bytes each of \p Offsets moves with each of its variant atoms.
static std::set<Polynomial> stepsOf(ArrayRef<Polynomial> Offsets) {
  std::set<Polynomial> Steps;
  for (const Polynomial &P : Offsets)
    for (const auto &[M, C] : P.termsWith(Symbols::isVariant)) {
      Polynomial Step = P.factorOf({M.back()});
      Steps.insert(leadingTerm(Step).second < 0 ? -Step : Step);
    }
  return Steps;
}

/// The part of \p Step that is one row, if \p Offsets use all rows within it,
/// as they do in an unrolled loop.
static Polynomial rowOf(const Polynomial &Step, ArrayRef<Polynomial> Offsets,
                        int64_t Cell) {
  for (int64_t Rows = int64_t(Offsets.size()); Rows > 1; --Rows) {
    if (Step.content() % (Rows * Cell))
      continue;
    Polynomial Row = Step.divided(Rows);
    std::optional<int64_t> Bytes = Row.asConstant();
    if (Bytes && *Bytes < 8 * Cell)
      continue;
    std::set<int64_t> Used;
    for (const Polynomial &P : Offsets) {
      Polynomial Fixed = P - P.termsWith(Symbols::isVariant);
      int64_t Index = quotientOf(Fixed, Row).coefficient({});
      if (!Bytes ||
          std::abs(Fixed.coefficient({}) - Index * *Bytes) * 4 <= *Bytes)
        Used.insert(mod(Index, Rows));
    }
    if (int64_t(Used.size()) == Rows)
      return Row;
  }
  return Step;
}

/// The stride that explains the largest steps with the least left over.
static std::optional<Polynomial> outermostStride(ArrayRef<Polynomial> Offsets,
                                                 int64_t Cell,
                                                 bool ConstantRows,
                                                 bool FinerRows) {
  std::set<Polynomial> Steps, Candidates;
  for (const Polynomial &Step : stepsOf(Offsets))
    Steps.insert(FinerRows ? rowOf(Step, Offsets, Cell) : Step);
  Monomial Lead;
  for (const Polynomial &Step : Steps)
    Lead = std::max(Lead, leadingTerm(Step).first, ranksBelow);
  int64_t Common = 0, Largest = 0;
  for (const Polynomial &Step : Steps) {
    Common = std::gcd(Common, Step.coefficient(Lead));
    Largest = std::max(Largest, Step.coefficient(Lead));
  }
  for (const Polynomial &Step : Steps) {
    int64_t Scale = Step.coefficient(Lead);
    if (Lead.empty()) {
      for (int64_t Near : {Scale, Scale - Cell, Scale + Cell})
        if (ConstantRows && Near >= 8 * Cell && Near > Largest / 5)
          Candidates.insert(Near);
    } else if (Scale) {
      Candidates.insert(Polynomial::term(Lead, Common));
      if (Step.content() % (Scale / Common) == 0)
        Candidates.insert(Step.divided(std::abs(Scale / Common)));
    }
  }

  std::optional<Polynomial> Best;
  size_t BestScore = SIZE_MAX;
  for (const Polynomial &Stride : Candidates) {
    size_t Score = Stride.size();
    for (const Polynomial &Step : Steps) {
      Polynomial Times = quotientOf(Step, Stride), Rest = Step - Times * Stride;
      Score += 8 * Rest.size() + (!Times.isZero() && Times != 1 ? 4 : 0);
      if (Lead.empty() &&
          std::abs(Rest.coefficient({})) * 4 > Stride.coefficient({}))
        Score += 12;
    }
    if (Score < BestScore)
      std::tie(Best, BestScore) = std::tie(Stride, Score);
  }
  return Best;
}

Shape findShape(ArrayRef<Polynomial> Offsets, int64_t Size, bool ConstantRows,
                bool FinerRows) {
  Shape Result;
  for (const auto &[M, C] : Offsets[0])
    if (!M.empty() && none_of(M, Symbols::isVariant) &&
        all_of(Offsets, [&, &M = M, C = C](const Polynomial &P) {
          return P.coefficient(M) == C;
        }))
      Result.Common += Polynomial::term(M, C);
  Result.Common += Offsets[0].coefficient({}) % Size;

  std::vector<Polynomial> Rest;
  for (const Polynomial &P : Offsets)
    Rest.push_back(P - Result.Common);
  Result.Subscripts.resize(Offsets.size());
  auto CellOf = [&] {
    int64_t Cell = Size;
    for (const Polynomial &P : Rest)
      Cell = std::gcd(Cell, P.content());
    return Cell;
  };
  auto Peel = [&](const Polynomial &Stride) {
    Result.Strides.push_back(Stride);
    for (auto [P, Subscripts] : zip(Rest, Result.Subscripts))
      P -= Subscripts.emplace_back(quotientOf(P, Stride)) * Stride;
  };
  constexpr size_t MaxRank = 8;
  while (Result.Strides.size() < MaxRank) {
    std::optional<Polynomial> Stride =
        outermostStride(Rest, CellOf(), ConstantRows, FinerRows);
    // Where it need not divide the row, it steps over tiles, and the last of
    // those is cut short.
    if (!Stride ||
        (FinerRows && Stride->asConstant() && !Result.Strides.empty() &&
         !Result.Strides.back().asConstant() &&
         Result.Strides.back().content() == CellOf()))
      break;
    Peel(*Stride);
  }
  Peel(CellOf());
  return Result;
}

} // namespace polyloom
