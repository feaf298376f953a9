#include "polyloom/Model/Dependences.h"

#include "polyloom/Model/Effects.h"
#include "polyloom/Model/LongBodies.h"
#include "polyloom/Model/Reductions.h"

#include "llvm/Support/raw_ostream.h"

#include <map>

using namespace llvm;

namespace polyloom {

/// Even a dependence that isl need not work out is followed by every later
/// step.
constexpr uint64_t GlancesPerPair = 1024;

namespace {

/// Relations between instances. In a long Scop, equal ones are one object, and
/// are worked out once.
class Relations {
public:
  explicit Relations(const Scop &S) : S(S) {}

  isl::map cells(const Effect &E) {
    isl::map Map = cellsOf(S, E);
    if (!isLong(S))
      return Map;
    std::vector<isl::map> &Alike = ByHash[isl_map_get_hash(Map.get())];
    for (const isl::map &Known : Alike)
      if (isl_map_plain_is_equal(Known.get(), Map.get()) == isl_bool_true)
        return Known;
    return Alike.emplace_back(Map);
  }

  /// The pairs in which \p First runs before \p Second and touches the same
  /// cell, if there are any. \p Forward says that \p First is the writer.
  std::optional<isl::map> pairs(unsigned First, unsigned Second, bool Forward,
                                const isl::map &Written, const isl::map &Used) {
    auto [Meeting, IsNew] = Meetings.try_emplace({Written.get(), Used.get()});
    Met &M = Meeting->second;
    if (IsNew) {
      M.Keys = {Written, Used};
      if (isl::map All =
              Written.intersect_params(S.Context).apply_range(Used.reverse());
          !All.is_empty())
        M.All = All;
    }
    if (!M.All)
      return std::nullopt;
    Order Key{S.Statements[First].depth(), S.Statements[Second].depth(),
              S.commonDepth(First, Second), First < Second};
    auto [Entry, IsOpen] = M.Ordered.try_emplace({Key, Forward});
    if (IsOpen) {
      if (!Orders.count(Key))
        Orders.emplace(Key, S.runsBefore(First, Second));
      isl::map Pairs =
          (Forward ? *M.All : M.All->reverse()).intersect(Orders.at(Key));
      if (!Pairs.is_empty())
        Entry->second = Pairs;
    }
    return Entry->second;
  }

private:
  /// All that Scop::runsBefore depends on.
  using Order = std::tuple<unsigned, unsigned, unsigned, bool>;
  struct Met {
    /// Held, so that no other map gets their addresses.
    std::vector<isl::map> Keys;
    std::optional<isl::map> All;
    std::map<std::pair<Order, bool>, std::optional<isl::map>> Ordered;
  };

  const Scop &S;
  std::map<uint32_t, std::vector<isl::map>> ByHash;
  std::map<std::pair<const isl_map *, const isl_map *>, Met> Meetings;
  std::map<Order, isl::map> Orders;
};

} // namespace

/// Takes the pairs out of \p D that a pragma rules out: those that are only
/// suspected, unless they lead to a later statement, as vectors keep that
/// order. Returns whether any stay.
static bool survivesPragmas(const Scop &S, Dependence &D) {
  if (!D.ArrayId || !S.Arrays[*D.ArrayId].Indirect || D.Source < D.Sink)
    return true;
  const Statement &Source = S.Statements[D.Source];
  auto IsSuspect = [&](const Access &A) {
    return A.ArrayId == D.ArrayId && A.Address;
  };
  if (none_of(Source.accesses(), IsSuspect) &&
      none_of(S.Statements[D.Sink].accesses(), IsSuspect))
    return true;
  bool Stays = true;
  for (unsigned Dim = 0; Dim < S.commonDepth(D.Source, D.Sink); ++Dim)
    if (S.Loops[Source.Loops[Dim]].Asked.IsSafe) {
      D.Pairs = D.Pairs.subtract(equated(D.Pairs, Dim))
                    .unite(equated(D.Pairs, Dim + 1))
                    .coalesce();
      Stays = !D.Pairs.is_empty();
    }
  return Stays;
}

std::vector<Dependence> computeDependences(const Scop &S) {
  std::vector<Dependence> Deps;
  Relations Known(S);
  std::map<std::optional<unsigned>, std::vector<std::pair<unsigned, isl::map>>>
      Writes;
  std::vector<std::optional<Reduction>> Folds;
  for (auto [Index, Stmt] : enumerate(S.Statements)) {
    for (const Effect &E : effectsOf(S, Index))
      if (E.writes() && (E.Cells || S.OrdersErrno))
        Writes[E.arrayId()].emplace_back(Index, Known.cells(E));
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
      isl::map Used = Known.cells(Use);
      spendOnScan(S.ctx(), Writes[Id].size() * GlancesPerPair);
      for (const auto &[Writer, Cells] : Writes[Id]) {
        bool Commutes = InPlace && Folds[Writer] && Folds[User] &&
                        Folds[Writer]->commutesWith(*Folds[User]);
        if (auto Pairs = Known.pairs(Writer, User, true, Cells, Used))
          Deps.push_back({Use.writes() ? Dependence::Output : Dependence::Flow,
                          Writer, User, Id, InPlace && Writer == User, *Pairs,
                          Commutes});
        if (Use.writes() || InPlace)
          continue;
        if (auto Pairs = Known.pairs(User, Writer, false, Cells, Used))
          Deps.push_back({Dependence::Anti, User, Writer, Id, false, *Pairs});
      }
    }
  std::vector<Dependence> Real;
  for (Dependence &D : Deps)
    if (survivesPragmas(S, D))
      Real.push_back(D);
  return Real;
}

std::string statementName(unsigned Index) {
  return "S" + std::to_string(Index);
}

isl::map namedPairs(const Dependence &D) {
  return D.Pairs.set_domain_tuple(statementName(D.Source))
      .set_range_tuple(statementName(D.Sink));
}

bool isCarried(const Scop &S, const Dependence &D, unsigned Id) {
  const Statement &Source = S.Statements[D.Source];
  unsigned Dim = find(Source.Loops, Id) - Source.Loops.begin();
  return Dim < S.commonDepth(D.Source, D.Sink) &&
         !equated(D.Pairs, Dim).is_subset(equated(D.Pairs, Dim + 1));
}

std::string describe(const Scop &S, const Dependence &D) {
  auto End = [&](unsigned Stmt, bool Writes) {
    const DebugLoc &Loc = S.Statements[Stmt].Loc;
    return (Writes ? "write" : "read") +
           (Loc && Loc.getLine() ? " in line " + std::to_string(Loc.getLine())
                                 : "");
  };
  return "the dependence on " +
         (D.ArrayId ? S.Arrays[*D.ArrayId].Name : "errno") + " from the " +
         End(D.Source, D.K != Dependence::Anti) + " to the " +
         End(D.Sink, D.K != Dependence::Flow);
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
      if (!isCarried(S, D, Id))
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
