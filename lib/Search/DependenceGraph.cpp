#include "DependenceGraph.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace polyloom {

DependenceGraph::DependenceGraph(ArrayRef<Dependence> Deps) {
  std::map<const isl_map *, SmallVector<unsigned, 2>> Known;
  for (const Dependence &D : Deps) {
    auto [Parts, IsNew] = Known.try_emplace(D.Pairs.get());
    if (IsNew)
      for (const isl::basic_set &Part : disjunctsOf(D.Pairs.wrap()))
        if (!Part.is_empty()) {
          Parts->second.push_back(Shapes.size());
          Shapes.emplace_back(Part);
        }
    for (unsigned Shape : Parts->second) {
      Initial.push_back(Pieces.size());
      Pieces.push_back({&D, Shape});
    }
  }
}

DependenceGraph::Query DependenceGraph::query(unsigned Id,
                                              const Position &Source,
                                              const Position &Sink,
                                              int64_t Sign,
                                              int64_t Constant) const {
  Query Q{Pieces[Id].Shape, {}};
  for (int64_t Factor : Source.Factors)
    Q.second.push_back(-Sign * Factor);
  for (int64_t Factor : Sink.Factors)
    Q.second.push_back(Sign * Factor);
  Q.second.push_back(Constant);
  return Q;
}

isl::aff DependenceGraph::functionOf(const Query &Q) const {
  Position P{SmallVector<int64_t, 4>(drop_end(Q.second)), Q.second.back()};
  return P.on(Shapes[Q.first].space());
}

int64_t DependenceGraph::minimum(const Query &Q) {
  if (auto Known = Minima.find(Q); Known != Minima.end())
    return Known->second;
  std::optional<int64_t> Least = minimumOn(Shapes[Q.first], functionOf(Q));
  return Minima[Q] = std::clamp(Least.value_or(-Far), -Far, Far);
}

int64_t DependenceGraph::least(unsigned Id, const Position &Source,
                               const Position &Sink) {
  return minimum(query(Id, Source, Sink, 1, 0));
}

int64_t DependenceGraph::most(unsigned Id, const Position &Source,
                              const Position &Sink) {
  return -minimum(query(Id, Source, Sink, -1, 0));
}

bool DependenceGraph::isLevel(unsigned Id, const Axis &A) {
  const Position &From = A.At.at((*this)[Id].Source);
  const Position &To = A.At.at((*this)[Id].Sink);
  return least(Id, From, To) == From.Shift - To.Shift &&
         most(Id, From, To) == From.Shift - To.Shift;
}

EdgeIds DependenceGraph::within(ArrayRef<unsigned> Ids, const Axis &A) {
  EdgeIds Left;
  for (unsigned Id : Ids) {
    const Position &From = A.At.at((*this)[Id].Source);
    const Position &To = A.At.at((*this)[Id].Sink);
    if (least(Id, From, To) > From.Shift - To.Shift)
      continue;
    if (isLevel(Id, A)) {
      Left.push_back(Id);
      continue;
    }
    Query Q = query(Id, From, To, 1, To.Shift - From.Shift);
    if (!Slices.count(Q)) {
      isl::set Slice = Shapes[Q.first].intersect(whereZero(functionOf(Q)));
      bool Empty = Slice.is_empty();
      Slices[Q] = Empty ? std::nullopt : std::optional<unsigned>(Shapes.size());
      if (!Empty)
        Shapes.push_back(Slice);
    }
    if (std::optional<unsigned> Shape = Slices[Q]) {
      auto [Slice, IsNew] = Sliced.try_emplace({Id, *Shape}, Pieces.size());
      if (IsNew)
        Pieces.push_back({Pieces[Id].Of, *Shape});
      Left.push_back(Slice->second);
    }
  }
  return Left;
}

EdgeIds DependenceGraph::among(ArrayRef<unsigned> Ids,
                               ArrayRef<unsigned> Stmts) const {
  SmallDenseSet<unsigned, 16> Members(Stmts.begin(), Stmts.end());
  return EdgeIds(make_filter_range(Ids, [&](unsigned Id) {
    return Members.contains((*this)[Id].Source) &&
           Members.contains((*this)[Id].Sink);
  }));
}

std::vector<SmallVector<unsigned>>
DependenceGraph::components(ArrayRef<unsigned> Ids, ArrayRef<unsigned> Stmts,
                            ArrayRef<unsigned> Fates) const {
  std::vector<SmallVector<unsigned>> Groups;
  SmallDenseMap<unsigned, unsigned, 16> GroupOf;
  auto FateOf = [&](unsigned Stmt) {
    return Fates.empty() ? Stmt : Fates[Stmt];
  };
  for (unsigned Stmt : Stmts) {
    auto [Entry, IsNew] = GroupOf.try_emplace(FateOf(Stmt), Groups.size());
    if (IsNew)
      Groups.emplace_back();
    Groups[Entry->second].push_back(Stmt);
  }
  size_t Count = Groups.size();
  auto IndexOf = [&](unsigned Stmt) { return GroupOf.at(FateOf(Stmt)); };
  std::vector<BitVector> Before(Count, BitVector(Count));
  for (unsigned Id : Ids)
    if (!(*this)[Id].Commutes)
      Before[IndexOf((*this)[Id].Sink)].set(IndexOf((*this)[Id].Source));
  for (size_t Via = 0; Via < Count; ++Via) {
    Before[Via].set(Via);
    for (BitVector &Row : Before)
      if (Row.test(Via))
        Row |= Before[Via];
  }

  std::vector<SmallVector<unsigned>> Result;
  for (BitVector Left(Count, true); Left.any();)
    for (unsigned First : Left.set_bits()) {
      BitVector Open = Before[First];
      Open &= Left;
      if (!all_of(Open.set_bits(),
                  [&](unsigned Other) { return Before[Other].test(First); }))
        continue;
      Result.emplace_back();
      for (unsigned Index : Open.set_bits())
        Result.back().append(Groups[Index]);
      Left.reset(Open);
      break;
    }
  return Result;
}

} // namespace polyloom
