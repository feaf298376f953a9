// A Memory is the arrays of a Scop as new code sees them: the addresses of
// cells, the storage of temporaries, and the metadata of accesses.

#ifndef POLYLOOM_EMIT_MEMORY_H
#define POLYLOOM_EMIT_MEMORY_H

#include "polyloom/Emit/Ast.h"
#include "polyloom/Emit/Checks.h"
#include "polyloom/Emit/Values.h"
#include "polyloom/Plan/BodyPlan.h"

namespace polyloom {

/// One instance of a statement.
struct Point {
  const AstStatement *Of;
  Iterators At;
  /// Its place on each axis of the register tile.
  llvm::SmallVector<int64_t, 2> Lanes;

  /// The instance \p Count lanes further along axis \p Index of the tile.
  Point moved(CodeBuilder &B, unsigned Index, int64_t Count) const;
  /// The instance that has other values of some iterators.
  Point with(llvm::ArrayRef<std::pair<unsigned, llvm::Value *>> Changes) const;
};

class Fields;
class History;
class Instance;
class Transposition;

class Memory {
public:
  using Value = llvm::Value;

  Memory(Values &V, const Ast &Code);

  /// What \p Outer has allocated, as number \p Thread of its threads sees it.
  Memory(Values &V, const Memory &Outer, Value *Thread);

  /// Gets the temporaries and the packed operands their storage, as one block.
  /// What is not shared is there once for each of \p Threads.
  void allocate(Checks &Exits, uint64_t MaxScratch, Value *Threads);
  void release();
  bool usesHeap() const { return Block; }
  Value *packBuffer(bool Shared) const { return Packs[Shared]; }
  /// A slot for the two ends of each side of the block that the private buffer
  /// holds of one operand. Null if several contractions use that buffer.
  Value *packedBlock(bool OfColumns);

  /// The type that a cell is stored as, which for a truth value is a
  /// number with equal bits: a byte, or in vector registers as wide as the
  /// data.
  llvm::Type *storedType(const Access &A) const;
  bool inRegisters(const Access &A) const;
  /// Whether \p Stmt uses more than registers.
  bool isTouchedBy(const Statement &Stmt) const;
  /// Whether any lane of \p Tile, if there is one, has the flag \p ArrayId set.
  Value *isAnySet(unsigned ArrayId, const ScheduleNode *Tile);
  /// If \p Active is false, nothing is read and the result is a dummy.
  /// \p Listed is the value of the node Access::Address.
  Value *address(const Access &A, const Point &P, Value *Active = nullptr,
                 Value *Listed = nullptr);
  /// How many elements the address advances along \p Step of the tile's last
  /// axis, or of no tile, if that is a constant.
  std::optional<int64_t> stride(const Access &A, const AstStatement &Of,
                                llvm::ArrayRef<int64_t> Step) const;
  BodyPlan plan(llvm::ArrayRef<BodyPlan::Member> Members,
                const ScheduleNode *Tile, unsigned Lanes,
                const Relays *Passed = nullptr) const;
  llvm::Align alignment(const Access &A) const;
  /// Gives \p I the scopes of its array, and the groups of the loops around.
  void describe(llvm::Instruction *I, const Access &A) const;
  /// \p Pointer if \p Active, and else somewhere harmless to read and write so
  /// many cells.
  Value *ifActive(Value *Active, Value *Pointer, int64_t Cells = 1);
  Value *slotOf(unsigned ArrayId) const { return Buffers.at(ArrayId).Base; }

  /// A parallel loop around the code being written.
  struct OpenLoop {
    const ScheduleNode *Node;
    llvm::MDNode *Group;
  };
  llvm::SmallVector<OpenLoop> Parallel;
  /// How many of them lie outside the innermost condition. LLVM takes a load
  /// in a parallel loop to be safe whether or not its condition holds.
  size_t Unconditional = 0;
  /// Set while a run of transposed iterations is being written.
  Transposition *Runs = nullptr;
  /// The same for the statements under one guard, and for a wavefront.
  Fields *Structures = nullptr;
  History *Steps = nullptr;
  /// What is to run in place of the scalar instances of some statements.
  std::map<unsigned, std::function<void(Instance &, const Point &)>> Replaced;
  /// The level of each axis around, for its origin.
  std::map<const Axis *, unsigned> Levels;

private:
  struct Buffer {
    Value *Base = nullptr;
    /// Stands for the registers of all lanes where those run one at a time.
    Value *Single = nullptr;
    /// One that a tile bounds has no first value.
    llvm::SmallVector<IndexRange, 4> Dims;
  };
  Buffer layOut(unsigned ArrayId);
  Value *baseOf(unsigned ArrayId, const ScheduleNode *Tile);
  llvm::AllocaInst *registersFor(unsigned ArrayId, llvm::Type *Ty);
  Value *temporaryAddress(const Access &A, const Point &P);

  Values &V;
  CodeBuilder &B;
  const Scop &S;
  const Ast &Code;
  std::map<unsigned, Buffer> Buffers;
  std::map<unsigned, std::pair<llvm::MDNode *, llvm::MDNode *>> Scopes;
  Value *Block = nullptr;
  std::map<int64_t, Value *> Dummies;
  /// The private buffer and the shared one.
  std::array<Value *, 2> Packs = {};
  std::array<Value *, 2> PackedBlocks = {};
  Value *BytesPerThread = nullptr;
};

} // namespace polyloom

#endif
