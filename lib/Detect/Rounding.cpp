#include "Rounding.h"

#include "Folding.h"
#include "UnfusedSums.h"
#include "polyloom/Model/MathFunction.h"
#include "polyloom/Support/Versions.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/LoopAccessAnalysis.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace polyloom {

static bool isExtremum(const Value *V) {
  const auto *Call = dyn_cast<IntrinsicInst>(V);
  return Call && is_contained({Intrinsic::minnum, Intrinsic::maxnum},
                              Call->getIntrinsicID());
}

static bool hasLiteralZero(const Instruction &I) {
  return isExtremum(&I) &&
         PatternMatch::match(I.getOperand(1), PatternMatch::m_AnyZeroFP());
}

static bool mayFuse(const Function &F) {
  StringRef Features = F.getFnAttribute("target-features").getValueAsString();
  return !tripleOf(*F.getParent()).isX86() || Features.empty() ||
         Features.contains("+fma") || Features.contains("+avx512f");
}

/// Whether anything could tell if \p Start gave the other zero.
static bool isZeroSignSeen(Instruction &Start,
                           const TargetLibraryInfo &Library) {
  SmallSetVector<Instruction *, 16> Affected;
  Affected.insert(&Start);
  for (size_t Next = 0; Next != Affected.size(); ++Next)
    for (Use &U : Affected[Next]->uses()) {
      auto *User = cast<Instruction>(U.getUser());
      MathFunction Math = mathFunctionOf(*User, Library);
      if (isa<FCmpInst, FPToSIInst, FPToUIInst>(User) ||
          Math.has(MathFunction::IgnoresZeroSign))
        continue;
      // These give equal results for equal operands, but for the sign of zero.
      if (!isa<PHINode, SelectInst, FPExtInst, FPTruncInst>(User) &&
          !isExtremum(User) &&
          !is_contained({Intrinsic::sqrt, Intrinsic::fma}, Math.Intrinsic) &&
          !PatternMatch::match(
              User, PatternMatch::m_Intrinsic<Intrinsic::fmuladd>()) &&
          User->getOpcode() != Instruction::FNeg &&
          !is_contained(
              {Instruction::FAdd, Instruction::FSub, Instruction::FMul},
              User->getOpcode()) &&
          !(User->getOpcode() == Instruction::FDiv && U.getOperandNo() == 0))
        return true;
      Affected.insert(User);
    }
  return false;
}

/// \p Start, with the extrema and PHIs that lead to it, and their operands.
static SmallSetVector<Value *, 16> choicesOf(Instruction &Start) {
  SmallSetVector<Value *, 16> All;
  All.insert(&Start);
  for (size_t Next = 0; Next != All.size(); ++Next)
    if (auto *Phi = dyn_cast<PHINode>(All[Next]))
      insertAll(All, Phi->operand_values());
    else if (auto *Select = dyn_cast<SelectInst>(All[Next]))
      insertAll(All, drop_begin(Select->operand_values()));
    else if (isExtremum(All[Next]))
      insertAll(All, cast<CallInst>(All[Next])->args());
  return All;
}

static bool mayBe(const Value *V, FPClassTest Class, const DataLayout &DL) {
  return !computeKnownFPClass(V, DL, Class).isKnownNever(Class);
}

static bool mayMeetBothZeros(CallInst &Extremum) {
  const DataLayout &DL = Extremum.getDataLayout();
  const Triple &Target = tripleOf(*Extremum.getModule());
  // Their instructions put the negative zero below the other.
  if (Target.isAArch64() || Target.isRISCV())
    return false;
  return all_of(Extremum.args(),
                [&](Value *V) { return mayBe(V, fcZero, DL); }) &&
         any_of(choicesOf(Extremum), [&](Value *V) {
           return !isa<PHINode, SelectInst>(V) && !isExtremum(V) &&
                  mayBe(V, fcNegZero, DL);
         });
}

namespace {

class RoundingCheck {
public:
  RoundingCheck(const Region &R, FunctionAnalysisManager &FAM,
                const Options &Opts)
      : R(R), F(*R.exit()->getParent()), FAM(FAM),
        Library(FAM.getResult<TargetLibraryAnalysis>(F)), Opts(Opts) {}
  void run();

  Precautions Result;

private:
  /// The operands of \p Call by whose folding its result may change.
  using Hazard = SmallVector<Use *, 2> (*)(CallInst &Call, Folding &Folds);
  void checkFolding(CallInst &Call, Hazard OperandsAtRisk, const Refusal &Why);
  bool mayRunInPairs(CallInst &Call);
  void checkExtremum(CallInst &Call);
  void check(Instruction &I);
  Folding &oldLoops();

