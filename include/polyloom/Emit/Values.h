// Values are the invariants and parameters of a Scop, and the isl objects over
// them, as one new function computes them.

#ifndef POLYLOOM_EMIT_VALUES_H
#define POLYLOOM_EMIT_VALUES_H

#include "polyloom/Emit/CodeBuilder.h"
#include "polyloom/Model/Scop.h"

#include "llvm/ADT/StringMap.h"

namespace polyloom {

using Iterators = llvm::SmallVector<llvm::Value *, 6>;

/// Count values from First on.
struct IndexRange {
  llvm::Value *First, *Count;
};

/// How the code being written gets at what the Scop's function has.
struct Bindings {
  std::function<llvm::Value *(llvm::Value *)> LiveIn = [](llvm::Value *V) {
    return V;
  };
  std::function<llvm::DebugLoc(const llvm::DebugLoc &)> Location =
      [](const llvm::DebugLoc &Loc) { return Loc; };
};

class Values {
public:
  using Value = llvm::Value;

  Values(const Scop &S, CodeBuilder &B, Bindings Outer)
      : S(S), B(B), Outer(std::move(Outer)), Known(S.Invariants.size()) {}
  /// For a function that the code of \p Enclosing calls, which must have a
  /// place for its invariants already. Invariants and the names that are not
  /// bound here are computed there and passed by value; constants are not.
  Values(Values &Enclosing, CodeBuilder &B, Bindings Outer)
      : Values(Enclosing.S, B, std::move(Outer)) {
    this->Enclosing = &Enclosing;
  }

  const Bindings &bindings() const { return Outer; }
  /// \p V, a value of the function around, as this function sees it.
  Value *imported(Value *V);

  /// Invariants are computed where they are first asked for, which must be in
  /// straight-line code, or from now on at the end of the current block.
  void computeInvariantsHere();
  Value *invariant(unsigned Id);
  /// Gives an invariant the value that a survey has found.
  void define(unsigned Id, Value *Found) { Known[Id] = Found; }
  /// An invariant as a 64-bit number, and a polynomial of them, which may wrap.
  Value *number(unsigned Id);
  Value *polynomial(const Polynomial &P);
  /// Has bounds and addresses take \p Number for the invariant \p Id.
  void fix(unsigned Id, int64_t Number) {
    Sums[Polynomial::atom(Id)] = B.index(Number);
  }

  /// The one of the bases of \p A that has the rank \p Choice.
  Value *chosenBase(const Array &A, Value *Choice);

  /// Gives a value to an origin or to an iterator of an isl tree.
  void bind(llvm::StringRef Name, Value *V) { Names[Name] = V; }
  Value *named(llvm::StringRef Name);

  /// \p At may mix scalars and vectors. A function is arbitrary where it is
  /// undefined.
  Value *function(const isl::pw_aff &F, llvm::ArrayRef<Value *> At = {});
  Value *affine(const isl::aff &F, llvm::ArrayRef<Value *> At);
  Value *contains(const isl::set &Set, llvm::ArrayRef<Value *> At = {});
  /// The least that covers \p Ranges.
  IndexRange extent(llvm::ArrayRef<Range> Ranges);
  /// What the user node \p Call passes to its statement.
  Iterators arguments(const isl::ast_node &Call);
  Value *expression(const isl::ast_expr &E);
  Value *condition(const isl::ast_expr &E);

  /// A copy of \p Operation on other operands.
  llvm::Instruction *apply(const llvm::Instruction &Operation,
                           llvm::ArrayRef<Value *> Operands);
  /// Makes \p Loc, if it is known, the location of the next instructions.
  void locate(const llvm::DebugLoc &Loc);

  const Scop &S;
  CodeBuilder &B;

private:
  Value *hoisted(llvm::function_ref<Value *()> Compute);

  Bindings Outer;
  Values *Enclosing = nullptr;
  std::vector<Value *> Known;
  std::map<Polynomial, Value *> Sums;
  llvm::StringMap<Value *> Names;
  llvm::Instruction *Preamble = nullptr;
};

} // namespace polyloom

#endif
