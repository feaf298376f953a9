#include "OwnOptions.h"

#include "Remarks.h"

#include "polyloom/Detect/Language.h"
#include "polyloom/Emit/GpuHost.h"
#include "polyloom/Model/Placement.h"
#include "polyloom/Support/Names.h"
#include "polyloom/Support/Text.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Regex.h"

#include <set>

using namespace llvm;

namespace polyloom {

constexpr unsigned MaxOptionsMiB = 1, MaxPatternLength = 1024;
/// In a module in which some loop has been tagged.
constexpr StringLiteral TaggedMark = "polyloom.tagged";

using FunctionTexts = MapVector<Function *, std::string>;

/// \p Base with the options in \p Text.
static Expected<Options> withOwn(const Options &Base, StringRef Text) {
  Options Own = Base;
  Own.OwnText = Text;
  if (Error E = Own.parse(Text))
    return E;
  for (StringRef Word : splitOptions(Text))
    if (StringRef Name = Word.split('=').first;
        is_contained({"plan", "export-plan", "use-profile", "function-options",
                      "dot", "bisect-limit"},
                     Name))
      return createStringError("-polyloom-" + Name + " is for whole files");
  if (std::string Problem = checkGpuOptions(Own); !Problem.empty())
    return createStringError(Problem);
  return Own;
}

static Error addLine(Module &M, StringRef Line, const Options &Opts,
                     FunctionTexts &To) {
  if (!json::isUTF8(Line))
    return createStringError("it is not text in UTF-8");
  // A name of C++ or Rust has colons too.
  size_t Colon = std::min(Line.find(": "), Line.find(":\t"));
  if (Colon == StringRef::npos)
    return createStringError("expected 'FUNCTION: OPTIONS'");
  StringRef Pattern = Line.take_front(Colon).rtrim(),
            Text = Line.drop_front(Colon + 1);
  if (Pattern.size() > MaxPatternLength || nestsTooDeeply(Pattern))
    return createStringError(
        "its regular expression is too long, or nested too deeply");
  if (std::string Problem; !Regex(Pattern).isValid(Problem))
    return createStringError("'" + Pattern +
                             "' is no regular expression: " + Problem);
  if (Error E = withOwn(Opts, Text).takeError())
    return E;
  bool IsFortran = languageOf(M) == Language::Fortran;
  for (Function &F : M)
    if (!F.isDeclaration() && namesFunction(Pattern, F.getName(), IsFortran))
      To[&F] += Text;
  return Error::success();
}

static Error addFromFile(Module &M, const Options &Opts, FunctionTexts &To) {
  const std::string &Path = Opts.FunctionOptions;
  if (Path.empty())
    return Error::success();
  Expected<std::string> Text = readText(Path, MaxOptionsMiB);
  if (!Text)
    return createStringError(Path + ": " + toString(Text.takeError()));
  size_t Number = 0;
  for (StringRef Line : split(*Text, '\n'))
    if (++Number; !Line.trim().empty() && Line.trim()[0] != '#')
      if (Error E = addLine(M, Line.trim(), Opts, To))
        return createStringError(Path + ":" + Twine(Number) + ": " +
                                 toString(std::move(E)));
  return Error::success();
}

static SmallVector<std::pair<Function *, StringRef>>
annotationsOf(const Module &M) {
  SmallVector<std::pair<Function *, StringRef>> All;
  if (const GlobalVariable *List = M.getNamedGlobal("llvm.global.annotations");
      List && List->hasInitializer())
    for (const Use &Entry : List->getInitializer()->operands()) {
      auto *Parts = dyn_cast<ConstantStruct>(Entry);
      StringRef Text;
      if (Parts && Parts->getNumOperands() > 1 &&
          getConstantStringInfo(Parts->getOperand(1), Text) &&
          Text.consume_front("polyloom:"))
        if (auto *F =
                dyn_cast<Function>(Parts->getOperand(0)->stripPointerCasts());
            F && !F->isDeclaration())
          All.push_back({F, Text});
    }
  return All;
}

static Error addAnnotations(Module &M, const Options &Opts, FunctionTexts &To) {
  for (auto [F, Text] : annotationsOf(M)) {
    if (Error E = withOwn(Opts, Text).takeError())
      return createStringError("the annotation of '" + readableName(*F) +
                               "': " + toString(std::move(E)));
    To[F] += (" " + Text).str();
  }
  return Error::success();
}

static void tag(LoopInfo &LI, StringRef Text) {
  for (Loop *L : LI.getLoopsInPreorder()) {
    if (ownOptionsOf(*L))
      continue;
    LLVMContext &Context = L->getHeader()->getContext();
    MDNode *Tag = MDNode::get(Context, {MDString::get(Context, OptionsOfLoop),
                                        MDString::get(Context, Text)});
    // A loop with several latches may have its properties on one of them.
    SmallVector<BasicBlock *> Latches;
    L->getLoopLatches(Latches);
    DenseMap<MDNode *, MDNode *> Extended;
    for (BasicBlock *Latch : Latches) {
      MDNode *Old = Latch->getTerminator()->getMetadata(LLVMContext::MD_loop),
             *&New = Extended[Old];
      if (!New)
        New = makePostTransformationMetadata(Context, Old, {}, {Tag});
      Latch->getTerminator()->setMetadata(LLVMContext::MD_loop, New);
    }
  }
}

bool tagLoops(Module &M, const Options &Opts, bool Reports) {
  FunctionTexts Texts;
  if (Error E = joinErrors(addFromFile(M, Opts, Texts),
                           addAnnotations(M, Opts, Texts))) {
    if (std::string Message = toString(std::move(E)); Reports)
      M.getContext().emitError("polyloom: " + Message);
    return false;
  }
  for (auto &[F, Text] : Texts) {
    DominatorTree DT(*F);
    LoopInfo LI(DT);
    tag(LI, StringRef(Text).trim());
    M.getOrInsertNamedMetadata(TaggedMark);
  }
  return !Texts.empty();
}

bool hasOwnOptions(const Module &M, const Options &Opts) {
  return M.getNamedMetadata(TaggedMark) || !Opts.FunctionOptions.empty() ||
         !annotationsOf(M).empty();
}

std::vector<Options> optionsIn(Function &F, FunctionAnalysisManager &FAM,
                               const Options &Opts) {
  LoopInfo &LI = FAM.getResult<LoopAnalysis>(F);
  std::set<StringRef> Texts;
  for (Loop *L : LI.getLoopsInPreorder())
    Texts.insert(ownOptionsOf(*L).value_or(""));
  if (Texts.size() > 1)
    tag(LI, "");
  std::vector<Options> All;
  for (StringRef Text : Texts)
    if (Expected<Options> Own = Text.empty() ? Opts : withOwn(Opts, Text))
      All.push_back(*Own);
    else
      F.getContext().emitError("polyloom: a loop of '" + readableName(F) +
                               "': " + toString(Own.takeError()));
  return Texts.empty() ? std::vector{Opts} : All;
}

} // namespace polyloom