  const Region &R;
  Function &F;
  FunctionAnalysisManager &FAM;
  const TargetLibraryInfo &Library;
  const Options &Opts;
  std::optional<Folding> Old, New;
};

} // namespace

static SmallVector<Use *, 2> foldedFactor(CallInst &Call, Folding &Folds) {
  Constants Product =
      Folds.of(Call.getArgOperand(0)) * Folds.of(Call.getArgOperand(1));
  // Without the instruction, LLVM still fuses where it folds the sum too.
  if (Product.fits(Call.getType()->getScalarType()->getFltSemantics()) ||
      (!mayFuse(*Call.getFunction()) &&
       !Folds.of(Call.getArgOperand(2)).Possible))
    return {};
  // Hiding a literal costs nothing inside the loops.
  return {&Call.getArgOperandUse(isa<Constant>(Call.getArgOperand(1)))};
}

/// One constant is enough for a power to become a product or a root.
template <bool IsPower>
static SmallVector<Use *, 2> foldedArguments(CallInst &Call, Folding &Folds) {
  SmallVector<Use *, 2> Risky;
  for (Use &Argument : Call.args()) {
    Constants Set = Folds.of(Argument);
    if (!Set.Possible && !IsPower)
      return {};
    if (Set.Possible && !Set.isZero() && !isa<Constant>(Argument))
      Risky.push_back(&Argument);
  }
  return Risky;
}

/// Of two zeros, x86 gives the first operand, unless it knows that the second
/// is no NaN. A constant becomes the second.
static SmallVector<Use *, 2> foldedChoices(CallInst &Call, Folding &Folds) {
  auto IsNumber = [&](Value *V) {
    return !mayBe(V, fcNan, Call.getDataLayout());
  };
  SmallVector<Use *, 2> Risky;
  for (Use &Argument : Call.args()) {
    if (isa<Constant>(Argument))
      continue;
    auto *Load = dyn_cast<LoadInst>(Argument);
    bool KnownNumber =
        Argument.getOperandNo() == 1 &&
        (IsNumber(Argument) ||
         (Load && any_of(Folds.sourcesOf(*Load, Load->getPointerOperand()),
                         [&](Instruction *Writer) {
                           return isa<StoreInst>(Writer) &&
                                  IsNumber(Writer->getOperand(0));
                         })));
    if (KnownNumber || Folds.of(Argument).HasZero)
      Risky.push_back(&Argument);
  }
  return Risky;
}

Folding &RoundingCheck::oldLoops() {
  if (!Old)
    Old.emplace(F, R.LI, FAM.getResult<ScalarEvolutionAnalysis>(F),
                Opts.BeforeLink);
  return *Old;
}

void RoundingCheck::checkFolding(CallInst &Call, Hazard OperandsAtRisk,
                                 const Refusal &Why) {
  if (!OperandsAtRisk(Call, oldLoops()).empty())
    throw Refusal(Why);
  if (!R.defines(&Call))
    return;
  if (!New)
    New.emplace(F, R.LI, FAM.getResult<ScalarEvolutionAnalysis>(F),
                Opts.BeforeLink, &R);
  for (Use *Operand : OperandsAtRisk(Call, *New)) {
    if (!Operand->get()->getType()->isFPOrFPVectorTy())
      throw Refusal(Why);
    Result.Hidden.insert(Operand);
  }
}

/// Whether LLVM may give \p Call two lanes. x86 pads a pair of floats with
/// unknown lanes, and then no longer sees that a literal is no NaN.
bool RoundingCheck::mayRunInPairs(CallInst &Call) {
  if (count_if(*Call.getParent(), hasLiteralZero) > 1)
    return true;
  const Loop *L = R.LI.getLoopFor(Call.getParent());
  if (!L || !L->isInnermost())
    return false;
  // A dependence at a distance of two or three leaves room for no more.
  const LoopAccessInfo &Memory =
      FAM.getResult<LoopAccessAnalysis>(F).getInfo(*const_cast<Loop *>(L));
  if (Memory.canVectorizeMemory() &&
      Memory.getDepChecker().getMaxSafeVectorWidthInBits() < 128)
    return true;
  auto IsWide = [&](const Instruction &I) {
    return isa<LoadInst, StoreInst>(I) &&
           F.getDataLayout().getTypeStoreSize(accessedType(I)) > 4;
  };
  return FAM.getResult<ScalarEvolutionAnalysis>(F).getSmallConstantTripCount(
             L) % 4 >
             1 ||
         any_of(L->blocks(),
                [&](BasicBlock *BB) { return any_of(*BB, IsWide); });
}

