// Chooses the regions to model, from the outside in.

#include "polyloom/Detect/Detect.h"
#include "polyloom/Support/Versions.h"

#include "Allocations.h"
#include "Calls.h"
#include "Digits.h"
#include "EarlyExits.h"
#include "HeldLoops.h"
#include "Reshapes.h"
#include "Routines.h"
#include "RowLengths.h"
#include "StageSpans.h"
#include "Stages.h"
#include "Statements.h"
#include "Tables.h"
#include "Unflatten.h"
#include "polyloom/Detect/ColdCode.h"
#include "polyloom/Detect/Directives.h"
#include "polyloom/Model/DataExits.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/IVDescriptors.h"
#include "llvm/Analysis/LoopAccessAnalysis.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/EHPersonalities.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace polyloom {

constexpr unsigned MaxAttempts = 12, MaxRunLength = 12, MaxPathLength = 10;
/// The most Scops for one region, whose routines choose among loops.
constexpr unsigned MaxCases = 8;
/// In a function with more loops or instructions, the budget may not last.
constexpr unsigned ManyLoops = 32, ManyInstructions = 4000;

/// Orders the copies of a nest: the one with all of its loops is the greatest.
static std::pair<unsigned, size_t> weightOf(const Loop &L) {
  return {heightOf(L), L.getLoopsInPreorder().size()};
}

static Refusal refusalFor(const Failure &Limit, const DebugLoc &Loc) {
  return {Refusal::Limit, Loc, Limit.str()};
}

/// A loop without a tag takes any options.
static bool hasOtherOptions(const Loop &L, const Options &Opts) {
  return ownOptionsOf(L).value_or(Opts.OwnText) != Opts.OwnText;
}

static bool isCandidate(const Loop &L, const Options &Opts) {
  if (hasOtherOptions(L, Opts))
    return any_of(L,
                  [&](const Loop *Inner) { return isCandidate(*Inner, Opts); });
  return (Opts.takesSingleLoops() || !L.isInnermost() || divisionsOfFlat(L) ||
          (!Opts.keepsLoops() && isHeldBack(L))) &&
         !getBooleanLoopAttribute(&L, VisitedLoop);
}

static std::optional<Refusal> screen(const Loop &L, const Options &Opts) {
  if (heightOf(L) > Opts.MaxDepth)
    return refusalFor(
        {"it is more than " + std::to_string(Opts.MaxDepth) + " loops deep",
         "max-depth"},
        locationOf(L));
  if (any_of(L.getLoopsInPreorder(),
             [&](const Loop *Each) { return hasOtherOptions(*Each, Opts); }))
    return Refusal{Refusal::OtherOptions, locationOf(L)};
  return screen(L, /*WithEffects=*/!Opts.keepsLoops());
}

std::vector<Miss> singleLoopsOf(Function &F, FunctionAnalysisManager &FAM) {
  constexpr unsigned LeastIterations = 64;
  std::vector<Miss> All;
  for (Loop *L : reverse(FAM.getResult<LoopAnalysis>(F)))
    if (L->isInnermost() && !getBooleanLoopAttribute(L, VisitedLoop) &&
        FAM.getResult<ScalarEvolutionAnalysis>(F).getSmallConstantMaxTripCount(
            L) - 1 >=
            LeastIterations - 1)
      All.push_back(
          {locationOf(*L), screen(*L, /*WithEffects=*/false)
                               .value_or(Refusal{Refusal::SingleLoop})});
  return All;
}

