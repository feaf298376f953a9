// What the emitters take for granted about each kind of node. None of it needs
// the dependences.

#include "polyloom/Model/DataExits.h"
#include "polyloom/Model/Operands.h"
#include "polyloom/Model/Records.h"
#include "polyloom/Model/Reductions.h"
#include "polyloom/Plan/Legality.h"

using namespace llvm;

namespace polyloom {

/// Beyond so many cells in registers, the code would take too long to compile.
constexpr int64_t MaxTileCells = 4096, MaxLoopLanes = 64;

namespace {
/// What the nodes above have done to the iterators of one statement, as bits.
struct Descent {
  /// Those that advance with a loop of unit steps or with a register tile, and
  /// those that occur in such a position: anywhere, and in plain loops.
  unsigned Taken = 0, Used = 0, UsedInPlain = 0;
  /// Those that occur in any position with a factor other than 1 or -1.
  unsigned Scaled = 0;
  /// Those that differ between the lanes of the register tile, if there is one.
  unsigned InLanes = 0;
  bool InVectors = false, InTeam = false;
  SmallVector<const Position *, 8> Fixing;
  /// For each axis, whether its origin may be referred to.
  SmallVector<bool, 8> HasOrigin;

  /// Those of Taken that the positions leave only one value.
  unsigned fixed(const Statement &Stmt) const;
};
} // namespace

static unsigned iteratorsIn(const Position &P, int64_t Above = 0) {
  unsigned Bits = 0;
  for (auto [Dim, Factor] : enumerate(P.Factors))
    Bits |= unsigned(std::abs(Factor) > Above) << Dim;
  return Bits;
}

unsigned Descent::fixed(const Statement &Stmt) const {
  if (all_of(Fixing, [](auto *P) { return popcount(iteratorsIn(*P)) <= 1; }))
    return Taken;
  isl::space Space = setSpace(Stmt.Domain.ctx(), Stmt.depth());
  isl::set Moves = Space.universe_set();
  for (const Position *P : Fixing)
    Moves = Moves.intersect(whereZero(P->on(Space).add_constant(-P->Shift)));
  unsigned Bits = 0;
  for (unsigned Dim = 0; Dim < Stmt.depth(); ++Dim)
    Bits |= unsigned(Moves.is_subset(whereZero(dimensionOn(Space, Dim))))
            << Dim;
  return Bits & Taken;
}

static bool keepsOneCell(const Statement &Stmt, const Descent &D) {
  return !(iteratorsOf(Stmt.Write, Stmt.depth()) & ~D.fixed(Stmt));
}

static const char *sharingFlaw(const Scop &S, const ScheduleNode &N,
                               const Sharing &How, unsigned Id,
                               const Descent &D) {
  static const std::pair<size_t, size_t> Counts[] = {
      {1, 3}, {2, 2}, {3, 3}, {0, 0}};
  const Statement &Stmt = S.Statements[Id];
  if (D.InTeam || D.InLanes)
    return "threads cannot share a part of a register tile or of a shared node";
  auto HasAll = [&](const Axis &A) {
    return A.At.count(Id) &&
           (How.K != Sharing::Trapezoids ||
            equal(make_first_range(A.At), make_first_range(How.Axes[0].At)));
  };
  if (How.Axes.size() < Counts[How.K].first ||
      How.Axes.size() > Counts[How.K].second || !all_of(How.Axes, HasAll) ||
      (How.K == Sharing::Product) != (N.K == ScheduleNode::Contraction) ||
      (How.K == Sharing::Trapezoids && !How.slope()))
    return "the node or the axes do not suit the way in which threads share it";
  auto Touches = [&](const ScheduleNode *Leaf) {
    return touches(S.Statements[Leaf->Stmt], Stmt.Write.ArrayId);
  };
  if (is_contained(How.Reductions, Id) &&
      (How.K != Sharing::Boxes || !isSelfContainedReduction(Stmt) ||
       !keepsOneCell(Stmt, D) || count_if(leavesOf(N), Touches) > 1))
    return "it is no reduction that boxes can share";
  return nullptr;
}

static const char *tileFlaw(const Scop &S, const ScheduleNode &N,
                            const Statement &Stmt) {
  if (N.Axes.size() > (N.Lanes > 1 ? 2U : 1U) || !isPowerOf2_32(N.Lanes) ||
      N.Axes.back().Step % N.Lanes ||
      any_of(N.Axes, [](const Axis &A) { return A.Step == 1; }) ||
      N.Axes[0].Step * (N.Axes.size() > 1 ? N.Axes[1].Step : 1) > MaxTileCells)
    return "a register tile has rows, whole vectors of 2^n lanes, or both, and "
           "at most 4096 cells";
  if (!N.Children[0]->isPlain() || N.hasOpenPart())
    return "a register tile may only hold loops with unit steps";
  if ((S.OrdersErrno && Stmt.setsErrno()) || Stmt.Domain.involves_locals())
    return "it sets errno or has strides, and cannot run in a register tile";
  return nullptr;
}

static const char *vectorLoopFlaw(const ScheduleNode &N, unsigned Id,
                                  const Descent &D) {
  auto Own = N.Axes[0].At.find(Id);
  if (!N.Parallel || N.Axes[0].Step > 1 || !N.holdsOnlyLeaves() ||
      N.hasOpenPart() || !N.Promoted.empty() || D.InVectors ||
      !isPowerOf2_32(N.Lanes) || N.Lanes > MaxLoopLanes ||
      Own == N.Axes[0].At.end() || !Own->second.isPlain() ||
      iteratorsIn(Own->second, 1) ||
      Own->second.Factors[*Own->second.Dim] < 0 ||
      iteratorsIn(Own->second) & D.Used)
    return "a loop with lanes must be parallel and innermost, count up along "
           "an iterator of its own, and have 2^n of them, up to 64";
  return nullptr;
}

/// \p Leaf takes turns in \p Tile.
static const char *turnsFlaw(const Scop &S, const ScheduleNode &Tile,
                             const ScheduleNode &Leaf) {
  const Statement &Stmt = S.Statements[Leaf.Stmt];
  const Position &P = Tile.Axes[0].At.at(Leaf.Stmt);
  auto IsSame = [&](const ScheduleNode *X) { return X->Stmt == Leaf.Stmt; };
  if (Tile.Axes.size() > 1 || Tile.Lanes == 1 || !Tile.holdsOnlyLeaves() ||
      P.Dim != Stmt.depth() - 1 || Leaf.Instances || Stmt.Interior ||
      count_if(leavesOf(Tile), IsSame) > 1)
    return "only a whole statement can take turns, along its last iterator, in "
           "a register tile that has lanes and no rows or loops";
  for (ArrayRef<unsigned> Part : orderedPartsOf(Tile)) {
    const Statement &First = S.Statements[Part[0]];
    if (!is_contained(Part, Leaf.Stmt))
      continue;
    if (Stmt.Loops != First.Loops || !Stmt.Domain.is_equal(First.Domain) ||
        !Tile.Axes[0].At.count(Part[0]) ||
        P.Shift != Tile.Axes[0].At.at(Part[0]).Shift)
      return "statements that take turns together must have the same instances";
    if (Leaf.Turns == LaneOrder::Tested && !keepsRecords(S, Part))
      return "vectors cannot test whether it changes anything";
  }
  return nullptr;
}

static const char *contractionFlaw(const Scop &S, const ScheduleNode &N,
                                   const Descent &D) {
  const Statement &Stmt = S.Statements[N.Stmt];
  const ScheduleNode::Product &P = N.Shape;
  if (std::max({P.Row, P.Column, P.Depth}) >= Stmt.depth())
    return "its contraction names an iterator that it lacks";
  unsigned Own = 1U << P.Row | 1U << P.Column | 1U << P.Depth;
  if (popcount(Own) != 3 || Own & D.Used ||
      (Own | D.fixed(Stmt)) + 1 != 1U << Stmt.depth())
    return "a contraction must run just the three iterators that are left";
  if (Stmt.Interior || !operandsOf(Stmt, P.Row, P.Column, P.Depth))
    return "it is no contraction over these iterators";
  SmallVector<isl::basic_set, 2> Parts = disjunctsOf(N.instancesIn(S));
  if (Own & D.Scaled || Parts.size() != 1 || !hasUnitBounds(Parts[0], Own))
    return "a contraction needs convex bounds with factors of 1 or -1";
  if (N.Lanes < 2 || !isPowerOf2_32(N.Lanes) || P.TileColumns % N.Lanes ||
      P.TileRows * P.TileColumns > MaxTileCells || P.BlockRows % P.TileRows ||
      P.BlockColumns % P.TileColumns)
    return "a contraction's blocks must be whole tiles, and its tiles whole "
           "vectors of 2^n lanes, with at most 4096 cells";
  return nullptr;
}

/// Takes \p D past the axes of \p N.
static const char *descend(const ScheduleNode &N, unsigned Id, Descent &D) {
  bool IsTile = N.K == ScheduleNode::RegisterTile;
  for (const Axis &A : N.Axes) {
    if (!A.At.count(Id))
      return "an axis above gives it no position";
    const Position &P = A.At.at(Id);
    unsigned Own = P.Dim ? 1U << *P.Dim : 0;
    // A position that differs between lanes needs an iterator of its own to
    // make up for that.
    if ((IsTile && !P.isPlain()) ||
        ((IsTile || D.InLanes) && (Own ? P.Factors[*P.Dim] != 1 || Own & D.Used
                                       : iteratorsIn(P) & D.InLanes)))
      return "its lanes cannot share a loop";
    D.InLanes |= IsTile || D.InLanes ? Own : 0;
    D.Scaled |= iteratorsIn(P, 1);
    D.HasOrigin.push_back(!IsTile && A.Step > 1);
    if (D.HasOrigin.back())
      continue;
    D.Fixing.push_back(&P);
    D.Taken |= Own;
    D.Used |= iteratorsIn(P);
    D.UsedInPlain |= N.isPlain() ? iteratorsIn(P) : 0;
  }
  return nullptr;
}

/// The first flaw on the way from \p N down to \p Leaf.
static const char *flawOf(const Scop &S, const Threading *Team,
                          const ScheduleNode &N, const ScheduleNode &Leaf,
                          Descent D) {
  const Statement &Stmt = S.Statements[Leaf.Stmt];
  if (const Sharing *How = Team ? Team->sharingOf(N) : nullptr) {
    if (const char *Flaw = sharingFlaw(S, N, *How, Leaf.Stmt, D))
      return Flaw;
    D.InTeam = true;
    for (const Axis &A : How->Axes)
      D.Scaled |= iteratorsIn(A.At.at(Leaf.Stmt), 1);
  }
  if (is_contained(N.Promoted, Leaf.Stmt) &&
      (Stmt.Guard || Stmt.hasBorderCases() ||
       S.Arrays[Stmt.Write.ArrayId].Indirect || D.UsedInPlain & ~D.Taken ||
       !keepsOneCell(Stmt, D)))
    return "its cell cannot stay in a register throughout the loop";
  if (N.K == ScheduleNode::RegisterTile)
    if (const char *Flaw = tileFlaw(S, N, Stmt))
      return Flaw;
  if (N.K == ScheduleNode::Loop && N.Lanes > 1)
    if (const char *Flaw = vectorLoopFlaw(N, Leaf.Stmt, D))
      return Flaw;
  if (const char *Flaw = descend(N, Leaf.Stmt, D))
    return Flaw;
  D.InVectors |= N.Lanes > 1;
  if (N.K == ScheduleNode::RegisterTile && Leaf.Turns != LaneOrder::Together)
    if (const char *Flaw = turnsFlaw(S, N, Leaf))
      return Flaw;
  for (const ScheduleTree &Child : N.Children)
    if (Child->contains(&Leaf))
      return flawOf(S, Team, *Child, Leaf, std::move(D));

  if (!D.InLanes && N.Turns != LaneOrder::Together)
    return "it takes turns outside a register tile";
  if (D.InLanes && D.Taken + 1 != 1U << Stmt.depth())
    return "in a register tile, each of its iterators needs a loop";
  if (N.Instances) {
    SmallVector<std::string> Names = parametersOf(*N.Instances);
    for (auto [Level, Has] : enumerate(D.HasOrigin))
      if (!Has && is_contained(Names, originName(Level)))
        return "its instances may only depend on the origins of cache tiles";
    if (D.InLanes && N.Instances->involves_locals())
      return "its instances have strides, and cannot run in a register tile";
  }
  return N.K == ScheduleNode::Contraction ? contractionFlaw(S, N, D) : nullptr;
}

bool hasUnitBounds(const isl::basic_set &Part, unsigned Dims) {
  if (isl::set(Part).involves_locals())
    return false;
  // A bound on one iterator alone is only rounded.
  for (const Constraint &C : constraintsOf(Part)) {
    unsigned Depth = countOf(C.Value, isl_dim_in);
    if (C.IsEquality || popcount(iteratorsOf({0, {C.Value}}, Depth)) > 1)
      for (unsigned Dim = 0; Dim < Depth; ++Dim)
        if (Dims >> Dim & 1 &&
            std::abs(coefficientOf(C.Value, isl_dim_in, Dim)) > 1)
          return false;
  }
  return true;
}

/// \p Fixed has the iterators of each statement that the nodes above have
/// taken.
static bool endsLoopsInTime(const Scop &S, const Plan &P, const ScheduleNode &N,
                            std::vector<unsigned> Fixed, bool InKernel) {
  InKernel |= any_of(P.Kernels, [&](const Kernel &K) { return K.Body == &N; });
  SmallVector<const ScheduleNode *> Leaves = leavesOf(N);
  for (const ScheduleNode *Leaf : Leaves) {
    const Statement &Stmt = S.Statements[Leaf->Stmt];
    unsigned &Taken = Fixed[Leaf->Stmt], Left = endingDims(S, Stmt) & ~Taken;
    if (Left && (N.isLeaf() || Leaf->Instances))
      return false;
    const Sharing *How = P.Team ? P.Team->sharingOf(N) : nullptr;
    auto Reaches = [&](const Axis &A) {
      return iteratorsIn(A.At.at(Leaf->Stmt)) >> countr_zero(Left) != 0;
    };
    if (How && Left && any_of(How->Axes, Reaches))
      return false;
    for (const Axis &A : N.Axes) {
      const Position &At = A.At.at(Leaf->Stmt);
      if (Left && Reaches(A)) {
        unsigned Dim = countr_zero(Left), Loop = Stmt.Loops[Dim];
        auto IsInside = [&](const Statement &Other) {
          return is_contained(Other.Loops, Loop);
        };
        auto Place = P.Temporaries.find(S.Loops[Loop].Running.value());
        if (N.K != ScheduleNode::Loop || A.Step > 1 || !N.isPlain() ||
            !At.isPlain() || At.Dim != Dim || At.Shift ||
            Taken + 1 != 1U << Dim ||
            !all_of(Leaves,
                    [&](const ScheduleNode *Other) {
                      return IsInside(S.Statements[Other->Stmt]);
                    }) ||
            size_t(count_if(S.Statements, IsInside)) != Leaves.size() ||
            (P.isOnGpu()
                 ? !InKernel
                 : Place == P.Temporaries.end() || !Place->second.InRegisters))
          return false;
      }
      if (At.Dim && (A.Step == 1 || N.K == ScheduleNode::RegisterTile))
        Taken |= 1U << *At.Dim;
    }
  }
  return all_of(N.Children, [&](const ScheduleTree &Child) {
    return endsLoopsInTime(S, P, *Child, Fixed, InKernel);
  });
}

bool endsLoopsInTime(const Scop &S, const Plan &P) {
  return !endsOnData(S) ||
         endsLoopsInTime(S, P, *P.Root,
                         std::vector<unsigned>(S.Statements.size()), false);
}

std::string findFlaw(const Scop &S, const Plan &P) {
  for (const ScheduleNode *Leaf : leavesOf(*P.Root))
    if (const char *Flaw = flawOf(S, P.team(), *P.Root, *Leaf, {}))
      return statementName(Leaf->Stmt) + " cannot run as planned: " + Flaw;
  return "";
}

} // namespace polyloom
