// Panels: runs of steps of a factorization or recurrence, out of which the bulk
// of the updates is taken to run as a contraction.

#include "Search.h"

using namespace llvm;

namespace polyloom {

/// The widths of panels: of a second level or around matrix-vector products,
/// whose rest runs in the first cache; around updates of few columns at a time;
/// and of a first level whose width is the depth of its contractions.
constexpr int64_t NarrowPanel = 16, MediumPanel = 48, WidePanel = 128;
/// A second level cuts a panel of a given size into so many.
constexpr int64_t InnerPanels = 4;
/// Each bulk is much code, so with more than these one level has to do.
constexpr int MaxNestedBulks = 3;
/// The side of a square: a multiple of every register tile.
constexpr int64_t SquarePanel = 96;

/// What is left of \p All in as few of \p Outsides as it takes to avoid \p
/// Tied. Unlike the exact complement, that is convex.
static isl::set bulkOf(const isl::set &All, const isl::set &Tied,
                       ArrayRef<isl::set> Outsides, const isl::set &Context) {
  SmallVector<isl::set> Cuts;
  auto Left = [&](size_t Omitted) {
    isl::set Free = All;
    for (auto [Index, Cut] : enumerate(Cuts))
      Free = Index == Omitted ? Free : Free.intersect(Cut);
    return Free;
  };
  for (const isl::set &Outside : Outsides)
    if (isl::set Free = Left(SIZE_MAX);
        !Free.intersect(Tied).is_subset(Outside) &&
        !Free.intersect_params(Context).is_disjoint(Outside))
      Cuts.push_back(Outside);
  for (size_t Index = Cuts.size(); Cuts.size() > 1 && Index-- > 0;)
    if (Left(Index).is_disjoint(Tied))
      Cuts.erase(Cuts.begin() + Index);
  return Left(SIZE_MAX);
}

/// Splits each deepest accumulation in a step of the \p Count innermost axes
/// above into a bulk, which nothing else in the step waits for (or which waits
/// for nothing), and a rest. The bulk is free of all other dependences.
ScheduleTree Search::panels(const Task &T, bool BulkLast, unsigned Count) {
  const Axis &A = T.Above.back()->Axes[0];
  ArrayRef<const ScheduleNode *> Sides = ArrayRef(T.Above).take_back(Count);
  unsigned Level = T.level() - Count, Leader = leaderOf(T).value();
  auto InPanel = [&](unsigned Stmt) {
    isl::set Points = leafOf(T, Stmt)->instancesIn(S);
    for (auto [Index, Side] : enumerate(Sides))
      Points = inStep(Points, Stmt, Side->Axes[0], Level + Index);
    return Points;
  };
  Task Rest = T;
  Rest.Panel = A.Step;
  std::vector<ScheduleTree> Bulks;
  for (unsigned Stmt : T.Stmts) {
    if (popcount(T.freeDims(S, Stmt)) < popcount(T.freeDims(S, Leader)) ||
        any_of(Sides,
               [&](auto *Side) { return !Side->Axes[0].At.at(Stmt).Dim; }))
      continue;
    isl::set All = InPanel(Stmt), Tied = isl::set::empty(All.space());
    Task Bulk = subset(Rest, {Stmt});
    erase_if(Bulk.Open, [&](unsigned Id) { return !Deps[Id].Accumulates; });
    if (Bulk.Open.empty())
      continue;
    for (bool Own : {false, true})
      for (unsigned Id : T.Open) {
        const Dependence &D = Deps[Id];
        if (D.Accumulates != Own || (D.Commutes && Count > 1) ||
            (BulkLast ? D.Source : D.Sink) != Stmt)
          continue;
        isl::map Pairs = BulkLast ? Deps.pairs(Id) : Deps.pairs(Id).reverse();
        isl::set Others = Own ? Tied : InPanel(BulkLast ? D.Sink : D.Source);
        Tied = Tied.unite(Pairs.intersect_range(Others).domain().intersect(All))
                   .coalesce();
      }
    unsigned Across = T.freeDims(S, Stmt);
    for (const ScheduleNode *Side : Sides)
      Across &= ~(1U << Side->Axes[0].At.at(Stmt).Dim.value());
    // The loops of a square may count down.
    SmallVector<isl::set> Outsides;
    for (unsigned Index = 0; Index < Count; ++Index)
      for (unsigned Dim = 0; Dim < All.tuple_dim(); ++Dim)
        for (int64_t Sign = 1;
             Across >> Dim & 1 && Sign >= (Count > 1 ? -1 : 1); Sign -= 2) {
          isl::pw_aff Distance =
              dimensionOn(All.space(), Dim)
                  .scale(Sign)
                  .sub(parameterOn(All.space(), originName(Level + Index)));
          Outsides.push_back(
              BulkLast ? whereNonNegative(Distance.add_constant(-A.Step - 1))
                       : whereNegative(Distance.add_constant(1)));
        }
    isl::set Free = bulkOf(All, Tied, Outsides, S.Context);
    if (!Free.is_disjoint(Tied) || Free.intersect_params(S.Context).is_empty())
      continue;

    ScheduleNode Far = *leafOf(T, Stmt), Near = Far;
    Far.Instances = Free.coalesce();
    Near.Instances = All.subtract(Free).coalesce();
    Far.Beyond = Near.Within = A.Step;
    Bulk.Parts[Stmt] = std::make_shared<ScheduleNode>(Far);
    Bulk.Panel = 1;
    Rest.Parts[Stmt] = std::make_shared<ScheduleNode>(Near);
    if (Near.Instances->is_empty()) {
      SmallVector<unsigned> Others = Rest.Stmts;
      erase(Others, Stmt);
      Rest = subset(Rest, Others);
    }
    Bulks.push_back(together(Bulk));
  }
  if (Bulks.empty() || Rest.Stmts.empty())
    return nullptr;
  Bulks.insert(BulkLast ? Bulks.begin() : Bulks.end(), best(Rest));
  return is_contained(Bulks, nullptr) ? nullptr : ScheduleNode::sequence(Bulks);
}

void Search::offerPanels(Choice &C, const Task &T, const Axis &A) {
  unsigned Leader = leaderOf(T).value(), Dim = A.At.at(Leader).Dim.value();
  int Depth = popcount(T.freeDims(S, Leader));
  auto IsOwn = [&](unsigned Id) {
    return Deps[Id].Accumulates && Deps[Id].Source == Leader;
  };
  // Only a triangular solve has a bulk: it reads what earlier steps finished.
  if (T.Tiled || Depth < 2 || Depth > 3 || none_of(T.Open, IsOwn) ||
      Cost.Infos[Leader].Coupled.empty() ||
      (Deps.components(T.Open, T.Stmts).size() > 1 &&
       !sharesCopies(T, T.Stmts, T.Stmts)) ||
      all_of(T.Open, [&](unsigned Id) {
        return Deps[Id].Accumulates || Deps.isLevel(Id, A);
      }))
    return;
  bool Reduces = !(Cost.Infos[Leader].Accesses.back().Moves >> Dim & 1);
  bool Second = T.Panel > NarrowPanel &&
                T.Above.back()->Axes[0].Step == T.Panel &&
                T.Above.back()->Axes[0].At.at(Leader).Dim == Dim;
  bool Many = count_if(T.Stmts, [&](unsigned Stmt) {
                return popcount(T.freeDims(S, Stmt)) == 3;
              }) > MaxNestedBulks;
  if ((T.Panel && (!Second || Many)) || (Reduces && Depth == 2))
    return;
  int64_t Width = Depth == 2 || Second ? NarrowPanel
                  : Reduces && !Many   ? WidePanel
                                       : MediumPanel;
  if (!Rules.TileSizes.empty())
    Width =
        std::max<int64_t>(2, Rules.tileSize(0) / (Second ? InnerPanels : 1));
  for (bool BulkLast : {true, false})
    if (Reduces ? BulkLast : !Second && (Depth == 2 || T.Stmts.size() == 1))
      offer(C, T,
            loop(T, {A.At, Width},
                 [&](const Task &Inner) { return panels(Inner, BulkLast); }),
            PanelMargin, ifSized(Preference::Tiles));
}

/// A recurrence on intervals joins a cell further left with one further down.
/// In a square of the table, most of those are finished, and can go first if
/// the order is open. This is a panel on two axes at once, split by the same
/// step. Only its trigger is its own: trying every pair of axes of every nest
/// would be slow, and only such reads leave a bulk.
void Search::offerSquares(Choice &C, const Task &T, ArrayRef<Axis> Axes) {
  unsigned Leader = leaderOf(T).value();
  const StatementInfo &P = Cost.Infos[Leader];
  SmallVector<Axis, 2> Sides;
  for (const Axis &A : Axes)
    if (P.Accesses.back().Moves >> A.At.at(Leader).Dim.value() & 1)
      Sides.push_back(A);
  auto IsFinished = [&](const AccessPattern &Use) {
    return Use.ArrayId == P.Accesses.back().ArrayId &&
           Use.Moves != P.Accesses.back().Moves;
  };
  if (T.Tiled || T.Panel || !P.Reorderable || Sides.size() != 2 ||
      popcount(T.freeDims(S, Leader)) != 3 ||
      count_if(P.Accesses, IsFinished) < 2 || P.Coupled.size() < 2)
    return;
  int64_t Width = Rules.TileSizes.empty()
                      ? SquarePanel
                      : std::max<int64_t>(2, Rules.tileSize(0));
  offer(C, T,
        tile(T, Sides, {Width, Width},
             [&](const Task &Inner) { return panels(Inner, false, 2); }),
        PanelMargin, ifSized(Preference::Squares));
}

} // namespace polyloom
