#include "Routines.h"

#include "Allocations.h"
#include "Callees.h"
#include "Calls.h"
#include "Region.h"
#include "polyloom/Detect/Detect.h"
#include "polyloom/Detect/Language.h"
#include "polyloom/Support/Versions.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/EHPersonalities.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace polyloom {

/// The most instructions that the calls of one loop bring in, and the most
/// calls that lead to one of them.
constexpr size_t MaxInlined = 2000;
constexpr unsigned MaxCallDepth = 4;
/// On a call, and on the branch into its body. Both name the same node.
constexpr StringLiteral CallMark = "polyloom.call";

bool isInlinedCall(const Instruction &I) {
  return isa<CallBase>(I) && I.getMetadata(CallMark);
}

bool isCallBlock(const BasicBlock &BB) {
  const Instruction *Last = BB.getTerminator(), *Before = Last->getPrevNode();
  return isInlinedCall(*Last) || (Before && isInlinedCall(*Before));
}

bool mayBePreempted(const Function &F) {
  const Module &M = *F.getParent();
  return !F.isDSOLocal() && M.getPICLevel() != PICLevel::NotPIC &&
         M.getPIELevel() == PIELevel::Default;
}

bool mayBeReplaced(const Function &F) {
  return F.isDeclarationForLinker() || F.isInterposable() ||
         (F.hasExternalLinkage() && mayBePreempted(F));
}

/// Whether the two have the same instructions and floating-point rules.
static bool computeAlike(const Function &A, const Function &B) {
  auto Agrees = [&](const Attribute &Each) {
    if (!Each.isStringAttribute())
      return true;
    StringRef Name = Each.getKindAsString();
    return !(Name.starts_with("target-") || Name.contains("fp-math") ||
             Name.contains("float") || Name.starts_with("no-builtin") ||
             Name == "reciprocal-estimates") ||
           A.getFnAttribute(Name) == B.getFnAttribute(Name);
  };
  return all_of(A.getAttributes().getFnAttrs(), Agrees) &&
         all_of(B.getAttributes().getFnAttrs(), Agrees) &&
         AttributeFuncs::areInlineCompatible(A, B);
}

static bool hasFunclets(const Function &F) {
  return F.hasPersonalityFn() &&
         isScopedEHPersonality(classifyEHPersonality(F.getPersonalityFn()));
}

/// What \p I calls, if its body may stand for that.
static Function *routineOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || mayBeReplaced(*Callee) || Call->isMustTailCall() ||
      Call->hasOperandBundles() || Call->isStrictFP() || Call->isConvergent() ||
      Callee->isVarArg() ||
      Call->getCallingConv() != Callee->getCallingConv() ||
      Callee->hasOptSize() || Callee->hasOptNone() || Callee->hasGC() ||
      Callee->isPresplitCoroutine() || hasFunclets(*Callee) ||
      hasFunclets(*I.getFunction()))
    return nullptr;
  return Callee;
}

/// What \p I calls, if it has no body here and looks like a numerical routine.
static Function *absentRoutineOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->isDeclaration() && !Callee->isIntrinsic() &&
                 !Callee->isVarArg() && !Call->isNoInline() &&
                 (I.getType()->isVoidTy() || I.getType()->isFloatingPointTy())
             ? Callee
             : nullptr;
}

namespace {

/// Looks at the code of one loop, and at all that it calls.
class RoutineScreen {
public:
  /// With \p IsHopeful, it takes routines that are absent to pass. With
  /// \p ForGpu, so do those that were kept apart on purpose.
  RoutineScreen(bool IsHopeful, bool ForGpu)
      : IsHopeful(IsHopeful), ForGpu(ForGpu) {}

  /// Adds to \p Calls those that must be inlined for \p BB to pass.
  bool passes(BasicBlock &BB, SmallVectorImpl<CallBase *> &Calls,
              unsigned Depth = 0);

  bool passes(Function &Callee, unsigned Depth);

