// Reads the records that lib/Plugin/Remarks.cpp and Explanation.cpp write.

#include "Report.h"

#include "polyloom/Support/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/YAMLParser.h"

#include <map>

using namespace llvm;

namespace polyloom {

constexpr unsigned MaxSourceLines = 80;

/// The keys and values of one record, however deep in it they are.
using Fields = std::multimap<std::string, std::string>;

static void collect(yaml::Node *N, const std::string &Key, Fields &Found) {
  SmallString<64> Storage;
  if (auto *Scalar = dyn_cast_or_null<yaml::ScalarNode>(N))
    Found.emplace(Key, Scalar->getValue(Storage));
  else if (auto *List = dyn_cast_or_null<yaml::SequenceNode>(N))
    for (yaml::Node &Item : *List)
      collect(&Item, Key, Found);
  else if (auto *Map = dyn_cast_or_null<yaml::MappingNode>(N))
    for (yaml::KeyValueNode &Entry : *Map)
      if (auto *Name = dyn_cast_or_null<yaml::ScalarNode>(Entry.getKey()))
        collect(Entry.getValue(), Name->getValue(Storage).str(), Found);
}

static Words all(const Fields &Record, const std::string &Key) {
  auto Values = make_second_range(make_range(Record.equal_range(Key)));
  return {Values.begin(), Values.end()};
}

static std::string one(const Fields &Record, const std::string &Key) {
  return join(all(Record, Key), "");
}

static int64_t numberIn(StringRef Text) {
  int64_t Number = 0;
  return Text.getAsInteger(10, Number) ? 0 : Number;
}

static void addExplanation(Nest &N, const Fields &Record) {
  N.Assumptions = all(Record, "FallsBack");
  N.Code = all(Record, "Code");
  N.Tree = all(Record, "Tree");
  N.Statement = one(Record, "Statement");
  N.Iterators = all(Record, "Iterator");
  N.LastLine = numberIn(one(Record, "LastLine"));
  for (StringRef Text : all(Record, "Level")) {
    auto Numbers = to_vector(map_range(split(Text, ' '), numberIn));
    if (Numbers.size() == N.Iterators.size() + 2 && Numbers[0] > 0)
      N.Levels.push_back(
          {Numbers[0], Numbers[1], {Numbers.begin() + 2, Numbers.end()}});
  }
}

/// Records tell where a nest starts. Its indentation tells where it ends.
void addSource(Nest &N) {
  auto File = MemoryBuffer::getFile(N.File);
  if (!File || !N.FirstLine)
    return;
  SmallVector<StringRef> Lines(split((*File)->getBuffer(), '\n'));
  if (N.FirstLine > Lines.size())
    return;
  auto Indent = [](StringRef Line) { return Line.find_first_not_of(" \t"); };
  size_t Outer = Indent(Lines[N.FirstLine - 1]);
  for (unsigned Number = N.FirstLine;
       Number <= Lines.size() && N.Source.size() < MaxSourceLines; ++Number) {
    StringRef Line = Lines[Number - 1].rtrim(), Text = Line.ltrim();
    bool Level = Indent(Line) == Outer;
    bool Closes = Level && (Text == "}" || Text.starts_with_insensitive("end"));
    bool Past = Number > std::max({N.FirstLine, N.Line, N.LastLine});
    if (Past && Indent(Line) <= Outer && !Closes && !(Level && Text == "{") &&
        !Text.starts_with("#"))
      break;
    N.Source.push_back(Line.substr(std::min(Outer, Indent(Line))).str());
    if (Past && Closes)
      break;
  }
  while (!N.Source.empty() && N.Source.back().empty())
    N.Source.pop_back();
}

/// The argument \p Key. Records of version 0.1 have it only in their message,
/// from which \p Older is.
static std::string fact(const Fields &Record, const std::string &Key,
                        StringRef Older) {
  return Record.count(Key) ? one(Record, Key) : Older.str();
}

std::vector<Nest> readRecords(StringRef Path) {
  std::string Text = readFile(Path);
  SourceMgr Sources;
  yaml::Stream Records(MemoryBufferRef(Text, Path), Sources);
  std::vector<Nest> Nests;
  // Most notes on a nest follow its verdict. These precede it.
  Words Early;
  bool OnGpu = false;
  for (yaml::Document &Each : Records) {
    Fields Record;
    StringRef Tag = Each.getRoot() ? Each.getRoot()->getRawTag() : "";
    collect(Each.getRoot(), "", Record);
    if (one(Record, "Pass") != "polyloom")
      continue;
    std::string Message = one(Record, "String"), Name = one(Record, "Name");
    if (Name == "Dropped" || Name == "Guided" || Name == "NotOffloaded") {
      Early.push_back(Message);
    } else if (Tag != "!Analysis") {
      Nest &N = Nests.emplace_back();
      N.Optimized = Tag == "!Passed";
      N.File = pathOf(one(Record, "Folder"), one(Record, "File"));
      N.Function =
          fact(Record, "SourceName", sourceName(one(Record, "Function")));
      N.IsOpen = one(Record, "Final") == "false";
      N.Line = numberIn(one(Record, "Line"));
      N.Column = numberIn(one(Record, "Column"));
      N.FirstLine =
          Record.count("NestLine") ? numberIn(one(Record, "NestLine")) : N.Line;
      N.Verdict = fact(Record, "Verdict",
                       N.Optimized ? StringRef(Message).rsplit(": ").second
                                   : StringRef(Message).split(": ").second);
      N.Notes = std::exchange(Early, {});
      OnGpu = fact(Record, "Processor",
                   StringRef(N.Verdict).starts_with("offloaded") ? "gpu"
                                                                 : "") == "gpu";
      // A version for the GPU follows that for the CPU, if there is one.
      if (Nest *Cpu = OnGpu && Nests.size() > 1 ? &N - 1 : nullptr;
          Cpu && Cpu->Optimized && Cpu->Function == N.Function &&
          Cpu->Line == N.Line && Cpu->Column == N.Column) {
        Cpu->Verdict += "; " + N.Verdict;
        Nests.pop_back();
      }
    } else if (Name == "Explanation" && !Nests.empty()) {
      addExplanation(Nests.back(), Record);
    } else if ((Name == "Assumption" || Name == "SizeTest") && !Nests.empty()) {
      Nest &N = Nests.back();
      (OnGpu ? N.GpuAssumptions : N.Assumptions)
          .push_back(fact(Record, "Condition",
                          StringRef(Message).split(" if ").second));
    } else if (!Nests.empty()) {
      Nests.back().Notes.push_back((OnGpu ? "on the GPU " : "") + Message);
    }
  }
  if (Records.failed())
    fail(Path + " does not hold optimization records");
  stable_sort(Nests, [](const Nest &A, const Nest &B) {
    return std::tie(A.File, A.FirstLine) < std::tie(B.File, B.FirstLine);
  });
  for_each(Nests, addSource);
  return Nests;
}

} // namespace polyloom
