// Versions has all that differs between the releases of LLVM that Polyloom
// builds against, which are 21 and 22.

#ifndef POLYLOOM_SUPPORT_VERSIONS_H
#define POLYLOOM_SUPPORT_VERSIONS_H

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Instructions.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"

#include <numeric>
#endif

namespace polyloom {

/// The object whose lifetime \p Marker begins or ends.
inline llvm::Value *markedBy(const llvm::Instruction &Marker) {
  return *std::prev(llvm::cast<llvm::CallBase>(Marker).arg_end());
}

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

} // namespace polyloom

#endif