  SmallSetVector<Function *, 4> Callees;
  bool HasLoops = false;

private:
  bool opens(Instruction &I, unsigned Depth);

  bool IsHopeful, ForGpu;
  size_t Size = 0;
};

} // namespace

/// Whether \p I is a pure call of a routine. It would pass as it is, but its
/// body can go into lanes.
bool RoutineScreen::opens(Instruction &I, unsigned Depth) {
  Function *Callee = !Depth && isPureCall(I) ? routineOf(I) : nullptr;
  if (!Callee || !computeAlike(*I.getFunction(), *Callee))
    return false;
  RoutineScreen Trial = *this;
  if (!Trial.passes(*Callee, 1))
    return false;
  *this = Trial;
  return true;
}

bool RoutineScreen::passes(BasicBlock &BB, SmallVectorImpl<CallBase *> &Calls,
                           unsigned Depth) {
  for (Instruction &I : BB) {
    if (Depth && ++Size > MaxInlined)
      return false;
    if (opens(I, Depth))
      Calls.push_back(cast<CallBase>(&I));
    if (isa<ReturnInst, MemMoveInst>(I) || managesMemory(I) || !screen(I))
      continue;
    if (Depth && isFailureBlock(&BB))
      return true;
    if (Function *Absent = IsHopeful ? absentRoutineOf(I) : nullptr) {
      Calls.push_back(cast<CallBase>(&I));
      Callees.insert(Absent);
      HasLoops = true;
      continue;
    }
    Function *Callee = routineOf(I);
    if (Callee ? Depth < MaxCallDepth && passes(*Callee, Depth + 1) &&
                     computeAlike(*BB.getParent(), *Callee)
               : !Depth && hasLikelyCallees(I))
      Calls.push_back(cast<CallBase>(&I));
    else if (Depth || !isOrderedCall(I))
      return false;
  }
  return true;
}

/// Whether \p L has a counter, and does not plainly end on what it reads.
static bool mayBeCounted(const Loop &L) {
  auto Counts = [](const PHINode &Phi) {
    return any_of(Phi.incoming_values(), [&](const Value *Next) {
      return isa<AddOperator, SubOperator, GEPOperator>(Next) &&
             is_contained(cast<User>(Next)->operand_values(), &Phi);
    });
  };
  auto IsData = [&](const Value *V) {
    const auto *Load = dyn_cast<LoadInst>(V);
    return (Load && !L.isLoopInvariant(
                        Load->getOperand(0)->stripInBoundsConstantOffsets()));
  };
  const ICmpInst *Test = L.getLatchCmpInst();
  return Region::exitOf(L) && any_of(L.getHeader()->phis(), Counts) &&
         !(Test && any_of(Test->operand_values(), IsData));
}

/// Whether \p L refines a number, as until it has converged.
static bool iteratesOnReals(const Loop &L) {
  return L.isInnermost() &&
         any_of(L.getHeader()->phis(), [](const PHINode &Phi) {
           return Phi.getType()->isFloatingPointTy();
         });
}

bool RoutineScreen::passes(Function &Callee, unsigned Depth) {
  SmallVector<CallBase *> Calls;
  for (BasicBlock &BB : Callee)
    if (BB.hasAddressTaken() || !passes(BB, Calls, Depth))
      return false;
  DominatorTree DT(Callee);
  LoopInfo LI(DT);
  // A function that was kept apart on purpose stays so, if it has nests to be
  // optimized by themselves.
  if (!all_of(LI.getLoopsInPreorder(), [&](const Loop *L) {
        return (mayBeCounted(*L) || iteratesOnReals(*L)) &&
               (L->isInnermost() || ForGpu ||
                !Callee.hasFnAttribute(Attribute::NoInline));
      }))
    return false;
  HasLoops |= !LI.empty();
  Callees.insert(&Callee);
  return true;
}

