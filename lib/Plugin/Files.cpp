#include "Files.h"

#include "polyloom/Plan/JScop.h"
#include "polyloom/Support/Versions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <set>

using namespace llvm;

namespace polyloom {

std::string fileNameOf(const Function &F) {
  constexpr size_t MaxLength = 160;
  std::string Name = F.getName().take_front(MaxLength).str();
  std::replace_if(
      Name.begin(), Name.end(),
      [](char C) { return C == '/' || uint8_t(C) < ' '; }, '_');
  return Name == F.getName() ? Name
                             : Name + "." + utohexstr(xxh3_64bits(F.getName()));
}

void writeFile(LLVMContext &Context, const std::string &Path, StringRef Text) {
  if (Error E = writeToOutput(Path, [&](raw_ostream &OS) {
        OS << Text;
        return Error::success();
      }))
    Context.emitError("polyloom: cannot write " + llvm::toString(std::move(E)));
}

std::string readFile(const std::string &Path) {
  constexpr unsigned MaxMiB = 16;
  Expected<std::string> Text = readText(Path, MaxMiB);
  if (!Text)
    throw Unsupported(llvm::toString(Text.takeError()));
  return *Text;
}

std::string loopsNameOf(const Placement &Where, FunctionAnalysisManager &FAM) {
  LoopInfo &LI = FAM.getResult<LoopAnalysis>(*Where.Exit->getParent());
  SmallVector<Loop *, 4> All = LI.getLoopsInPreorder();
  erase_if(All, [](Loop *L) { return getBooleanLoopAttribute(L, SpanLoop); });
  std::set<size_t> Numbers;
  for (Instruction *Latch : Where.Latches)
    Numbers.insert(find(All, LI.getLoopFor(Latch->getParent())) - All.begin());
  return "loop" + utostr(*Numbers.begin()) + "---loop" +
         utostr(*Numbers.rbegin());
}

std::string JScopFiles::pathOf(const Twine &Name) const {
  SmallString<128> Path(Opts.JScopDirectory);
  sys::path::append(Path, Name);
  return Path.str().str();
}

std::string JScopFiles::importSuffix() const {
  return Opts.JScopPostfix.empty() ? ".jscop" : ".jscop." + Opts.JScopPostfix;
}

void JScopFiles::exportTo(const std::string &Path, StringRef Text) const {
  if (sys::fs::is_regular_file(Path))
    if (auto Old = MemoryBuffer::getFile(Path);
        !Old || !isUneditedExport((*Old)->getBuffer()))
      return emitWarning(
          F.getContext(),
          "polyloom: " + Path +
              " may have been edited, so it is kept; remove it to export anew");
  writeFile(F.getContext(), Path, Text);
}

std::string JScopFiles::exchange(const Scop &S, const std::string &Name) {
  std::string Stem = fileNameOf(F) + "___" + Name;
  std::string Path = pathOf(Wanted.emplace_back(Stem + importSuffix()));
  bool Imports = Opts.Import && sys::fs::exists(Path);
  // An export never replaces the very file that is being imported.
  if (Opts.Export && !(Imports && Opts.JScopPostfix.empty()))
    exportTo(pathOf(Stem + ".jscop"),
             Isl.phase("exporting", [&] { return writeJScop(S, Name); }));
  return Imports && !isPollys(Wanted.back()) ? Path : "";
}

std::vector<std::string> JScopFiles::namesToImport() const {
  std::vector<std::string> Names;
  if (!Opts.Import)
    return Names;
  std::error_code EC;
  for (sys::fs::directory_iterator File(pathOf("."), EC), End;
       !EC && File != End; File.increment(EC))
    if (StringRef Name = sys::path::filename(File->path());
        Name.starts_with(fileNameOf(F) + "___") &&
        Name.ends_with(importSuffix()))
      Names.push_back(Name.str());
  sort(Names,
       [](StringRef A, StringRef B) { return A.compare_numeric(B) < 0; });
  return Names;
}

bool JScopFiles::isPollys(StringRef Name) const {
  std::optional<bool> Is;
  try {
    Is = PollyFile::isOne(readFile(pathOf(Name)));
  } catch (const Failure &) { // NOLINT(bugprone-empty-catch)
    // Its reader will say so.
  }
  // Polly names a SCoP by two blocks, as in `f___%1---%2`.
  return Is.value_or(Name.contains("___%"));
}

void JScopFiles::blame(const std::string &Path,
                       function_ref<void()> Work) const {
  try {
    Isl.phase("importing", Work);
  } catch (const JScopError &Bad) {
    F.getContext().emitError("polyloom: " + Path + ": " + Bad.str());
  } catch (const Failure &Why) {
    F.getContext().emitError("polyloom: " + Path + ": " + Why.str());
  }
}

bool JScopFiles::isLeftToPolly(const std::string &Name) {
  std::string Own = fileNameOf(F) + "___" + Name + importSuffix();
  return !ofPolly().empty() && (!sys::fs::exists(pathOf(Own)) || isPollys(Own));
}

std::list<PollyFile> &JScopFiles::ofPolly() {
  if (FromPolly)
    return *FromPolly;
  FromPolly.emplace();
  for (const std::string &Name : namesToImport())
    if (std::string Path = pathOf(Name); isPollys(Name))
      blame(Path,
            [&] { FromPolly->emplace_back(Isl.get(), Path, readFile(Path)); });
  return *FromPolly;
}

void JScopFiles::warnOfUnused() {
  if (!Opts.Import)
    return;
  for (const std::string &Name : namesToImport())
    if (!is_contained(Wanted, Name) && !isPollys(Name))
      emitWarning(F.getContext(),
                  "polyloom: " + pathOf(Name) +
                      " is for no SCoP; its function has " +
                      (Wanted.empty() ? "none" : join(Wanted, ", ")));
  for (const PollyFile &File : ofPolly())
    blame(File.Path, [&] { File.checkAllFit(); });
  std::error_code EC;
  sys::fs::directory_iterator Folder(pathOf("."), EC);
  if (EC)
    F.getContext().emitError("polyloom: cannot read the folder " +
                             Opts.JScopDirectory + ": " + EC.message());
}

} // namespace polyloom
