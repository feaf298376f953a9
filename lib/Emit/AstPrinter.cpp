// Prints the new loops as C.

#include "polyloom/Emit/Ast.h"
#include "polyloom/Model/Printing.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace polyloom {

class AstPrinter {
public:
  AstPrinter(const Ast &Code, raw_ostream &OS)
      : Code(Code), S(Code.S), OS(OS) {}
  void print(const AstNode &N);

private:
  raw_ostream &line() { return OS.indent(2 * Indent); }
  void nested(const std::string &Head, function_ref<void()> Body) {
    line() << Head << " {\n";
    ++Indent;
    Body();
    --Indent;
    line() << "}\n";
  }
  std::string text(const isl::ast_expr &E) const;
  void print(const isl::ast_node &N, const AstNode &Owner,
             const ScheduleNode *Loop);
  void printCall(const isl::ast_node_user &Call);
  void printShared(const AstNode &N);

  const Ast &Code;
  const Scop &S;
  raw_ostream &OS;
  unsigned Indent = 1;
  /// Keeps the iterators of different isl trees apart.
  std::string Suffix;
};

std::string AstPrinter::text(const isl::ast_expr &E) const {
  std::string Raw = E.to_C_str(), Text;
  for (StringRef Rest = Raw; !Rest.empty();) {
    StringRef Word = Rest.take_while(isAlnum);
    if (Word.size() > 1 && isDigit(Word[1]) && Word[0] == 'p')
      Text += parameterText(S, Word);
    else if (Word.size() > 1 && isDigit(Word[1]) && Word[0] == 'c' &&
             !Suffix.empty())
      Text += Suffix;
    else
      Text += Word = Rest.take_front(std::max<size_t>(Word.size(), 1));
    Rest = Rest.drop_front(Word.size());
  }
  return Text;
}

void AstPrinter::printCall(const isl::ast_node_user &Call) {
  const AstStatement &C = Code.statementOf(Call);
  auto Arguments = Call.expr().as<isl::ast_expr_op>();
  SmallVector<std::string> Iterators;
  for (unsigned Dim = 1; Dim < Arguments.n_arg(); ++Dim)
    Iterators.push_back(text(Arguments.arg(Dim)));
  if (C.Contraction) {
    const ScheduleNode::Product &P = C.Contraction->Shape;
    for (unsigned Dim : {P.Row, P.Column, P.Depth})
      Iterators[Dim] = S.Loops[C.Stmt.Loops[Dim]].Name;
    line() << "// packed in blocks of " << P.BlockRows << " x "
           << P.BlockColumns << " x " << P.BlockDepth << ", " << P.TileRows
           << " x " << P.TileColumns << " in registers\n";
    line() << "for (" << Iterators[P.Row] << ", " << Iterators[P.Column] << ", "
           << Iterators[P.Depth] << " where "
           << textOf(S, C.Stmt.Domain, Iterators) << ")\n";
  }
  for (auto [Index, Direction] : enumerate(C.Directions)) {
    std::string Lane = "l" + utostr(Index);
    for (auto [Iterator, Step] : zip(Iterators, Direction))
      if (Step)
        Iterator += (Step > 0 ? " + " : " - ") +
                    (std::abs(Step) > 1 ? utostr(std::abs(Step)) + " * " : "") +
                    Lane;
    bool Vector = C.Block->Lanes > 1 && Index + 1 == C.Directions.size();
    line() << "for (long " << Lane << " = 0; " << Lane << " < "
           << C.Block->Axes[Index].Step << "; " << Lane << " += 1) // "
           << (C.Turns == LaneOrder::Tested ? "if any lane changes a cell"
               : Vector && C.Turns == LaneOrder::Together ? "in vectors"
                                                          : "unrolled")
           << (C.Masked ? ", masked" : "") << "\n";
  }
  bool Braces = C.Block && !C.Followers.empty();
  if (Braces)
    line() << "{\n";
  line() << (C.Block || C.Contraction ? "  " : "")
         << S.sourceOf(C.Stmt, Iterators) << "\n";
  for (const AstStatement *Next : C.Followers)
    line() << (Braces ? "  " : "") << S.sourceOf(Next->Stmt, Iterators) << "\n";
  if (Braces)
    line() << "}\n";
}

