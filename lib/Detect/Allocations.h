// Memory that each iteration of a loop allocates, uses and gives up is a
// temporary of that iteration. New code never makes the allocation: the model
// has a made-up address for it, and code generation finds the real storage.

#ifndef POLYLOOM_DETECT_ALLOCATIONS_H
#define POLYLOOM_DETECT_ALLOCATIONS_H

#include "Region.h"
#include "polyloom/Model/Scop.h"

namespace polyloom {

class Accesses;
class InvariantTable;

/// Whether \p I gives the address of new memory, on the heap or the stack.
bool isAllocation(const llvm::Instruction &I);
/// Whether \p I gives up the memory of its first operand.
bool isRelease(const llvm::Instruction &I);
/// Whether \p I is an allocation or a release, or prepares one.
bool managesMemory(const llvm::Instruction &I);

/// Those instructions of \p L whose memory nothing outside it can tell of.
llvm::DenseSet<const llvm::Instruction *>
privateAllocationsOf(const llvm::Loop &L);
/// An allocation that comes before \p Allocation in \p R and stands for it: an
/// iteration makes only one of them, and a PHI joins the two.
llvm::Instruction *earlierTwinOf(llvm::Instruction &Allocation,
                                 const Region &R);
/// The loads from memory that \p R allocates.
llvm::SmallVector<const llvm::Value *> loadsOfAllocations(const Region &R);

/// Rust passes the address of a new vector through an integer. This makes it a
/// pointer again.
void restorePointers(llvm::Function &F);
/// Spells out what the allocations in loops imply: that some give zeros, by a
/// memset which removeZeros takes out again, and that they overlap nothing.
void prepareAllocations(llvm::Function &F, const llvm::LoopInfo &LI);
void removeZeros(llvm::Function &F);

/// Makes temporaries of the arrays that \p R allocates, or throws a Refusal.
/// So it does with the local variables that live for one iteration, if it can.
void makeTemporaries(Scop &S, const Region &R, const Accesses &Memory,
                     InvariantTable &Invariants);

/// Marks the arrays that \p R writes and that nothing can read after it.
void findSpentArrays(Scop &S, const Region &R, const Accesses &Memory);

} // namespace polyloom

#endif
