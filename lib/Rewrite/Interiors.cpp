// The interior of a statement is the bulk of its domain, where subscripts that
// clamp, wrap or follow a table that counts up are plain. It is only marked
// here, and split off when the loops are generated. Splitting the statement
// would give the search one more for each border and corner, all to be kept in
// the same tiles, and JScop 1 files name it whole.

#include "Steps.h"
#include "polyloom/Model/Sizes.h"

using namespace llvm;

namespace polyloom {

bool findInteriors(Scop &S) {
  bool Changed = false;
  for (Statement &Stmt : S.Statements) {
    SmallVector<isl::pw_aff> Cased;
    for (const Access &A : Stmt.accesses())
      for (const isl::pw_aff &Subscript : drop_begin(
               A.Subscripts, S.Arrays[A.ArrayId].K == Array::Alternating))
        if (Subscript.n_piece() > 1)
          Cased.push_back(Subscript);
    std::optional<Middle> M = Cased.empty()
                                  ? std::nullopt
                                  : middleOf(Stmt.Domain.intersect_params(
                                        sampleParameters(S, UsualLength)));
    isl::set Interior = Stmt.Domain.space().universe_set();
    for (const Node &N : Stmt.Nodes)
      if (const isl::set *Run = Stmt.straightRun(N))
        Interior = Interior.intersect(*Run);
    for (const isl::pw_aff &Subscript : Cased)
      for (const Piece &P : piecesOf(Subscript))
        for (const isl::basic_set &Part : disjunctsOf(P.Where))
          if (M && !isl::set(Part).involves_locals() &&
              !M->Point.is_disjoint(Part))
            Interior = Interior.intersect(Part);
    if (!isl_set_plain_is_universe(Interior.get()) &&
        !Stmt.Domain.is_subset(Interior)) {
      Stmt.Interior = Interior;
      Changed = true;
    }
  }
  return Changed;
}

} // namespace polyloom
