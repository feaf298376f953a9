// Integer and pointer values as polynomials in loop iterators and invariants.
//
// Scalar evolution is not used: it stops at jump-threaded counters, reloaded
// bounds, shifted strides and swapped pointers, and it cannot be told what the
// guard will check. Here a value equals its polynomial modulo its width, which
// addition, multiplication and truncation preserve for free. Each step that
// needs the true value, such as an extension or a comparison, adds a Need, and
// needs become assumptions only if the model ends up using the value.

#ifndef POLYLOOM_DETECT_SYMBOLS_H
#define POLYLOOM_DETECT_SYMBOLS_H

#include "Invariants.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

#include <deque>
#include <set>

namespace polyloom {

/// A factor of a polynomial that is not an invariant.
struct Atom {
  enum Kind {
    Iterator, ///< The model's iterator at depth Number.
    Floor,    ///< A / Number, rounded down.
    Min,      ///< Of A and B.
    Max,      ///< Of A and B.
    Select,   ///< A if the condition Number holds, else B.
    Row,      ///< The pointer stored at address A.
    Entry,    ///< The integer V: a load from address A, or else a position.
    Data      ///< The value V, about which nothing is known.
  };
  Kind K;
  Polynomial A, B;
  int64_t Number = 0;
  llvm::Value *V = nullptr;
  /// The atoms and conditions in it, each as often as it occurs.
  unsigned Size = 0;

  auto key() const { return std::tie(K, A, B, Number, V); }
  bool operator<(const Atom &Other) const { return key() < Other.key(); }
};

struct Condition {
  enum Kind { NonNegative, Zero, Not, And, Or };
  Kind K;
  Polynomial P;
  unsigned Left = 0, Right = 0;
  /// As for an atom.
  unsigned Size = 0;

  auto key() const { return std::tie(K, P, Left, Right); }
  bool operator<(const Condition &Other) const { return key() < Other.key(); }
};

/// What must be true for a polynomial to be right.
struct Need {
  /// This is not negative, ...
  Polynomial NonNegative;
  /// ... wherever this condition holds.
  std::optional<unsigned> When;
  /// Or: the form that was guessed for this PHI is right.
  llvm::PHINode *Guess = nullptr;
  /// Or: the assumptions behind this invariant hold, even if it cancels out.
  std::optional<unsigned> Assumed;

  bool isInequality() const { return !Guess && !Assumed; }

  bool operator==(const Need &Other) const {
    return NonNegative == Other.NonNegative && When == Other.When &&
           Guess == Other.Guess && Assumed == Other.Assumed;
  }
};

struct Needs : llvm::SmallVector<Need, 0> {
  void add(const Need &N);
  void add(const Needs &Others, std::optional<unsigned> When = std::nullopt);
};

struct Symbol {
  Polynomial P;
  /// P is the signed value itself, not only congruent to it.
  bool Exact = false;
  Needs Requires;
};

struct Predicate {
  unsigned Id;
  Needs Requires;
};

/// How a loop is counted. Its iterator starts at First and rises by one.
struct LoopForm {
  Symbol First;
  /// The counter that the iterator follows, if any.
  llvm::PHINode *Counter = nullptr;
};

/// When one exit of a loop is taken.
struct ExitForm {
  /// The number of back edges before it; zero counts if this is negative.
  Polynomial Count;
  Needs Requires;
  /// Conditions that must hold on entry, and fail before the last iteration.
  llvm::SmallVector<unsigned, 1> OnEntry, NeverEarly;
};

/// An address where the condition Test holds, and where it does not.
struct Neighbours {
  llvm::Value *Test;
  std::array<Symbol, 2> Sides;
};

class Symbols {
public:
  Symbols(const Region &R, InvariantTable &Invariants, const Hints &H)
      : Invariants(Invariants), R(R), H(H), DL(R.exit()->getDataLayout()) {}

