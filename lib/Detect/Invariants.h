// Numbers the values that do not change in a region, and hoists their loads.

#ifndef POLYLOOM_DETECT_INVARIANTS_H
#define POLYLOOM_DETECT_INVARIANTS_H

#include "Region.h"
#include "polyloom/Model/Scop.h"

#include "llvm/Analysis/AliasAnalysis.h"

namespace polyloom {

/// What earlier regions and earlier attempts at this one have taught.
struct Hints {
  explicit Hints(const llvm::DenseSet<const llvm::BasicBlock *> &Taken)
      : Taken(Taken) {}

  /// Blocks of other Scops, whose instructions must not be looked into.
  const llvm::DenseSet<const llvm::BasicBlock *> &Taken;
  /// As Options::keepsLoops.
  bool KeepsLoops = false;
  /// Loads that cannot be hoisted, PHIs whose guessed form was wrong, and the
  /// headers of loops whose PHIs are to have no forms.
  llvm::DenseSet<const llvm::Value *> Varying;
  /// Loads of the length of a row, each with the first such load of its table.
  llvm::DenseMap<const llvm::LoadInst *, llvm::LoadInst *> RowLengths;
  /// Loads of subscripts from tables, and other integers that subscripts of
  /// inner loops start from.
  llvm::DenseSet<const llvm::Value *> Tables, Positions;
  /// For the branches by which a routine chooses among its loops, whether each
  /// is assumed to go to its first successor.
  llvm::DenseMap<const llvm::Instruction *, bool> Case;
};

/// Thrown to start again twice, with each way of Branch in Hints::Case.
struct Fork {
  const llvm::Instruction *Branch;
};

/// Thrown to start again, with Culprit added to Hints::Varying.
struct Retry {
  const llvm::Value *Culprit;
};

/// Fills Scop::Invariants. Values that are computed alike get one number, and
/// so do loads from one address, on the assumption that they agree.
class InvariantTable {
public:
  InvariantTable(Scop &S, const Region &R, llvm::BatchAAResults &AA,
                 const Hints &H);

  /// The number of \p V, if it is invariant.
  std::optional<unsigned> find(llvm::Value *V, unsigned Depth = 0);
  /// The number of \p V, a value from before the region, taken as it is.
  unsigned liveIn(llvm::Value *V);
  /// \p P / \p Divisor as a 64-bit number, assumed to leave no remainder.
  unsigned quotient(const Polynomial &P, int64_t Divisor);

  /// Whether new code can divide by a variable without a library.
  bool mayDivide() const;
  /// \p P / \p Divisor, if neither is negative. exactRatio() assumes that it
  /// leaves no remainder.
  unsigned ratio(const Polynomial &P, const Polynomial &Divisor);
  unsigned exactRatio(const Polynomial &P, const Polynomial &Divisor);
  /// A new number that the guard finds in the table of this \p Name.
  unsigned surveyed(llvm::StringRef What, llvm::StringRef Name);

  /// The floating-point number 1, from a volatile load.
  unsigned opaqueOne(llvm::Type *Ty);

  /// The address of the load or store \p Access, if it is invariant.
  std::optional<unsigned> cellOf(llvm::Instruction &Access);
  /// Whether \p I stores a pointer at the address \p Cell.
  bool writesCell(llvm::Instruction &I, unsigned Cell);
  /// What the invariant address of \p Load holds when the region starts.
  unsigned initialValue(llvm::LoadInst &Load);

  /// The pointer \p Offset bytes after the pointer \p Base.
  unsigned displaced(unsigned Base, const Polynomial &Offset);

  isl::ctx ctx() const { return S.ctx(); }
  bool isPointer(unsigned Id) const {
    return S.Invariants[Id].Ty->isPointerTy();
  }
  /// Records that the guard lets \p Id have no other value.
  void fix(unsigned Id, int64_t Value) { Fixed[Id] = Value; }
  /// \p P with each invariant replaced by its fixed value, or else written in
  /// terms of its quotient if it has one.
  Polynomial scaled(Polynomial P) const;

  /// Whether \p Id stands for some value only under an assumption.
  bool isAssumed(unsigned Id) const;
  /// Records that the guard will compute \p Id, with the assumptions it needs.
  void use(unsigned Id);
  void use(const Polynomial &P);

  /// An operation in use that the guard moves out of the region.
  struct Hoisted {
    unsigned Id;
    /// The instructions that it stands for.
    llvm::SmallVector<llvm::Instruction *, 2> Origins;
    /// Whether it may trap where the region would not have reached it.
    bool MayTrap;
  };
  std::vector<Hoisted> hoisted() const;

  /// Lets \p Kept stand for \p Other; the guard compares them if it is used.
  void assumeEqual(unsigned Kept, unsigned Other);

  /// A guess, the same each time, whether the pointer \p A is above \p B.
  bool isAbove(unsigned A, unsigned B, bool Hunch);
  /// Where \p Id was loaded from, if it was.
  std::optional<Polynomial> addressOf(unsigned Id) const;
  /// Assumes that that place still holds \p Id. It is safe to look if
  /// \p Neighbour, a load from the same table, is reached.
  void assumeStillThere(unsigned Id, llvm::LoadInst &Neighbour);

  /// A pointer as an invariant and a constant number of bytes after it.
  std::pair<unsigned, int64_t> split(unsigned Pointer) const;

private:
  struct Extra {
    llvm::SmallVector<Polynomial, 1> MustBeZero;
    llvm::SmallVector<llvm::Instruction *, 2> Origins;
    bool MayTrap = false, Used = false;
  };
  unsigned add(Invariant I);
  std::optional<unsigned> number(llvm::Value *V, unsigned Depth);
  std::optional<unsigned> numberOperation(llvm::Instruction &I, unsigned Depth);
  std::optional<unsigned> numberAddress(llvm::Value *Pointer, unsigned Depth);
  unsigned hoist(llvm::LoadInst &Load, unsigned Address);
  std::optional<unsigned> numberLoad(llvm::LoadInst &Load, unsigned Depth);
  std::optional<unsigned> numberColumn(llvm::LoadInst &Load,
                                       llvm::LoadInst &First, unsigned Depth);
  std::optional<unsigned> numberPhi(llvm::PHINode &Phi, unsigned Depth);
  bool isOverwritten(llvm::LoadInst &Load);

  Scop &S;
  const Region &R;
  llvm::BatchAAResults &AA;
  const Hints &H;
  std::vector<Extra> Extras;
  std::map<unsigned, int64_t> Fixed;
  std::map<std::pair<unsigned, unsigned>, bool> Above;
  llvm::DenseMap<llvm::Value *, std::optional<unsigned>> Numbers;
  llvm::DenseMap<llvm::Value *, unsigned> LiveIns;
  /// The first load seen of each address and type.
  std::map<std::pair<unsigned, llvm::Type *>, unsigned> Loads;
};

} // namespace polyloom

#endif
