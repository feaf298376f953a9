// Which values LLVM may yet turn into constants, by unrolling and peeling loops
// or by forwarding stores, and how many digits those constants have.

#ifndef POLYLOOM_DETECT_FOLDING_H
#define POLYLOOM_DETECT_FOLDING_H

#include "Region.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/PointerUnion.h"
#include "llvm/Analysis/ScalarEvolution.h"

namespace polyloom {

/// A set of constants, known by the binary places that their digits lie in.
struct Constants {
  /// If not, the set is empty.
  bool Possible = false;
  /// The lowest and the highest place. Zero has none.
  int Low = Places, High = -Places;
  /// Whether zero may be among them.
  bool HasZero = Possible;

  /// More than any type has.
  static constexpr int Places = 1 << 16;
  static Constants zero() { return {true}; }
  static Constants any() { return {true, -Places, Places}; }

  bool isZero() const { return Possible && Low > High; }
  Constants &operator|=(const Constants &Other);
  bool operator==(const Constants &O) const {
    return std::tie(Possible, Low, High, HasZero) ==
           std::tie(O.Possible, O.Low, O.High, O.HasZero);
  }
  /// Whether each is a number of this type.
  bool fits(const llvm::fltSemantics &Type) const;
};

/// The exact sums and products.
Constants operator+(const Constants &A, const Constants &B);
Constants operator*(const Constants &A, const Constants &B);

class Folding {
public:
  /// For the loops of \p F as they are; or with \p Reordered, for a version in
  /// which those of that region are split, fused and unrolled at will. With
  /// \p BeforeLink, callers may yet give constants for the arguments, and so
  /// for the counts of innermost loops.
  Folding(llvm::Function &F, llvm::LoopInfo &LI, llvm::ScalarEvolution &SE,
          bool BeforeLink, const Region *Reordered = nullptr);

  /// The constants that a copy of \p V may become.
  Constants of(llvm::Value *V);
  /// The least size of \p L once it is no loop any more, if that may happen.
  std::optional<uint64_t> unrolledSize(const llvm::Loop &L);
  /// The stores, memsets and memcpys whose value \p Reader may come to use
  /// directly, in place of reading \p Pointer.
  llvm::SmallVector<llvm::Instruction *> sourcesOf(llvm::Instruction &Reader,
                                                   llvm::Value *Pointer);
  /// Whether \p I selects by how the counter of a loop compares with a
  /// constant. LLVM may unroll even an outer loop by two, and then knows that
  /// in one copy.
  bool testsCounter(llvm::Instruction &I);

private:
  /// The iterations of a loop that may get code of their own.
  enum Copies { None, First, All };
  using Term = llvm::PointerUnion<llvm::Value *, const llvm::SCEV *>;

  bool isInnermostAtLast(const llvm::Loop &L);
  Copies copiesOf(const llvm::Loop *L);
  bool isReordered(const llvm::Instruction &I) const;
  Constants visit(Term T);
  Constants operand(llvm::Value *V);
  Constants compute(llvm::Value *V);
  Constants compute(const llvm::SCEV *S);
  Constants recurrence(const llvm::SCEVAddRecExpr &Counter);
  Constants choice(llvm::Instruction &I);
  Constants arithmetic(llvm::Instruction &I);
  Constants contents(llvm::Instruction &Reader, llvm::Value *Pointer);

  llvm::LoopInfo &LI;
  llvm::ScalarEvolution &SE;
  bool BeforeLink;
  const Region *Reordered;
  /// Each with the object that it writes, or null if that is in doubt.
  std::vector<std::pair<llvm::Instruction *, const llvm::Value *>> Writers;
  llvm::DenseMap<const llvm::Loop *, std::optional<uint64_t>> Sizes;

  /// What is known grows until a whole round of visits changes nothing.
  struct Estimate {
    Constants Set;
    unsigned Round = 0, Changes = 0;
  };
  llvm::DenseMap<Term, Estimate> Known;
  unsigned Round = 1, Depth = 0;
  bool Changed = false;
};

} // namespace polyloom

#endif