void RoundingCheck::checkExtremum(CallInst &Call) {
  if (Call.hasNoSignedZeros() || !mayMeetBothZeros(Call) ||
      !isZeroSignSeen(Call, Library)) {
    Result.AnyZero.insert(&Call);
    return;
  }
  Refusal Why{Refusal::SignOfZero, Call.getDebugLoc()};
  // The vectorizer splits such a reduction among its lanes, unless the loop may
  // be left early on data.
  auto IsCounted = [&](const Loop *L) {
    SmallVector<const SCEVPredicate *, 4> Assumed;
    return L->getExitingBlock() ||
           !isa<SCEVCouldNotCompute>(
               FAM.getResult<ScalarEvolutionAnalysis>(F)
                   .getPredicatedBackedgeTakenCount(L, Assumed));
  };
  if (const Loop *L = R.loopOf(Call.getParent());
      L && L->isInnermost() && IsCounted(L) &&
      any_of(choicesOf(Call), [&](Value *V) {
        return isa<PHINode>(V) &&
               cast<PHINode>(V)->getParent() == L->getHeader();
      }))
    throw Refusal(Why);
  checkFolding(Call, foldedChoices, Why);
  if (!tripleOf(*F.getParent()).isX86() || !hasLiteralZero(Call))
    return;
  if (Call.getType()->isFloatTy() && mayRunInPairs(Call))
    throw Refusal(Why);
  Result.LiteralWins.insert(&Call);
}

void RoundingCheck::check(Instruction &I) {
  if (!isa<CallInst>(I) || !cast<CallInst>(I).getCalledFunction() ||
      none_of(I.operands(), [](const Use &Operand) {
        return Operand->getType()->isFPOrFPVectorTy();
      }))
    return;
  auto &Call = cast<CallInst>(I);
  if (isExtremum(&Call))
    return checkExtremum(Call);
  Refusal Folds{Refusal::FoldedConstants, Call.getDebugLoc()};
  if (Call.getIntrinsicID() == Intrinsic::fmuladd) {
    if (R.defines(&Call) && isUnfusedSum(Call))
      throw Refusal{Refusal::UnfusedSum, Call.getDebugLoc()};
    Folds.Subject = "the factors of a multiply-add";
    if (!Call.hasAllowContract() && !Call.hasAllowReassoc())
      checkFolding(Call, foldedFactor, Folds);
    return;
  }
  MathFunction Math = mathFunctionOf(Call, Library);
  if (Math.has(MathFunction::CorrectlyRounded) ||
      (isa<FPMathOperator>(Call) && Call.hasApproxFunc()))
    return;
  Function *Callee = Call.getCalledFunction();
  std::string Name = "'" + mathNameOf(Call).str() + "'";
  if (R.defines(&Call) && (Library.isFunctionVectorizable(Callee->getName()) ||
                           Call.hasFnAttr("vector-function-abi-variant")))
    throw Refusal{Refusal::VectorLibrary, Call.getDebugLoc(), Name};
  Folds.Subject = "the arguments of " + Name;
  bool IsPower = Math.Intrinsic == Intrinsic::pow ||
                 Call.getIntrinsicID() == Intrinsic::powi;
  if (Call.getType()->isFPOrFPVectorTy() &&
      canConstantFoldCallTo(&Call, Callee))
    checkFolding(Call, IsPower ? foldedArguments<true> : foldedArguments<false>,
                 Folds);
}

void RoundingCheck::run() {
  for (Instruction *I : R.instructions())
    check(*I);
  // A second version inside may keep LLVM from unrolling the loops around.
  auto PicksNumber = [&](BasicBlock *BB) {
    return any_of(*BB, [&](Instruction &I) {
      return I.getType()->isFPOrFPVectorTy() && !R.defines(&I) &&
             oldLoops().testsCounter(I);
    });
  };
  for (Loop *L = R.loops()[0]->getParentLoop(); L; L = L->getParentLoop())
    if (oldLoops().unrolledSize(*L) || any_of(L->blocks(), PicksNumber))
      for (BasicBlock *BB : L->blocks())
        for (Instruction &I : *BB)
          check(I);
}

Precautions checkRounding(const Region &R, FunctionAnalysisManager &FAM,
                          const Options &Opts) {
  RoundingCheck Check(R, FAM, Opts);
  Check.run();
  return std::move(Check.Result);
}

} // namespace polyloom
