// Finds the statements that can run as a contraction, and sizes their kernels.

#include "Search.h"

#include "polyloom/Model/Operands.h"
#include "polyloom/Plan/Legality.h"

using namespace llvm;

namespace polyloom {

/// The widths of a kernel in vectors, in the order of preference, and its most
/// rows. A later width must need at most this share of the loads.
constexpr int64_t KernelVectors[] = {2, 1, 3, 4}, MaxKernelRows = 8;
constexpr double FewerLoads = 0.9;
/// The registers for partial results, of a plain and of a long expression.
constexpr int64_t SpareRegisters = 1, ManySpareRegisters = 3;
/// The share of each cache level that a packed block takes, and the most bytes
/// of the last, which other cores use too.
constexpr double BlockShare[] = {0.5, 0.375, 0.5}, MaxBlockBytes = 4 << 20;
/// A strip may also take this share of the second level. Reading it from there
/// costs less than moving the cells in and out for shallower blocks.
constexpr double StripShare = 0.05;
/// The depth of a block is a multiple of the first. Larger blocks gain nothing.
constexpr int64_t DepthUnit = 8, MaxBlockDepth = 384, MaxBlockRows = 480,
                  MaxBlockColumns = 4096;
/// In a tile of at most this side, a kernel that does not divide it would spend
/// much of its time on edges.
constexpr int64_t SmallTile = 128;
/// The most convex pieces of a bulk, each of which gets its own kernel.
constexpr size_t MaxBulkPieces = 3;

/// The register tile with the fewest loads for each operation, and blocks such
/// that a strip of columns stays near the first cache and the rows in the
/// second. It divides \p Height and \p Width if it can; anything divides zero.
static void sizeProduct(ScheduleNode &N, const Operands &Parts,
                        const Machine &M, const Constraints &Rules,
                        int64_t Height, int64_t Width) {
  ScheduleNode::Product &P = N.Shape;
  auto Rows = int64_t(Parts.Rows.size()),
       Columns = int64_t(Parts.Columns.size());
  double Best = HUGE_VAL;
  N.Lanes = M.lanes(Parts.Bits);
  P.TileRows = 1;
  P.TileColumns = N.Lanes;
  for (int64_t Vectors : KernelVectors) {
    // Rows are broadcast one at a time; more registers hold products.
    int64_t Spare = Parts.Operations > 2 && Columns > 1 ? ManySpareRegisters
                                                        : SpareRegisters;
    int64_t Count = std::min<int64_t>(
        MaxKernelRows,
        (M.Registers - Columns * Vectors - Rows - Spare) / Vectors);
    while (Count > 1 && Height % Count)
      --Count;
    double Loads =
        double(Rows * Count + Columns * Vectors) / double(Count * Vectors);
    if (Count > 0 && Width % (Vectors * N.Lanes) == 0 &&
        Loads < FewerLoads * Best) {
      Best = Loads;
      P.TileRows = Count;
      P.TileColumns = Vectors * N.Lanes;
    }
  }
  int64_t Bytes = Parts.Bits / CHAR_BIT;
  auto Fit = [](double Space, int64_t Each, int64_t Unit, int64_t Most) {
    return std::clamp(int64_t(Space) / Each / Unit, int64_t(1), Most / Unit) *
           Unit;
  };
  auto Room = [&](unsigned Level) {
    return double(M.Caches[Level]) * BlockShare[Level];
  };
  P.BlockDepth = Fit(std::max(Room(0), double(M.Caches[1]) * StripShare),
                     P.TileColumns * Columns * Bytes, DepthUnit, MaxBlockDepth);
  P.BlockRows =
      Fit(Room(1), P.BlockDepth * Rows * Bytes, P.TileRows, MaxBlockRows);
  P.BlockColumns =
      Fit(std::min(Room(2), MaxBlockBytes), P.BlockDepth * Columns * Bytes,
          P.TileColumns, MaxBlockColumns);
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
  if (Parts.empty() || Parts.size() > (Leaf->Instances ? MaxBulkPieces : 1) ||
      !all_of(Parts, [&](auto &Part) { return hasUnitBounds(Part, Free); }))
    return;

  // The widths of panels are chosen for the usual kernels.
  auto SideOn = [&](unsigned Dim, int64_t Unit) {
    int64_t Side = Leaf->Instances ? 0 : T.tileSide(Stmt, Dim);
    return Side <= SmallTile && Side % Unit == 0 ? Side : 0;
  };
  for (auto [Row, Column] :
       {std::pair(Outer, Inner), std::pair(Inner, Outer)}) {
    std::optional<Operands> Split = operandsOf(Update, Row, Column, Depth);
    if (!Split || M.lanes(Split->Bits) < 2)
      continue;
    ScheduleNode N = *Leaf;
    N.K = ScheduleNode::Contraction;
    N.Shape = {Row, Column, Depth};
    sizeProduct(N, *Split, M, Rules, SideOn(Row, 1),
                SideOn(Column, M.lanes(Split->Bits)));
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
    offer(C, T, ScheduleNode::sequence(Pieces), 1,
          ifSized(Preference::Contraction));
  }
}

} // namespace polyloom
