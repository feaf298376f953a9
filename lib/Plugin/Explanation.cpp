// The record from which `polyloom explain` takes the details of a nest.

#include "Remarks.h"

#include "polyloom/Emit/Ast.h"
#include "polyloom/Model/Printing.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace polyloom {

/// A longer condition would tell a reader nothing.
constexpr size_t MaxCondition = 100;

using Details = std::vector<std::pair<StringRef, std::string>>;

static void addLines(Details &D, StringRef Key,
                     function_ref<void(raw_ostream &)> Print) {
  std::string Text;
  raw_string_ostream OS(Text);
  Print(OS);
  for (StringRef Line : split(StringRef(Text).rtrim(), '\n'))
    D.emplace_back(Key, Line.substr(2));
}

std::string sizesOf(const Scop &S, const SizeTest &Test) {
  SmallVector<std::string> Terms, Factors;
  for (const SizeTest::Extent &E : Test.Extents) {
    std::string Count = parenthesized(textOf(S, E.Count));
    std::string Term = Count + " < " + itostr(E.Least);
    if (E.Least > 1 && !is_contained(Terms, Term))
      Terms.push_back(Term);
    if (E.CountsToVolume)
      Factors.push_back(Count);
  }
  if (!Factors.empty() && Test.LeastVolume > 1)
    Terms.push_back(join(Factors, " * ") + " < " + itostr(Test.LeastVolume));
  return join(Terms, " || ");
}

static void addFallbacks(Details &D, const Scop &S, const Decision &Order,
                         ArrayRef<std::string> Reasons) {
  if (std::string Sizes = sizesOf(S, Order.Serial.Sizes); !Sizes.empty())
    D.emplace_back("FallsBack", Reasons[0] + ": " + Sizes);
  for (const std::string &Reason : Reasons.drop_front()) {
    isl::set When = isl::set::empty(S.Context.space());
    bool Affine = true;
    for (const Assumption &A : S.Assumptions)
      if (A.Reason == Reason && A.Violated)
        When = When.unite(*A.Violated);
      else if (A.Reason == Reason)
        Affine = false;
    std::string Text =
        Affine && !When.is_empty() ? textOf(S, When.coalesce()) : "";
    D.emplace_back("FallsBack", Text.empty() || Text.size() > MaxCondition
                                    ? Reason
                                    : (Twine(Reason) + ": " + Text).str());
  }
}

/// Adds the levels from \p N down to \p Leaf, each as its step, shift and
/// factors.
static void addLevels(Details &D, const Scop &S, const ScheduleNode &N,
                      const ScheduleNode &Leaf) {
  auto Add = [&](const Position &P, int64_t Step) {
    std::string Text = itostr(Step) + " " + itostr(P.Shift);
    for (int64_t Factor : P.Factors)
      Text += " " + itostr(Factor);
    D.emplace_back("Level", Text);
  };
  for (const Axis &A : N.Axes)
    Add(A.At.at(Leaf.Stmt), A.Step);
  for (const ScheduleTree &Child : N.Children)
    if (is_contained(leavesOf(*Child), &Leaf))
      addLevels(D, S, *Child, Leaf);
  const ScheduleNode::Product &P = N.Shape;
  if (N.K == ScheduleNode::Contraction)
    for (auto [Dim, Step] : {std::pair(P.Column, P.BlockColumns),
                             {P.Depth, P.BlockDepth},
                             {P.Row, P.BlockRows},
                             {P.Column, P.TileColumns},
                             {P.Row, P.TileRows},
                             {P.Depth, 1}})
      Add(Position::iterator(Dim, S.Statements[Leaf.Stmt].depth()), Step);
}

static void addDeepestStatement(Details &D, const Scop &S,
                                const ScheduleNode &Root) {
  auto Leaves = leavesOf(Root);
  const ScheduleNode &Leaf = **max_element(Leaves, [&](auto *A, auto *B) {
    return S.Statements[A->Stmt].depth() < S.Statements[B->Stmt].depth();
  });
  SmallVector<std::string> Iterators;
  for (unsigned Loop : S.Statements[Leaf.Stmt].Loops)
    D.emplace_back("Iterator", Iterators.emplace_back(S.Loops[Loop].Name));
  D.emplace_back("Statement", S.sourceOf(S.Statements[Leaf.Stmt], Iterators));
  addLevels(D, S, Root, Leaf);
}

static unsigned lastLineOf(const Scop &S) {
  DebugLoc Start = userLocation(S.Loc);
  unsigned Last = 0;
  for (const Statement &Stmt : S.Statements)
    for (DebugLoc At = Stmt.Loc; Start && At; At = At.getInlinedAt())
      if (At.getInlinedAt() == Start.getInlinedAt())
        Last = std::max(Last, At.getLine());
  return Last;
}

void Remarks::explain(const Scop &S, const Decision &Order,
                      const std::list<Ast> &Code,
                      ArrayRef<std::string> Reasons) {
  // Outside a phase, this takes nothing from the budgets and so changes no
  // decision.
  Details D = {{"LastLine", utostr(lastLineOf(S))}};
  std::string Text = "the optimization record has the details";
  try {
    addFallbacks(D, S, Order, Reasons);
    addDeepestStatement(D, S, *Order.Serial.Root);
    addLines(D, "Tree", [&](raw_ostream &OS) { Order.print(S, OS); });
    addLines(D, "Code", [&](raw_ostream &OS) { printLoops(Order, Code, OS); });
  } catch (const isl::exception &Fault) {
    Text = std::string("the details are incomplete: ") + Fault.what();
  }
  Entries.push_back({Entry::Note, userLocation(S.Loc), "Explanation", Text, D});
}

} // namespace polyloom