bool hasPlausibleNest(Function &F, FunctionAnalysisManager &FAM,
                      const Options &Opts, std::vector<Miss> &Misses) {
  std::vector<Miss> Found;
  for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    if (!isCandidate(*L, Opts) &&
        (Opts.keepsLoops() || getBooleanLoopAttribute(L, VisitedLoop) ||
         !digitsOf(*L)))
      continue;
    std::optional<Refusal> Why = screen(*L, Opts);
    // The address of a block cannot be moved to a copy.
    if (!Why && any_of(F, [](BasicBlock &BB) { return BB.hasAddressTaken(); }))
      Why = {Refusal::IrregularControlFlow, locationOf(*L),
             "a computed goto in its function"};
    if (!Why)
      return true;
    Found.push_back({locationOf(*L), *Why});
  }
  const LoopInfo &LI = FAM.getResult<LoopAnalysis>(F);
  if ((!routineCallsIn(LI, Opts).empty() || !runsOfCallsIn(F, Opts).empty() ||
       (Opts.hasStages() && mayHaveSpan(F, LI))) &&
      none_of(F, [](BasicBlock &BB) { return BB.hasAddressTaken(); }))
    return true;
  append_range(Misses, Found);
  return false;
}

/// Whether \p B may run after its sibling \p A, in one iteration of their
/// parent.
static bool leadsTo(const Loop &A, const Loop &B) {
  const Loop *Parent = A.getParentLoop();
  df_iterator_default_set<BasicBlock *> Seen;
  if (Parent)
    Seen.insert(Parent->getHeader());
  return is_contained(depth_first_ext(A.getHeader(), Seen), B.getHeader());
}

namespace {

class Detector {
public:
  Detector(Function &F, FunctionAnalysisManager &FAM, IslContext &Isl,
           const Options &Opts, function_ref<bool(Detected)> Accept)
      : LI(FAM.getResult<LoopAnalysis>(F)),
        DT(FAM.getResult<DominatorTreeAnalysis>(F)),
        AA(FAM.getResult<AAManager>(F)), FAM(FAM), Isl(Isl), Opts(Opts),
        Accept(Accept) {
    AA.enableCrossIterationMode();
    for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F))
      Order.try_emplace(BB, Order.size());
    // The loops of a routine are modelled only with a loop around its call.
    for (BasicBlock &BB : F)
      if (isInlined(BB))
        Planned.insert(&BB);
    if (F.hasPersonalityFn() &&
        isScopedEHPersonality(classifyEHPersonality(F.getPersonalityFn())))
      Funclets = colorEHFunclets(F);
    if (!Opts.keepsLoops() && (LI.getLoopsInPreorder().size() > ManyLoops ||
                               F.getInstructionCount() > ManyInstructions))
      Frequencies = &FAM.getResult<BlockFrequencyAnalysis>(F);
  }

  void run();

  std::vector<Miss> Misses;

private:
  using BlockPath = SmallVector<BasicBlock *>;
  /// Loops to be tried as one region, or one that is known to be none.
  struct Run {
    SmallVector<Loop *> Nests;
    SmallVector<BlockPath> Paths;
    bool IsRegion = true;
  };
  /// The indices of a run and of those that it is a part of, outermost first.
  using Place = std::vector<unsigned>;

  static SmallVector<BasicBlock *> blocksOf(const Run &R);
  void enqueue(Run R, Place At, unsigned Index);
  void visit(ArrayRef<Loop *> Siblings, const Place &At);
  Loop *follow(BasicBlock *BB, const Loop &From, BlockPath &Path);
  Instruction *funcletOf(const Region &R) const;
  Detected model(const Region &R, const Hints &H, bool &HasPositions);
  std::optional<Refusal> attempt(ArrayRef<Loop *> Nests,
                                 ArrayRef<BlockPath> Paths, Hints H,
                                 unsigned &Cases);
  std::optional<Refusal> attempt(ArrayRef<Loop *> Nests,
                                 ArrayRef<BlockPath> Paths);
  void visitRun(const Run &R, const Place &At);

  LoopInfo &LI;
  DominatorTree &DT;
  BatchAAResults AA;
  FunctionAnalysisManager &FAM;
  IslContext &Isl;
  const Options &Opts;
  function_ref<bool(Detected)> Accept;
  DenseMap<const BasicBlock *, unsigned> Order;
  DenseSet<const BasicBlock *> Taken, Planned;
  /// The blocks that are taken once all cases of their region have been tried.
  DenseSet<const BasicBlock *> Accepted;
  /// Whether the last region was modelled, but is to be taken apart.
  bool Declined = false;
  DenseMap<BasicBlock *, ColorVector> Funclets;
  /// Without these, the order is that of the code.
  const BlockFrequencyInfo *Frequencies = nullptr;
  /// By how rarely the hottest block of each runs, and then by place.
  std::map<std::pair<uint64_t, Place>, Run> Waiting;
};

} // namespace

