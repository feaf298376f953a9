// Completes a schedule that a user has brought. What is not open stays as it
// is.

#include "Search.h"

using namespace llvm;

namespace polyloom {

ScheduleTree Search::complete(const Task &Around, const ScheduleTree &Tree) {
  std::set<unsigned> Stmts;
  bool AreWhole = true;
  for (const ScheduleNode *Leaf : leavesOf(*Tree)) {
    Stmts.insert(Leaf->Stmt);
    AreWhole &= !Leaf->Instances;
  }
  Task T = subset(Around, to_vector(Stmts));
  if (Tree->Open)
    return best(T);
  if (Tree->K == ScheduleNode::Sequence) {
    std::vector<ScheduleTree> Children;
    for (const ScheduleTree &Child : Tree->Children)
      if (!Children.emplace_back(complete(T, Child)))
        return nullptr;
    return ScheduleNode::sequence(Children);
  }
  if (Tree->K != ScheduleNode::Loop)
    return Tree;

  auto IsProduct = [&](unsigned Stmt) {
    Choice Any;
    offerContractions(Any, subset(T, Stmt));
    return Any.Best != nullptr;
  };
  if (Rules.RefinesTiles && Rules.AllowsRegisterTiles && T.Tiled && AreWhole &&
      Tree->isPlain() && any_of(T.Stmts, IsProduct))
    if (ScheduleTree Found = best(T);
        Found && !Found->isPlain() &&
        price(T, Found) * TileMargin < price(T, Tree))
      return Found;
  return nest(T, *Tree, [&](Task Inner) {
    Inner.Tiled |= Tree->Axes[0].Step > 1;
    return complete(Inner, Tree->Children[0]);
  });
}

} // namespace polyloom
