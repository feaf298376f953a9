#include "Fields.h"

using namespace llvm;

namespace polyloom {

Fields::Open &Fields::open(const BodyPlan::Transfer &How,
                           const LaneCells &Cells) {
  const Access &A = Cells.Of;
  auto [Entry, IsNew] = All.try_emplace({How.Row, Cells.First.Lanes.back()},
                                        Open{{B, Mem, A, !Cells.Mask}});
  const BodyPlan::Structure &Shape = Plan.Structures[How.Row];
  for (unsigned Lane = 0; IsNew && Lane < Cells.Lanes; ++Lane) {
    Value *Start = B.CreateGEP(A.Ty, Cells.AddressOf(Lane, false),
                               B.index(Shape.First - How.Ahead));
    if (Cells.Mask)
      Start = Mem.ifActive(B.CreateExtractElement(Cells.Mask, Lane), Start,
                           Shape.Cells);
    Entry->second.Starts.push_back(Start);
  }
  return Entry->second;
}

SmallVector<Value *, 8> Fields::startsOf(const Open &Of, int64_t Cells) {
  return to_vector<8>(map_range(Of.Starts, [&](Value *Start) {
    return B.CreateGEP(Of.Mover.Of.Ty, Start, B.index(Cells));
  }));
}

Value *Fields::load(const BodyPlan::Transfer &How, const LaneCells &Cells) {
  Open &Of = open(How, Cells);
  const BodyPlan::Structure &Shape = Plan.Structures[How.Row];
  if (!Of.Known.count(How.Ahead)) {
    std::optional<int64_t> Run = Shape.runWith(How);
    int64_t First = Run.value_or(How.Ahead);
    for (auto [Index, Vector] : enumerate(Of.Mover.load(
             startsOf(Of, First - Shape.First), Run ? Shape.Length : 1)))
      Of.Known.try_emplace(First + int64_t(Index), Vector);
  }
  return Of.Known[How.Ahead];
}

void Fields::store(const BodyPlan::Transfer &How, const LaneCells &Cells,
                   Value *Stored) {
  Open &Of = open(How, Cells);
  Of.Known[How.Ahead] = Stored;
  Of.Changed.insert(How.Ahead);
}

void Fields::flush() {
  for (auto &[Key, Of] : All) {
    const BodyPlan::Structure &Shape = Plan.Structures[Key.first];
    auto Store = [&, &Of = Of](int64_t First, int64_t Length) {
      SmallVector<Value *, 8> Vectors;
      for (int64_t Field : seq(First, First + Length)) {
        Vectors.push_back(Of.Known.at(Field));
        Of.Changed.erase(Field);
      }
      Of.Mover.store(startsOf(Of, First - Shape.First), Vectors);
    };
    for (int64_t First : Shape.Stored)
      Store(First, Shape.Length);
    while (!Of.Changed.empty())
      Store(*Of.Changed.begin(), 1);
  }
  All.clear();
}

} // namespace polyloom
