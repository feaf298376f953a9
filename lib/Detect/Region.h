// The blocks that one Scop is made from.

#ifndef POLYLOOM_DETECT_REGION_H
#define POLYLOOM_DETECT_REGION_H

#include "Screen.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/IR/Dominators.h"

namespace polyloom {

/// A run of sibling loops, with one path of blocks from each to the next. It
/// ends after the PHIs of the last loop's exit block.
class Region {
public:
  /// \p Paths holds the path after each loop of \p Nests but the last. Throws
  /// a Refusal if the control flow inside is not structured, or has a loop that
  /// plainly ends on data and may not.
  Region(llvm::ArrayRef<llvm::Loop *> Nests,
         llvm::ArrayRef<llvm::SmallVector<llvm::BasicBlock *>> Paths,
         llvm::LoopInfo &LI, llvm::DominatorTree &DT, bool WithDataExits);

  /// Where \p L goes when it ends without failing, if that is one place.
  static llvm::BasicBlock *exitOf(const llvm::Loop &L);

  /// Each after its predecessors, back edges aside; each loop is contiguous.
  llvm::ArrayRef<llvm::BasicBlock *> blocks() const { return Blocks; }
  llvm::ArrayRef<llvm::Loop *> loops() const { return Loops; }
  llvm::ArrayRef<llvm::Instruction *> instructions() const { return Body; }
  llvm::BasicBlock *preheader() const { return Loops[0]->getLoopPreheader(); }
  llvm::BasicBlock *exit() const { return Blocks.back(); }

  bool contains(const llvm::BasicBlock *BB) const { return Order.count(BB); }
  bool defines(const llvm::Value *V) const;
  /// The innermost loop of the region around \p BB, if any.
  llvm::Loop *loopOf(const llvm::BasicBlock *BB) const;
  llvm::Loop *parentOf(const llvm::Loop *L) const;
  unsigned depthOf(const llvm::Loop *L) const;
  /// The index of \p I in instructions().
  unsigned positionOf(const llvm::Instruction *I) const {
    return Positions.lookup(I);
  }
  /// Whether control gets from \p From to \p To without a back edge.
  bool reaches(const llvm::BasicBlock *From, const llvm::BasicBlock *To) const;
  /// The blocks from which \p L is left without failing.
  llvm::SmallVector<llvm::BasicBlock *, 2> exitsOf(const llvm::Loop &L) const;
  /// Whether \p L may be modelled although it cannot be counted.
  bool mayEndOnData(const llvm::Loop &L) const { return Ending.contains(&L); }

  llvm::LoopInfo &LI;
  llvm::DominatorTree &DT;

private:
  void addBlock(llvm::BasicBlock *BB);
  void addLoop(llvm::Loop &L);

  llvm::Loop *Around;
  llvm::SmallPtrSet<const llvm::Loop *, 4> Ending;
  std::vector<llvm::BasicBlock *> Blocks;
  std::vector<llvm::Loop *> Loops;
  std::vector<llvm::Instruction *> Body;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> Order;
  llvm::DenseMap<const llvm::Value *, unsigned> Positions;
  std::vector<llvm::BitVector> Reach;
};

/// What the user calls \p V, or nothing.
std::string sourceNameOf(llvm::Value *V);

} // namespace polyloom

#endif