  /// \p V as seen from inside \p Scope; other loops have run to their end.
  Symbol evaluate(llvm::Value *V, const llvm::Loop *Scope);
  /// The same, made exact as a signed or an unsigned number.
  Symbol signedValue(llvm::Value *V, const llvm::Loop *Scope);
  Symbol unsignedValue(llvm::Value *V, const llvm::Loop *Scope);
  /// The i1 value \p V as a condition. If \p Plain, the operands of unsigned
  /// comparisons are assumed to have a clear sign bit.
  std::optional<Predicate> predicate(llvm::Value *V, const llvm::Loop *Scope,
                                     bool Plain = false);

  /// If one condition on data is all that the address of \p Load depends on.
  std::optional<Neighbours> neighboursOf(llvm::LoadInst &Load);

  const LoopForm &formOf(const llvm::Loop &L);
  /// The exit of \p L at the end of \p From, or none if it is not countable.
  std::optional<ExitForm> exitOf(const llvm::Loop &L, llvm::BasicBlock *From);
  /// An exit that \p L takes unless data has ended it before, if it has one.
  std::optional<ExitForm> limitOf(const llvm::Loop &L);
  /// The number of back edges that \p L takes, if it is countable.
  std::optional<Symbol> backEdgesOf(const llvm::Loop &L);
  /// Records that the count of \p L is known not to be negative.
  void markNonEmpty(const llvm::Loop &L) { NonEmpty.insert(&L); }
  /// By how much the header PHI \p Phi was guessed to advance, if it was.
  std::optional<Polynomial> stepOf(llvm::PHINode &Phi);
  /// The last store to the fixed address of \p Load, if it runs in each
  /// iteration of an outermost loop, and \p Load comes before all of them.
  llvm::StoreInst *storeAfter(llvm::LoadInst &Load);
  /// The loads that were evaluated as if stores to other addresses left them
  /// alone.
  llvm::ArrayRef<llvm::LoadInst *> cells() const { return Cells.getArrayRef(); }

  static bool isVariant(unsigned Id) { return Id >= FirstAtom; }
  static bool isInvariant(const Polynomial &P) { return !P.anyAtom(isVariant); }
  const Atom &atom(unsigned Id) const { return Atoms[Id - FirstAtom]; }
  const Condition &condition(unsigned Id) const { return Conditions[Id]; }
  Polynomial iterator(unsigned Depth);
  unsigned make(Condition C);
  unsigned negate(unsigned Id);
  Polynomial select(unsigned ConditionId, const Polynomial &IfTrue,
                    const Polynomial &IfFalse);

  /// Whether some atom of \p P, at any depth, passes \p Test.
  bool mentions(const Polynomial &P,
                llvm::function_ref<bool(const Atom &)> Test) const;
  bool mentions(unsigned ConditionId,
                llvm::function_ref<bool(const Atom &)> Test) const;
  /// How many different quotients a polynomial or a condition has.
  template <typename T> size_t divisionsIn(const T &Expression) const {
    std::set<const Atom *> Found;
    mentions(Expression, [&](const Atom &A) {
      if (A.K == Atom::Floor)
        Found.insert(&A);
      return false;
    });
    return Found.size();
  }
  bool hasData(const Polynomial &P) const;
  bool hasPositions() const { return !Positions.empty(); }
  bool isEntry(unsigned Id) const {
    return isVariant(Id) && atom(Id).K == Atom::Entry;
  }
  /// Whether no iterator in \p P is multiplied by anything but a constant.
  bool isAffine(const Polynomial &P) const;
  bool isAffine(unsigned ConditionId) const;
  bool isPointer(unsigned Id) const;
  /// \p P with its differences of invariant pointers made invariants.
  Polynomial withoutPointers(const Polynomial &P);

  InvariantTable &Invariants;

private:
  static constexpr unsigned FirstAtom = 1U << 20;

