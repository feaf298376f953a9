#include "polyloom/Plan/Plan.h"

#include "polyloom/Plan/Summary.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace llvm;

namespace polyloom {

std::optional<unsigned> Plan::kernelAt(const ScheduleNode &N) const {
  for (auto [Index, K] : enumerate(Kernels))
    if (K.Root.get() == &N)
      return Index;
  return std::nullopt;
}

std::string Plan::description() const {
  return join(Summary, ", ") + (Team ? ", parallel" : "") +
         (Needs == InstructionSet::Own ? "" : ", " + nameOf(Needs).str());
}

Plan planFor(const Scop &S, const ScheduleTree &Root,
             std::optional<Threading> Team) {
  Plan P{Root};
  P.Team = std::move(Team);
  P.Temporaries = placeTemporaries(S, *Root, P.team());
  P.Summary = summarize(S, *Root);
  return P;
}

const Plan &Decision::lead() const {
  if (Chosen.empty() || !Chosen.back().Team)
    return Serial;
  return *find_if(
      Chosen, [&](const Plan &P) { return P.Needs == Chosen.back().Needs; });
}

std::string Decision::summary() const {
  bool Threads = !Chosen.empty() && Chosen.front().Team;
  bool Wider = any_of(
      Chosen, [](const Plan &P) { return P.Needs != InstructionSet::Own; });
  return join(lead().Summary, ", ") + (Threads ? ", parallel" : "") +
         (Wider ? ", widened" : "");
}

static void printAxis(const Scop &S, const Axis &A, const ScheduleNode &Below,
                      raw_ostream &OS) {
  std::set<unsigned> Stmts;
  for (const ScheduleNode *Leaf : leavesOf(Below))
    Stmts.insert(Leaf->Stmt);
  ListSeparator Comma;
  OS << " {";
  for (unsigned Stmt : Stmts) {
    const Position &P = A.At.at(Stmt);
    Polynomial Sum = P.Shift;
    for (auto [Dim, Factor] : enumerate(P.Factors))
      Sum += Polynomial::atom(Dim) * Factor;
    OS << Comma << statementName(Stmt) << ": " << Sum.str([&](unsigned Dim) {
      return S.Loops[S.Statements[Stmt].Loops[Dim]].Name;
    });
  }
  OS << "}";
  if (A.Step > 1)
    OS << " by " << A.Step;
}

static void printSharing(const Scop &S, const Sharing &How,
                         const ScheduleNode &N, raw_ostream &OS) {
  static const char *const Kinds[] = {"boxes", "a wavefront", "trapezoids",
                                      "the product"};
  OS << "threads share " << Kinds[How.K];
  for (const Axis &A : How.Axes)
    printAxis(S, A, N, OS);
  for (unsigned Stmt : How.Reductions)
    OS << ", reducing " << statementName(Stmt);
  OS << "\n";
}

static void printNode(const Scop &S, const ScheduleNode &N,
                      const Threading *Team, unsigned Indent, raw_ostream &OS) {
  static const char *const Kinds[] = {"statement", "sequence", "loop",
                                      "register tile", "contraction"};
  if (const Sharing *How = Team ? Team->sharingOf(N) : nullptr)
    printSharing(S, *How, N, OS.indent(Indent));
  OS.indent(Indent) << Kinds[N.K];
  for (const Axis &A : N.Axes)
    printAxis(S, A, N, OS);
  if (N.isLeaf())
    OS << " " << statementName(N.Stmt);
  if (N.K == ScheduleNode::Contraction) {
    auto Name = [&](unsigned Dim) {
      return S.Loops[S.Statements[N.Stmt].Loops[Dim]].Name;
    };
    const ScheduleNode::Product &P = N.Shape;
    OS << " " << Name(P.Row) << " x " << Name(P.Column) << " over "
       << Name(P.Depth) << ", registers " << P.TileRows << " x "
       << P.TileColumns << ", blocks " << P.BlockRows << " x " << P.BlockColumns
       << " x " << P.BlockDepth;
  }
  if (N.Lanes > 1)
    OS << ", " << N.Lanes << " lanes";
  if (N.Turns != LaneOrder::Together)
    OS << (N.Turns == LaneOrder::Tested ? ", tested" : ", in turn");
  if (N.Parallel)
    OS << ", parallel";
  if (N.Instances)
    OS << " where " << toString(N.Instances->gist(S.Statements[N.Stmt].Domain));
  OS << "\n";
  for (const ScheduleTree &Child : N.Children)
    printNode(S, *Child, Team, Indent + 2, OS);
}

void printSchedule(const Scop &S, const ScheduleNode &Root,
                   const Threading *Team, raw_ostream &OS) {
  printNode(S, Root, Team, 2, OS);
}

void Decision::print(const Scop &S, raw_ostream &OS) const {
  SmallVector<Plan, 0> Teams(
      make_filter_range(Chosen, [&](const Plan &P) { return isLeadTeam(P); }));
  if (Teams.empty() || Teams[0].Root != lead().Root)
    printSchedule(S, *Serial.Root, nullptr, OS);
  for (const Plan &Each : Teams) {
    if (&Each != Teams.begin())
      OS << "  // with fewer than " << LeastStrip << " rows for each thread:\n";
    printSchedule(S, *Each.Root, Each.team(), OS);
  }
}

} // namespace polyloom
