// The report for a terminal.

#include "Report.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace polyloom {

std::string tally(ArrayRef<Nest> Nests) {
  if (Nests.empty())
    return "No loop nests found";
  return formatv("{0} of {1} loop nest{2} optimized",
                 count_if(Nests, [](const Nest &N) { return N.Optimized; }),
                 Nests.size(), Nests.size() == 1 ? "" : "s");
}

static void printSection(StringRef Title, const Words &Lines, raw_ostream &OS) {
  if (!Lines.empty())
    OS << "\n  " << Title << "\n";
  for (const std::string &Line : Lines)
    OS << "    " << Line << "\n";
}

static void printVerdict(const Nest &N, raw_ostream &OS) {
  WithColor(OS, N.Optimized ? raw_ostream::GREEN : raw_ostream::MAGENTA, true)
      << (N.Optimized ? "optimized: " : "left alone: ");
  OS << N.Verdict << "\n";
}

void printRanking(StringRef Title, ArrayRef<Nest> Nests, raw_ostream &OS) {
  constexpr unsigned Margin = 8;
  for (const Nest &N : Nests) {
    OS << formatv("{0,6:P1}  {1}:{2} in {3}: {4:F3} s\n", N.Share, N.File,
                  N.Line, N.Function, N.Seconds);
    printVerdict(N, OS.indent(Margin));
    for (const std::string &Note : N.Notes)
      OS.indent(Margin) << Note << "\n";
  }
  OS << Title << ".\n";
}

void printText(ArrayRef<Nest> Nests, raw_ostream &OS) {
  for (const Nest &N : Nests) {
    OS << N.File << ":" << N.Line << ":" << N.Column << ": in " << N.Function
       << ": ";
    printVerdict(N, OS);
    for (const std::string &Note : N.Notes)
      OS << "  " << Note << "\n";
    OS << "\n";
    for (auto [Index, Line] : enumerate(N.Source))
      OS << formatv("{0}{1,5} | {2}\n",
                    !N.Optimized && N.FirstLine + Index == N.Line ? '>' : ' ',
                    N.FirstLine + Index, Line);
    printSection("The old loops run if:", N.Assumptions, OS);
    printSection("It runs on the CPU if:", N.GpuAssumptions, OS);
    printSection("New loops:", N.Code, OS);
    OS << "\n";
  }
  OS << tally(Nests) << ".\n";
}

} // namespace polyloom
