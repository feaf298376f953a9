#include "Reshapes.h"

#include "polyloom/Detect/Refusal.h"

using namespace llvm;

namespace polyloom {

/// Whether \p Values outgrow \p Row, as a higher power of the same size does.
static bool outgrows(const Scop &S, const Range &Values, const Polynomial &Step,
                     const Polynomial &Row) {
  constexpr int64_t SampleSize = 64, Excess = SampleSize / 4;
  if (Row.size() != 1 || Row.begin()->first.empty())
    return false;
  unsigned Size = Row.begin()->first[0];
  auto IsOther = [&](unsigned Atom) { return Atom != Size; };
  auto AtSample = [](const Polynomial &P) {
    return P.evaluate([](unsigned) { return double(SampleSize); });
  };
  if (Row.anyAtom(IsOther) || Step.anyAtom(IsOther))
    return false;
  isl::set Sample = S.Context;
  bool HasPower = false;
  for (auto [Index, Product] : enumerate(S.Parameters))
    if (none_of(Product, IsOther)) {
      HasPower |= Product.size() > 1;
      Sample = Sample.intersect(
          whereZero(
              parameterOn(setSpace(S.ctx(), 0), Scop::parameterName(Index))
                  .add_constant(
                      -int64_t(AtSample(Polynomial::term(Product, 1)))))
              .params());
    }
  if (!HasPower)
    return false;
  isl::val Least =
      Values.High.sub(Values.Low).intersect_params(Sample).min_val();
  return Least.is_int() && double(toInt(Least)) * std::abs(AtSample(Step)) >
                               Excess * std::abs(AtSample(Row));
}

void refuseReshapedArrays(const Scop &S) {
  for (const Array &A : S.Arrays) {
    if (!A.Written || A.K != Array::Memory || A.Indirect || A.Unbounded)
      continue;
    for (size_t Dim = 1; Dim < A.Extent.size(); ++Dim)
      if (outgrows(S, A.Extent[Dim], A.Strides[Dim], A.Strides[Dim - 1]))
        throw Refusal{Refusal::AlwaysViolated, S.Loc,
                      "they take " + A.Name + " in two shapes"};
  }
}

} // namespace polyloom
