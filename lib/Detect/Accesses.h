// Sorts the memory accesses of a region into arrays and finds their subscripts.

#ifndef POLYLOOM_DETECT_ACCESSES_H
#define POLYLOOM_DETECT_ACCESSES_H

#include "Domains.h"
#include "Shape.h"

namespace polyloom {

class Accesses {
public:
  /// One side of a load, store, memset or memcpy.
  struct Use {
    llvm::Instruction *I;
    llvm::Value *Pointer;
    bool Writes;
    /// A memset or memcpy has more dimensions than its block.
    isl::set Domain;
    Access Model;
    /// The bytes from the array's base, and the base that was chosen.
    Polynomial Offset, Choice;

    /// Factor times the atom Id is to be added to the subscript Dim.
    struct Entry {
      unsigned Id, Dim;
      int64_t Factor;
      /// Where the condition Inside holds, the atom is Position plus the
      /// invariant Shift. The subscript then has Position already.
      struct Run {
        Polynomial Position;
        unsigned Shift, Inside;
      };
      std::optional<Run> Straight;
    };
    llvm::SmallVector<Entry, 0> Entries;
    /// A load from one of two neighbours is this use if Test holds, and else
    /// the next.
    llvm::Value *Test = nullptr;
    std::optional<Symbol> Address;
  };

  /// Fills Scop::Arrays. Throws a Refusal for an access that has no model.
  Accesses(Scop &S, const Region &R, Symbols &Syms, AffineForms &Forms,
           Domains &Doms, llvm::BatchAAResults &AA);

  const Use &of(const llvm::Instruction *I, bool Writes) const;
  llvm::ArrayRef<Use> all() const { return Uses; }
  /// Whether \p L steps through elements that are only assumed to be adjacent.
  bool hasAssumedStride(const llvm::Loop &L) const {
    return L.isInnermost() && WithAssumedStride.count(&L);
  }
  /// Throws Retry if a store to another address may reach one of
  /// Symbols::cells().
  void checkCells();

private:
  struct Key {
    Array::Kind K;
    llvm::SmallVector<unsigned, 2> Bases;
    /// The bytes between two row pointers.
    int64_t RowStep = 0;
    /// Read by the guard, so it must stay apart from any written array.
    bool Hoisted = false;
    bool Indirect = false;
    bool operator==(const Key &O) const {
      return std::tie(K, Bases, RowStep, Hoisted, Indirect) ==
             std::tie(O.K, O.Bases, O.RowStep, O.Hoisted, O.Indirect);
    }
  };

  void collect(llvm::Instruction &I);
  Key classify(Use &U);
  bool areSlotsReadable(const Use &U, unsigned Table, const Polynomial &Offset);
  Key classifyRow(Use &U, const Polynomial &Slot);
  Polynomial choiceOf(const Polynomial &Base, std::set<unsigned> &Buffers,
                      const Use &U);
  void unify(std::vector<Key> &Keys);
  void spread(Use &To, Use *From, llvm::ArrayRef<Key> Keys);
  void model(const Key &K, llvm::ArrayRef<Use *> Members);
  bool fit(Shape &Form, llvm::ArrayRef<Use *> Members);
  void boundIndirect(Array &A, llvm::ArrayRef<Use *> Members);
  bool isLinear(const Polynomial &P) const;
  int64_t sizeOf(const Use &U) const;

  // Tables.cpp
  void takeEntries(Use &U, llvm::MutableArrayRef<Polynomial> Subscripts,
                   const Array &A);
  void finishEntries();
  void boundEntries(const Use &U);
  void straighten(Use &U);

  // Strides.cpp
  void assumeAdjacentElements(llvm::ArrayRef<Key> Keys);
  void chooseRows(const Shape &Form, llvm::MutableArrayRef<Polynomial> Offsets);
  void separateFields(Shape &Form, llvm::ArrayRef<Use *> Members);

  Scop &S;
  const Region &R;
  Symbols &Syms;
  AffineForms &Forms;
  Domains &Doms;
  std::vector<Use> Uses;
  std::set<const llvm::Loop *> WithAssumedStride;
  /// The ends of the straight run for each position in a loop's tables.
  std::map<std::pair<const llvm::Loop *, Polynomial>,
           std::pair<unsigned, unsigned>>
      Runs;
};

/// The name of \p A for a remark, unless it is one that the model made up.
std::string mention(const Array &A);

} // namespace polyloom

#endif
