#include "polyloom/Model/Dependences.h"

#include "polyloom/Model/Effects.h"
#include "polyloom/Model/Reductions.h"

#include "llvm/Support/raw_ostream.h"

#include <map>

using namespace llvm;

namespace polyloom {

std::vector<Dependence> computeDependences(const Scop &S) {
  std::vector<Dependence> Deps;
  std::map<std::pair<unsigned, unsigned>, std::optional<isl::map>> Orders;
  auto Add = [&](Dependence D) {
    std::optional<isl::map> &Order = Orders[{D.Source, D.Sink}];
    if (!Order)
      Order = S.runsBefore(D.Source, D.Sink);
    D.Pairs = D.Pairs.intersect(*Order);
    if (!D.Pairs.is_empty())
      Deps.push_back(D);
  };
  std::map<std::optional<unsigned>, std::vector<std::pair<unsigned, isl::map>>>
      Writes;
  std::vector<std::optional<Reduction>> Folds;
  for (auto [Index, Stmt] : enumerate(S.Statements)) {
    for (const Effect &E : effectsOf(S, Index))
      if (E.writes() && (E.Cells || S.OrdersErrno))
        Writes[E.arrayId()].emplace_back(
            Index, cellsOf(S, E).intersect_params(S.Context));
    Folds.push_back(reductionOf(Stmt));
  }

  for (auto [Index, Stmt] : enumerate(S.Statements))
    for (const Effect &Use : effectsOf(S, Index)) {
      // The read of an update in place conflicts with all that its write does.
      std::optional<unsigned> Id = Use.arrayId();
      if (!Writes.count(Id) || (Id && Use.writes() && Stmt.updatesInPlace()))
        continue;
      bool InPlace = !Use.writes() && Stmt.sameCells(*Use.Cells, Stmt.Write);
      unsigned User = Use.Stmt;
      isl::map Users = cellsOf(S, Use).reverse();
      for (const auto &[Writer, Cells] : Writes[Id]) {
        isl::map Touching = Cells.apply_range(Users);
        if (Touching.is_empty())
          continue;
        bool Commutes = InPlace && Folds[Writer] && Folds[User] &&
                        Folds[Writer]->commutesWith(*Folds[User]);
        Add({Use.writes() ? Dependence::Output : Dependence::Flow, Writer, User,
             Id, InPlace && Writer == User, Touching, Commutes});
        if (!Use.writes() && !InPlace)
          Add({Dependence::Anti, User, Writer, Id, false, Touching.reverse()});
      }
    }
  return Deps;
}

std::string statementName(unsigned Index) {
  return "S" + std::to_string(Index);
}

isl::map namedPairs(const Dependence &D) {
  return D.Pairs.set_domain_tuple(statementName(D.Source))
      .set_range_tuple(statementName(D.Sink));
}

void printDependences(const Scop &S, ArrayRef<Dependence> Deps,
                      raw_ostream &OS) {
  static const char *const Kinds[] = {"flow", "anti", "output"};
  for (const Dependence &D : Deps)
    OS << "  " << Kinds[D.K] << " on "
       << (D.ArrayId ? S.Arrays[*D.ArrayId].Name : "errno") << ": "
       << toString(namedPairs(D).gist_params(S.Context).coalesce()) << "\n";

  for (auto [Id, L] : enumerate(S.Loops)) {
    bool Used = any_of(S.Statements, [Id = Id](const Statement &Stmt) {
      return is_contained(Stmt.Loops, Id);
    });
    bool Carries = false, OnlyAccumulates = true, Reorderable = true;
    for (const Dependence &D : Deps) {
      const Statement &Source = S.Statements[D.Source];
      unsigned Dim = find(Source.Loops, Id) - Source.Loops.begin();
      if (Dim >= S.commonDepth(D.Source, D.Sink) ||
          equated(D.Pairs, Dim).is_subset(equated(D.Pairs, Dim + 1)))
        continue;
      Carries = true;
      OnlyAccumulates &= D.Accumulates;
      Reorderable &= D.Commutes;
    }
    if (Used)
      OS << "  loop " << L.Name << ": "
         << (!Carries           ? "parallel"
             : !OnlyAccumulates ? "serial"
             : Reorderable      ? "reduction"
                                : "ordered reduction")
         << "\n";
  }
}

} // namespace polyloom