/// Finds the loop that runs after \p From when no loop is empty: the earliest
/// and then the deepest one that \p BB leads to. Extends \p Path up to it.
Loop *Detector::follow(BasicBlock *BB, const Loop &From, BlockPath &Path) {
  Loop *L = LI.getLoopFor(BB);
  if (L != From.getParentLoop()) {
    bool Usable = L && L->getHeader() == BB &&
                  L->getParentLoop() == From.getParentLoop() &&
                  !Planned.contains(BB) && !screen(*L, Opts) &&
                  !holdsBoxes(*L) && !isSpan(*L) &&
                  !getBooleanLoopAttribute(L, VisitedLoop);
    return Usable ? L : nullptr;
  }
  if ((L && L->getHeader() == BB) || Path.size() >= MaxPathLength ||
      is_contained(Path, BB) || Planned.contains(BB) ||
      !isa<BranchInst>(BB->getTerminator()) || any_of(*BB, [](Instruction &I) {
        return isa<MemIntrinsic>(I) || I.isLifetimeStartOrEnd() ||
               isInlinedCall(I) || screen(I);
      }))
    return nullptr;
  Path.push_back(BB);
  Loop *Best = nullptr;
  BlockPath BestPath;
  for (BasicBlock *Next : successors(BB)) {
    BlockPath Longer = Path;
    Loop *Found = follow(Next, From, Longer);
    if (!Found)
      continue;
    if (!Best || leadsTo(*Found, *Best) ||
        (!leadsTo(*Best, *Found) && weightOf(*Found) > weightOf(*Best)))
      std::tie(Best, BestPath) = std::tie(Found, Longer);
  }
  Path = BestPath;
  return Best;
}

Instruction *Detector::funcletOf(const Region &R) const {
  ColorVector Owners = Funclets.lookup(R.preheader());
  if (Owners.size() > 1)
    throw Refusal{Refusal::IrregularControlFlow, locationOf(*R.loops()[0]),
                  "code that several exception handlers share"};
  return Owners.empty()
             ? nullptr
             : dyn_cast<FuncletPadInst>(Owners[0]->getFirstNonPHIIt());
}

static bool reducesInLanes(Loop &L, FunctionAnalysisManager &FAM) {
  if (!L.isInnermost() || hasSingleElement(L.getHeader()->phis()))
    return false;
  Function &F = *L.getHeader()->getParent();
  ScalarEvolution &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  DominatorTree &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  auto KeepsCell = [&](BasicBlock *BB) {
    return any_of(*BB, [&](Instruction &I) {
      return isa<StoreInst>(I) && L.isLoopInvariant(I.getOperand(1));
    });
  };
  bool Any = false;
  for (PHINode &Phi : L.getHeader()->phis()) {
    if (InductionDescriptor Step;
        InductionDescriptor::isInductionPHI(&Phi, &L, &SE, Step))
      continue;
    RecurrenceDescriptor How;
    bool Reduces = RecurrenceDescriptor::isReductionPHI(&Phi, &L, How, nullptr,
                                                        nullptr, &DT, &SE);
    if (Reduces
            ? How.hasExactFPMath()
            : any_of(L.blocks(), KeepsCell) ||
                  !RecurrenceDescriptor::isFixedOrderRecurrence(&Phi, &L, &DT))
      return false;
    Any = true;
  }
  return Any;
}

