// The Guard's check that no written array overlaps another, pair by pair. It
// compares ranges of addresses, and looks at elements only if those overlap.

#include "Guard.h"

#include "polyloom/Emit/EmbeddedRuntime.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace polyloom {

/// Whether \p Holds for the bytes from each base of \p X to each of \p Y.
Value *Guard::forGaps(unsigned X, unsigned Y,
                      function_ref<Value *(Value *)> Holds) {
  Value *All = B.getTrue();
  for (unsigned P : S.Arrays[X].Bases)
    for (unsigned Q : S.Arrays[Y].Bases)
      if (X != Y || P < Q)
        All = B.both(All, Holds(B.minus(V.number(Q), V.number(P))));
  return All;
}

/// Whether the addresses of an array can be compared as 64-bit numbers.
Value *Guard::isAddressable(unsigned Id) {
  Value *All = B.getTrue();
  if (B.module().getDataLayout().getPointerSizeInBits() < 64)
    for (unsigned P : S.Arrays[Id].Bases)
      for (Value *End : {Sizes.at(Id).Low, Sizes.at(Id).High})
        All = B.both(All, B.CreateICmpULE(B.plus(V.number(P), End),
                                          B.index(UINT32_MAX)));
  return All;
}

/// Whether the two may be told apart by their elements. A GPU copies whole
/// ranges, and -polyloom-verify those that are written.
bool Guard::mayInterleave(unsigned X, unsigned Y) const {
  return !Opts.offloads() && !(Opts.Verify && S.Arrays[Y].Written) &&
         std::max(Sizes.at(X).Lengths.size(), Sizes.at(Y).Lengths.size()) > 1;
}

/// An array as Combs.c of the embedded runtime takes it.
Value *Guard::combOf(unsigned Id) {
  const Measures &M = Sizes.at(Id);
  SmallVector<Value *> Fields = {M.Low,
                                 V.polynomial(S.Arrays[Id].Strides.back()),
                                 B.index(int64_t(M.Lengths.size()))};
  for (auto [Length, Reach] : zip(M.Lengths, M.Reaches))
    Fields.append({Length, Reach});
  Value *Comb = B.slot(B.getInt64Ty(), Fields.size());
  for (auto [Index, Field] : enumerate(Fields))
    B.CreateStore(Field, B.CreateConstGEP1_64(B.getInt64Ty(), Comb, Index));
  return Comb;
}

/// Whether equal subscripts name the same cell of both.
Value *Guard::areSame(unsigned X, unsigned Y) {
  const Array &A = S.Arrays[X], &C = S.Arrays[Y];
  Value *All = forGaps(X, Y, [&](Value *Gap) {
    return B.CreateICmpEQ(Gap, V.polynomial(A.Offset - C.Offset));
  });
  for (auto [Own, Other] : zip(A.Strides, C.Strides))
    All = B.both(All, B.CreateIsNull(V.polynomial(Own - Other)));
  return All;
}

void Guard::checkPairs() {
  struct Doubt {
    unsigned X, Y;
    Value *Passes;
    std::string Reason;
  };
  std::vector<Doubt> Doubts;
  Value *AllPass = B.getTrue();
  for (const auto &[X, Written] : Sizes)
    for (const auto &[Y, Other] : Sizes) {
      const Array &A = S.Arrays[X], &C = S.Arrays[Y];
      if (!A.Written || (C.Written && Y < X) || is_contained(A.Apart, Y) ||
          A.K == Array::Rows || C.K == Array::Rows ||
          (X == Y && A.Bases.size() == 1))
        continue;
      Value *Apart = forGaps(X, Y, [&, &M = Written, &N = Other](Value *Gap) {
        Value *Above = B.atMost(M.High, B.plus(Gap, N.Low));
        return B.either(Above, B.atMost(B.plus(Gap, N.High), M.Low));
      });
      if (is_contained(A.MayEqual, Y))
        Apart = B.either(Apart, areSame(X, Y));
      Apart = B.both(Apart, isAddressable(X));
      Apart = B.both(Apart, isAddressable(Y));
      Value *Passes =
          B.either(B.CreateIsNull(B.least(Written.Rows, Other.Rows)), Apart);
      std::string Reason = X == Y ? "the buffers " + A.Name + " overlap"
                                  : A.Name + " and " + C.Name + " overlap";
      if (!mayInterleave(X, Y)) {
        require(Passes, Reason);
        continue;
      }
      Doubts.push_back({X, Y, Passes, Reason});
      AllPass = B.both(AllPass, Passes);
    }
  if (Doubts.empty())
    return;

  require(B.getTrue(), "a size is too large");
  auto CheckElements = [&] {
    std::map<unsigned, Value *> Combs;
    for (const Doubt &D : Doubts) {
      Value *Apart = B.getTrue();
      for (unsigned Id : {D.X, D.Y}) {
        if (!Combs.count(Id))
          Combs[Id] = combOf(Id);
        Apart = B.both(Apart, isAddressable(Id));
      }
      Apart = B.both(Apart, forGaps(D.X, D.Y, [&](Value *Gap) {
                       return callShared(B, "areCombsApart", B.getInt1Ty(),
                                         {Combs[D.X], Combs[D.Y], Gap});
                     }));
      require(B.either(D.Passes, Apart), D.Reason);
    }
    return SmallVector<Value *>();
  };
  B.choose(
      B.CreateNot(AllPass), CheckElements,
      [] { return SmallVector<Value *>(); },
      /*Rarely=*/true);
}

} // namespace polyloom