/// Whether the iterations of \p L give \p Call different arguments, by value or
/// in a variable. If not, the loop only repeats what is optimized by itself,
/// which matters only if that has to move its data to a GPU each time.
static bool variesIn(const CallBase &Call, const Loop &L) {
  return any_of(Call.args(), [&](Value *Argument) {
    return !L.isLoopInvariant(Argument) ||
           (!isa<ConstantData>(Argument) &&
            any_of(Argument->users(), [&](User *U) {
              auto *Store = dyn_cast<StoreInst>(U);
              return Store && Store->getPointerOperand() == Argument &&
                     L.contains(Store);
            }));
  });
}

static void findRoutines(const Loop &L, const Options &Opts,
                         SmallVectorImpl<CallBase *> &Calls,
                         SmallVectorImpl<Function *> &Callees,
                         bool IsHopeful = false) {
  RoutineScreen Screen(IsHopeful, Opts.offloads());
  SmallVector<CallBase *> Own;
  if (Opts.keepsLoops() || getBooleanLoopAttribute(&L, VisitedLoop))
    return;
  bool Passes = all_of(L.blocks(),
                       [&](BasicBlock *BB) { return Screen.passes(*BB, Own); });
  if (Passes && Own.empty())
    return;
  // A call through a pointer stays a call, and so must lie between loops.
  Passes &= all_of(Own, [&](CallBase *Call) {
    return !Call->isIndirectCall() || liesBetweenLoops(*Call, L);
  });
  if (!Passes || !Region::exitOf(L) || (IsHopeful && !mayBeCounted(L)) ||
      (!(Opts.offloads() && Screen.HasLoops) &&
       none_of(Own, [&](CallBase *Call) { return variesIn(*Call, L); }))) {
    for (const Loop *Inner : L)
      findRoutines(*Inner, Opts, Calls, Callees, IsHopeful);
  } else if (Screen.HasLoops || !L.isInnermost() || Opts.takesSingleLoops()) {
    Calls.append(Own);
    append_range(Callees, Screen.Callees);
  }
}

SmallVector<CallBase *> routineCallsIn(const LoopInfo &LI,
                                       const Options &Opts) {
  SmallVector<CallBase *> Calls;
  SmallVector<Function *> Callees;
  for (const Loop *L : LI)
    findRoutines(*L, Opts, Calls, Callees);
  return Calls;
}

SmallVector<std::pair<CallInst *, CallInst *>>
runsOfCallsIn(Function &F, const Options &Opts) {
  SmallVector<std::pair<CallInst *, CallInst *>> Runs;
  if (!Opts.offloads() || Opts.keepsLoops())
    return Runs;
  for (BasicBlock &BB : F) {
    CallInst *First = nullptr;
    for (Instruction &I : BB) {
      Function *Callee = isa<CallInst>(I) ? routineOf(I) : nullptr;
      RoutineScreen Screen(false, true);
      if (Callee && Screen.passes(*Callee, 1) && Screen.HasLoops &&
          computeAlike(F, *Callee)) {
        if (!Runs.empty() && Runs.back().first == First)
          Runs.pop_back();
        if (First)
          Runs.push_back({First, cast<CallInst>(&I)});
        else
          First = cast<CallInst>(&I);
      } else if (screen(I) || I.mayWriteToMemory()) {
        First = nullptr;
      }
    }
  }
  return Runs;
}

SmallVector<Function *> absentRoutinesIn(const LoopInfo &LI,
                                         const Options &Opts) {
  SmallVector<CallBase *> Calls;
  SmallVector<Function *> Callees;
  for (const Loop *L : LI)
    findRoutines(*L, Opts, Calls, Callees, /*IsHopeful=*/true);
  erase_if(Callees, [](Function *F) { return !F->isDeclaration(); });
  return Callees;
}

bool mayBeRoutine(Function &F) {
  return !mayBeReplaced(F) && RoutineScreen(false, false).passes(F, 1);
}

