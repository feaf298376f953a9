// A loop over the fields of a structure is short and of a fixed length. Where
// other statements name fields one by one, or a condition skips the structure,
// only a body without such loops can move whole structures through the lanes.

#include "Steps.h"

#include <map>

#include "polyloom/Support/Versions.h"

using namespace llvm;

namespace polyloom {

/// The most fields of a structure, and the most nodes that a body may get.
constexpr int64_t MaxFields = 32;
constexpr size_t MaxUnrolledNodes = 4000;

/// The first and last value of the last iterator of \p Stmt, if they are few
/// and always the same.
static std::optional<std::pair<int64_t, int64_t>>
fixedRangeOf(const Statement &Stmt) {
  isl::val First = Stmt.Domain.dim_min_val(int(Stmt.depth()) - 1);
  isl::val Last = Stmt.Domain.dim_max_val(int(Stmt.depth()) - 1);
  if (!First.is_int() || !Last.is_int() || Last.sub(First).ge(MaxFields))
    return std::nullopt;
  return std::pair(toInt(First), toInt(Last));
}

/// Whether the last loop of \p Stmt takes \p A over the fields of a structure,
/// and the one before from structure to structure.
static bool walksFields(const Scop &S, const Statement &Stmt, const Access &A) {
  ArrayRef<Polynomial> Strides = S.Arrays[A.ArrayId].Strides;
  unsigned Last = Stmt.depth() - 1;
  return Strides.size() > 1 && A.isAffine() &&
         Strides.end()[-2].asConstant().value_or(INT64_MAX) <=
             MaxFields * Strides.back().coefficient({}) &&
         iteratorsOf({0, {A.Subscripts.back()}}, Last + 1) == 1U << Last &&
         involves(A.Subscripts.end()[-2], Last - 1);
}

/// Whether the inner loops of \p Body, all statements of a loop at \p Depth,
/// are to be unrolled.
static bool isWorthUnrolling(const Scop &S, ArrayRef<Statement> Body,
                             unsigned Depth) {
  auto IsHeldUp = [&](const Statement &Stmt) {
    const Access &Cell = Stmt.Write;
    return Stmt.depth() == Depth + 1 && walksFields(S, Stmt, Cell) &&
           (Stmt.skip() || any_of(Body, [&](const Statement &Other) {
              return Other.depth() == Depth && touches(Other, Cell.ArrayId);
            }));
  };
  if (none_of(Body, IsHeldUp))
    return false;
  size_t Nodes = 0;
  for (const Statement &Stmt : Body) {
    if (Stmt.depth() == Depth)
      continue;
    auto Range = fixedRangeOf(Stmt);
    if (Stmt.depth() > Depth + 1 || !Range)
      return false;
    Nodes += Stmt.Nodes.size() * (Range->second - Range->first + 1);
  }
  return Nodes <= MaxUnrolledNodes;
}

/// \p Stmt where its last iterator is \p Value.
static Statement instanceAt(const Scop &S, Statement Stmt, int64_t Value) {
  unsigned Depth = Stmt.depth() - 1;
  isl::space Space = setSpace(S.ctx(), Depth);
  SmallVector<isl::aff> Old;
  for (unsigned Dim = 0; Dim < Depth; ++Dim)
    Old.push_back(dimensionOn(Space, Dim));
  Old.push_back(constantOn(Space, Value));
  Stmt.substitute(tupleOf(Space, Old));
  Stmt.Loops.pop_back();
  for (Access &A : Stmt.accesses())
    if (S.Arrays[A.ArrayId].Depth > Depth)
      A.Subscripts.erase(A.Subscripts.begin() + Depth);
  return Stmt;
}

/// Appends to \p All the iterations of \p Loop, the statements of one.
static void unrollInto(std::vector<Statement> &All, Scop &S,
                       ArrayRef<Statement> Loop) {
  std::map<int64_t, std::vector<Statement>> Iterations;
  for (const Statement &Stmt : Loop)
    for (auto [Value, Last] = fixedRangeOf(Stmt).value(); Value <= Last;
         ++Value)
      if (Statement One = instanceAt(S, Stmt, Value); !One.Domain.is_empty())
        Iterations[Value].emplace_back(One).Id = S.newStatementId();
  for (const std::vector<Statement> &Each : make_second_range(Iterations))
    append_range(All, Each);
  for (const Statement &Stmt : Loop)
    for (const Access &A : Stmt.accesses())
      S.Arrays[A.ArrayId].Depth =
          std::min(S.Arrays[A.ArrayId].Depth, Stmt.depth() - 1);
}

bool unrollFields(Scop &S) {
  std::vector<Statement> All;
  bool Changed = false;
  for (ArrayRef Rest(S.Statements); !Rest.empty();) {
    ArrayRef<unsigned> Loops = Rest[0].Loops;
    // The body of the innermost loop around it, or of the one around that.
    ArrayRef<Statement> Body;
    size_t Depth = Loops.size();
    for (; Depth && Depth + 1 >= Loops.size(); --Depth) {
      auto IsInside = [&](const Statement &Stmt) {
        return Stmt.depth() >= Depth &&
               Stmt.Loops[Depth - 1] == Loops[Depth - 1];
      };
      if ((All.empty() || !IsInside(All.back())) &&
          isWorthUnrolling(S, Rest.take_while(IsInside), Depth)) {
        Body = Rest.take_while(IsInside);
        break;
      }
    }
    if (Body.empty())
      All.push_back(Rest.front());
    Changed |= !Body.empty();
    Rest = Rest.drop_front(std::max<size_t>(Body.size(), 1));
    while (!Body.empty()) {
      ArrayRef<Statement> Same = Body.take_while(
          [&](const Statement &Stmt) { return Stmt.Loops == Body[0].Loops; });
      if (Same[0].depth() == Depth)
        append_range(All, Same);
      else
        unrollInto(All, S, Same);
      Body = Body.drop_front(Same.size());
    }
  }
  if (Changed)
    S.Statements = std::move(All);
  return Changed;
}

} // namespace polyloom
