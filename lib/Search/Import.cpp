// The times are taken apart one dimension at a time. Among the statements that
// agree in all dimensions before, the next one is either constant, which makes
// a sequence, or must be rewritten into floor(linear / step), which is an axis.
// Each rewrite does the same to all statements, and so keeps their order.

#include "polyloom/Search/Import.h"

#include "Threads.h"

#include "polyloom/Model/Printing.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <deque>
#include <numeric>

using namespace llvm;

namespace polyloom {

/// Each case of a statement is code of its own.
constexpr size_t MaxPieces = 8;
/// The least work for a team, and for each of its threads.
constexpr int64_t TeamInstances = 100000, ThreadInstances = 10000;

namespace {
/// A statement, or those of its instances that one case of its times is for.
struct Part {
  unsigned Stmt;
  std::optional<isl::set> Instances;
  /// The dimensions that are left, each with its number in the file.
  std::deque<std::pair<isl::aff, unsigned>> Rows;
  /// The dimensions above that became tiles.
  std::vector<isl::aff> Tiles;
  /// The differences between two instances that no loop above tells apart.
  isl::set Moves;

  isl::aff &row() { return Rows.front().first; }
};
using Group = std::vector<Part>;

class Importer {
public:
  Importer(const Scop &S, ArrayRef<Timing> Timings) : S(S), Timings(Timings) {}
  Group parts() const;
  /// \p Open are the dependences that the loops above leave.
  ScheduleTree build(Group G, ArrayRef<Dependence> Open) const;

private:
  [[noreturn]] void refuse(const Part &P, const Twine &Cause) const;
  std::pair<isl::aff, int64_t> asQuotient(Part &P) const;
  Axis axisOf(Group &G) const;
  ScheduleTree loop(Group G, std::vector<Dependence> Open) const;