SmallVector<Function *> optimizationOrder(Module &M,
                                          FunctionAnalysisManager &FAM,
                                          const Options &Opts) {
  DenseMap<Function *, SmallVector<Function *, 2>> Callers;
  for (Function &F : M) {
    SmallVector<CallBase *> Calls;
    SmallVector<Function *> Callees;
    if (!F.isDeclarationForLinker() && !F.hasOptNone())
      for (const Loop *L : FAM.getResult<LoopAnalysis>(F))
        findRoutines(*L, Opts, Calls, Callees);
    for (auto [First, Last] : runsOfCallsIn(F, Opts))
      for (Instruction &I :
           make_range(First->getIterator(), std::next(Last->getIterator())))
        if (Function *Callee = routineOf(I))
          Callees.push_back(Callee);
    for (Function *Callee : Callees)
      Callers[Callee].push_back(&F);
  }
  SmallVector<Function *> Order;
  DenseSet<Function *> Seen;
  std::function<void(Function *)> Add = [&](Function *F) {
    if (!Seen.insert(F).second)
      return;
    for_each(Callers.lookup(F), Add);
    Order.push_back(F);
  };
  for_each(make_pointer_range(M), Add);
  return Order;
}

/// The blocks that \p Start leads to before it gets to \p Call.
static SmallVector<BasicBlock *> bodyOf(Instruction &Start, CallBase &Call) {
  df_iterator_default_set<BasicBlock *> Seen;
  Seen.insert(Call.getParent());
  SmallVector<BasicBlock *> Body;
  for (BasicBlock *BB : depth_first_ext(Start.getSuccessor(0), Seen))
    Body.push_back(BB);
  return Body;
}

/// Calls \p Visit with the branch into each body, and the call after it.
static void forRoutines(Function &F,
                        function_ref<void(Instruction &, CallBase &)> Visit) {
  MapVector<MDNode *, std::array<Instruction *, 2>> Ends;
  for (Instruction &I : instructions(F))
    if (MDNode *Name = I.getMetadata(CallMark))
      Ends[Name][isa<CallBase>(I)] = &I;
  for (auto [Start, Call] : make_second_range(Ends))
    Visit(*Start, *cast<CallBase>(Call));
}

/// Makes the body after \p Start unreachable.
static void bypass(Instruction &Start, CallBase &Call) {
  Start.setSuccessor(0, Call.getParent());
  for (Instruction *End : {&Start, static_cast<Instruction *>(&Call)})
    End->setMetadata(CallMark, nullptr);
  if (!Call.getType()->isVoidTy())
    cast<PHINode>(Call.getParent()->getTerminator()->getSuccessor(0)->front())
        .setIncomingValue(0, &Call);
}

/// Inlines \p Call and all that it calls. Its constant arguments are frozen
/// first, since the inliner would fold what the routine computes at run time.
static bool inlineAll(CallBase &Call) {
  for (Use &Argument : Call.args())
    if (isa<Constant>(Argument) && !isa<UndefValue>(Argument))
      Argument = new FreezeInst(Argument, "", Call.getIterator());
  InlineFunctionInfo Info(nullptr, nullptr, nullptr, nullptr,
                          /*UpdateProfile=*/false);
  if (!InlineFunction(Call, Info).isSuccess())
    return false;
  SmallVector<WeakVH> Inner(Info.InlinedCallSites.begin(),
                            Info.InlinedCallSites.end());
  return all_of(Inner, [&](Value *V) {
    auto *Next = cast_or_null<CallBase>(V);
    return !Next || isa<MemMoveInst>(Next) || managesMemory(*Next) ||
           !screen(*Next) || isFailureBlock(Next->getParent()) ||
           (routineOf(*Next) && inlineAll(*Next));
  });
}

BasicBlock *makeRoomForBody(CallBase &Call) {
  BasicBlock *Before = Call.getParent();
  BasicBlock *Own = Before->splitBasicBlock(&Call);
  BasicBlock *Body = Before->splitBasicBlock(Before->getTerminator());
  if (auto *Invoke = dyn_cast<InvokeInst>(&Call)) {
    BasicBlock *Next = Invoke->getNormalDest();
    auto *After =
        BasicBlock::Create(Call.getContext(), "", Own->getParent(), Next);
    BranchInst::Create(Next, After);
    Next->replacePhiUsesWith(Own, After);
    Invoke->setNormalDest(After);
  } else {
    Own->splitBasicBlock(Call.getNextNode());
  }
  MDNode *Name = MDNode::getDistinct(Call.getContext(), {});
  Before->getTerminator()->setMetadata(CallMark, Name);
  Call.setMetadata(CallMark, Name);
  return Body;
}

