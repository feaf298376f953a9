// Shrinks expanded temporaries back to what a schedule needs.

#include "polyloom/Plan/Storage.h"

#include "polyloom/Plan/Threading.h"

using namespace llvm;

namespace polyloom {

/// A stage with more rows in use is kept whole.
constexpr int64_t MaxRows = 32;

/// The position that all \p Users share on \p A, if it depends only on their
/// first \p Depth iterators. Then no copy lives in two steps of \p A.
static const Position *sharedPosition(const Axis &A, ArrayRef<unsigned> Users,
                                      unsigned Depth) {
  const Position &First = A.At.at(Users.front());
  for (unsigned User : Users) {
    ArrayRef<int64_t> Factors = A.At.at(User).Factors;
    if (A.At.at(User).Shift != First.Shift ||
        Factors.take_front(Depth) !=
            ArrayRef(First.Factors).take_front(Depth) ||
        any_of(Factors.drop_front(Depth), [](int64_t F) { return F != 0; }))
      return nullptr;
  }
  return &First;
}

std::vector<SmallVector<unsigned>> usersOfArrays(const Scop &S) {
  std::vector<SmallVector<unsigned>> Users(S.Arrays.size());
  for (auto [Index, Stmt] : enumerate(S.Statements))
    for (const Access &A : Stmt.accesses())
      if (Users[A.ArrayId].empty() || Users[A.ArrayId].back() != Index)
        Users[A.ArrayId].push_back(Index);
  return Users;
}

/// Adds the statements in \p N that are among \p Touching to \p Users. \p
/// Common gets the nodes that are around all of them; \p Around has those
/// around \p N.
static void findUsers(ArrayRef<unsigned> Touching, const ScheduleNode &N,
                      SmallVectorImpl<const ScheduleNode *> &Around,
                      SmallVectorImpl<unsigned> &Users,
                      SmallVectorImpl<const ScheduleNode *> &Common) {
  Around.push_back(&N);
  for (const ScheduleTree &Child : N.Children)
    if (!Child->isLeaf() || binary_search(Touching, Child->Stmt))
      findUsers(Touching, *Child, Around, Users, Common);
  if (N.isLeaf() && binary_search(Touching, N.Stmt)) {
    if (Users.empty())
      Common.assign(Around);
    Common.erase(std::mismatch(Common.begin(), Common.end(), Around.begin(),
                               Around.end())
                     .first,
                 Common.end());
    Users.push_back(N.Stmt);
  }
  Around.pop_back();
}

/// Whether the leaves \p A and \p B run side by side, below the nodes \p
/// Around.
static bool runTogether(const ScheduleNode &A, const ScheduleNode &B,
                        ArrayRef<const ScheduleNode *> Around) {
  auto Agrees = [&](const Axis &Along) {
    return Along.At.at(A.Stmt).isSameAs(Along.At.at(B.Stmt));
  };
  return A.Instances && B.Instances && A.Instances->is_equal(*B.Instances) &&
         all_of(Around,
                [&](const ScheduleNode *N) { return all_of(N->Axes, Agrees); });
}

/// The most lanes of a body below \p N that has some of \p Users, or nothing
/// unless each such body runs all of them on the same instances.
static std::optional<int64_t>
fleetingLanes(const ScheduleNode &N, const std::set<unsigned> &Users,
              SmallVector<const ScheduleNode *> Around, int64_t Lanes = 1) {
  Around.push_back(&N);
  if (N.K == ScheduleNode::RegisterTile && N.Axes.size() > 1)
    return std::nullopt;
  Lanes = N.K == ScheduleNode::RegisterTile ? N.Axes[0].Step : Lanes;
  SmallVector<const ScheduleNode *> Own;
  int64_t Most = 0;
  for (const ScheduleTree &Child : N.Children)
    if (!Child->isLeaf()) {
      std::optional<int64_t> Below =
          fleetingLanes(*Child, Users, Around, Lanes);
      if (!Below)
        return std::nullopt;
      Most = std::max(Most, *Below);
    } else if (Users.count(Child->Stmt)) {
      Own.push_back(Child.get());
    }
  if (Own.empty())
    return Most;
  auto IsUser = [&](const ScheduleNode *Leaf, unsigned Stmt) {
    return Leaf->Stmt == Stmt && Leaf->K == ScheduleNode::Leaf &&
           runTogether(*Own[0], *Leaf, Around);
  };
  return equal(Own, Users, IsUser) ? std::optional(std::max(Most, Lanes))
                                   : std::nullopt;
}

/// The rows of the stage \p ArrayId that are in use during one step of \p Loop,
/// as a power of two, or zero if they are many.
static int64_t rowsInUse(const Scop &S, unsigned ArrayId,
                         ArrayRef<unsigned> Users, const ScheduleNode &Loop) {
  if (Loop.K != ScheduleNode::Loop || Loop.Axes[0].Step > 1 || Loop.Parallel)
    return 0;
  isl::val Low = isl::val::infty(S.ctx()), High = Low.neg();
  for (unsigned User : Users) {
    const Statement &Stmt = S.Statements[User];
    for (const Access &A : Stmt.accesses()) {
      if (A.ArrayId != ArrayId)
        continue;
      isl::pw_aff Gap = A.Subscripts[S.Arrays[ArrayId].Depth].sub(
          Loop.Axes[0].At.at(User).on(Stmt.Domain.space()));
      auto [Least, Most] =
          rangeOn(Stmt.Domain.intersect_params(S.Context), Gap);
      Low = Low.min(Least);
      High = High.max(Most);
      if (isl::val Span = High.sub(Low); !Span.is_int() || Span.ge(MaxRows))
        return 0;
    }
  }
  return int64_t(PowerOf2Ceil(toInt(High.sub(Low)) + 1));
}

Storage storageOf(const Scop &S, unsigned ArrayId, ArrayRef<unsigned> Touching,
                  const ScheduleNode &Root,
                  ArrayRef<const ScheduleNode *> Above) {
  const Array &Temp = S.Arrays[ArrayId];
  SmallVector<unsigned> Users;
  SmallVector<const ScheduleNode *> Path, Around(Above);
  findUsers(Touching, Root, Around, Users, Path);

  using Copies = Storage::Copies;
  Storage Result;
  Result.Dims.resize(Temp.Depth);
  auto Narrow = [&](const ScheduleNode &N, const Axis &A) {
    const Position *P = sharedPosition(A, Users, Temp.Depth);
    if (!P)
      return false;
    if (!P->Dim || *P->Dim >= Temp.Depth)
      return true;
    bool OthersFixed = true, OthersInLanes = true;
    for (unsigned Dim = 0; Dim < Temp.Depth; ++Dim)
      if (Dim != *P->Dim && P->Factors[Dim]) {
        OthersFixed &= Result.Dims[Dim].K == Copies::One;
        OthersInLanes &= Result.Dims[Dim].K <= Copies::PerLane;
      }
    Copies &C = Result.Dims[*P->Dim];
    if (N.K == ScheduleNode::RegisterTile && OthersFixed)
      C = {Copies::PerLane, &A};
    else if (N.K == ScheduleNode::Loop && A.Step == 1 && OthersInLanes)
      C = {Copies::One, nullptr};
    else if (OthersFixed && C.K >= Copies::PerTile)
      C = {Copies::PerTile, &A};
    Result.Scope = &N;
    return true;
  };
  const auto *Next = find_if_not(Path, [&](const ScheduleNode *N) {
    return all_of(N->Axes, [&](const Axis &A) { return Narrow(*N, A); });
  });
  if (Temp.IsStage && Temp.Extent.size() > 1 && Next != Path.end() &&
      all_of(Result.Dims, [](const Copies &C) { return C.K == Copies::One; }))
    Result.Rows = rowsInUse(S, ArrayId, Users, **Next);

  if (std::set<unsigned> Each(Users.begin(), Users.end());
      Each.size() < Users.size() && Temp.Extent.empty() &&
      all_of(Each, [&](unsigned User) {
        return S.Statements[User].depth() == Temp.Depth;
      }))
    Result.Fleeting = fleetingLanes(Root, Each, to_vector(Above)).value_or(0);
  if (Result.Fleeting)
    Result.Dims.assign(Temp.Depth, {Copies::One});
  Result.InRegisters =
      Temp.Extent.empty() && all_of(Result.Dims, [](const Copies &C) {
        return C.K <= Copies::PerLane;
      });
  return Result;
}

/// Whether the threads of \p Team must see each other's writes to a temporary.
static bool isShared(const Scop &S, unsigned ArrayId, const Storage &Place,
                     const Threading &Team) {
  if (Place.Fleeting || Team.isPrivate(Place))
    return false;
  return !Place.InRegisters || S.Arrays[ArrayId].isLiveOut() ||
         any_of(make_first_range(Team.Shared), [&](const ScheduleNode *N) {
           return any_of(leavesOf(*N), [&](const ScheduleNode *Leaf) {
             return touches(S.Statements[Leaf->Stmt], ArrayId);
           });
         });
}

StorageMap placeTemporaries(const Scop &S, const ScheduleNode &Root,
                            const Threading *Team) {
  StorageMap Places;
  std::vector<SmallVector<unsigned>> Users = usersOfArrays(S);
  for (auto [Id, A] : enumerate(S.Arrays))
    if (A.K == Array::Temporary && (A.isLiveOut() || !Users[Id].empty()))
      Places[Id] = storageOf(S, Id, Users[Id], Root);
  for (auto &[Id, Place] : Places) {
    Place.Shared = Team && isShared(S, Id, Place, *Team);
    Place.InRegisters &= !Place.Shared;
    Place.Rows *= !Place.Shared;
  }
  return Places;
}

} // namespace polyloom
