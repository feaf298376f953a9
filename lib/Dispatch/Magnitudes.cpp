// The guard's check that floating-point inputs are moderate.

#include "Guard.h"

#include <cmath>

using namespace llvm;

namespace polyloom {

void Guard::checkMagnitude(const Magnitude &Limit) {
  // As integers, the bits of magnitudes keep their order, with NaNs on top.
  unsigned Bits = Limit.Ty->getPrimitiveSizeInBits();
  Type *Int = B.getIntNTy(Bits);
  Value *Most = B.CreateBitCast(
      ConstantFP::get(Limit.Ty, std::ldexp(1.0, Limit.Exponent)), Int);
  auto Excess = [&](Value *Number) {
    return B.CreateSub(Most, B.CreateAnd(B.CreateFreeze(Number),
                                         APInt::getSignedMaxValue(Bits)));
  };
  const char *Fault = " holds a huge number, an infinity or a NaN";
  if (!Limit.IsArray) {
    Value *Number = B.CreateBitCast(V.invariant(Limit.Id), Int);
    return require(B.CreateIsNotNeg(Excess(Number)),
                   S.Invariants[Limit.Id].Name + Fault);
  }

  const Array &A = S.Arrays[Limit.Id];
  SmallVector<std::pair<Interval, Value *>> Dims;
  for (auto [R, Stride] :
       drop_begin(zip(A.Extent, A.Strides), A.firstStrided()))
    Dims.push_back(
        {{V.function(R.Low), V.function(R.High)}, V.polynomial(Stride)});
  Value *Offset = V.polynomial(A.Offset), *Signs = B.slot(Int);
  B.CreateStore(Constant::getNullValue(Int), Signs);
  std::function<void(Value *, size_t)> Scan = [&](Value *At, size_t Dim) {
    if (Dim == Dims.size()) {
      Value *Number = B.CreateAlignedLoad(Int, At, Align(1));
      B.CreateStore(B.CreateOr(Excess(Number), B.CreateLoad(Int, Signs)),
                    Signs);
      return;
    }
    const auto &Each = Dims[Dim];
    B.loop(
        Each.first.First,
        [&](Value *I) { return B.atMost(I, Each.first.Last); }, B.index(1),
        [&](Value *I) {
          Scan(B.CreatePtrAdd(At, B.times(I, Each.second)), Dim + 1);
        });
  };
  forSpans([&](const Array &Other) { return &Other == &A; },
           [&](const Span &Row) { Scan(B.CreatePtrAdd(Row.Base, Offset), 0); });
  require(B.CreateIsNotNeg(B.CreateLoad(Int, Signs)), A.Name + Fault);
}

} // namespace polyloom