/// The call's result passes through a PHI. No other region looks behind that,
/// at values that will be gone.
static void inlineBefore(CallBase &Call) {
  BasicBlock *Body = makeRoomForBody(Call), *Own = Call.getParent();
  BasicBlock *After = Own->getTerminator()->getSuccessor(0);
  Instruction &Start = *Body->getSinglePredecessor()->getTerminator();
  CallInst *Copy =
      CallInst::Create(Call.getFunctionType(), Call.getCalledOperand(),
                       to_vector_of<Value *>(Call.args()), "", Body->begin());
  Copy->setAttributes(Call.getAttributes());
  Copy->setCallingConv(Call.getCallingConv());
  Copy->setDebugLoc(Call.getDebugLoc());
  if (!Call.getType()->isVoidTy()) {
    PHINode *Result = PHINode::Create(Call.getType(), 1, "", After->begin());
    Call.replaceAllUsesWith(Result);
    Result->addIncoming(Copy, Own);
  }
  if (Copy->isIndirectCall())
    return assumeLikelyCallees(*Copy);
  if (!inlineAll(*Copy) || none_of(bodyOf(Start, Call), [&](BasicBlock *BB) {
        return is_contained(successors(BB), Own);
      }))
    bypass(Start, Call);
}

/// What \p Load finds in a variable of the caller, or in a constant.
static Value *knownContents(LoadInst &Load, MemorySSA &Stores,
                            BatchAAResults &AA) {
  Value *Pointer = Load.getPointerOperand();
  if (auto *Fixed = dyn_cast<Constant>(Pointer))
    return ConstantFoldLoadFromConstPtr(Fixed, Load.getType(),
                                        Load.getDataLayout());
  if (!isa<AllocaInst>(getUnderlyingObject(Pointer)))
    return nullptr;
  auto *Last = dyn_cast<MemoryDef>(
      Stores.getWalker()->getClobberingMemoryAccess(&Load, AA));
  auto *Store =
      Last ? dyn_cast_or_null<StoreInst>(Last->getMemoryInst()) : nullptr;
  return Store && Store->isSimple() &&
                 getLoadStoreType(Store) == Load.getType() &&
                 AA.isMustAlias(MemoryLocation::get(Store),
                                MemoryLocation::get(&Load))
             ? Store->getValueOperand()
             : nullptr;
}

/// Gives the integers and pointers of a body what the caller knows of them.
static void passArguments(Function &F, FunctionAnalysisManager &FAM) {
  MemorySSA &Stores = FAM.getResult<MemorySSAAnalysis>(F).getMSSA();
  AAResults &AA = FAM.getResult<AAManager>(F);
  // A literal operand would pass for one that LLVM has had its chance to fold.
  auto MayKnow = [](Use &U) {
    return isa<LoadInst>(U.getUser()) ||
           !U.getUser()->getType()->isFPOrFPVectorTy();
  };
  SmallVector<WeakTrackingVH> Replaced;
  forRoutines(F, [&](Instruction &Start, CallBase &Call) {
    for (BasicBlock *BB : bodyOf(Start, Call))
      for (Instruction &I : *BB) {
        if (!I.getType()->isIntOrPtrTy() ||
            any_of(I.operand_values(),
                   [](Value *V) { return !V->getType()->isIntOrPtrTy(); }))
          continue;
        BatchAAResults Batch(AA);
        auto *Load = dyn_cast<LoadInst>(&I);
        Value *Known = Load ? knownContents(*Load, Stores, Batch)
                       : isa<PHINode, CallBase>(I)
                           ? nullptr
                           : simplifyInstruction(&I, F.getDataLayout());
        if (!Known)
          continue;
        I.replaceUsesWithIf(
            Known, [&](Use &U) { return !isa<Constant>(Known) || MayKnow(U); });
        Replaced.push_back(&I);
      }
  });
  FAM.invalidate(F, PreservedAnalyses::none());
  for (Value *V : Replaced)
    if (V && V->use_empty())
      cast<Instruction>(V)->eraseFromParent();
}

