#include "Listing.h"

#include "KernelEmitter.h"
#include "Runs.h"

#include "polyloom/Model/Printing.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace polyloom {

/// \p Text with each line moved right.
static void printIndented(StringRef Text, unsigned Indent, raw_ostream &OS) {
  for (StringRef Line : split(Text.rtrim(), '\n'))
    OS.indent(Indent) << Line << "\n";
}

static std::string noteOn(const Kernel &K) {
  if (K.Fused && K.Fused->Time)
    return formatv(" // one launch for {0} time steps", K.Fused->Steps);
  if (!K.Folds.empty())
    return " // and again with one block, to join the partial results";
  return K.OnHost ? " // the host runs it instead, after the copies" : "";
}

static void printNode(const Scop &S, const Plan &Map, const ScheduleTree &N,
                      unsigned Indent, raw_ostream &OS) {
  std::string Text;
  raw_string_ostream Lines(Text);
  printSchedule(S, *N, nullptr, Lines);
  if (std::optional<unsigned> Index = Map.kernelAt(*N)) {
    const Kernel &K = Map.Kernels[*Index];
    OS.indent(Indent + 2) << formatv(
        "kernel{0}, {1} loops in threads, blocks of {2} x {3}{4}\n", *Index,
        gridOf(S, K).size(), K.Width, K.Height, noteOn(K));
    return printIndented(Text, Indent + 2, OS);
  }
  printIndented(StringRef(Text).split('\n').first, Indent, OS);
  for (const ScheduleTree &Child : N->Children)
    printNode(S, Map, Child, Indent + 2, OS);
}

void printMapping(const Scop &S, const Plan &Map, raw_ostream &OS) {
  printNode(S, Map, Map.Root, 0, OS);
}

/// The head of a loop over \p Ranges, with its open brace.
static std::string loopHead(const Scop &S, unsigned Level,
                            ArrayRef<Range> Ranges, const std::string &Start,
                            const std::string &Step) {
  auto Bound = [&](StringRef Function, isl::pw_aff Range::*End) {
    SmallVector<std::string> Texts;
    for (const Range &R : Ranges)
      if (std::string Text = textOf(S, R.*End); !is_contained(Texts, Text))
        Texts.push_back(Text);
    return Texts.size() == 1 ? parenthesized(Texts[0])
                             : Function.str() + "(" + join(Texts, ", ") + ")";
  };
  return formatv("for (long {0} = {1}{2}; {0} <= {3}; {0} += {4}) {{\n",
                 originName(Level), Bound("min", &Range::Low), Start,
                 Bound("max", &Range::High), Step);
}

static void printHost(const Scop &S, const Plan &Map, const ScheduleNode &N,
                      SmallVector<const Axis *> Around, raw_ostream &OS) {
  unsigned Indent = 2 * Around.size() + 2;
  if (std::optional<unsigned> Index = Map.kernelAt(N)) {
    const Kernel &K = Map.Kernels[*Index];
    OS.indent(Indent) << formatv("kernel{0}<<<grid, dim3({1}, {2})>>>();{3}\n",
                                 *Index, K.Width, K.Height, noteOn(K));
    return;
  }
  if (N.K == ScheduleNode::Loop) {
    OS.indent(Indent) << loopHead(S, Around.size(),
                                  rangesOf(S, N, N.Axes[0], Around), "", "1");
    Around.push_back(&N.Axes[0]);
  }
  for (const ScheduleTree &Child : N.Children)
    printHost(S, Map, *Child, Around, OS);
  if (N.K == ScheduleNode::Loop)
    OS.indent(Indent) << "}\n";
}

static void printProduct(const Scop &S, const Kernel &K, raw_ostream &OS) {
  const ScheduleNode::Product &P = K.Body->Shape;
  const Statement &Stmt = S.Statements[K.Body->Stmt];
  SmallVector<std::string> Names;
  for (unsigned Loop : Stmt.Loops)
    Names.push_back(S.Loops[Loop].Name);
  unsigned Level = K.Around.size();
  OS << formatv(
      "  // {0} x {1} cells from ({2}, {3}); {4} x {5} in each "
      "thread's registers\n"
      "  // operands in shared memory, {6} values of {7} between "
      "barriers\n"
      "  for ({8}, {9}, {7} where {10})\n    {11}\n",
      P.BlockRows, P.BlockColumns, originName(Level), originName(Level + 1),
      P.TileRows, P.TileColumns, P.BlockDepth, Names[P.Depth], Names[P.Row],
      Names[P.Column],
      textOf(S, instancesWithin(S, *K.Body, K.Around).gist(S.Context), Names),
      S.sourceOf(Stmt, Names));
}

