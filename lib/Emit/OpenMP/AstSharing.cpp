// The part of an Ast that all threads walk.

#include "../AstBuilder.h"
#include "polyloom/Model/Reductions.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polyloom {

/// The positions that the instances below \p N have on \p A, or a few more.
Range AstBuilder::sideOf(const ScheduleNode &N, const Axis &A,
                         const isl::set &Context) {
  isl::set Positions = isl::set::empty(setSpace(S.ctx(), 1));
  for (const ScheduleNode *Leaf : leavesOf(N)) {
    isl::set Points =
        withoutOrigins(instancesOf(*Leaf, Axes.size()), Axes.size());
    Positions = Positions.unite(withoutDivisions(
        relationOf(Points, {A.At.at(Leaf->Stmt).on(Points.space())}).range()));
  }
  Positions = Positions.intersect_params(Context).coalesce();
  return {lowestOf(Positions, 0).coalesce().gist_params(Context),
          highestOf(Positions, 0).coalesce().gist_params(Context)};
}

/// The side of the box that has the positions of the loop \p N, if any.
std::optional<unsigned> AstBuilder::sideAlong(const ScheduleNode &N) const {
  if (!Box || N.K != ScheduleNode::Loop)
    return std::nullopt;
  for (auto [Index, Side] : enumerate(Box->Axes))
    if (all_of(leavesOf(N), [&, &Side = Side](const ScheduleNode *Leaf) {
          const Position &P = Side.At.at(Leaf->Stmt);
          const Position &Q = N.Axes[0].At.at(Leaf->Stmt);
          return P.Factors == Q.Factors && P.Shift == Q.Shift &&
                 !Leaf->Instances;
        }))
      return Index;
  return std::nullopt;
}

/// Turns the reductions of \p Shared to temporaries, and returns the code that
/// joins those to their cells.
AstNode AstBuilder::reduce(const ScheduleNode &N, AstNode &Shared,
                           const isl::set &Context) {
  MaybeLowered Joins;
  for (const ScheduleNode *Leaf : leavesOf(N)) {
    if (!is_contained(Shared.How->Reductions, Leaf->Stmt))
      continue;
    const Statement &Update = S.Statements[Leaf->Stmt];
    Reduction Fold = reductionOf(Update).value();
    unsigned Current = S.addTemporary("part", Update.Write.Ty, 0);
    unsigned All = S.addTemporary("parts", Update.Write.Ty, 0);
    isl::space Unit = setSpace(S.ctx(), 0);
    auto Number = [&](int64_t Value) {
      return isl::pw_aff(constantOn(Unit, Value));
    };
    S.Arrays[All].Extent.push_back({Number(0), Number(ReductionBoxes - 1)});
    Result.Places[Current].InRegisters = true;
    Result.Places[All].Shared = true;
    Shared.Partials.push_back({Current, All, Fold.Identity});

    Access Part = S.temporaryAccess(Current, Update.depth());
    Statement Join = Fold.joining(S, Update, Part);
    Join.Domain = cellsOf(*Leaf, {});
    Joins = sequence(Joins, call({Join, Leaf->Stmt}, Join.Domain, {}));
    Statement InBox = Update;
    for (Access &A : InBox.accesses())
      if (A.ArrayId == Update.Write.ArrayId)
        A = Part;
    Reducing.emplace(Leaf->Stmt, InBox);
  }
  return loops(Joins, Context);
}

AstNode AstBuilder::shared(const ScheduleNode &N, const Sharing &How,
                           const isl::set &Context) {
  AstNode Shared{AstNode::Shared};
  Shared.How = &How;
  SmallVector<Axis, 3> Sides = How.Axes;
  if (How.K == Sharing::Trapezoids) {
    Axis Falling = Sides.pop_back_val();
    for (auto &[Stmt, P] : Sides[1].At) {
      P.Shift -= Falling.At.at(Stmt).Shift;
      for (auto [Own, Other] : zip(P.Factors, Falling.At.at(Stmt).Factors))
        Own -= Other;
    }
  }
  for (const Axis &A : Sides)
    Shared.Sides.push_back(sideOf(N, A, Context));

  AstNode Joins = reduce(N, Shared, Context);
  SaveAndRestore Inside(Box, &How);
  Shared.Children = {serial(N, Context), Joins};
  Reducing.clear();
  return Shared;
}

/// A barrier ends each part, unless the first thread does the next part too.
AstNode AstBuilder::forTeam(const ScheduleNode &N, const isl::set &Context) {
  const Sharing *How = Result.Team->sharingOf(N);
  if (How || !Result.Team->reaches(N)) {
    SaveAndRestore OneThread(Alone, true);
    return {AstNode::Sequence,
            {How ? shared(N, *How, Context)
                 : AstNode{AstNode::Alone, {serial(N, Context)}},
             // A contraction ends with a barrier of its own.
             {How && How->K == Sharing::Product ? AstNode::Sequence
                                                : AstNode::Barrier}}};
  }
  if (N.K != ScheduleNode::Sequence)
    return steps(N, 0, Context);
  AstNode All{AstNode::Sequence};
  bool AfterAlone = false;
  for (const ScheduleTree &Child : N.Children) {
    bool IsAlone = !Result.Team->reaches(*Child);
    if (std::exchange(AfterAlone, IsAlone) && IsAlone)
      All.Children.back().Children.pop_back();
    All.Children.push_back(forTeam(*Child, Context));
  }
  return All;
}

} // namespace polyloom