void AstPrinter::print(const isl::ast_node &N, const AstNode &Owner,
                       const ScheduleNode *Loop) {
  if (N.isa<isl::ast_node_block>()) {
    N.as<isl::ast_node_block>().children().foreach (
        [&](const isl::ast_node &Child) { print(Child, Owner, Loop); });
  } else if (N.isa<isl::ast_node_mark>()) {
    auto Mark = N.as<isl::ast_node_mark>();
    print(Mark.node(), Owner, &Code.loopOf(Mark));
  } else if (N.isa<isl::ast_node_for>()) {
    auto For = N.as<isl::ast_node_for>();
    std::string Iterator = text(For.iterator());
    if (Loop && Loop->Parallel)
      line() << "// parallel\n";
    std::string Test = text(For.cond());
    if (const SourceLoop *Ending = Loop ? endingLoopOf(S, *Loop) : nullptr)
      Test = (Ending->Endless ? "" : Test + " && ") + "any(" +
             S.Arrays[Ending->Running.value()].Name + ")";
    nested("for (long " + Iterator + " = " + text(For.init()) + "; " + Test +
               "; " + Iterator + " += " + text(For.inc()) + ")",
           [&] { print(For.body(), Owner, nullptr); });
  } else if (N.isa<isl::ast_node_if>()) {
    auto If = N.as<isl::ast_node_if>();
    nested("if (" + text(If.cond()) + ")",
           [&] { print(If.then_node(), Owner, Loop); });
    if (If.has_else_node())
      nested("else", [&] { print(If.else_node(), Owner, Loop); });
  } else if (Owner.K == AstNode::Loops) {
    printCall(N.as<isl::ast_node_user>());
  } else {
    std::string Step =
        text(N.as<isl::ast_node_user>().expr().as<isl::ast_expr_op>().arg(1));
    if (Owner.Along->Step > 1)
      Step = itostr(Owner.Along->Step) + " * " + parenthesized(Step);
    line() << "long " << originName(Owner.Level) << " = " << Step << ";\n";
    if (Owner.Narrows)
      line() << "// " << boxFirstName(*Owner.Narrows) << " and "
             << boxLastName(*Owner.Narrows) << " are narrowed to this tile\n";
    print(Owner.Children[0]);
  }
}

void AstPrinter::printShared(const AstNode &N) {
  static const char *const Kinds[] = {"box", "box of each wavefront",
                                      "strip, then gap", "tile"};
  std::string Head = std::string("for (each ") + Kinds[N.How->K];
  for (unsigned Index = 0; Index < N.How->Axes.size(); ++Index)
    Head += " [" + boxFirstName(Index) + ", " + boxLastName(Index) + "]";
  nested(Head + " of this thread)", [&] { print(N.Children[0]); });
  if (N.Partials.empty())
    return;
  line() << "barrier();\n";
  nested("if (thread == 0) for (the part of each box)",
         [&] { print(N.Children[1]); });
}

void AstPrinter::print(const AstNode &N) {
  if (N.K == AstNode::Choice) {
    nested("if (!(" + textOf(S, N.Ragged.value()) + "))",
           [&] { print(N.Children[0]); });
    nested("else", [&] { print(N.Children[1]); });
  } else if (N.K == AstNode::Shared) {
    printShared(N);
  } else if (N.K == AstNode::Alone) {
    nested("if (thread == 0)", [&] { print(N.Children[0]); });
  } else if (N.K == AstNode::Barrier) {
    line() << "barrier();\n";
  } else if (N.Tree) {
    std::string Outer = std::exchange(
        Suffix, N.K == AstNode::Steps ? "t" + utostr(N.Level) : "");
    print(*N.Tree, N, N.Node);
    Suffix = Outer;
  } else {
    for (const AstNode &Child : N.Children)
      print(Child);
  }
}

void Ast::print(raw_ostream &OS) const { AstPrinter(*this, OS).print(Root); }

void printLoops(const Decision &D, const std::list<Ast> &Code,
                raw_ostream &OS) {
  for (auto [P, Loops] : zip(D.Chosen, Code))
    if (!P.Team && D.isLead(P))
      Loops.print(OS);
  for (auto [P, Loops] : zip(D.Chosen, Code))
    if (D.isLeadTeam(P))
      Loops.print(OS << "  // on each thread of a team:\n");
}

} // namespace polyloom