static bool isCrowded(Loop &L, FunctionAnalysisManager &FAM) {
  // LLVM is asked only about long bodies. The second is its limit on checks.
  constexpr unsigned LeastAccesses = 24, MaxChecks = 128;
  unsigned Count = 0;
  for (BasicBlock *BB : L.blocks())
    Count += count_if(*BB, IsaPred<LoadInst, StoreInst>);
  if (!L.isInnermost() || Count < LeastAccesses)
    return false;
  const LoopAccessInfo &Memory =
      FAM.getResult<LoopAccessAnalysis>(*L.getHeader()->getParent()).getInfo(L);
  return !Memory.canVectorizeMemory() ||
         Memory.getNumRuntimePointerChecks() > MaxChecks;
}

/// \p HasPositions is set even if it throws.
Detected Detector::model(const Region &R, const Hints &H, bool &HasPositions) {
  Detected Result{std::make_unique<Scop>(Isl.get()),
                  {R.preheader()->getTerminator(), R.exit()}};
  Scop &S = *Result.Model;
  S.Loc = locationOf(*R.loops()[0]);
  Result.Where.Funclet = funcletOf(R);
  InvariantTable Invariants(S, R, AA, H);
  Symbols Syms(R, Invariants, H);
  auto Tell = make_scope_exit([&] { HasPositions = Syms.hasPositions(); });
  AffineForms Forms(S, Syms, Opts);
  Domains Doms(S, R, Syms, Forms, H, Opts);
  Doms.proveGuesses();
  Accesses Memory(S, R, Syms, Forms, Doms, AA);
  Doms.proveGuesses();
  Precautions Care = checkRounding(R, FAM, Opts);
  Result.Where.MayUnroll =
      Care.Hidden.empty() && none_of(R.instructions(), [](Instruction *I) {
        return isInlinedCall(*I) || managesMemory(*I);
      });
  buildStatements(S, Result.Where, R, Syms, Forms, Doms, Memory, Care,
                  FAM.getResult<TargetLibraryAnalysis>(*R.exit()->getParent()),
                  Opts);
  Doms.proveGuesses();
  Memory.checkCells();
  spanRowLengths(S, R, Syms, Forms, Doms);
  spanTables(S, Syms, Forms, Doms, Memory);
  Doms.stageHoisted();
  checkRowLengthStages(S, Invariants);
  if (!Opts.keepsLoops()) {
    refuseReshapedArrays(S, R);
    if (!H.Case.empty())
      refuseFlattenedCase(S, R);
    makeTemporaries(S, R, Memory, Invariants);
    findSpentArrays(S, R, Memory);
    orderCalls(S, R, Memory, AA, Opts);
    dropSpanLoops(S, R);
    S.IsSpan &= Opts.hasStages();
    if (Opts.hasStages())
      findStages(S);
    findPrologue(S);
  }

  append_range(Result.Where.Blocks, R.blocks().drop_back());
  for (auto [L, Modelled] : zip_first(R.loops(), S.Loops)) {
    if (!isSpan(*L) && (Doms.of(L->getHeader()) || !isInlined(*L->getHeader())))
      Result.Where.Latches.push_back(L->getLoopLatch()->getTerminator());
    Modelled.Reduces = !Modelled.Running && reducesInLanes(*L, FAM);
    Modelled.StaysScalar =
        Memory.hasAssumedStride(*L) ||
        any_of(make_pointee_range(L->blocks()), isCallBlock) ||
        isCrowded(*L, FAM);
    Result.Where.CallsNests |=
        Opts.offloads() && isInlined(*L->getHeader()) && !L->isInnermost();
    Modelled.Divisions = divisionsOfFlat(*L);
    Modelled.Asked = pragmasOf(*L);
    // What is safe in vectors may still be a race among threads.
    Modelled.Asked.IsSafe &=
        !Opts.Parallel && !Opts.offloads() &&
        any_of(S.Arrays, [](auto &A) { return A.Indirect && A.Written; });
    Modelled.Count = Doms.countOf(*L);
  }
  for (Instruction *I : R.instructions())
    if (I->isLifetimeStartOrEnd())
      if (auto *Local = dyn_cast<AllocaInst>(markedBy(*I)))
        Result.Where.Locals.push_back(Local);
  return Result;
}

