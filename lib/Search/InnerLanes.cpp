// Lanes along an innermost loop. Where LLVM cannot vectorize it as a whole,
// what waits for earlier iterations takes the lanes one after another. Where it
// can, a stencil may still do better with aligned vectors.

#include "Search.h"

#include "polyloom/Model/Records.h"

using namespace llvm;

namespace polyloom {

/// The most nodes of the ordered statements, times the lanes, and the same if
/// vectors test them too.
constexpr size_t MaxOrderedNodes = 2400, MaxTestedNodes = 600;
/// Records are tested for one vector at a time, or for several of short bodies.
constexpr int64_t ManyVectors = 4;
constexpr size_t ShortBodyNodes = 40;

/// The most nodes of a loop with lanes, whose body is written up to five times.
constexpr size_t MaxVectorLoopNodes = 250;
/// LLVM has better instructions for narrower integers.
constexpr double LeastVectorLoopBytes = 4;

/// \p Loop, with lanes of its own if it can have them and is cheaper so.
ScheduleTree Search::withOwnLanes(const Task &T, const ScheduleTree &Loop) {
  const ScheduleNode *Tile = T.registerTile();
  if (!Loop || Loop->K != ScheduleNode::Loop || !Loop->Parallel ||
      !Loop->holdsOnlyLeaves() || !Loop->Promoted.empty() ||
      !Rules.AllowsRegisterTiles || (Tile && Tile->Lanes > 1))
    return Loop;
  size_t Nodes = 0;
  unsigned Bits = 0;
  bool HasNeighbours = false;
  for (unsigned Stmt : T.Stmts) {
    const StatementInfo &P = Cost.Infos[Stmt];
    const Position &At = Loop->Axes[0].At.at(Stmt);
    // A register tile has no interior of its own.
    if (Tile && S.Statements[Stmt].Interior)
      return Loop;
    if (!At.isPlain() || any_of(T.Above, [&](const ScheduleNode *N) {
          return (N == Tile || N->Axes[0].Step == 1) &&
                 N->Axes[0].At.at(Stmt).Factors[*At.Dim];
        }))
      return Loop;
    Nodes += P.Nodes * (Tile ? Tile->Axes[0].Step : 1);
    Bits = std::max(Bits, P.Bits);
    for (const AccessPattern &A : drop_end(P.Accesses))
      HasNeighbours |= A.Bytes >= LeastVectorLoopBytes &&
                       any_of(drop_end(P.Accesses), [&](auto &B) {
                         return A.ArrayId == B.ArrayId &&
                                A.Factors == B.Factors &&
                                A.Offsets != B.Offsets;
                       });
  }
  if (!HasNeighbours || Nodes > MaxVectorLoopNodes || M.lanes(Bits) < 2 ||
      any_of(T.Open, [&](unsigned Id) {
        const Dependence &D = Deps[Id];
        if (D.K != Dependence::Flow)
          return false;
        return !D.ArrayId || S.Arrays[*D.ArrayId].K != Array::Temporary ||
               !equal(Cost.Users[*D.ArrayId],
                      make_filter_range(T.Stmts,
                                        [&](unsigned Stmt) {
                                          return touches(S.Statements[Stmt],
                                                         *D.ArrayId);
                                        })) ||
               !storageOf(S, *D.ArrayId, Cost.Users[*D.ArrayId], *Loop, T.Above)
                    .InRegisters;
      }))
    return Loop;
  auto Own = std::make_shared<ScheduleNode>(*Loop);
  Own->Lanes = lanesAlong(Loop->Axes[0], Bits);
  return price(T, Own) < price(T, Loop) ? Own : Loop;
}

void Search::offerInnerLanes(Choice &C, const Task &T, ArrayRef<Axis> Axes) {
  const Statement &First = S.Statements[T.Stmts[0]];
  if (Axes.size() != 1 || !T.Parts.empty() || !First.depth())
    return;
  unsigned Dim = First.depth() - 1;
  Axis A = Axes[0];
  auto Fits = [&](unsigned Stmt) {
    const Statement &Each = S.Statements[Stmt];
    const Position &P = A.At.at(Stmt);
    return Each.depth() == Dim + 1 && T.freeDims(S, Stmt) == 1U << Dim &&
           P.isPlain() && !(S.OrdersErrno && Each.setsErrno()) &&
           !Each.Domain.involves_locals() &&
           // Other loops would each need their own test of the lanes, and wait
           // for stores that overlap their loads.
           (Each.Loops == First.Loops ||
            (P.Shift == A.At.at(T.Stmts[0]).Shift &&
             Each.Domain.is_equal(First.Domain))) &&
           none_of(T.Above, [&](const ScheduleNode *N) {
             return N->Axes[0].At.at(Stmt).Factors[Dim];
           });
  };
  if (!all_of(T.Stmts, Fits))
    return;

  std::vector<SmallVector<unsigned>> Components =
      Deps.components(T.Open, T.Stmts);
  SmallVector<unsigned> Order, Ordered;
  for (const SmallVector<unsigned> &Component : Components) {
    Order.append(Component);
    if (any_of(Deps.among(T.Open, Component),
               [&](unsigned Id) { return !Deps.isLevel(Id, A); }))
      Ordered.append(Component);
  }
  size_t Size = 0, OrderedSize = 0;
  unsigned Bits = 0, OrderedBits = 0;
  bool Blocked = false;
  // LLVM would take each field of a structure by itself.
  auto LiesApart = [&](const AccessPattern &Use) {
    return T.Stmts.size() > 1 && S.Arrays[Use.ArrayId].K != Array::Temporary &&
           (Use.Moves & ~Use.Adjacent & ~Use.Interleaved) >> Dim & 1;
  };
  for (unsigned Stmt : T.Stmts) {
    const StatementInfo &P = Cost.Infos[Stmt];
    const Statement &Each = S.Statements[Stmt];
    bool InTurn = is_contained(Ordered, Stmt);
    if (InTurn &&
        (Each.Interior || Each.Loops != S.Statements[Ordered[0]].Loops ||
         A.At.at(Stmt).Shift != A.At.at(Ordered[0]).Shift ||
         !Each.Domain.is_equal(S.Statements[Ordered[0]].Domain)))
      return;
    Size += P.Nodes;
    OrderedSize += InTurn || !P.TileVectorizable ? P.Nodes : P.Calls;
    if (InTurn || (P.TileVectorizable && !P.Arithmetic.empty()))
      (InTurn ? OrderedBits : Bits) =
          std::max(InTurn ? OrderedBits : Bits, P.Bits);
    Blocked |= InTurn ? !P.Reorderable || P.Accesses.back().Listed
                      : !P.LoopVectorizable || any_of(P.Accesses, LiesApart);
  }
  if (!Blocked)
    return;

  auto Offer = [&](LaneOrder How, unsigned Lanes, int64_t Vectors) {
    if (Lanes < 2 ||
        OrderedSize * Lanes * Vectors >
            (How == LaneOrder::Tested ? MaxTestedNodes : MaxOrderedNodes))
      return;
    ScheduleNode N{ScheduleNode::RegisterTile, {}, {{A.At, Lanes * Vectors}}};
    N.Lanes = Lanes;
    // Only the last step of a row is then cut short.
    int64_t Start =
        Cost.Infos[T.Stmts[0]].Firsts[Dim] + A.At.at(T.Stmts[0]).Shift;
    for (Position &P : make_second_range(N.Axes[0].At))
      P.Shift -= Start % N.Axes[0].Step;
    std::vector<ScheduleTree> Leaves;
    for (unsigned Stmt : Order) {
      ScheduleNode Leaf = *ScheduleNode::leaf(Stmt);
      Leaf.Turns = is_contained(Ordered, Stmt) ? How : LaneOrder::Together;
      Leaves.push_back(std::make_shared<ScheduleNode>(Leaf));
    }
    N.Children = {ScheduleNode::sequence(Leaves)};
    if (How != LaneOrder::Tested ||
        all_of(orderedPartsOf(N),
               [&](ArrayRef<unsigned> Part) { return keepsRecords(S, Part); }))
      offer(C, T, std::make_shared<ScheduleNode>(N), TileMargin);
  };
  if (Bits)
    Offer(LaneOrder::InTurn, lanesAlong(A, Bits), 1);
  if (!Ordered.empty())
    Offer(LaneOrder::Tested, lanesAlong(A, std::max(Bits, OrderedBits)),
          Size <= ShortBodyNodes &&
                  OrderedSize * M.lanes(OrderedBits) * ManyVectors <=
                      MaxTestedNodes
              ? ManyVectors
              : 1);
}

} // namespace polyloom
