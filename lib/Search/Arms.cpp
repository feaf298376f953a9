#include "Arms.h"

#include "Search.h"

using namespace llvm;

namespace polyloom {

static bool hasBulk(const ScheduleTree &Tree) {
  return any_of(leavesOf(*Tree),
                [](const ScheduleNode *Leaf) { return Leaf->Beyond > 0; });
}

/// \p Tree with what \p Part makes of each leaf, which may be nothing.
static ScheduleTree
restricted(const ScheduleTree &Tree,
           function_ref<ScheduleTree(const ScheduleNode &)> Part) {
  if (Tree->isLeaf())
    return Part(*Tree);
  ScheduleNode N = *Tree;
  N.Children.clear();
  for (const ScheduleTree &Child : Tree->Children)
    if (ScheduleTree Left = restricted(Child, Part))
      N.Children.push_back(Left);
  if (N.Children.empty())
    return nullptr;
  if (N.K == ScheduleNode::Sequence)
    return ScheduleNode::sequence(N.Children);
  auto IsGone = [&](unsigned Stmt) {
    return none_of(leavesOf(N), [&](auto *Leaf) { return Leaf->Stmt == Stmt; });
  };
  erase_if(N.Promoted, IsGone);
  for (Axis &A : N.Axes)
    for (unsigned Stmt : to_vector(make_first_range(A.At)))
      if (IsGone(Stmt))
        A.At.erase(Stmt);
  return std::make_shared<ScheduleNode>(N);
}

namespace {
/// The instances of a leaf in the corner, or in one arm.
struct PanelPiece {
  const ScheduleNode *Leaf;
  /// Zero for the corner.
  unsigned Arm;
  isl::set Instances, InPanel;
};
} // namespace

/// The arms are numbered by their iterators. \p T is inside the panel's loop.
static std::vector<PanelPiece> cutPanel(const Scop &S, const Task &T,
                                        const ScheduleNode &Rest) {
  const Axis &Panel = T.Above.back()->Axes[0];
  unsigned Level = T.level() - 1;
  std::vector<PanelPiece> Pieces;
  for (const ScheduleNode *Leaf : leavesOf(Rest)) {
    auto Keep = [&](unsigned Arm, const isl::set &Instances) {
      isl::set Here = inStep(Instances, Leaf->Stmt, Panel, Level);
      bool Runs = !Here.intersect_params(S.Context).is_empty();
      if (Runs)
        Pieces.push_back({Leaf, Arm, Instances.coalesce(), Here});
      return Runs;
    };
    isl::set Left = Leaf->instancesIn(S);
    for (unsigned Dim = 0; Dim < Left.tuple_dim(); ++Dim) {
      isl::pw_aff Distance =
          isl::pw_aff(dimensionOn(Left.space(), Dim))
              .sub(parameterOn(Left.space(), originName(Level)))
              .add_constant(-Panel.Step - 1);
      if (T.freeDims(S, Leaf->Stmt) >> Dim & 1 &&
          Keep(Dim + 1, Left.intersect(whereNonNegative(Distance))))
        Left = Left.intersect(whereNegative(Distance));
    }
    Keep(0, Left);
  }
  return Pieces;
}

/// Arms that a dependence joins are one, though statements may reach it by
/// different iterators.
static void joinArms(MutableArrayRef<PanelPiece> Pieces,
                     ArrayRef<Dependence> Deps) {
  for (const PanelPiece &From : Pieces)
    for (const PanelPiece &To : Pieces) {
      unsigned Kept = From.Arm, Gone = To.Arm;
      auto Joins = [&](const Dependence &D) {
        return D.Source == From.Leaf->Stmt && D.Sink == To.Leaf->Stmt &&
               !D.Pairs.intersect_domain(From.InPanel)
                    .intersect_range(To.InPanel)
                    .is_empty();
      };
      if (Kept && Gone && Kept != Gone && any_of(Deps, Joins))
        for (PanelPiece &Each : Pieces)
          Each.Arm = Each.Arm == Gone ? Kept : Each.Arm;
    }
}

/// The corner of \p Rest, and then its arms.
static std::vector<ScheduleTree> cornerAndArms(const CostModel &Cost,
                                               ArrayRef<Dependence> Deps,
                                               const Task &T,
                                               const ScheduleTree &Rest) {
  int64_t Width = T.Above.back()->Axes[0].Step;
  std::vector<PanelPiece> Pieces = cutPanel(Cost.S, T, *Rest);
  joinArms(Pieces, Deps);
  std::set<unsigned> Arms;
  for (const PanelPiece &Each : Pieces)
    Arms.insert(Each.Arm);
  std::vector<ScheduleTree> Trees;
  for (unsigned Arm : Arms)
    Trees.push_back(
        restricted(Rest, [&](const ScheduleNode &Leaf) -> ScheduleTree {
          std::optional<isl::set> Own;
          int64_t LeafArms = 0;
          for (const PanelPiece &Each : Pieces) {
            LeafArms += Each.Leaf == &Leaf && Each.Arm;
            if (Each.Leaf == &Leaf && Each.Arm == Arm)
              Own = Own ? Own->unite(Each.Instances) : Each.Instances;
          }
          if (!Own)
            return nullptr;
          auto N = std::make_shared<ScheduleNode>(Leaf);
          N->Instances = Own;
          // A corner is as short as the panel is narrow.
          if (LeafArms)
            N->Within = Arm ? Leaf.Within / LeafArms
                            : 1 + Width * Width / int64_t(Cost.Size);
          return N;
        }));
  return Trees;
}

/// A square has two loops over tiles, and no arms.
static bool endsInPanel(ArrayRef<const ScheduleNode *> Path) {
  auto IsTiles = [](const ScheduleNode *N) {
    return N->K == ScheduleNode::Loop && N->Axes[0].Step > 1;
  };
  return !Path.empty() && IsTiles(Path.back()) &&
         none_of(drop_end(Path), [&](const ScheduleNode *N) {
           return IsTiles(N) && N->Children[0].get() == Path.back();
         });
}

static ScheduleTree withArms(const CostModel &Cost, ArrayRef<Dependence> Deps,
                             Task T, const ScheduleTree &Tree) {
  if (Tree->isLeaf() || !hasBulk(Tree))
    return Tree;
  bool InPanel = Tree->K == ScheduleNode::Sequence && endsInPanel(T.Above);
  if (Tree->K != ScheduleNode::Sequence)
    T.Above.push_back(Tree.get());
  ScheduleNode N = *Tree;
  N.Children.clear();
  for (ArrayRef Left(Tree->Children); !Left.empty();) {
    ArrayRef Rest = InPanel ? Left.take_until(hasBulk) : Left.take_front(0);
    std::vector<ScheduleTree> Parts;
    if (Rest.empty())
      Parts = {withArms(Cost, Deps, T, Left.front())};
    else
      Parts = cornerAndArms(Cost, Deps, T, ScheduleNode::sequence(Rest));
    append_range(N.Children,
                 Rest.empty() || Parts.size() > 1 ? ArrayRef(Parts) : Rest);
    Left = Left.drop_front(std::max<size_t>(Rest.size(), 1));
  }
  if (N.Children == Tree->Children)
    return Tree;
  return N.K == ScheduleNode::Sequence ? ScheduleNode::sequence(N.Children)
                                       : std::make_shared<ScheduleNode>(N);
}

ScheduleTree withArms(const CostModel &Cost, ArrayRef<Dependence> Deps,
                      const ScheduleTree &Root) {
  ScheduleTree Split = withArms(Cost, Deps, {}, Root);
  return Split == Root ? nullptr : Split;
}

} // namespace polyloom