std::optional<Refusal> Detector::attempt(ArrayRef<Loop *> Nests,
                                         ArrayRef<BlockPath> Paths, Hints H,
                                         unsigned &Cases) {
  DebugLoc Loc = locationOf(*Nests[0]);
  try {
    Region R(Nests, Paths, LI, DT, /*WithDataExits=*/!H.KeepsLoops);
    insertAll(H.Varying, loadsOfAllocations(R));
    if (!Opts.keepsLoops())
      findTables(R, H, /*AtAnyCost=*/Opts.offloads());
    std::optional<Detected> Found;
    for (unsigned Attempt = 0; !Found; ++Attempt) {
      bool HasPositions = false;
      try {
        Found = Isl.phase("modelling", [&] {
          findRowLengths(Isl.get(), R, AA, H);
          return model(R, H, HasPositions);
        });
      } catch (const Retry &Again) {
        if (Attempt == MaxAttempts || !H.Varying.insert(Again.Culprit).second)
          return Refusal{Refusal::UncountableLoop, Loc};
      } catch (const Refusal &) {
        // As mere data, their entries may be less in the way.
        if (H.Tables.empty() && !HasPositions)
          throw;
        (HasPositions ? H.Positions : H.Tables).clear();
      }
    }
    // The loops inside may yet gain by themselves.
    if (bool IsVenture = endsOnData(*Found->Model) || Found->Model->IsSpan ||
                         Found->Where.CallsNests;
        !Accept(std::move(*Found)) && IsVenture) {
      Declined = true;
      return std::nullopt;
    }
    insertAll(Accepted, R.blocks().drop_back());
    return std::nullopt;
  } catch (const Fork &Open) {
    if (++Cases > MaxCases)
      return refusalFor({"its routines choose among too many loops"}, Loc);
    H.Case[Open.Branch] = true;
    std::optional<Refusal> Why = attempt(Nests, Paths, H, Cases);
    H.Case[Open.Branch] = false;
    return attempt(Nests, Paths, H, Cases) ? Why : std::nullopt;
  } catch (const Refusal &Why) {
    return Why;
  } catch (const Failure &Limit) {
    return refusalFor(Limit, Loc);
  } catch (const InternalError &Bug) {
    return Refusal{Refusal::InternalError, Loc, Bug.What};
  } catch (const std::exception &Fault) {
    return Refusal{Refusal::InternalError, Loc,
                   internalError(Fault.what()).What};
  }
}

std::optional<Refusal> Detector::attempt(ArrayRef<Loop *> Nests,
                                         ArrayRef<BlockPath> Paths) {
  unsigned Cases = 1;
  Hints H(Taken);
  H.KeepsLoops = Opts.keepsLoops();
  std::optional<Refusal> Why = attempt(Nests, Paths, H, Cases);
  insertAll(Taken, std::exchange(Accepted, {}));
  return Why;
}

SmallVector<BasicBlock *> Detector::blocksOf(const Run &R) {
  SmallVector<BasicBlock *> Blocks;
  for (const Loop *L : R.Nests)
    append_range(Blocks, L->blocks());
  for (const BlockPath &Path : ArrayRef(R.Paths).take_front(R.Nests.size() - 1))
    Blocks.append(Path);
  return Blocks;
}

void Detector::enqueue(Run R, Place At, unsigned Index) {
  uint64_t Heat = 0;
  if (Frequencies)
    for (BasicBlock *BB : blocksOf(R)) {
      Heat = std::max(Heat, Frequencies->getBlockFreq(BB).getFrequency());
      // It may become a Scop after one that follows it.
      Taken.insert(BB);
    }
  At.push_back(Index);
  Waiting[{~Heat, At}] = std::move(R);
}

