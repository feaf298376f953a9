// A Placement is where a Scop sits in its function.

#ifndef POLYLOOM_MODEL_PLACEMENT_H
#define POLYLOOM_MODEL_PLACEMENT_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Function.h"

namespace llvm {
class AllocaInst;
} // namespace llvm

namespace polyloom {

/// Loops with this property are not looked at again.
constexpr const char *VisitedLoop = "polyloom.visited";

/// The property of a loop that has options of its own, with their text.
constexpr const char *OptionsOfLoop = "polyloom.options";

inline std::optional<llvm::StringRef> ownOptionsOf(const llvm::Loop &L) {
  const llvm::MDNode *Tag = llvm::findOptionMDForLoop(&L, OptionsOfLoop);
  const auto *Text =
      Tag && Tag->getNumOperands() == 2
          ? llvm::dyn_cast_or_null<llvm::MDString>(Tag->getOperand(1))
          : nullptr;
  return Text ? std::optional(Text->getString()) : std::nullopt;
}

/// Loops with this property run once, and are not the source's.
constexpr const char *SpanLoop = "polyloom.span";

/// On the terminators of the blocks that stand for the body of a routine. Only
/// the model sees those: the old loops call the routine.
constexpr const char *InlinedBlock = "polyloom.inlined";

inline bool isInlined(const llvm::BasicBlock &BB) {
  return BB.getTerminator()->getMetadata(InlinedBlock);
}

struct Placement {
  /// The branch into the first loop.
  llvm::Instruction *Entry;
  /// Control leaves the Scop after the PHIs of this block.
  llvm::BasicBlock *Exit;
  /// The branches that carry the loops' metadata.
  llvm::SmallVector<llvm::Instruction *> Latches;
  /// Values used afterwards, with the temporaries that end up holding them.
  llvm::SmallVector<std::pair<llvm::Instruction *, unsigned>> LiveOuts;
  /// Stack objects whose lifetime begins or ends inside.
  llvm::SmallVector<llvm::AllocaInst *> Locals;
  /// The blocks between the two ends. Other code may branch into them.
  llvm::SmallVector<llvm::BasicBlock *> Blocks;
  /// The pad of the catch or cleanup funclet around it, which calls must name.
  llvm::Instruction *Funclet = nullptr;
  /// Whether the old loops give the same bits however they are unrolled.
  bool MayUnroll = true;
  /// Whether the old loops call nests that may go to a GPU by themselves.
  bool CallsNests = false;
};

inline bool isInterruptHandler(const llvm::Function &F) {
  return F.hasFnAttribute("interrupt") ||
         F.getCallingConv() == llvm::CallingConv::X86_INTR;
}

} // namespace polyloom

#endif
