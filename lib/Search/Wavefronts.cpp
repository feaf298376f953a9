// Anti-diagonals: where each cell of a table waits for its neighbours above and
// to the left, rows can still take the lanes if each trails the one above. The
// triangles that this leaves at both ends of the rows run one row at a time.

#include "Search.h"

using namespace llvm;

namespace polyloom {

/// The most cells by which a row trails, and the most nodes of all vectors.
constexpr int64_t MaxFrontSkew = 3;
constexpr size_t MaxFrontNodes = 200;

namespace {
/// The statements of a row: before its loop, in it, and after it.
struct RowParts {
  SmallVector<unsigned> Before, Inside, After;
};

/// The instances of a step of rows, in the order in which they run.
struct FrontPieces {
  isl::set Head, Bulk, Tail;
};
} // namespace

/// \p Behind is how far a row trails the first, and \p Most that of the last.
static std::optional<FrontPieces>
piecesOf(const isl::set &Domain, const isl::pw_aff &Behind, int64_t Most) {
  unsigned Column = Domain.tuple_dim() - 1;
  if (Domain.n_basic_set() != 1 || Domain.involves_locals())
    return std::nullopt;
  isl::set Begun = Domain.space().universe_set(), Unfinished = Begun;
  for (const Constraint &C : constraintsOf(disjunctsOf(Domain)[0])) {
    int64_t Factor = coefficientOf(C.Value, isl_dim_in, Column);
    if (Factor && (C.IsEquality || std::abs(Factor) > 1 ||
                   coefficientOf(C.Value, isl_dim_in, Column - 1)))
      return std::nullopt;
    if (Factor > 0)
      Begun = Begun.intersect(
          whereNonNegative(Behind.add(C.Value).add_constant(-Most)));
    else if (Factor < 0)
      Unfinished =
          Unfinished.intersect(whereNonNegative(Behind.neg().add(C.Value)));
  }
  isl::set Rest = Domain.intersect(Begun);
  return FrontPieces{Domain.subtract(Begun), Rest.intersect(Unfinished),
                     Rest.subtract(Unfinished)};
}

/// Whether what runs before and after the loops of the rows can do so with the
/// heads and the tails.
static bool fitsAround(const Scop &S, DependenceGraph &Deps, const Task &T,
                       const RowParts &Row, const FrontPieces &Pieces,
                       const Axis &Rows) {
  auto InStep = [&](unsigned Stmt, const isl::set &IfInside) {
    return inStep(is_contained(Row.Inside, Stmt) ? IfInside
                                                 : S.Statements[Stmt].Domain,
                  Stmt, Rows, T.level());
  };
  return none_of(T.Open, [&](unsigned Id) {
    unsigned From = Deps[Id].Source, To = Deps[Id].Sink;
    bool GoesBack =
        is_contained(Row.After, From)
            ? !is_contained(Row.After, To)
            : is_contained(Row.Before, To) && !is_contained(Row.Before, From);
    return GoesBack &&
           !Deps.pairs(Id)
                .intersect_domain(InStep(From, Pieces.Bulk.unite(Pieces.Tail)))
                .intersect_range(InStep(To, Pieces.Head.unite(Pieces.Bulk)))
                .is_empty();
  });
}

static ScheduleTree frontOf(const Scop &S, const RowParts &Row,
                            const FrontPieces &Pieces, const Axis &Rows,
                            int64_t Skew, unsigned Lanes) {
  unsigned Depth = S.Statements[Row.Inside[0]].depth();
  // Each end has half of a square, and the price takes three times a width.
  int64_t Width = divideCeilSigned(Skew * Rows.Step, 4);
  auto Along = [&](const isl::set &Piece, bool IsBulk) {
    Axis Columns;
    std::vector<ScheduleTree> Leaves;
    for (unsigned Stmt : Row.Inside) {
      Columns.At[Stmt] = Position::iterator(Depth - 1, Depth);
      Columns.At[Stmt].Factors[Depth - 2] = IsBulk ? Skew : 0;
      ScheduleNode Leaf = *ScheduleNode::leaf(Stmt);
      Leaf.Instances = Piece;
      (IsBulk ? Leaf.Beyond : Leaf.Within) = IsBulk ? 2 * Width : Width;
      Leaves.push_back(std::make_shared<ScheduleNode>(Leaf));
    }
    return ScheduleNode::loop(Columns, ScheduleNode::sequence(Leaves));
  };
  auto Down = [&](const ScheduleTree &Body, int64_t Step) {
    Axis Own{{}, Step};
    for (const ScheduleNode *Leaf : leavesOf(*Body))
      Own.At[Leaf->Stmt] = Rows.At.at(Leaf->Stmt);
    return Own;
  };
  auto RowByRow = [&](ArrayRef<unsigned> Before, const isl::set &Piece,
                      ArrayRef<unsigned> After) {
    std::vector<ScheduleTree> Parts;
    append_range(Parts, map_range(Before, ScheduleNode::leaf));
    Parts.push_back(Along(Piece, false));
    append_range(Parts, map_range(After, ScheduleNode::leaf));
    ScheduleTree Body = ScheduleNode::sequence(Parts);
    return ScheduleNode::loop(Down(Body, 1), Body);
  };
  ScheduleNode Tile{ScheduleNode::RegisterTile, {Along(Pieces.Bulk, true)}};
  Tile.Axes = {Down(Tile.Children[0], Rows.Step)};
  Tile.Lanes = Lanes;
  return ScheduleNode::loop(
      Rows, ScheduleNode::sequence({RowByRow(Row.Before, Pieces.Head, {}),
                                    std::make_shared<ScheduleNode>(Tile),
                                    RowByRow({}, Pieces.Tail, Row.After)}));
}

void Search::offerWavefronts(Choice &C, const Task &T, ArrayRef<Axis> Axes) {
  unsigned Leader = leaderOf(T).value();
  const Statement &Main = S.Statements[Leader];
  unsigned Depth = Main.depth();
  if (Depth < 2 || T.freeDims(S, Leader) != 3U << (Depth - 2) || Axes.empty() ||
      T.Tiled || T.Panel || !T.Parts.empty() || endingDims(S, Main))
    return;
  Axis Rows = Axes[0];
  RowParts Row;
  size_t Nodes = 0;
  unsigned Bits = 0;
  for (unsigned Stmt : T.Stmts) {
    const Statement &Each = S.Statements[Stmt];
    const Position &P = Rows.At.at(Stmt);
    auto Awaits = [&](unsigned Id) {
      unsigned From = Deps[Id].Source;
      return Deps[Id].Sink == Stmt &&
             (is_contained(Row.Inside, From) ||
              is_contained(Row.After, From)) &&
             Deps.least(Id, Rows.At.at(From), P) == 0;
    };
    if (P.Dim != Depth - 2 || P.Shift || Each.setsErrno() || Each.Interior ||
        Each.Loops[Depth - 2] != Main.Loops[Depth - 2] ||
        any_of(T.Above, [&](const ScheduleNode *N) {
          return any_of(drop_begin(N->Axes[0].At.at(Stmt).Factors, Depth - 2),
                        [](int64_t Factor) { return Factor != 0; });
        }))
      return;
    if (Each.depth() < Depth) {
      (any_of(T.Open, Awaits) ? Row.After : Row.Before).push_back(Stmt);
      continue;
    }
    if (Each.Loops != Main.Loops || !Cost.Infos[Stmt].TileVectorizable ||
        !Each.Domain.is_equal(Main.Domain))
      return;
    Row.Inside.push_back(Stmt);
    Nodes += Each.Nodes.size();
    Bits = std::max(Bits, Cost.Infos[Stmt].Bits);
  }

  // With either loop free of waits, plain lanes will do.
  EdgeIds Inner = Deps.among(T.Open, Row.Inside);
  Position Front = Position::iterator(Depth - 1, Depth);
  if (all_of(Inner, [&](unsigned Id) { return Deps.isLevel(Id, Rows); }) ||
      none_of(Deps.within(Inner, Rows),
              [&](unsigned Id) { return Deps.most(Id, Front, Front) > 0; }))
    return;
  int64_t &Least = Front.Factors[Depth - 2];
  while (any_of(Inner,
                [&](unsigned Id) { return Deps.least(Id, Front, Front) < 0; }))
    if (++Least == MaxFrontSkew)
      return;
  // At the least skew, rows may yet meet in one step, if the order of the
  // statements keeps them apart.
  auto Meets = [&](unsigned Id) {
    return Deps[Id].Source >= Deps[Id].Sink && !Deps.isLevel(Id, Rows) &&
           Deps.least(Id, Front, Front) == 0;
  };
  int64_t Skew = Least + (!Least || any_of(Inner, Meets));

  unsigned Lanes = M.lanes(Bits);
  for (int64_t Vectors : {1, 2, 4}) {
    Rows.Step = Vectors * Lanes;
    if (Lanes < 2 || Nodes * Vectors > MaxFrontNodes)
      return;
    for (Position &P : make_second_range(Rows.At))
      P.Shift = -(Cost.Infos[Leader].Firsts[Depth - 2] % Rows.Step);
    isl::space Space = Main.Domain.space();
    isl::pw_aff Lane = isl::pw_aff(Rows.At.at(Leader).on(Space))
                           .sub(parameterOn(Space, originName(T.level())));
    if (std::optional<FrontPieces> Pieces =
            piecesOf(Main.Domain, Lane.scale(Skew), Skew * (Rows.Step - 1));
        Pieces && fitsAround(S, Deps, T, Row, *Pieces, Rows))
      offer(C, T, frontOf(S, Row, *Pieces, Rows, Skew, Lanes), TileMargin);
  }
}

} // namespace polyloom
