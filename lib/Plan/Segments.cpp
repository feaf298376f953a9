// Finds the statements of a BodyPlan that share a guard, and the fields of one
// structure that they move together.

#include "polyloom/Plan/BodyPlan.h"

using namespace llvm;

namespace polyloom {

/// At least this share of the cells between the first field and the last is in
/// use.
constexpr double LeastDensity = 0.5;

/// Whether the guard of \p P has the value that it had before \p Earlier ran.
static bool keepsGuard(const BodyPlan::Part &Earlier, const BodyPlan::Part &P) {
  const AccessPattern &Write = Earlier.In.Of->Accesses.back();
  return none_of(P.In.Of->Accesses, [&](const AccessPattern &Read) {
    if (Read.When != AccessPattern::InGuard || Read.ArrayId != Write.ArrayId)
      return false;
    int64_t Apart =
        BodyPlan::distanceInRow(Earlier.In, Write, P.In, Read).value_or(0);
    // Without a stride, the lanes lie in different rows.
    int64_t Stride = Read.stride(P.In.Across).value_or(0);
    return (Stride ? Apart % Stride : Apart) == 0 || Read.Cells > 1 ||
           Read.Irregular;
  });
}

void BodyPlan::findSegments() {
  size_t First = 0;
  for (auto [Index, P] : enumerate(Parts)) {
    const Part &Head = Parts[First];
    if (!P.In.Follows || P.Lanes != Head.Lanes || P.In.Turns != Head.In.Turns ||
        P.In.Of->GuardNumber != Head.In.Of->GuardNumber ||
        (P.In.Of->Guarded &&
         !all_of(
             ArrayRef(Parts).slice(First, Index - First),
             [&, &P = P](const Part &Each) { return keepsGuard(Each, P); })))
      First = Index;
    P.Segment = First;
  }
}

/// The first cells of runs of \p Length that cover \p Fields, which are sorted.
/// With \p Exactly, no run has any other cell, and some fields may be left out.
static SmallVector<int64_t, 4> runsOver(ArrayRef<int64_t> Fields,
                                        int64_t Length, bool Exactly) {
  SmallVector<int64_t, 4> Starts;
  while (!Fields.empty()) {
    size_t Count = Exactly ? 1 : Fields.size();
    while (Count < Fields.size() && Fields[Count] == Fields[Count - 1] + 1)
      ++Count;
    int64_t Latest = Fields[Count - 1] - Length + 1;
    for (int64_t Field : Fields.take_front(Latest < Fields[0] ? 0 : Count))
      if (Starts.empty() || Field >= Starts.back() + Length)
        Starts.push_back(std::min(Field, Latest));
    Fields = Fields.drop_front(Count);
  }
  return Starts;
}

std::optional<int64_t> BodyPlan::Structure::runWith(const Transfer &T) const {
  for (int64_t Start : T.Of->Writes ? Stored : Loaded)
    if (Start <= T.Ahead && T.Ahead < Start + Length)
      return Start;
  return std::nullopt;
}

/// Makes a structure of \p Members, whose Ahead are their places, if it pays.
void BodyPlan::addStructure(ArrayRef<Transfer *> Members, unsigned Lanes) {
  std::set<int64_t> Read, Written, All;
  for (const Transfer *T : Members) {
    (T->Of->Writes ? Written : Read).insert(T->Ahead);
    All.insert(T->Ahead);
  }
  const Transfer &Any = *Members[0];
  Structure New{*All.begin(), *All.rbegin() - *All.begin() + 1};
  if (All.size() < 2 || New.Cells > MaxStructureCells ||
      double(All.size()) < LeastDensity * double(New.Cells) ||
      (Any.Stride && std::abs(Any.Stride) < New.Cells && !Written.empty()))
    return;
  New.Length = std::min<int64_t>(runLengthOf(*Any.Of, Lanes),
                                 int64_t(bit_floor(All.size())));
  New.Loaded = runsOver(to_vector(Read), New.Length, false);
  New.Stored = runsOver(to_vector(Written), New.Length, true);
  if (New.Length < 2 || (New.Loaded.empty() && New.Stored.empty()))
    return;
  for (Transfer *T : Members) {
    T->K = Transfer::Field;
    T->Row = Structures.size();
  }
  Structures.push_back(New);
}

void BodyPlan::findStructures(const Scop &S, MutableArrayRef<Part> Segment) {
  struct Group {
    const Member *By;
    SmallVector<Transfer *, 8> Members;
  };
  SmallVector<Group, 4> Groups;
  // Stores are held back, so a written array must be touched in no other way.
  std::set<unsigned> Written, Unfit;
  for (Part &P : Segment) {
    Written.insert(P.In.Of->Accesses.back().ArrayId);
    for (Transfer &T : P.Transfers) {
      const AccessPattern &A = *T.Of;
      Array::Kind Kind = S.Arrays[A.ArrayId].K;
      if (A.When == AccessPattern::InGuard)
        continue;
      if ((T.K != Transfer::Gathered && T.K != Transfer::Interleaved) ||
          A.When == AccessPattern::Lazily || A.Cells > 1 || A.Offsets.empty() ||
          Kind == Array::Temporary || T.InRegisters ||
          (Kind == Array::Rows && P.In.Of->Guarded) || (A.Listed && A.Writes)) {
        Unfit.insert(A.ArrayId);
        continue;
      }
      auto *Same = find_if(Groups, [&](const Group &G) {
        return distanceInRow(P.In, A, *G.By, *G.Members[0]->Of);
      });
      if (Same == Groups.end()) {
        if (any_of(Groups, [&](const Group &G) {
              return G.Members[0]->Of->ArrayId == A.ArrayId;
            }))
          Unfit.insert(A.ArrayId);
        Same = &Groups.emplace_back(Group{&P.In});
      }
      T.Ahead = A.Offsets.back();
      Same->Members.push_back(&T);
    }
  }
  for (const Group &G : Groups)
    if (unsigned Id = G.Members[0]->Of->ArrayId;
        !(Unfit.count(Id) && Written.count(Id)) &&
        any_of(G.Members,
               [](const Transfer *T) { return T->K == Transfer::Gathered; }))
      addStructure(G.Members, Segment[0].Lanes);
}

} // namespace polyloom
