#include "polyloom/Plan/Threading.h"

using namespace llvm;

namespace polyloom {

std::optional<Sharing::Slope> Sharing::slope() const {
  if (Axes.size() != 3)
    return std::nullopt;
  int64_t Factor = 0;
  for (const auto &[Stmt, T] : Axes[0].At)
    if (T.Dim)
      Factor = Axes[1].At.at(Stmt).Factors[*T.Dim] +
               Axes[2].At.at(Stmt).Factors[*T.Dim];
  Slope Result{Factor, INT64_MAX, INT64_MIN};
  for (const auto &[Stmt, T] : Axes[0].At) {
    const Position &U = Axes[1].At.at(Stmt), &V = Axes[2].At.at(Stmt);
    for (auto [X, Y, Z] : zip(T.Factors, U.Factors, V.Factors))
      if (Factor < 1 || Y + Z != Factor * X)
        return std::nullopt;
    int64_t Rest = U.Shift + V.Shift - Factor * T.Shift;
    Result.Low = std::min(Result.Low, Rest);
    Result.High = std::max(Result.High, Rest);
  }
  return Result;
}

const Sharing *Threading::sharingOf(const ScheduleNode &N) const {
  auto Found = Shared.find(&N);
  return Found == Shared.end() ? nullptr : &Found->second;
}

bool Threading::reaches(const ScheduleNode &N) const {
  return Shared.count(&N) ||
         any_of(N.Children, [&](const ScheduleTree &C) { return reaches(*C); });
}

bool Threading::isPrivate(const Storage &Place) const {
  return any_of(make_first_range(Shared), [&](const ScheduleNode *N) {
    return N->contains(Place.Scope);
  });
}

std::string boxFirstName(unsigned Index) {
  return "first" + std::to_string(Index);
}

std::string boxLastName(unsigned Index) {
  return "last" + std::to_string(Index);
}

isl::set inBox(const isl::set &Set, unsigned Stmt, const Sharing &How) {
  isl::set Inside = Set;
  for (auto [Index, A] : enumerate(How.Axes)) {
    isl::pw_aff At = A.At.at(Stmt).on(Set.space());
    Inside =
        Inside
            .intersect(At.ge_set(parameterOn(Set.space(), boxFirstName(Index))))
            .intersect(At.le_set(parameterOn(Set.space(), boxLastName(Index))));
  }
  return Inside;
}

} // namespace polyloom
