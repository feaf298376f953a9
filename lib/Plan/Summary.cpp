#include "polyloom/Plan/Summary.h"

#include "polyloom/Model/Groups.h"

using namespace llvm;

namespace polyloom {

SmallVector<StringRef> summarize(const Scop &S, const ScheduleNode &Root) {
  bool Distributed = false, Fused = false, Interchanged = false, Skewed = false;
  bool Tiled = false, Registers = false, Vectors = false, Packed = false;
  bool Split = false, Ordered = false;
  // For each statement, the iterator of its innermost loop so far.
  using Open = std::map<unsigned, unsigned>;
  std::map<unsigned, const ScheduleNode *> Owners;
  std::function<void(const ScheduleNode &, Open)> Walk =
      [&](const ScheduleNode &N, Open Innermost) {
        Tiled |= N.K == ScheduleNode::Loop && N.Axes[0].Step > 1;
        Registers |= N.K >= ScheduleNode::RegisterTile;
        Vectors |= N.Lanes > 1;
        Ordered |= N.Turns != LaneOrder::Together;
        Packed |= N.K == ScheduleNode::Contraction;
        Split |= N.isLeaf() && (N.Instances || S.Statements[N.Stmt].Interior);
        auto Own = [&](unsigned Loop) {
          Split |= S.Loops[Loop].IsPart;
          Distributed |= Owners.try_emplace(Loop, &N).first->second != &N;
        };
        if (N.K == ScheduleNode::Contraction)
          for (unsigned Dim : {N.Shape.Row, N.Shape.Column, N.Shape.Depth})
            Own(S.Statements[N.Stmt].Loops[Dim]);
        for (const Axis &A : N.Axes) {
          std::set<unsigned> Loops;
          for (const ScheduleNode *Leaf : leavesOf(N)) {
            const Position &P = A.At.at(Leaf->Stmt);
            if (!P.Dim)
              continue;
            Skewed |= !P.isPlain();
            if (N.K == ScheduleNode::Loop && A.Step > 1)
              continue;
            Loops.insert(S.Statements[Leaf->Stmt].Loops[*P.Dim]);
            unsigned &Last = Innermost[Leaf->Stmt];
            Interchanged |= *P.Dim < Last;
            Last = *P.Dim;
          }
          Fused |= Loops.size() > 1;
          for_each(Loops, Own);
        }
        for (const ScheduleTree &Child : N.Children)
          Walk(*Child, Innermost);
      };
  Walk(Root, {});

  bool Overlapped =
      any_of(S.Arrays, [](const Array &A) { return !A.TileSides.empty(); });
  SmallVector<StringRef> Words;
  for (auto [Done, Word] : {std::pair(S.HasInlined, "inlined"),
                            {Overlapped, "overlapped"},
                            {Distributed, "distributed"},
                            {Fused, "fused"},
                            {Interchanged, "interchanged"},
                            {Skewed, "skewed"},
                            {Tiled || Packed, "tiled"},
                            {Registers, "register-tiled"},
                            {Vectors, "vectorized"},
                            {Ordered, "ordered"},
                            {Packed, "packed"},
                            {Split, "split"},
                            {groupsOf(S).has_value(), "specialized"}})
    if (Done)
      Words.push_back(Word);
  if (Words.empty())
    Words.push_back("regenerated");
  return Words;
}

} // namespace polyloom
