#include "Staging.h"

using namespace llvm;

namespace polyloom {

/// Shorter loops do not pay for the barriers.
constexpr double LeastSteps = 64;
/// Leaves room for a second block on the smallest multiprocessor.
constexpr int64_t MaxBytes = SharedBytes / 2;
/// The steps in a slice, from a warp's worth down; the first that fits is
/// taken.
constexpr int64_t SliceSteps[] = {32, 16, 8};
/// How often a block must read each staged cell, unless staging transposes.
constexpr int64_t LeastStagedUses = 2;

/// The loop directly in the body of \p K that has the most instances.
static const ScheduleNode *longestLoop(const CostModel &Cost, const Kernel &K) {
  double Size = typicalSize(Cost.S), Most = LeastSteps;
  const ScheduleNode *Longest = nullptr;
  for (const ScheduleNode *N : K.parts())
    if (N->K == ScheduleNode::Loop)
      for (const auto &[Stmt, P] : N->Axes[0].At)
        if (P.isPlain() && Cost.Infos[Stmt].count(*P.Dim, Size) >= Most) {
          Most = Cost.Infos[Stmt].count(*P.Dim, Size);
          Longest = N;
        }
  return Longest;
}

/// Whether a step of \p Dim moves \p Read to a neighbouring cell, or not at
/// all.
static bool staysInRow(const Access &Read, unsigned Dim) {
  return none_of(drop_end(Read.Subscripts),
                 [&](const isl::pw_aff &F) { return involves(F, Dim); });
}

static bool isCandidate(const Scop &S, const Kernel &K, const Access &Read) {
  const Array &A = S.Arrays[Read.ArrayId];
  return A.K != Array::Temporary && !A.Indirect && Read.Cells == 1 &&
         all_of(Read.Subscripts, std::mem_fn(&isl::pw_aff::isa_aff)) &&
         none_of(make_first_range(K.Times), [&](unsigned Stmt) {
           return S.Statements[Stmt].Write.ArrayId == Read.ArrayId;
         });
}

/// The box around \p Cells, if its size is fixed.
static std::optional<Staging::Tile> tileOf(const Access &Read,
                                           const isl::set &Cells) {
  isl::fixed_box Box = Cells.simple_fixed_box_hull();
  if (!Box.is_valid())
    return std::nullopt;
  Staging::Tile T{Read.ArrayId, Read.Ty, Cells, Box.offset()};
  for (unsigned Dim = Cells.tuple_dim(); Dim-- > 0;) {
    int64_t Size = toInt(Box.size().at(Dim));
    // Rows of odd length put a column into different banks.
    int64_t Stride = Size > 1 ? T.Room | 1 : T.Room;
    if (Size > MaxBytes || Stride > MaxBytes)
      return std::nullopt;
    T.Sizes.insert(T.Sizes.begin(), Size);
    T.Strides.insert(T.Strides.begin(), Stride);
    T.Room = Stride * Size;
  }
  return T;
}

static Staging slice(const Scop &S, const Kernel &K, const ScheduleNode &Loop,
                     int64_t Steps) {
  const Axis &Threads = *K.Around.back();
  Staging Plan{&Loop, {Loop.Axes[0].At, Steps}};
  isl::set Positions = isl::set::empty(setSpace(S.ctx(), 1));
  for (const ScheduleNode *Leaf : leavesOf(Loop)) {
    unsigned Id = Leaf->Stmt;
    Statement Stmt = S.Statements[Id];
    Stmt.Domain = Stmt.Domain.intersect_params(S.Context);
    for (auto [Level, A] : enumerate(K.host()))
      Stmt.Domain = inStep(Stmt.Domain, Id, *A, Level);
    Stmt.Domain =
        inStep(Stmt.Domain, Id, {Threads.At, K.Width}, K.blockLevel());
    const Position &Step = Plan.Slices.At.at(Id);
    Positions = Positions.unite(
        relationOf(Stmt.Domain, {Step.on(Stmt.Domain.space())}).range());
    Stmt.Domain = inStep(Stmt.Domain, Id, Plan.Slices, K.sliceLevel());

    std::optional<unsigned> Thread = Threads.At.at(Id).Dim;
    for (auto [Index, Read] : enumerate(Stmt.Reads)) {
      if (!Thread || !Step.Dim || !isCandidate(S, K, Read) ||
          !(iteratorsOf(Read, Stmt.depth()) >> *Step.Dim & 1))
        continue;
      isl::set Cells = Stmt.relation(Read).range().coalesce();
      auto Same = find_if(Plan.Tiles, [&, &Read = Read](const auto &T) {
        return T.ArrayId == Read.ArrayId && T.Ty == Read.Ty &&
               T.Cells.is_equal(Cells);
      });
      std::optional<Staging::Tile> New =
          Same == Plan.Tiles.end() ? tileOf(Read, Cells) : std::nullopt;
      bool Transposes =
          !staysInRow(Read, *Thread) && staysInRow(Read, *Step.Dim);
      if (New && (Transposes || LeastStagedUses * New->Room <= K.Width * Steps))
        Same = Plan.Tiles.insert(Same, *New);
      if (Same != Plan.Tiles.end())
        Same->Reads.push_back({Id, Index});
    }
  }
  Positions = withoutDivisions(Positions).coalesce();
  Plan.Steps = {lowestOf(Positions, 0).coalesce().gist_params(S.Context),
                highestOf(Positions, 0).coalesce().gist_params(S.Context)};
  return Plan;
}

std::optional<Staging> planStaging(const CostModel &Cost, const Kernel &K) {
  const Scop &S = Cost.S;
  const ScheduleNode *Loop = longestLoop(Cost, K);
  if (!Cost.Rules.AllowsTiles || K.isContraction() || !K.Folds.empty() ||
      K.band().size() != 1 || !Loop)
    return std::nullopt;
  for (int64_t Steps : SliceSteps) {
    Staging Plan = slice(S, K, *Loop, Steps);
    int64_t Bytes = 0;
    for (const Staging::Tile &T : Plan.Tiles)
      Bytes += T.Room * S.Arrays[T.ArrayId].Strides.back().coefficient({});
    if (Bytes <= MaxBytes)
      return Bytes ? std::optional(Plan) : std::nullopt;
  }
  return std::nullopt;
}

} // namespace polyloom