static void printCopy(const Scop &S, StringRef Call, unsigned Id,
                      const isl::set &Cells, raw_ostream &OS) {
  SmallVector<std::string> Names;
  for (unsigned Dim = 0; Dim < Cells.tuple_dim(); ++Dim)
    Names.push_back("x" + utostr(Dim));
  OS << "  " << Call << "(" << S.Arrays[Id].Name << "[" << join(Names, "][")
     << "] where " << textOf(S, Cells.gist_params(S.Context), Names) << ");\n";
}

static void printStaging(const Scop &S, const Kernel &K, raw_ostream &OS) {
  OS << formatv(
      "  // The block starts at {0}. The loop that depends on {1} runs for\n"
      "  // each slice of {2} steps, between barriers and after:\n",
      originName(K.blockLevel()), originName(K.sliceLevel()),
      K.Staged->Slices.Step);
  for (const Staging::Tile &T : K.Staged->Tiles)
    printCopy(S, "// stage", T.ArrayId, T.Cells, OS);
}

static void printSweeps(const Scop &S, const Sweeps &All, raw_ostream &OS) {
  OS << "  // for each row of the strip, with a barrier after it:\n";
  for (const Sweeps::Sweep &Each : All.InOrder) {
    std::string What =
        "load " + S.Arrays[All.Fields[Each.FieldId].Cell.ArrayId].Name + ";";
    if (Each.Stmt) {
      const Statement &Stmt = S.Statements[*Each.Stmt];
      What = S.sourceOf(Stmt, SmallVector<std::string>(
                                  map_range(Stmt.Loops, [&](unsigned Loop) {
                                    return S.Loops[Loop].Name;
                                  })));
    }
    OS << formatv("  {0} // {1} rows behind; {2} in registers, {3} shared{4}\n",
                  What, Each.Lag, Each.OwnRows, Each.SharedRows,
                  Each.IsStored ? "; stored" : "");
  }
}

static void printKernel(Scop &S, const Kernel &K, raw_ostream &OS) {
  SmallVector<GridLoop, 3> Grid = gridOf(S, K);
  for (auto [Index, Loop] : enumerate(Grid)) {
    size_t Rank = Grid.size() - 1 - Index;
    char Name = "xyz"[std::min<size_t>(Rank, 2)];
    std::string Scale =
        Loop.Along.Step > 1 ? itostr(Loop.Along.Step) + " * " : "";
    std::string Start = " + " + Scale + "blockIdx." + Name;
    if (Rank < 2 && !K.isContraction() && !K.Fused)
      Start += std::string(" + threadIdx.") + Name;
    if (Index == 0 && Rank > 2)
      OS << "  // The first " << Rank - 1 << " loops count as one along z.\n";
    OS.indent(2 * Index + 2) << loopHead(S, K.HostLoops + Index, Loop.Ranges,
                                         Start, Scale + "gridDim." + Name);
  }
  std::string Body;
  raw_string_ostream Lines(Body);
  if (K.isContraction())
    printProduct(S, K, Lines);
  if (K.Fused)
    printSweeps(S, *K.Fused, Lines);
  if (K.Staged)
    printStaging(S, K, Lines);
  loopsOf(S, K, *threadBody(S, K), Grid).print(Lines);
  printIndented(Body, 2 * Grid.size(), OS);
  for (size_t Level = Grid.size(); Level > 0; --Level)
    OS.indent(2 * Level) << "}\n";
}

void printCode(Scop S, const Plan &Map, const Footprints &Prints,
               raw_ostream &OS) {
  OS << "void host(void) {\n";
  for (const auto &[Id, F] : Prints)
    if (F.In)
      printCopy(S, "copy_in", Id, *F.In, OS);
    else if (S.Arrays[Id].Indirect)
      OS << "  copy_in(" << S.Arrays[Id].Name << ");\n";
  printHost(S, Map, *Map.Root, {}, OS);
  for (const auto &[Id, F] : Prints)
    if (F.Out)
      printCopy(S, F.Masked ? "copy_out_masked" : "copy_out", Id, *F.Out, OS);
  OS << "}\n";
  for (auto [Index, K] : enumerate(Map.Kernels)) {
    OS << "__global__ void kernel" << Index << "(void) {\n";
    printKernel(S, K, OS);
    OS << "}\n";
  }
}

} // namespace polyloom
