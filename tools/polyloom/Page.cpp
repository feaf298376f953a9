// The report as a web page.

#include "Commands.h"
#include "Report.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace polyloom {

constexpr StringLiteral Head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Polyloom report</title>
<style>
:root { color-scheme: light dark; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 90em; margin: auto;
       padding: 0 1.5em 2em; overflow-wrap: break-word; }
h1 { font-size: 1.5em; }
h2 { font-size: 1.15em; margin: 0; }
h3 { font-size: 1em; margin: 1em 0 .4em; }
p, ul { margin: .4em 0; }
td { padding: .1em 1.2em .1em 0; vertical-align: top; }
section { border-top: 1px solid #8886; margin-top: 1.5em; padding-top: 1em; }
pre { font-size: 12.5px; background: #8881; padding: .7em; margin: 0;
      overflow: auto; max-height: 46em; tab-size: 4; white-space: pre-wrap; }
pre i { font-style: normal; opacity: .55; user-select: none; }
mark { background: #e9a82055; color: inherit; }
summary { margin: .6em 0; cursor: pointer; }
figure { display: inline-block; width: 46%; max-width: 16em; margin: 0 3% 0 0; }
figcaption, small { font-size: .85em; opacity: .8; }
svg { width: 100%; shape-rendering: crispEdges; }
.yes { color: light-dark(#146c2e, #6dd58c); }
.no { color: light-dark(#8a5100, #ffb870); }
.share { text-align: right; white-space: nowrap; }
.bar { width: 14vw; min-width: 3em; }
.bar div { height: 1em; margin-top: .25em; background: currentColor; }
.sides { display: grid; gap: 0 1.5em;
         grid-template-columns: minmax(0, 2fr) minmax(0, 3fr); }
@media (max-width: 60em) { .sides { display: block; } }
</style>
)";

std::string escaped(StringRef Text) {
  std::string Result;
  raw_string_ostream OS(Result);
  printHTMLEscaped(Text, OS);
  return Result;
}

static std::string placeOf(const Nest &N) {
  return escaped(N.File) + ":" + utostr(N.Line);
}

static std::string verdictOf(const Nest &N) {
  return (N.Optimized ? "<b class=yes>Optimized:</b> "
                      : "<b class=no>Left alone:</b> ") +
         escaped(N.Verdict);
}

static void printSource(const Nest &N, raw_ostream &OS) {
  OS << "<h3>Source</h3><pre>";
  for (auto [Index, Line] : enumerate(N.Source)) {
    bool Blamed = !N.Optimized && N.FirstLine + Index == N.Line;
    OS << formatv("<i>{0,4}  </i>", N.FirstLine + Index)
       << (Blamed ? "<mark>" + escaped(Line) + "</mark>" : escaped(Line))
       << "\n";
  }
  OS << (N.Source.empty() ? "The file cannot be read." : "") << "</pre>\n";
}

/// A line that is too long goes on deeper than it began.
static void printCode(const Words &Lines, raw_ostream &OS) {
  OS << "<pre>";
  for (StringRef Line : Lines)
    OS << formatv("<div style='padding-left:{0}ch;text-indent:-{0}ch'>",
                  Line.size() - Line.ltrim().size() + 5)
       << escaped(Line) << "</div>";
  OS << "</pre>\n";
}

static void printList(StringRef Title, const Words &Items, raw_ostream &OS) {
  if (Items.empty())
    return;
  OS << "<h3>" << Title << "</h3><ul>";
  for (const std::string &Item : Items)
    OS << "<li>" << escaped(Item) << "</li>\n";
  OS << "</ul>";
}

static void printNest(const Nest &N, raw_ostream &OS) {
  OS << "<h2>" << escaped(N.Function) << " <small>" << placeOf(N)
     << "</small></h2>\n<p>" << verdictOf(N);
  for (const std::string &Note : N.Notes)
    OS << "; " << escaped(Note);
  OS << ".</p>\n<div class=sides><div>";
  printSource(N, OS);
  printPicture(N, OS);
  printList("The old loops run if", N.Assumptions, OS);
  printList("It runs on the CPU if", N.GpuAssumptions, OS);
  OS << "</div><div>";
  if (!N.Code.empty()) {
    OS << "<h3>New loops</h3>";
    printCode(N.Code, OS);
    OS << "<details><summary>Schedule tree</summary>";
    printCode(N.Tree, OS);
    OS << "</details>";
  }
  OS << "</div></div>";
}

static std::string barOf(const Nest &N) {
  return N.Share == 0 ? ""
                      : formatv("<td class=share>{0:P1}<td class=bar><div "
                                "class={1} style='width:{2:P1}'></div>",
                                N.Share, N.Optimized ? "yes" : "no",
                                std::min(N.Share, 1.0))
                            .str();
}

void writePage(const std::string &Path, StringRef Title, ArrayRef<Nest> Nests) {
  std::string Text;
  raw_string_ostream OS(Text);
  OS << Head << "<h1>Polyloom: " << escaped(Title) << "</h1>\n<table>\n";
  for (auto [Index, N] : enumerate(Nests))
    OS << "<tr>" << barOf(N) << "<td><a href=\"#nest" << Index << "\">"
       << placeOf(N) << "</a><td>" << escaped(N.Function) << "<td>"
       << verdictOf(N) << "\n";
  OS << "</table>\n";
  for (auto [Index, N] : enumerate(Nests)) {
    OS << "<section id=nest" << Index << ">";
    printNest(N, OS);
    OS << "</section>\n";
  }
  OS << "</html>\n";
  writeFile(pathOf(workingFolder(), Path), Text);
  outs() << Title << "; wrote " << Path << ".\n";
}

} // namespace polyloom