/// Whether only the calls in \p L can see what \p Store puts into a variable,
/// since their bodies have got it directly.
static bool onlyPassesArgument(const StoreInst &Store, const Loop &L,
                               const DominatorTree &DT) {
  SmallVector<const Value *> Parts = {
      getUnderlyingObject(Store.getPointerOperand())};
  if (!Store.isSimple() || !isa<AllocaInst>(Parts[0]))
    return false;
  while (!Parts.empty())
    for (const Use &U : Parts.pop_back_val()->uses()) {
      const auto *I = cast<Instruction>(U.getUser());
      if (isa<GetElementPtrInst>(I))
        Parts.push_back(I);
      else if (isInlinedCall(*I)
                   ? !L.contains(I) && DT.dominates(&Store, I)
                   : !I->isLifetimeStartOrEnd() &&
                         !(isa<StoreInst>(I) && U.getOperandNo() == 1))
        return false;
    }
  return true;
}

/// Moves such stores, as those that fill a Fortran descriptor, to their call.
static void gatherArguments(Function &F) {
  DominatorTree DT(F);
  LoopInfo LI(DT);
  forRoutines(F, [&](Instruction &Start, CallBase &Call) {
    const Loop *L = LI.getLoopFor(Start.getParent());
    SmallVector<Instruction *> Stores;
    for (Instruction &I : *Start.getParent())
      if (auto *Store = dyn_cast<StoreInst>(&I);
          L && Store && onlyPassesArgument(*Store, *L, DT))
        Stores.push_back(Store);
      else if (I.isLifetimeStartOrEnd())
        erase_if(Stores, [&](Instruction *Earlier) {
          return getUnderlyingObject(Earlier->getOperand(1)) == markedBy(I);
        });
    for (Instruction *Store : Stores)
      Store->moveBefore(*Call.getParent(), Call.getIterator());
  });
}

bool inlineRoutines(Function &F, FunctionAnalysisManager &FAM,
                    const Options &Opts) {
  SmallVector<CallBase *> Calls =
      routineCallsIn(FAM.getResult<LoopAnalysis>(F), Opts);
  if (Calls.empty())
    return false;
  FAM.invalidate(F, PreservedAnalyses::none());
  for (CallBase *Call : Calls)
    inlineBefore(*Call);
  EliminateUnreachableBlocks(F, nullptr, /*KeepOneInputPHIs=*/true);
  // flang's tags keep the arguments of one call apart, not those of two.
  if (languageOf(*F.getParent()) == Language::Fortran)
    forRoutines(F, [](Instruction &Start, CallBase &Call) {
      for (BasicBlock *BB : bodyOf(Start, Call))
        for (Instruction &I : *BB)
          I.setMetadata(LLVMContext::MD_tbaa, nullptr);
    });
  passArguments(F, FAM);
  gatherArguments(F);
  return true;
}

void markRoutines(Function &F) {
  forRoutines(F, [&](Instruction &Start, CallBase &Call) {
    for (BasicBlock *BB : bodyOf(Start, Call))
      BB->getTerminator()->setMetadata(InlinedBlock,
                                       MDNode::get(F.getContext(), {}));
  });
}

void removeRoutines(Function &F) {
  SmallVector<BasicBlock *> Bodies;
  forRoutines(F, [&](Instruction &Start, CallBase &Call) {
    Bodies.append(bodyOf(Start, Call));
    bypass(Start, Call);
  });
  DeleteDeadBlocks(Bodies);
}

} // namespace polyloom
