#include "polyloom/Model/Groups.h"

using namespace llvm;

namespace polyloom {

/// The operations of a nest that may be copied for each size.
constexpr size_t MaxGroupNodes = 80;

/// Whether the last loop of \p Stmt runs from zero up to \p Parameter.
static bool visitsGroup(const Statement &Stmt, const std::string &Parameter) {
  unsigned Depth = Stmt.depth();
  if (Depth < 2)
    return false;
  isl::aff Last = dimensionOn(Stmt.Domain.space(), Depth - 1);
  return Stmt.Domain.is_equal(
      eliminated(Stmt.Domain, Depth - 1, 1)
          .intersect(whereNonNegative(Last))
          .intersect(whereNegative(isl::pw_aff(Last).sub(
              parameterOn(Last.space().domain(), Parameter)))));
}

std::optional<Groups> groupsOf(const Scop &S) {
  auto Quotient = find_if(S.Invariants, [](const Invariant &I) {
    return I.K == Invariant::Op && I.Poly.asAtom();
  });
  if (Quotient == S.Invariants.end())
    return std::nullopt;
  unsigned Size = Quotient->Poly.asAtom().value();
  size_t Index = find(S.Parameters, Monomial{Size}) - S.Parameters.begin();
  if (Index == S.Parameters.size())
    return std::nullopt;

  Groups Found{unsigned(Quotient - S.Invariants.begin()), Size,
               Scop::parameterName(Index)};
  size_t Nodes = 0;
  for (const Statement &Stmt : S.Statements) {
    // As a constant in arithmetic, it might be folded and round differently.
    if (any_of(Stmt.Nodes, [&](const Node &N) {
          return N.Affine &&
                 is_contained(parametersOf(*N.Affine), Found.Parameter);
        }))
      return std::nullopt;
    Nodes += Stmt.Nodes.size();
    if (visitsGroup(Stmt, Found.Parameter))
      Found.Loops.push_back(Stmt.Loops.back());
  }
  if (Found.Loops.empty() || Nodes > MaxGroupNodes)
    return std::nullopt;
  return Found;
}

} // namespace polyloom
