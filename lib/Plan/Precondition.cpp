#include "polyloom/Plan/Precondition.h"

#include "polyloom/Model/Sizes.h"

using namespace llvm;

namespace polyloom {

SizeTest::Extent::Extent(const Scop &S, unsigned Stmt, unsigned Dims,
                         int64_t Most)
    : Count(tripCount(S, Stmt, countr_zero(Dims))), Stmt(Stmt), Dims(Dims),
      Most(Most) {
  while (Dims &= Dims - 1)
    Count = Count.add(tripCount(S, Stmt, countr_zero(Dims)));
  if (Most)
    Count = Count.min(constantOn(Count.domain().space(), Most));
}

} // namespace polyloom