void Detector::run() {
  visit(LI.getTopLevelLoops(), {});
  while (!Waiting.empty()) {
    auto Next = Waiting.extract(Waiting.begin());
    if (Frequencies)
      for (BasicBlock *BB : blocksOf(Next.mapped()))
        Taken.erase(BB);
    visitRun(Next.mapped(), Next.key().second);
  }
}

void Detector::visitRun(const Run &R, const Place &At) {
  if (none_of(R.Nests, [&](Loop *L) { return isCandidate(*L, Opts); }))
    return;
  if (Opts.skipsColdCode() && all_of(make_pointee_range(R.Nests), fillsOnce)) {
    for (Loop *L : R.Nests)
      if (isCandidate(*L, Opts))
        Misses.push_back({locationOf(*L), {Refusal::FillsOnce}});
    return;
  }
  std::optional<Refusal> Why =
      R.IsRegion ? attempt(R.Nests, R.Paths) : screen(*R.Nests[0], Opts);
  if (bool GoesOn = std::exchange(Declined, false) &&
                    !Taken.contains(R.Nests[0]->getHeader());
      !GoesOn && !Why && R.IsRegion)
    return;
  if (R.Nests.size() == 1) {
    if (Why)
      Misses.push_back({locationOf(*R.Nests[0]), *Why});
    return visit(R.Nests[0]->getSubLoops(), At);
  }
  size_t Half = R.Nests.size() / 2;
  enqueue({to_vector(ArrayRef(R.Nests).take_front(Half)), R.Paths}, At, 0);
  enqueue({to_vector(drop_begin(R.Nests, Half)),
           to_vector(drop_begin(R.Paths, Half))},
          At, 1);
}

void Detector::visit(ArrayRef<Loop *> Siblings, const Place &At) {
  SmallVector<Loop *> Sorted(Siblings);
  sort(Sorted, [&](Loop *A, Loop *B) {
    return Order.lookup(A->getHeader()) < Order.lookup(B->getHeader());
  });
  // Unswitching leaves shallow copies of a nest for when an inner loop is
  // empty. A run must not start there and take the loops after the real one.
  auto IsEclipsed = [&](Loop *L) {
    return any_of(Sorted, [&](Loop *Other) {
      return weightOf(*Other) > weightOf(*L) && !leadsTo(*L, *Other) &&
             !leadsTo(*Other, *L);
    });
  };
  std::map<Loop *, Run> Runs;
  SmallVector<Loop *> Starts = Sorted;
  if (Starts.size() <= 4 * MaxRunLength)
    std::stable_partition(Starts.begin(), Starts.end(),
                          std::not_fn(IsEclipsed));
  for (Loop *L : Starts) {
    if (Planned.contains(L->getHeader()) ||
        getBooleanLoopAttribute(L, VisitedLoop) || screen(*L, Opts) ||
        holdsBoxes(*L))
      continue;
    Run &New = Runs[L];
    for (Loop *Next = L; Next;) {
      New.Nests.push_back(Next);
      Planned.insert(Next->getHeader());
      BasicBlock *Exit = Region::exitOf(*Next);
      BlockPath &Path = New.Paths.emplace_back();
      Next = Exit && !isSpan(*L) && New.Nests.size() < MaxRunLength
                 ? follow(Exit, *Next, Path)
                 : nullptr;
      if (Next)
        insertAll(Planned, Path);
    }
  }
  for (auto [Index, L] : enumerate(Sorted))
    if (auto Found = Runs.find(L); Found != Runs.end())
      enqueue(std::move(Found->second), At, Index);
    else if (isCandidate(*L, Opts) && !isInlined(*L->getHeader()) &&
             (screen(*L, Opts) || holdsBoxes(*L)))
      enqueue({{L}, {}, /*IsRegion=*/false}, At, Index);
}

std::vector<Miss> detectScops(Function &F, FunctionAnalysisManager &FAM,
                              IslContext &Isl, const Options &Opts,
                              function_ref<bool(Detected)> Accept) {
  Detector D(F, FAM, Isl, Opts, Accept);
  D.run();
  return std::move(D.Misses);
}

} // namespace polyloom