  const Scop &S;
  ArrayRef<Timing> Timings;
};
} // namespace

/// The positions of the divisions that \p F really has.
static SmallVector<unsigned, 2> divisionsOf(const isl::aff &F) {
  SmallVector<unsigned, 2> Found;
  for (unsigned Index = 0; Index < countOf(F, isl_dim_div); ++Index)
    if (coefficientOf(F, isl_dim_div, Index))
      Found.push_back(Index);
  return Found;
}

/// Unlike isl::aff::sub, this takes operands with different parameters.
static isl::aff less(const isl::aff &F, const isl::aff &G, int64_t Times) {
  return isl::pw_aff(F)
      .sub(isl::pw_aff(G.scale(toVal(G.ctx(), Times))))
      .as_aff();
}

/// Turns `i mod 32` into `i` inside a tile of 32.
static void removeOuterTiles(Group &G) {
  for (size_t Level = G[0].Tiles.size(); Level-- > 0;) {
    auto Less = [&](Part &P, int64_t Times) {
      return less(P.row(), P.Tiles[Level], Times);
    };
    auto Divisions = [&](int64_t Times) {
      size_t Count = 0;
      for (Part &P : G)
        Count += divisionsOf(Less(P, Times)).size();
      return Count;
    };
    int64_t Best = 0;
    for (Part &P : G)
      for (unsigned Index : divisionsOf(P.row()))
        for (int64_t Sign : {1, -1})
          if (int64_t Times = Sign * coefficientOf(P.row(), isl_dim_div, Index);
              Divisions(Times) < Divisions(Best))
            Best = Times;
    for (Part &P : G)
      P.row() = Less(P, Best);
  }
}

/// Turns `n - i` into `-i`, by the parameters of the first statement.
static void removeParameters(Group &G) {
  isl::aff First = G[0].row();
  for (unsigned Index = 0; Index < countOf(First, isl_dim_param); ++Index)
    for (Part &P : G)
      P.row() = less(
          P.row(),
          parameterOn(P.Moves.space(),
                      isl_aff_get_dim_name(First.get(), isl_dim_param, Index)),
          coefficientOf(First, isl_dim_param, Index));
}

/// Turns `2i + 1` into the two dimensions `i` and `1`. Returns false if the
/// dimension is constant.
static bool removeCommonFactor(Group &G) {
  int64_t Common = 0;
  for (Part &P : G)
    for (isl_dim_type Type : {isl_dim_param, isl_dim_in, isl_dim_div})
      for (unsigned Index = 0; Index < countOf(P.row(), Type); ++Index)
        Common = std::gcd(Common, coefficientOf(P.row(), Type, Index));
  if (Common > 1)
    for (Part &P : G) {
      int64_t Rest = mod(toInt(P.row().constant_val()), Common);
      P.Rows.push_front({P.row()
                             .add_constant(toVal(P.row().ctx(), -Rest))
                             .scale_down(toVal(P.row().ctx(), Common)),
                         P.Rows.front().second});
      P.Rows[1].first = constantOn(P.Moves.space(), Rest);
    }
  return Common;
}

void Importer::refuse(const Part &P, const Twine &Cause) const {
  Timings[P.Stmt].refuse(("dimension " + Twine(P.Rows.front().second) + " of " +
                          Timings[P.Stmt].Name +
                          " cannot be represented: " + Cause)
                             .str());
}

/// The next dimension of \p P as floor(first / second).
std::pair<isl::aff, int64_t> Importer::asQuotient(Part &P) const {
  isl::aff Top = P.row();
  int64_t Bottom = 1;
  if (!parametersOf(Top).empty())
    refuse(P, "a parameter may only shift a whole loop, by the same for all "
              "its statements and outside any division");
  if (SmallVector<unsigned, 2> Found = divisionsOf(Top); Found.size() == 1) {
    int64_t Sign = coefficientOf(Top, isl_dim_div, Found[0]);
    isl::aff Ratio = isl::manage(isl_aff_get_div(Top.get(), int(Found[0])));
    Bottom = toInt(isl::manage(isl_aff_get_denominator_val(Ratio.get())));
    if (std::abs(Sign) == 1)
      Top = Top.add(Ratio.sub(Ratio.floor()).scale(Sign))
                .scale(Bottom)
                .add_constant(Sign < 0 ? Bottom - 1 : 0);
  }
  if (!divisionsOf(Top).empty())
    refuse(P, "it must be linear or one floor(linear / constant); a remainder "
              "needs its quotient in an earlier dimension");
  return {Top, Bottom};
}

Axis Importer::axisOf(Group &G) const {
  Axis A;
  for (Part &P : G) {
    A.Step = std::lcm(A.Step, std::min(asQuotient(P).second, MaxStep + 1));
    if (A.Step > MaxStep)
      refuse(P, "its tiles are larger than " + Twine(MaxStep));
  }
  for (Part &P : G) {
    auto [Top, Bottom] = asQuotient(P);
    isl::aff Linear = Top.scale(A.Step / Bottom);
    Position At;
    At.Shift = toInt(Linear.constant_val());
    for (unsigned Dim = 0; Dim < P.Moves.tuple_dim(); ++Dim)
      if (At.Factors.emplace_back(coefficientOf(Linear, isl_dim_in, Dim)) &&
          !P.Moves.is_subset(whereZero(dimensionOn(P.Moves.space(), Dim))))
        At.Dim = Dim;
    if (std::abs(At.Shift) > MaxPositionShift ||
        any_of(At.Factors, [](int64_t F) { return std::abs(F) > MaxFactor; }))
      refuse(P, formatv("factors are limited to {0}, and shifts to {1}",
                        MaxFactor, MaxPositionShift));
    isl::set Level = whereZero(At.on(P.Moves.space()).add_constant(-At.Shift));
    if (P.Moves.is_subset(Level))
      At.Dim.reset();
    if (A.Step == 1)
      P.Moves = P.Moves.intersect(Level);
    else
      P.Tiles.push_back(P.row());
    const Position &Shared = A.At.try_emplace(P.Stmt, At).first->second;
    if (Shared.Factors != At.Factors || Shared.Shift != At.Shift)
      refuse(P, "its cases differ inside one loop; part them with a constant "
                "dimension first");
  }
  return A;
}

ScheduleTree Importer::loop(Group G, std::vector<Dependence> Open) const {
  Axis A = axisOf(G);
  for (Part &P : G)
    P.Rows.pop_front();
  if (G.size() == 1 && !A.At.begin()->second.Dim)
    return build(G, Open);

  auto StepOf = [&](unsigned Stmt) {
    isl::space Space = setSpace(S.ctx(), S.Statements[Stmt].depth());
    return tupleOf(Space, {A.At.at(Stmt).on(Space).scale_down(A.Step).floor()})
        .as_map();
  };
  erase_if(Open, [&](const Dependence &D) {
    return !A.At.count(D.Source) || !A.At.count(D.Sink) || D.Pairs.is_empty();
  });
  bool Parallel = true;
  for (Dependence &D : Open) {
    isl::map Level = StepOf(D.Source).apply_range(StepOf(D.Sink).reverse());
    Parallel = Parallel && D.Pairs.is_subset(Level);
    D.Pairs = D.Pairs.intersect(Level);
  }
  return ScheduleNode::loop(A, build(G, Open), Parallel);
}

ScheduleTree Importer::build(Group G, ArrayRef<Dependence> Open) const {
  std::vector<ScheduleTree> Children;
  if (G[0].Rows.empty() || (G.size() == 1 && G[0].Moves.is_singleton())) {
    for (const Part &P : G) {
      ScheduleNode Leaf = *ScheduleNode::leaf(P.Stmt);
      Leaf.Instances = P.Instances;
      Children.push_back(std::make_shared<ScheduleNode>(Leaf));
    }
    return ScheduleNode::sequence(Children);
  }
  removeOuterTiles(G);
  removeParameters(G);
  if (removeCommonFactor(G))
    return loop(G, Open);
  std::map<int64_t, Group> ByTime;
  for (Part &P : G) {
    int64_t Time = toInt(P.row().constant_val());
    P.Rows.pop_front();
    ByTime[Time].push_back(P);
  }
  for (const Group &Together : make_second_range(ByTime))
    Children.push_back(build(Together, Open));
  return ScheduleNode::sequence(Children);
}

Group Importer::parts() const {
  Group All;
  for (auto [Index, Stmt, Asked, Source] :
       enumerate(S.Statements, Timings, sourceTimes(S))) {
    std::vector<std::pair<isl::set, isl::multi_aff>> Cases;
    Asked.Times.as_pw_multi_aff().coalesce().foreach_piece(
        [&](const isl::set &Where, const isl::multi_aff &Time) {
          Cases.emplace_back(Where, Time);
        });
    for (auto &[Where, Time] : Cases)
      Where = Where.intersect(Stmt.Domain).coalesce();
    erase_if(Cases, [&](const auto &Case) {
      return Case.first.intersect_params(S.Context).is_empty();
    });
    if (Cases.size() > MaxPieces)
      Asked.refuse("it has more than " + utostr(MaxPieces) + " cases");
    for (const auto &[Where, Time] : Cases) {
      Part P{unsigned(Index),
             Cases.size() > 1 ? std::optional(Where) : std::nullopt,
             {},
             {},
             setSpace(S.ctx(), Stmt.depth()).universe_set()};
      for (const isl::multi_aff &Rows : {Time, Source})
        for (unsigned Dim = 0; Dim < Rows.size(); ++Dim)
          P.Rows.emplace_back(Rows.at(int(Dim)).floor(), P.Rows.size());
      All.push_back(P);
    }
  }
  return All;
}

/// Throws an error that shows one pair of \p D if \p Timings do not order it.
static void checkOrder(const Scop &S, const Dependence &D,
                       ArrayRef<Timing> Timings) {
  const isl::map &From = Timings[D.Source].Times, &To = Timings[D.Sink].Times;
  isl::map Broken = D.Pairs.intersect(
      isl::manage(isl_map_lex_gt_map(From.copy(), To.copy())));
  bool Reversed = !Broken.is_empty();
  if (!Reversed && !Timings[D.Sink].MayTie)
    Broken = D.Pairs.intersect(From.apply_range(To.reverse()));
  if (Broken.is_empty())
    return;

  isl::point Example = Broken.wrap().sample_point();
  isl::space Space = isl::manage(isl_point_get_space(Example.get()));
  auto At = [&](isl_dim_type Type, unsigned Index) {
    return toString(isl::manage(
        isl_point_get_coordinate_val(Example.get(), Type, int(Index))));
  };
  unsigned Next = 0;
  auto Instance = [&](unsigned Stmt) {
    SmallVector<std::string> Values;
    for (unsigned Dim = 0; Dim < S.Statements[Stmt].depth(); ++Dim)
      Values.push_back(At(isl_dim_set, Next++));
    return Timings[Stmt].Name + "[" + join(Values, ", ") + "]";
  };
  std::string Earlier = Instance(D.Source), Later = Instance(D.Sink), Sizes;
  for (const std::string &Name : parametersOf(Broken.wrap()))
    Sizes +=
        (Sizes.empty() ? " when " : ", ") + parameterText(S, Name) + " = " +
        At(isl_dim_param, isl_space_find_dim_by_name(Space.get(), isl_dim_param,
                                                     Name.c_str()));
  static const char *const Kinds[] = {"flow", "anti", "output"};
  Timings[D.Sink].refuse(
      formatv("it violates the {0} dependence on {1} from {2} to {3}: {4} must "
              "run before {5}{6}, but has {7} time",
              Kinds[D.K], D.ArrayId ? S.Arrays[*D.ArrayId].Name : "errno",
              Timings[D.Source].Name, Timings[D.Sink].Name, Earlier, Later,
              Sizes, Reversed ? "a later" : "the same"));
}

static SizeTest deepestHas(const Scop &S, int64_t Instances) {
  auto Deepest = max_element(
      S.Statements, [](auto &A, auto &B) { return A.depth() < B.depth(); });
  SizeTest Test{{}, Instances};
  for (unsigned Dim = 0; Dim < Deepest->depth(); ++Dim)
    Test.Extents.emplace_back(S, Deepest - S.Statements.begin(), 1U << Dim);
  return Test;
}

void importSchedule(const Scop &S, ArrayRef<Dependence> Deps,
                    ArrayRef<Timing> Timings, const Machine &M,
                    Constraints &Rules) {
  for (const Dependence &D : Deps)
    checkOrder(S, D, Timings);
  Importer Trees(S, Timings);
  Group All = Trees.parts();
  Plan Order{All.empty() ? originalSchedule(S) : Trees.build(All, Deps)};
  Rules.MayTime = false;
  Rules.Plans = {Order};
  Rules.RefinesTiles = true;
  Rules.AllowsShortLoops = false;
  Rules.Mapping = "";
  if (Rules.AllowsThreads && M.HasThreads &&
      none_of(S.Statements, dependsOnThread)) {
    Order.Sizes = deepestHas(S, TeamInstances);
    Order.Team.emplace();
    if (!Rules.AllSizes)
      Order.Team->PerThread = deepestHas(S, ThreadInstances);
    Rules.Plans->insert(Rules.Plans->begin(), Order);
  }
}

} // namespace polyloom
