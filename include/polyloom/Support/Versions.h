// Versions has all that differs between the releases of LLVM that Polyloom
// builds against, which are 19 to 22.

#ifndef POLYLOOM_SUPPORT_VERSIONS_H
#define POLYLOOM_SUPPORT_VERSIONS_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/OptimizationLevel.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopPeel.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

#include <numeric>

#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif
#if LLVM_VERSION_MAJOR >= 21
#include "llvm/Support/KnownFPClass.h"
#endif
#if LLVM_VERSION_MAJOR >= 20
#include "llvm/Transforms/Utils/ControlFlowUtils.h"
#else
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#endif

namespace polyloom {

/// The object whose lifetime \p Marker begins or ends.
inline llvm::Value *markedBy(const llvm::Instruction &Marker) {
  return *std::prev(llvm::cast<llvm::CallBase>(Marker).arg_end());
}

/// Of a load or a store.
inline llvm::Type *accessedType(const llvm::Instruction &I) {
  return llvm::isa<llvm::StoreInst>(I) ? I.getOperand(0)->getType()
                                       : I.getType();
}

template <typename Set, typename Range> void insertAll(Set &To, Range &&All) {
  for (auto &&Each : All)
    To.insert(Each);
}

// What changed in 22.
#if LLVM_VERSION_MAJOR >= 22

inline std::unique_ptr<llvm::MCSubtargetInfo>
subtargetOf(const llvm::Target &Backend, const llvm::Triple &Platform,
            llvm::StringRef Cpu, llvm::StringRef Features) {
  return std::unique_ptr<llvm::MCSubtargetInfo>(
      Backend.createMCSubtargetInfo(Platform, Cpu, Features));
}

inline llvm::SCEVExpander expanderOf(llvm::ScalarEvolution &SE,
                                     const char *Name) {
  return llvm::SCEVExpander(SE, Name);
}

inline llvm::InstructionCost
maskedStoreCost(const llvm::TargetTransformInfo &TTI, llvm::Type *Ty) {
  return TTI.getMemIntrinsicInstrCost(
      {llvm::Intrinsic::masked_store, Ty, llvm::Align(1)},
      llvm::TargetTransformInfo::TCK_RecipThroughput);
}

inline void makeAbsolute(llvm::StringRef Folder,
                         llvm::SmallVectorImpl<char> &Path) {
  llvm::sys::path::make_absolute(Folder, Path);
}

#else

inline std::unique_ptr<llvm::MCSubtargetInfo>
subtargetOf(const llvm::Target &Backend, const llvm::Triple &Platform,
            llvm::StringRef Cpu, llvm::StringRef Features) {
  return std::unique_ptr<llvm::MCSubtargetInfo>(
      Backend.createMCSubtargetInfo(Platform.str(), Cpu, Features));
}

inline llvm::SCEVExpander expanderOf(llvm::ScalarEvolution &SE,
                                     const char *Name) {
  return llvm::SCEVExpander(SE, SE.getDataLayout(), Name);
}

inline llvm::InstructionCost
maskedStoreCost(const llvm::TargetTransformInfo &TTI, llvm::Type *Ty) {
  return TTI.getMaskedMemoryOpCost(llvm::Instruction::Store, Ty, llvm::Align(1),
                                   0);
}

inline void makeAbsolute(llvm::StringRef Folder,
                         llvm::SmallVectorImpl<char> &Path) {
  llvm::sys::fs::make_absolute(Folder, Path);
}

template <typename Range>
auto sum_of(const Range &All) { // NOLINT(readability-identifier-naming)
  return std::accumulate(All.begin(), All.end(),
                         std::decay_t<decltype(*All.begin())>(0));
}

template <typename Range>
auto product_of(const Range &All) { // NOLINT(readability-identifier-naming)
  return std::accumulate(All.begin(), All.end(),
                         std::decay_t<decltype(*All.begin())>(1),
                         std::multiplies());
}

#endif

// What changed in 21.
#if LLVM_VERSION_MAJOR >= 21

inline const llvm::Triple &tripleOf(const llvm::Module &M) {
  return M.getTargetTriple();
}
/// \p Platform in the form that modules, targets and their registry take.
inline llvm::Triple asArgument(const llvm::Triple &Platform) {
  return Platform;
}

constexpr llvm::IRMemLocation ErrnoLocation = llvm::IRMemLocation::ErrnoMem;

/// Whether \p Call, which writes memory and reads none, writes only errno.
inline bool writesOnlyErrno(const llvm::CallBase &Call) {
  return Call.getMemoryEffects()
      .getWithoutLoc(ErrnoLocation)
      .doesNotAccessMemory();
}

inline double valueOf(const llvm::InstructionCost &Cost) {
  return double(Cost.getValue());
}

inline bool hasMasked(const llvm::TargetTransformInfo &TTI, unsigned Opcode,
                      llvm::Type *Ty, llvm::Align Alignment) {
  return Opcode == llvm::Instruction::Load
             ? TTI.isLegalMaskedLoad(Ty, Alignment, 0)
             : TTI.isLegalMaskedStore(Ty, Alignment, 0);
}

/// For a copy, which is no step of the source for a debugger.
inline llvm::DebugLoc withoutAtom(const llvm::DebugLoc &Loc) {
  return Loc->getWithoutAtom();
}

/// A copy of \p BB in \p F that takes its place for a debugger too.
inline llvm::BasicBlock *cloneInto(const llvm::BasicBlock &BB,
                                   llvm::ValueToValueMapTy &Map,
                                   llvm::Function *F) {
  return llvm::CloneBasicBlock(&BB, Map, "", F, nullptr, /*MapAtoms=*/false);
}

template <typename... Rest>
void peelFirst(llvm::Loop *L, unsigned Count, Rest &&...Others) {
  llvm::peelLoop(L, Count, /*PeelLast=*/false, Others...);
}

inline void createCudaBarrier(llvm::IRBuilderBase &B) {
  B.CreateIntrinsic(llvm::Intrinsic::nvvm_barrier_cta_sync_aligned_all, {},
                    {B.getInt32(0)});
}

#else

inline llvm::Triple tripleOf(const llvm::Module &M) {
  return llvm::Triple(M.getTargetTriple());
}
inline std::string asArgument(const llvm::Triple &Platform) {
  return Platform.str();
}

constexpr llvm::IRMemLocation ErrnoLocation = llvm::IRMemLocation::Other;

/// No attribute says so, but only LLVM declares a function of numbers to be
/// like this, and only one of the math library.
inline bool writesOnlyErrno(const llvm::CallBase &Call) {
  return Call.getCalledFunction()->isDeclaration() &&
         !llvm::isa<llvm::IntrinsicInst>(Call) &&
         Call.getType()->isFloatingPointTy() &&
         none_of(Call.args(), [](const llvm::Use &Argument) {
           return Argument->getType()->isPointerTy();
         });
}

inline double valueOf(const llvm::InstructionCost &Cost) {
  return double(Cost.getValue().value());
}

inline bool hasMasked(const llvm::TargetTransformInfo &TTI, unsigned Opcode,
                      llvm::Type *Ty, llvm::Align Alignment) {
  return Opcode == llvm::Instruction::Load
             ? TTI.isLegalMaskedLoad(Ty, Alignment)
             : TTI.isLegalMaskedStore(Ty, Alignment);
}

inline llvm::DebugLoc withoutAtom(const llvm::DebugLoc &Loc) { return Loc; }

inline llvm::BasicBlock *cloneInto(const llvm::BasicBlock &BB,
                                   llvm::ValueToValueMapTy &Map,
                                   llvm::Function *F) {
  return llvm::CloneBasicBlock(&BB, Map, "", F);
}

template <typename... Rest>
void peelFirst(llvm::Loop *L, unsigned Count, Rest &&...Others) {
  llvm::peelLoop(L, Count, Others...);
}

inline void createCudaBarrier(llvm::IRBuilderBase &B) {
  B.CreateIntrinsic(llvm::Intrinsic::nvvm_barrier0, {}, {});
}

#endif

using PipelineExtension =
    std::function<void(llvm::ModulePassManager &, llvm::OptimizationLevel,
                       llvm::ThinOrFullLTOPhase)>;
/// Where the first module passes are done, and at both ends of the optimizer.
struct PipelineExtensions {
  PipelineExtension Simplified, Early, Last;
};

// What changed in 20.
#if LLVM_VERSION_MAJOR >= 20

constexpr llvm::Intrinsic::ID Atan2 = llvm::Intrinsic::atan2,
                              MinimumNum = llvm::Intrinsic::minimumnum,
                              MaximumNum = llvm::Intrinsic::maximumnum;
constexpr llvm::LibFunc Hypot = llvm::LibFunc_hypot,
                        HypotF = llvm::LibFunc_hypotf;

using MatchedPredicate = llvm::CmpPredicate;
using OffsetTerms = llvm::SmallMapVector<llvm::Value *, llvm::APInt, 4>;

inline bool hasSameSign(const llvm::ICmpInst &Compare) {
  return Compare.hasSameSign();
}

inline auto debugValuesOf(llvm::Value *V) { return llvm::findDVRValues(V); }

inline void emitWarning(llvm::LLVMContext &Context, const llvm::Twine &Text) {
  Context.diagnose(llvm::DiagnosticInfoGeneric(Text, llvm::DS_Warning));
}

inline llvm::Function *declarationOf(llvm::Module &M, llvm::Intrinsic::ID Id,
                                     llvm::ArrayRef<llvm::Type *> Types) {
  return llvm::Intrinsic::getOrInsertDeclaration(&M, Id, Types);
}

inline bool staysScalar(llvm::Intrinsic::ID Id, unsigned Operand) {
  return llvm::isVectorIntrinsicWithScalarOpAtArg(Id, Operand, nullptr);
}

inline bool isRealtime(const llvm::Function &F) {
  return F.hasFnAttribute(llvm::Attribute::SanitizeRealtime);
}

/// Leads \p Edges, each of a branch, through one block.
inline void joinEdges(llvm::ArrayRef<llvm::Loop::Edge> Edges,
                      llvm::DomTreeUpdater &Updates, llvm::StringRef Name) {
  llvm::ControlFlowHub Hub;
  for (auto [From, To] : Edges) {
    bool IsFirst = From->getTerminator()->getSuccessor(0) == To;
    Hub.addBranch(From, IsFirst ? To : nullptr, IsFirst ? nullptr : To);
  }
  llvm::SmallVector<llvm::BasicBlock *> Added;
  Hub.finalize(&Updates, Added, Name);
}

template <typename PassBuilder>
void extendPipelines(PassBuilder &Builder, const PipelineExtensions &With) {
  Builder.registerPipelineEarlySimplificationEPCallback(With.Simplified);
  Builder.registerOptimizerEarlyEPCallback(With.Early);
  Builder.registerOptimizerLastEPCallback(With.Last);
}

#else

/// Nothing has these numbers.
constexpr llvm::Intrinsic::ID Atan2 = llvm::Intrinsic::not_intrinsic,
                              MinimumNum = ~0U, MaximumNum = ~1U;
constexpr llvm::LibFunc Hypot = llvm::NotLibFunc, HypotF = llvm::NotLibFunc;

using MatchedPredicate = llvm::CmpInst::Predicate;
using OffsetTerms = llvm::MapVector<llvm::Value *, llvm::APInt>;

inline bool hasSameSign(const llvm::ICmpInst &) { return false; }

inline auto debugValuesOf(llvm::Value *V) {
  llvm::SmallVector<llvm::DbgValueInst *> Calls;
  llvm::SmallVector<llvm::DbgVariableRecord *> Records;
  llvm::findDbgValues(Calls, V, &Records);
  return Records;
}

inline void emitWarning(llvm::LLVMContext &Context, const llvm::Twine &Text) {
  Context.diagnose(llvm::DiagnosticInfoInlineAsm(Text, llvm::DS_Warning));
}

inline llvm::Function *declarationOf(llvm::Module &M, llvm::Intrinsic::ID Id,
                                     llvm::ArrayRef<llvm::Type *> Types) {
  return llvm::Intrinsic::getDeclaration(&M, Id, Types);
}

inline bool staysScalar(llvm::Intrinsic::ID Id, unsigned Operand) {
  return llvm::isVectorIntrinsicWithScalarOpAtArg(Id, Operand);
}

inline bool isRealtime(const llvm::Function &) { return false; }

inline void joinEdges(llvm::ArrayRef<llvm::Loop::Edge> Edges,
                      llvm::DomTreeUpdater &Updates, llvm::StringRef Name) {
  llvm::SetVector<llvm::BasicBlock *> From, To;
  insertAll(From, make_first_range(Edges));
  insertAll(To, make_second_range(Edges));
  llvm::SmallVector<llvm::BasicBlock *> Added;
  llvm::CreateControlFlowHub(&Updates, Added, From, To, Name);
}

/// An extension is not told its phase, which shows only once the pipeline is
/// built: that after a thin link has no start, and that before has no
/// vectorizer.
struct PhasedPass : llvm::PassInfoMixin<PhasedPass> {
  struct Parts {
    bool Start = false, Vectorizer = false;
  };
  PipelineExtension Extend;
  llvm::OptimizationLevel Level;
  std::shared_ptr<const Parts> Has;

  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &MAM) const {
    using Phase = llvm::ThinOrFullLTOPhase;
    llvm::ModulePassManager Passes;
    // clang gives a module for a full link this flag, with the value 0.
    Extend(Passes, Level,
           !Has->Start                  ? Phase::ThinLTOPostLink
           : !Has->Vectorizer           ? Phase::ThinLTOPreLink
           : M.getModuleFlag("ThinLTO") ? Phase::FullLTOPreLink
                                        : Phase::None);
    return Passes.run(M, MAM);
  }
  static bool isRequired() { return true; }
};

template <typename PassBuilder>
void extendPipelines(PassBuilder &Builder, const PipelineExtensions &With) {
  auto Has = std::make_shared<PhasedPass::Parts>();
  auto Phased = [&](const PipelineExtension &Extend) {
    return [=](llvm::ModulePassManager &Passes, llvm::OptimizationLevel Level) {
      Passes.addPass(PhasedPass{{}, Extend, Level, Has});
    };
  };
  Builder.registerPipelineStartEPCallback(
      [=](auto &, auto) { Has->Start = true; });
  Builder.registerVectorizerStartEPCallback(
      [=](auto &, auto) { Has->Vectorizer = true; });
  Builder.registerPipelineEarlySimplificationEPCallback(
      Phased(With.Simplified));
  Builder.registerOptimizerEarlyEPCallback(Phased(With.Early));
  Builder.registerOptimizerLastEPCallback(Phased(With.Last));
}

#endif

} // namespace polyloom

#endif
