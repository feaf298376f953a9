// Tiles for the registers: jammed and vectorized outer loops.

#include "Search.h"

#include "llvm/IR/Type.h"

using namespace llvm;

namespace polyloom {

/// The most operations that a register tile may be unrolled into, and one with
/// masks. Of those that run lane by lane, a share counts: the rest is
/// addresses.
constexpr size_t MaxUnrolled = 400, MaxMaskedUnrolled = 200;
/// A single vector repeats no operation, and may have so many.
constexpr size_t MaxInOneVector = 10000;
constexpr double LaneByLaneShare = 0.25;
/// So many loops in a tile may each be as large as that.
constexpr size_t MaxLoopsUnrolled = 4;
/// Lanes along a narrower band would mostly be idle.
constexpr double LeastBand = 32;
/// A register tile may be longer than a tile around that is shorter than this,
/// which only constraints ask for.
constexpr int64_t LeastUsefulTile = 16;
/// The addresses of more rows would take the registers that scalar integers
/// need.
constexpr int64_t MaxIntegerRows = 4;

/// The rows and vectors that are tried: with both, with only lanes, and with
/// only rows.
using TileShape = std::pair<int64_t, int64_t>;
constexpr TileShape FullShapes[] = {{2, 1}, {2, 2}, {4, 1},
                                    {4, 2}, {6, 2}, {8, 1}},
                    LaneShapes[] = {{1, 1}, {1, 2}, {1, 4}},
                    RowShapes[] = {{2, 1}, {4, 1}, {8, 1}};

/// The margin where LLVM's own vectors come close: a tile that keeps nothing in
/// registers, or one that crowds a reduction which LLVM may reorder.
constexpr double NeedlessMargin = 1.5;
/// The margins of a tile that only transposes. Prices count whole lines for the
/// scalar loops too, and so miss that those wait for each line once for every
/// cell. Inside a cache tile a tie therefore goes to the transposition; without
/// one, it walks down the columns like them.
constexpr double TiledTransposeMargin = 0.95, TransposeMargin = 1.3;
/// Each vector of a tile adds this to its margin, for the size of the code.
constexpr double MarginPerVector = 0.005;

/// The most rows around a loop with lanes, and the same in a tile that slides,
/// which would too often cut more.
constexpr int64_t MaxStreamingRows = 4, SlidingRows = 2;

/// \p AskedRows is zero unless a pragma gives their number.
static SmallVector<TileShape, 6> shapesFor(bool HasRows, bool HasLanes,
                                           int64_t AskedRows) {
  if (AskedRows)
    return HasLanes ? SmallVector<TileShape, 6>{{AskedRows, 1}, {AskedRows, 2}}
                    : SmallVector<TileShape, 6>{{AskedRows, 1}};
  return SmallVector<TileShape, 6>(!HasRows    ? ArrayRef(LaneShapes)
                                   : !HasLanes ? ArrayRef(RowShapes)
                                               : ArrayRef(FullShapes));
}

static bool leadsToVectorLoop(const ScheduleNode &N) {
  return (N.K == ScheduleNode::Loop && N.Lanes > 1) ||
         any_of(make_pointee_range(N.Children), leadsToVectorLoop);
}

/// \p Tree, whose innermost loops have lanes where that pays.
ScheduleTree Search::withInnermostLanes(const Task &T,
                                        const ScheduleTree &Tree) {
  if (!Tree || Tree->isLeaf())
    return Tree;
  if (Tree->K == ScheduleNode::Sequence) {
    std::vector<ScheduleTree> Children;
    for (const ScheduleTree &Child : Tree->Children)
      Children.push_back(withInnermostLanes(subset(T, *Child), Child));
    return ScheduleNode::sequence(Children);
  }
  if (Tree->holdsOnlyLeaves())
    return withOwnLanes(T, Tree);
  return nest(T, *Tree, [&](const Task &Inner) {
    return withInnermostLanes(Inner, Tree->Children[0]);
  });
}

void Search::offerRegisterTiles(Choice &C, const Task &T, ArrayRef<Axis> Axes) {
  unsigned Leader = leaderOf(T).value(), Bits = 8, RealBits = 0;
  int Depth = popcount(T.freeDims(S, Leader));
  size_t Size = 0, Scalar = 0, Calls = 0;
  bool Guarded = false, Ends = false;
  // The operations of each loop; it is the largest that must not be too large.
  std::map<unsigned, size_t> Sizes;
  for (unsigned Stmt : T.Stmts) {
    const Statement &Each = S.Statements[Stmt];
    if ((S.OrdersErrno && Each.setsErrno()) || Each.Domain.involves_locals())
      return;
    Scalar += Cost.Infos[Stmt].TileVectorizable ? 0 : Each.Nodes.size();
    Calls += Cost.Infos[Stmt].TileVectorizable ? Cost.Infos[Stmt].Calls : 0;
    Guarded |= Cost.Infos[Stmt].Guarded && !endingDims(S, Each);
    Ends |= endingDims(S, Each) != 0;
    Bits = std::max(Bits, Cost.Infos[Stmt].Bits);
    for (const Node &N : Each.Nodes)
      if (N.Ty->isFloatingPointTy())
        RealBits = std::max(RealBits, N.Ty->getScalarSizeInBits());
    Size += Each.Nodes.size();
    if (Each.depth())
      Sizes[Each.Loops.back()] += Each.Nodes.size();
  }
  size_t Largest =
      std::max(*max_element(make_second_range(Sizes)), Size / MaxLoopsUnrolled);
  // The counter of a loop that ends on data is wider than it needs to be.
  if (Ends && RealBits)
    Bits = RealBits;

  SmallVector<const Axis *> Jams = {nullptr}, Vectors = {nullptr}, Sliding;
  for (const Axis &A : Axes) {
    auto HasRoom = [&](unsigned Stmt) {
      const StatementInfo &P = Cost.Infos[Stmt];
      return A.At.at(Stmt).isPlain() &&
             none_of(P.Coupled, [&](const StatementInfo::Coupling &Bound) {
               unsigned Inner = Log2_32(Bound.Dims);
               return Bound.Binds &&
                      Bound.Dims >> A.At.at(Stmt).Dim.value() & 1 &&
                      P.count(Inner, Typical.Size) < LeastBand;
             });
    };
    // Lanes would mostly be idle in a tile whose bounds slide past them.
    auto Slides = [&](const ScheduleNode *N) {
      const Position &P = N->Axes[0].At.at(Leader);
      return P.Dim == A.At.at(Leader).Dim && !P.isPlain();
    };
    if (!all_of(T.Stmts, HasRoom))
      continue;
    if (any_of(T.Above, Slides))
      Sliding.push_back(&A);
    // A load has to wait long for a masked store to the same cells.
    if (!Ends && none_of(T.Stmts, [&](unsigned Stmt) {
          const StatementInfo &P = Cost.Infos[Stmt];
          return P.Guarded &&
                 !(P.Accesses.back().Moves >> A.At.at(Stmt).Dim.value() & 1);
        }))
      Jams.push_back(&A);
    if (Scalar < Size && M.lanes(Bits) > 1 && !is_contained(Sliding, &A) &&
        all_of(T.Open, [&](unsigned Id) { return Deps.isLevel(Id, A); }))
      Vectors.push_back(&A);
  }
  // In a deep nest there is always a loop that walks along some row.
  unsigned Adjacent = 0;
  for (const AccessPattern &Use : Cost.Infos[Leader].Accesses)
    Adjacent |= Use.Adjacent;
  if (S.Statements[Leader].depth() > ShallowDepth)
    erase_if(Vectors, [&](const Axis *A) {
      return A && !(Adjacent >> A->At.at(Leader).Dim.value() & 1);
    });
  // Steps are aligned at zero. A short loop that counts from one would have an
  // edge tile at either end, and hardly a full one. Where lanes have several
  // loops to go through, an edge costs more than unaligned vectors do.
  auto FromFirst = [&](Axis A) {
    Position Own = A.At.at(Leader);
    if ((Cost.Size <= smallSize(S) || Sizes.size() > 2) &&
        !T.tileSide(Leader, Own.Dim.value()))
      for (Position &P : make_second_range(A.At))
        P.Shift -= (Cost.Infos[Leader].Firsts[*Own.Dim] + Own.Shift) % A.Step;
    return A;
  };
  for (const Axis *Vector : Vectors)
    for (const Axis *Jam : Jams) {
      if (Jam == Vector || (Vector && is_contained(Sliding, Jam)) ||
          Depth <= !!Jam + !!Vector ||
          (Jam && Vector && any_of(T.Stmts, [&](unsigned X) {
             return Jam->At.at(X).Dim == Vector->At.at(X).Dim;
           })))
        continue;
      // The loops inside do not depend on the shape.
      ScheduleTree Body;
      unsigned Lanes = Vector ? lanesAlong(*Vector, Bits) : 1;
      for (auto [Rows, Count] : shapesFor(
               Jam, Vector, Jam ? Demands.along(*Jam).Rows.value_or(0) : 0)) {
        size_t ByLane = Vector
                            ? size_t(double(Scalar * Lanes) * LaneByLaneShare) +
                                  Calls * Lanes
                            : 0;
        size_t Repeated = Jam ? Size : Count > 1 ? Largest : 0;
        if ((Repeated + ByLane) * Rows * Count >
                (Guarded ? MaxMaskedUnrolled : MaxUnrolled) ||
            Size > MaxInOneVector)
          continue;
        ScheduleNode N{ScheduleNode::RegisterTile};
        if (Jam)
          N.Axes.push_back(FromFirst({Jam->At, Rows}));
        if (Vector)
          N.Axes.push_back(FromFirst({Vector->At, Count * Lanes}));
        N.Lanes = Lanes;
        if (any_of(N.Axes, [&](const Axis &A) {
              int64_t Side = T.tileSide(Leader, A.At.at(Leader).Dim.value());
              return Side >= LeastUsefulTile && Side < A.Step;
            }))
          continue;
        ScheduleTree Tree = nest(T, N, [&](const Task &Inner) {
          Body = Body ? Body : inSourceOrder(Inner);
          return Vector ? Body : withInnermostLanes(Inner, Body);
        });
        if (!Tree)
          break;
        bool Streams = leadsToVectorLoop(*Tree);
        if (is_contained(Sliding, Jam) ? !Streams || Rows > SlidingRows
                                       : Streams && Rows > MaxStreamingRows)
          break;
        bool Idle =
            all_of(Body->K == ScheduleNode::Loop ? ArrayRef(Body)
                                                 : ArrayRef(Body->Children),
                   [](const ScheduleTree &N) {
                     return N->Parallel && N->Promoted.empty();
                   });
        if (!Vector && !Idle && Rows > MaxIntegerRows &&
            S.Statements[Leader].Write.Ty->isIntegerTy())
          continue;
        bool Transposes =
            Idle && Vector && !Jam &&
            any_of(Cost.Infos[Leader].Accesses, [&](const AccessPattern &Use) {
              unsigned Across = 1U << Vector->At.at(Leader).Dim.value();
              return Use.Moves & Across &&
                     Use.Adjacent & ~Across & T.freeDims(S, Leader);
            });
        bool Crowds = !Vector && !Idle && Cost.Infos[Leader].Reorderable;
        double Margin = Transposes
                            ? (T.Tiled ? TiledTransposeMargin : TransposeMargin)
                        : (Idle && Vector) || Crowds ? NeedlessMargin
                        : Streams                    ? 1
                                                     : TileMargin;
        offer(C, T, Tree, Margin + MarginPerVector * double(Rows * Count));
      }
    }
}

} // namespace polyloom
