// Tiles for the registers: jammed and vectorized outer loops, and contractions.

#include "Search.h"

#include "polyloom/Model/Operands.h"

#include "llvm/IR/Type.h"

using namespace llvm;

namespace polyloom {

/// The most operations that a register tile may be unrolled into.
constexpr size_t MaxUnrolled = 400;

/// Whether the steps of \p A are longer than a tile around, and so never full.
static bool outgrowsTile(const Task &T, unsigned Stmt, const Axis &A) {
  return any_of(T.Above, [&](const ScheduleNode *N) {
    const Axis &Tile = N->Axes[0];
    return Tile.Step >= 16 && Tile.Step < A.Step &&
           Tile.At.at(Stmt).Dim == A.At.at(Stmt).Dim;
  });
}

void Search::offerRegisterTiles(Choice &C, const Task &T, ArrayRef<Axis> Axes) {
  unsigned Leader = leaderOf(T).value(), Bits = 8;
  int Depth = popcount(T.freeDims(S, Leader));
  size_t Size = 0, Scalar = 0;
  bool Guarded = false;
  for (unsigned Stmt : T.Stmts) {
    const Statement &Each = S.Statements[Stmt];
    if (Each.OrderedEffect || Each.Domain.involves_locals())
      return;
    Scalar += Cost.Infos[Stmt].TileVectorizable ? 0 : Each.Nodes.size();
    Guarded |= Cost.Infos[Stmt].Guarded;
    Bits = std::max(Bits, Cost.Infos[Stmt].Bits);
    Size += Each.Nodes.size();
  }
  unsigned Lanes = M.lanes(Bits);

  SmallVector<const Axis *> Jams = {nullptr}, Vectors = {nullptr};
  for (const Axis &A : Axes) {
    // Lanes along a narrow band would mostly be idle.
    auto HasRoom = [&](unsigned Stmt) {
      const StatementInfo &P = Cost.Infos[Stmt];
      return A.At.at(Stmt).isPlain() &&
             none_of(P.Coupled, [&](const StatementInfo::Coupling &Bound) {
               unsigned Inner = Log2_32(Bound.Dims);
               return Bound.Binds &&
                      Bound.Dims >> A.At.at(Stmt).Dim.value() & 1 &&
                      P.count(Inner, Typical.Size) < 32;
             });
    };
    // So would those of a tile whose bounds slide past them.
    auto Slides = [&](const ScheduleNode *N) {
      const Position &P = N->Axes[0].At.at(Leader);
      return P.Dim == A.At.at(Leader).Dim && !P.isPlain();
    };
    if (!all_of(T.Stmts, HasRoom) || any_of(T.Above, Slides))
      continue;
    // A load has to wait long for a masked store to the same cells.
    if (none_of(T.Stmts, [&](unsigned Stmt) {
          const StatementInfo &P = Cost.Infos[Stmt];
          return P.Guarded &&
                 !(P.Accesses.back().Moves >> A.At.at(Stmt).Dim.value() & 1);
        }))
      Jams.push_back(&A);
    if (Scalar < Size && Lanes > 1 &&
        all_of(T.Open, [&](unsigned Id) { return Deps.isLevel(Id, A); }))
      Vectors.push_back(&A);
  }
  // In a deep nest there is always a loop that walks along some row.
  unsigned Adjacent = 0;
  for (const AccessPattern &Use : Cost.Infos[Leader].Accesses)
    Adjacent |= Use.Adjacent;
  if (S.Statements[Leader].depth() > 4)
    erase_if(Vectors, [&](const Axis *A) {
      return A && !(Adjacent >> A->At.at(Leader).Dim.value() & 1);
    });
  for (const Axis *Vector : Vectors)
    for (const Axis *Jam : Jams) {
      if (Jam == Vector || Depth <= !!Jam + !!Vector ||
          (Jam && Vector && any_of(T.Stmts, [&](unsigned X) {
             return Jam->At.at(X).Dim == Vector->At.at(X).Dim;
           })))
        continue;
      using Shape = std::pair<int64_t, int64_t>;
      static const Shape Both[] = {{2, 1}, {2, 2}, {4, 1},
                                   {4, 2}, {6, 2}, {8, 1}};
      static const Shape OnlyVector[] = {{1, 1}, {1, 2}, {1, 4}};
      static const Shape OnlyJam[] = {{2, 1}, {4, 1}, {8, 1}};
      // The loops inside do not depend on the shape.
      ScheduleTree Body;
      for (auto [Rows, Count] : !Jam      ? ArrayRef(OnlyVector)
                                : !Vector ? ArrayRef(OnlyJam)
                                          : ArrayRef(Both)) {
        if ((Size + (Vector ? Scalar * Lanes / 4 : 0)) * Rows * Count >
            MaxUnrolled / (Guarded ? 2 : 1))
          continue;
        ScheduleNode N{ScheduleNode::RegisterTile};
        if (Jam)
          N.Axes.push_back({Jam->At, Rows});
        if (Vector)
          N.Axes.push_back({Vector->At, Count * Lanes});
        N.Lanes = Vector ? Lanes : 1;
        if (any_of(N.Axes,
                   [&](const Axis &A) { return outgrowsTile(T, Leader, A); }))
          continue;
        ScheduleTree Tree = nest(T, N, [&](const Task &Inner) {
          return Body ? Body : Body = inSourceOrder(Inner);
        });
        if (!Tree)
          break;
        // What keeps nothing in registers gains little over LLVM's vectors.
        bool Idle =
            all_of(Body->K == ScheduleNode::Loop ? ArrayRef(Body)
                                                 : ArrayRef(Body->Children),
                   [](const ScheduleTree &N) {
                     return N->Parallel && N->Promoted.empty();
                   });
        // The addresses of more rows would take the registers that scalar
        // integers need.
        if (!Vector && !Idle && Rows > 4 &&
            S.Statements[Leader].Write.Ty->isIntegerTy())
          continue;
        // One that only transposes wins in the caches, where it may tie here.
        bool Transposes =
            Idle && Vector && !Jam &&
            any_of(Cost.Infos[Leader].Accesses, [&](const AccessPattern &Use) {
              unsigned Across = 1U << Vector->At.at(Leader).Dim.value();
              return Use.Moves & Across &&
                     Use.Adjacent & ~Across & T.freeDims(S, Leader);
            });
        // LLVM vectorizes a reduction better by itself than among others.
        bool Crowds = !Vector && !Idle && Cost.Infos[Leader].Reorderable;
        double Margin = Transposes                   ? (T.Tiled ? 0.95 : 1.3)
                        : (Idle && Vector) || Crowds ? 1.5
                                                     : 1.12;
        offer(C, T, Tree, Margin + 0.005 * double(Rows * Count));
      }
    }
}

/// Whether the contraction's own loops can work out the bounds of \p Part.
static bool hasUnitBounds(const isl::basic_set &Part, unsigned Dims) {
  if (isl::set(Part).involves_locals())
    return false;
  for (const Constraint &C : constraintsOf(Part))
    for (unsigned Dim = 0; Dim < countOf(C.Value, isl_dim_in); ++Dim)
      if (Dims >> Dim & 1 &&
          std::abs(coefficientOf(C.Value, isl_dim_in, Dim)) > 1)
        return false;
  return true;
}

/// The register tile with the fewest loads for each operation, and blocks such
/// that a strip of columns stays in the first cache and the rows in the second.
static void sizeProduct(ScheduleNode &N, const Operands &Parts,
                        const Machine &M, const Constraints &Rules) {
  ScheduleNode::Product &P = N.Shape;
  auto Rows = int64_t(Parts.Rows.size()),
       Columns = int64_t(Parts.Columns.size());
  double Best = HUGE_VAL;
  N.Lanes = M.lanes(Parts.Bits);
  P.TileRows = 1;
  P.TileColumns = N.Lanes;
  for (int64_t Vectors : {2, 1, 3, 4}) {
    // Rows are broadcast one at a time; more registers hold products.
    int64_t Spare = Parts.Operations > 2 && Columns > 1 ? 3 : 1;
    int64_t Count = std::min<int64_t>(
        8, (M.Registers - Columns * Vectors - Rows - Spare) / Vectors);
    double Loads =
        double(Rows * Count + Columns * Vectors) / double(Count * Vectors);
    if (Count > 0 && Loads < 0.9 * Best) {
      Best = Loads;
      P.TileRows = Count;
      P.TileColumns = Vectors * N.Lanes;
    }
  }
  int64_t Bytes = Parts.Bits / 8;
  auto Fit = [](uint64_t Space, int64_t Each, int64_t Unit, int64_t Most) {
    return std::clamp(int64_t(Space) / Each / Unit, int64_t(1), Most / Unit) *
           Unit;
  };
  P.BlockDepth = Fit(M.Caches[0] / 2, P.TileColumns * Columns * Bytes, 8, 384);
  P.BlockRows =
      Fit(M.Caches[1] * 3 / 8, P.BlockDepth * Rows * Bytes, P.TileRows, 480);
  P.BlockColumns = Fit(std::min<uint64_t>(M.Caches[2] / 2, 4 << 20),
                       P.BlockDepth * Columns * Bytes, P.TileColumns, 4096);
  if (!Rules.TileSizes.empty()) {
    P.BlockRows = int64_t(alignTo(Rules.tileSize(0), P.TileRows));
    P.BlockColumns = int64_t(alignTo(Rules.tileSize(1), P.TileColumns));
    P.BlockDepth = Rules.tileSize(2);
  }
}

void Search::offerContractions(Choice &C, const Task &T) {
  unsigned Stmt = T.Stmts[0], Free = T.freeDims(S, Stmt);
  const Statement &Update = S.Statements[Stmt];
  unsigned Cell = Cost.Infos[Stmt].Accesses.back().Moves & Free;
  if (T.Stmts.size() > 1 || popcount(Free) != 3 || popcount(Cell) != 2 ||
      !M.HasHeap || !M.VectorBits || !Rules.AllowsTiles || Update.Interior ||
      any_of(T.Open, [&](unsigned Id) { return !Deps[Id].Accumulates; }))
    return;
  unsigned Depth = countr_zero(Free & ~Cell);
  unsigned Outer = countr_zero(Cell), Inner = Log2_32(Cell);
  for (unsigned Dim : {Outer, Inner}) {
    Axis A{{{Stmt, Position::iterator(Dim, Update.depth())}}};
    if (!all_of(T.Open, [&](unsigned Id) { return Deps.isLevel(Id, A); }))
      return;
  }
  ScheduleTree Leaf = leafOf(T, Stmt);
  SmallVector<isl::basic_set, 2> Parts = disjunctsOf(
      isl::manage(isl_set_make_disjoint(Leaf->instancesIn(S).release())));
  if (Parts.empty() || Parts.size() > (Leaf->Instances ? 3U : 1U) ||
      !all_of(Parts, [&](auto &Part) { return hasUnitBounds(Part, Free); }))
    return;

  for (auto [Row, Column] :
       {std::pair(Outer, Inner), std::pair(Inner, Outer)}) {
    std::optional<Operands> Split = operandsOf(Update, Row, Column, Depth);
    if (!Split || M.lanes(Split->Bits) < 2)
      continue;
    ScheduleNode N = *Leaf;
    N.K = ScheduleNode::Contraction;
    N.Shape = {Row, Column, Depth};
    sizeProduct(N, *Split, M, Rules);
    if (Parts.size() > 1) {
      N.Within /= int64_t(Parts.size());
      N.Beyond /= int64_t(Parts.size());
    }
    std::vector<ScheduleTree> Pieces;
    for (const isl::basic_set &Part : Parts) {
      if (Parts.size() > 1)
        N.Instances = Part;
      Pieces.push_back(std::make_shared<ScheduleNode>(N));
    }
    offer(C, T, ScheduleNode::sequence(Pieces),
          Rules.TileSizes.empty() ? 1 : 1e-4);
  }
}

} // namespace polyloom
