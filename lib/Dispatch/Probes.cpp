#include "Probes.h"

#include "polyloom/Emit/Instance.h"

using namespace llvm;

namespace polyloom {

/// A probe must hold at one in so many of its samples.
constexpr int64_t Samples = 128, LeastShare = 12;

/// A point in the box around \p Domain. Consecutive numbers spread evenly.
static Iterators samplePoint(Values &V, const isl::set &Domain, Value *Number) {
  // In 16-bit fixed point, the fractional parts of the roots of 2, 3, 5 and 7.
  static const int64_t Steps[] = {27146, 47976, 15471, 42320};
  CodeBuilder &B = V.B;
  Iterators At;
  for (unsigned Dim = 0; Dim < Domain.tuple_dim(); ++Dim) {
    auto [Low, Count] =
        V.extent(Range{lowestOf(Domain, Dim), highestOf(Domain, Dim)});
    Value *Share =
        B.CreateAnd(B.times(Number, Steps[Dim % std::size(Steps)]), 0xffff);
    At.push_back(B.plus(Low, B.floorDiv(B.times(Share, Count), 0x10000)));
  }
  return At;
}

Value *emitProbes(Values &V, const Ast &Code) {
  CodeBuilder &B = V.B;
  Value *Dense = B.getTrue();
  for (const Statement &Probe : V.S.Probes) {
    Memory Mem(V, Code);
    AstStatement Of{Probe};
    Value *Balance = B.slot(B.getInt64Ty());
    B.CreateStore(B.index(0), Balance);
    B.coldLoop(B.index(1), B.index(Samples), 1, [&](Value *Number) {
      Point P{&Of, samplePoint(V, Probe.Domain.intersect_params(V.S.Context),
                               Number)};
      B.branch(V.contains(Probe.Domain, P.At), [&] {
        Value *Holds =
            B.CreateFreeze(Instance(V, Mem, Probe, P).evaluate(Probe.Value));
        B.CreateStore(
            B.plus(B.CreateLoad(B.getInt64Ty(), Balance),
                   B.pick(Holds, B.index(LeastShare - 1), B.index(-1))),
            Balance);
      });
    });
    Dense =
        B.both(Dense, B.CreateIsNotNeg(B.CreateLoad(B.getInt64Ty(), Balance)));
  }
  return Dense;
}

} // namespace polyloom
