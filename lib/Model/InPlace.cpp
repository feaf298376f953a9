#include "polyloom/Model/InPlace.h"

#include "polyloom/Model/Effects.h"

using namespace llvm;

namespace polyloom {

/// Whether \p From could be \p To, subscript for subscript.
static bool areAlike(const Array &From, const Array &To) {
  return From.K == Array::Memory && To.K == Array::Memory && To.Written &&
         !From.Written && !From.Hoisted && !From.Indirect && !To.Indirect &&
         From.Strides.size() == To.Strides.size() &&
         From.Strides.back() == To.Strides.back();
}

/// Whether no cell of \p From is read once that of \p To has been written.
static bool readsFirst(const Scop &S, unsigned From, unsigned To) {
  for (const Effect &Read : readsOf(S, From))
    for (const Effect &Write : writesTo(S, To))
      if (!conflictsOf(S, Write, Read).is_empty())
        return false;
  return true;
}

/// The guard tells cells apart only within the extent of a written array.
static bool readsWithin(const Scop &S, unsigned From, unsigned To) {
  for (const Effect &Read : readsOf(S, From)) {
    isl::set Left = cellsOf(S, Read).range().intersect_params(S.Context);
    for (const Effect &Write : writesTo(S, To))
      Left = Left.subtract(cellsOf(S, Write).range());
    if (!Left.is_empty())
      return false;
  }
  return true;
}

/// Whether chains of \p Deps order all \p Pairs from the statement \p First to
/// \p Last. Only the chains that go down the statements are followed.
static bool areChained(const isl::map &Pairs, unsigned First, unsigned Last,
                       ArrayRef<Dependence> Deps) {
  if (Pairs.is_empty())
    return true;
  std::map<unsigned, isl::map> Reached;
  for (unsigned Sink = First; Sink <= Last; ++Sink)
    for (const Dependence &D : Deps) {
      auto Before = Reached.find(D.Source);
      if (D.Sink != Sink || D.Commutes ||
          (D.Source != First && (D.Source >= Sink || Before == Reached.end())))
        continue;
      isl::map Chain =
          D.Source == First ? D.Pairs : Before->second.apply_range(D.Pairs);
      if (auto [Known, New] = Reached.try_emplace(Sink, Chain); !New)
        Known->second = Known->second.unite(Chain).coalesce();
    }
  return Reached.count(Last) && Pairs.is_subset(Reached.at(Last));
}

static bool staysFirst(const Scop &S, unsigned From, unsigned To,
                       ArrayRef<Dependence> Deps) {
  for (const Effect &Read : readsOf(S, From))
    for (const Effect &Write : writesTo(S, To))
      if (!areChained(conflictsOf(S, Read, Write), Read.Stmt, Write.Stmt, Deps))
        return false;
  return true;
}

void allowInPlace(Scop &S, const Scop &Source, ArrayRef<Dependence> Deps) {
  if (needsRowCheck(S))
    return;
  for (auto [To, Written] : enumerate(Source.Arrays))
    for (auto [From, Read] : enumerate(Source.Arrays))
      if (areAlike(Read, Written) && !is_contained(Written.Apart, From) &&
          readsFirst(Source, From, To) && readsWithin(Source, From, To) &&
          readsFirst(S, From, To) && staysFirst(S, From, To, Deps))
        S.Arrays[To].MayEqual.push_back(From);
}

} // namespace polyloom
