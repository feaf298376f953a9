#include "IslScheduler.h"

#include <isl/options.h>

using namespace llvm;

namespace polyloom {

/// Steeper or more distant loops would mostly run their ragged ends. isl is
/// asked to stay within the first two, and a shift beyond the third is refused.
constexpr int MaxIslFactor = 4, MaxIslConstant = 16, MaxIslShift = 24;
/// The side of a tile, of which a few fit into the first cache.
constexpr int64_t IslTileSide = 32;

namespace {
struct Converter {
  const Scop &S;
  const Constraints &Rules;

  /// The iterators of each statement that no loop has taken yet, as bits.
  using FreeDims = std::map<unsigned, unsigned>;
  std::optional<Axis> axisOf(const isl::union_pw_aff &Member, FreeDims &Free);
  ScheduleTree convert(const isl::schedule_node &N, FreeDims Free);
};
} // namespace

static unsigned statementOf(const isl::set &Named) {
  return std::stoul(isl_set_get_tuple_name(Named.get()) + 1);
}

std::optional<Axis> Converter::axisOf(const isl::union_pw_aff &Member,
                                      FreeDims &Free) {
  Axis A;
  for (auto &[Stmt, Dims] : Free) {
    unsigned Depth = S.Statements[Stmt].depth();
    isl::pw_aff F = isl::manage(isl_union_pw_aff_extract_pw_aff(
        Member.get(), setSpace(S.ctx(), Depth, statementName(Stmt))
                          .add_unnamed_tuple(1)
                          .release()));
    if (F.n_piece() != 1 || F.involves_locals())
      return std::nullopt;
    isl::aff Row = piecesOf(F)[0].Value;
    if (!parametersOf(Row).empty())
      return std::nullopt;
    Position &P = A.At[Stmt];
    P.Shift = toInt(Row.constant_val());
    for (unsigned Dim = 0; Dim < Depth; ++Dim)
      if (P.Factors.emplace_back(coefficientOf(Row, isl_dim_in, Dim)) &&
          Dims >> Dim & 1)
        P.Dim = Dim;
    if (std::abs(P.Shift) > MaxIslShift)
      return std::nullopt;
    if (P.Dim)
      Dims &= ~(1U << *P.Dim);
  }
  return A;
}

ScheduleTree Converter::convert(const isl::schedule_node &N, FreeDims Free) {
  if (N.isa<isl::schedule_node_filter>()) {
    FreeDims Kept;
    N.as<isl::schedule_node_filter>().filter().foreach_set(
        [&](const isl::set &Part) {
          if (auto Found = Free.find(statementOf(Part)); Found != Free.end())
            Kept.insert(*Found);
        });
    Free = Kept;
  }
  SmallVector<Axis, 4> Band;
  bool Tiles = false;
  if (N.isa<isl::schedule_node_band>()) {
    auto B = N.as<isl::schedule_node_band>();
    for (unsigned Member = 0; Member < B.n_member(); ++Member) {
      std::optional<Axis> A = axisOf(B.partial_schedule().at(Member), Free);
      if (!A)
        return nullptr;
      Band.push_back(*A);
    }
    Tiles = Rules.AllowsTiles && B.permutable() && Band.size() > 1;
  }

  std::vector<ScheduleTree> Children;
  for (unsigned Child = 0; Child < N.n_children(); ++Child)
    Children.push_back(convert(N.child(Child), Free));
  if (N.isa<isl::schedule_node_leaf>())
    for (const auto &[Stmt, Dims] : Free)
      Children.push_back(ScheduleNode::leaf(Stmt));
  if (Children.empty() || is_contained(Children, nullptr))
    return nullptr;
  ScheduleTree Tree = ScheduleNode::sequence(Children);
  for (const Axis &A : reverse(Band))
    Tree = ScheduleNode::loop(A, Tree);
  for (size_t Index = Tiles ? Band.size() : 0; Index-- > 0;) {
    int64_t Size =
        Rules.TileSizes.empty() ? IslTileSide : Rules.tileSize(Index);
    Tree = ScheduleNode::loop({Band[Index].At, Size}, Tree);
  }
  return Tree;
}

/// \p D with more pairs and few faces. isl eliminates a variable for each face,
/// in time that no budget sees and that can grow doubly exponentially.
static isl::map simplified(const Scop &S, Dependence D) {
  constexpr long MaxFaces = 5;
  isl::set Pairs = D.Pairs.gist_domain(S.Statements[D.Source].Domain)
                       .reverse()
                       .gist_domain(S.Statements[D.Sink].Domain)
                       .reverse()
                       .wrap();
  Pairs = withoutDivisions(Pairs).project_out_all_params().coalesce();
  for (const isl::basic_set &Part : disjunctsOf(Pairs))
    if (count_if(constraintsOf(Part),
                 [](const Constraint &C) { return !C.IsEquality; }) > MaxFaces)
      throw LimitExceeded{"a dependence is too intricate for isl's scheduler"};
  D.Pairs = Pairs.unwrap();
  return namedPairs(D);
}

ScheduleTree scheduleWithIsl(const Scop &S, ArrayRef<Dependence> Deps,
                             bool Fuse, const Constraints &Rules) {
  isl::union_set Domain = isl::union_set::empty(S.ctx());
  Converter::FreeDims Free;
  for (auto [Index, Stmt] : enumerate(S.Statements)) {
    Domain = Domain.unite(withName(Stmt.Domain, statementName(Index)));
    Free[Index] = (1U << Stmt.depth()) - 1;
  }
  isl::union_map Validity = isl::union_map::empty(S.ctx()), Nearest = Validity;
  for (Dependence D : Deps) {
    Validity = Validity.unite(simplified(S, D));
    if (D.K != Dependence::Flow)
      continue;
    D.Pairs = D.Pairs.reverse().lexmax().reverse();
    Nearest = Nearest.unite(simplified(S, D));
  }
  isl_ctx *Ctx = S.ctx().get();
  isl_options_set_schedule_serialize_sccs(Ctx, !Fuse);
  isl_options_set_schedule_maximize_band_depth(Ctx, 1);
  isl_options_set_schedule_max_coefficient(Ctx, MaxIslFactor);
  isl_options_set_schedule_max_constant_term(Ctx, MaxIslConstant);
  isl::schedule Found = isl::schedule_constraints::on_domain(Domain)
                            .set_validity(Validity.coalesce())
                            .set_coincidence(Validity)
                            .set_proximity(Nearest)
                            .compute_schedule();
  return Converter{S, Rules}.convert(Found.root(), Free);
}

} // namespace polyloom