  Polynomial make(Atom A);
  unsigned sizeOf(const Polynomial &P) const;
  Symbol opaque(llvm::Value *V);
  Symbol compute(llvm::Value *V, const llvm::Loop *Scope);
  std::optional<Symbol> polynomial(llvm::Operator &Op, const llvm::Loop *Scope);
  std::optional<Symbol> extentIfAny(llvm::Operator &Op,
                                    const llvm::Loop *Scope);
  std::optional<Symbol> address(llvm::GEPOperator &GEP,
                                const llvm::Loop *Scope);
  std::optional<Symbol> piecewise(llvm::Instruction &I,
                                  const llvm::Loop *Scope);
  std::optional<Symbol> division(llvm::Instruction &I, const llvm::Loop *Scope);
  std::optional<Symbol> entry(llvm::LoadInst &Load, const llvm::Loop *Scope);
  std::optional<Symbol> position(llvm::Value *V, const llvm::Loop *Scope);
  std::optional<Symbol> extremum(llvm::IntrinsicInst &I,
                                 const llvm::Loop *Scope);
  std::optional<Symbol> choice(llvm::Value *Test, llvm::Value *IfTrue,
                               llvm::Value *IfFalse, const llvm::Loop *Scope);
  std::optional<Polynomial> exactQuotient(const Polynomial &P, int64_t Divisor);
  Polynomial floorOf(const Polynomial &P, int64_t Divisor);
  void needInvariants(Symbol &Value);
  void needRange(Symbol &Value, unsigned Bits, bool Signed);
  std::optional<Predicate> logic(llvm::Instruction &I, const llvm::Loop *Scope,
                                 bool Plain);
  std::optional<Predicate> comparison(llvm::ICmpInst &Compare,
                                      const llvm::Loop *Scope, bool Plain);

  std::optional<Symbol> headerPhi(llvm::PHINode &Phi, const llvm::Loop &L,
                                  const llvm::Loop *Scope);
  std::optional<Symbol> rotation(llvm::Instruction &Start, const llvm::Loop &L,
                                 const llvm::Loop *Scope);
  std::optional<Symbol> carriedRow(llvm::PHINode &Phi, const llvm::Loop &L,
                                   const llvm::Loop *Scope);
  std::optional<Symbol> mergePhi(llvm::PHINode &Phi, const llvm::Loop *Scope);
  std::optional<Symbol> countOf(const llvm::Loop &L, const llvm::Loop *Scope);
  bool addExit(ExitForm &Form, bool &Counted, unsigned ConditionId,
               const llvm::Loop &L);
  std::optional<Polynomial> stepsUntil(ExitForm &Form, const Polynomial &Start,
                                       const Polynomial &Slope);
  std::optional<Symbol> dividedByStep(Symbol Dividend, const Symbol &Divisor,
                                      bool Remainder);

  // Rotations.cpp
  std::optional<Symbol> constantShift(llvm::Value *V, const llvm::Loop *Scope);
  std::optional<Polynomial> advance(llvm::Value *V, llvm::PHINode &Phi,
                                    unsigned Depth);

  const Region &R;
  const Hints &H;
  const llvm::DataLayout &DL;
  std::deque<Atom> Atoms;
  std::deque<Condition> Conditions;
  std::map<Atom, unsigned> AtomIds;
  std::map<Condition, unsigned> ConditionIds;
  std::map<std::pair<llvm::Value *, const llvm::Loop *>, Symbol> Values;
  std::map<const llvm::Loop *, LoopForm> Forms;
  std::map<llvm::PHINode *, std::optional<Polynomial>> Steps;
  std::set<const llvm::Loop *> NonEmpty, Counting;
  llvm::SetVector<llvm::LoadInst *> Cells;
  /// The members of Hints::Positions that have become entries.
  std::set<const llvm::Value *> Positions;
  /// A condition that is taken to have the given value for a while.
  std::pair<llvm::Value *, bool> Supposed;
  unsigned Nesting = 0;
};

} // namespace polyloom

#endif
