#include "polyloom/Normalize/Normalize.h"

using namespace llvm;

namespace polyloom {

/// How far past its pivot the innermost iterator of \p Stmt is, if it has one.
static std::optional<isl::aff> distanceToPivot(const Statement &Stmt) {
  unsigned Dim = Stmt.depth() - 1;
  const Access &Write = Stmt.Write;
  for (const Access &Read : Stmt.Reads) {
    if (Read.ArrayId != Write.ArrayId ||
        iteratorsOf(Read, Stmt.depth()) >> Dim & 1)
      continue;
    for (auto [Written, Used] : zip(Write.Subscripts, Read.Subscripts)) {
      isl::pw_aff Gap = Written.sub(Used);
      if (!Gap.isa_aff() || Gap.involves_locals() ||
          coefficientOf(Gap.as_aff(), isl_dim_in, Dim) != 1)
        continue;
      bool Hits =
          !Stmt.relation(Read).intersect(Stmt.relation(Write)).is_empty();
      if (Hits && !Stmt.Domain.is_disjoint(whereNegative(Gap)) &&
          !Stmt.Domain.is_disjoint(whereNegative(Gap.neg())))
        return Gap.as_aff();
    }
  }
  return std::nullopt;
}

void splitAtPivots(Scop &S) {
  for (unsigned Index = S.Statements.size(); Index-- > 0;) {
    Statement Whole = S.Statements[Index];
    auto SharesLoop = [&](const Statement &Other) {
      return is_contained(Other.Loops, Whole.Loops.back());
    };
    if (Whole.depth() < 2 || count_if(S.Statements, SharesLoop) > 1)
      continue;
    std::optional<isl::aff> Distance = distanceToPivot(Whole);
    if (!Distance)
      continue;
    auto At = S.Statements.erase(S.Statements.begin() + Index);
    for (const isl::set &Side : {whereNegative(*Distance), whereZero(*Distance),
                                 whereNegative(Distance->neg())}) {
      At = S.Statements.insert(At, Whole);
      At->Domain = Whole.Domain.intersect(Side).coalesce();
      At->Loops.back() = S.Loops.size();
      S.Loops.push_back(SourceLoop(S.Loops[Whole.Loops.back()]));
      S.Loops.back().IsPart = true;
      ++At;
    }
  }
}

} // namespace polyloom
