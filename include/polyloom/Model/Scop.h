// A Scop is the polyhedral model of a run of loop nests.
//
// A Scop stands alone: apart from its live-ins, nothing in it refers to the
// code that it was made from. Its parts refer to each other by index. Arrays
// and loops are never removed or renumbered, so their index is their id;
// statements come and go, and have an Id. The isl objects of a statement are on
// anonymous dimensions, one for each loop around it, and on the parameters p0,
// p1, ...

#ifndef POLYLOOM_MODEL_SCOP_H
#define POLYLOOM_MODEL_SCOP_H

#include "polyloom/Model/MathFunction.h"
#include "polyloom/Model/Polynomial.h"
#include "polyloom/Model/Pragmas.h"
#include "polyloom/Support/Isl.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/DebugLoc.h"
#include "llvm/IR/FMF.h"
#include "llvm/IR/Instruction.h"
#include "llvm/Support/Alignment.h"

#include <memory>
#include <vector>

namespace polyloom {

/// The guard bounds every parameter by this magnitude, which keeps the 64-bit
/// arithmetic of loop bounds and subscripts free of overflow.
constexpr int64_t ParameterLimit = int64_t(1) << 40;

/// The values from Low to High; both are undefined where there are none.
struct Range {
  isl::pw_aff Low, High;
};

/// A value that does not change while the Scop runs. The atoms of every
/// Polynomial in a Scop are invariants, taken as signed numbers.
struct Invariant {
  enum Kind {
    LiveIn, ///< V, a constant or a value from before the Scop.
    Op,     ///< The operation V, which may be a load, on Operands.
    Sum,    ///< Poly / Divisor; for a pointer, Operands[0] plus Poly bytes.
    Column, ///< What all Slots of the table at Operands[0] are assumed to hold.
    Survey  ///< What the guard finds in one of Scop::Tables.
  };
  Kind K;
  llvm::Type *Ty;
  llvm::Value *V = nullptr;
  llvm::SmallVector<unsigned, 2> Operands;
  /// For the Op that divides by a loop's step, that step.
  Polynomial Poly;
  int64_t Divisor = 1;
  /// It may be computed once all assumptions of lower stages hold.
  unsigned Stage = 0;
  std::string Name;
  /// The offsets of a column that is in use, and the bytes between them.
  std::optional<Range> Slots;
  int64_t Step = 0;
};

/// Integers that subscripts are taken from. The guard looks at them last, and
/// so gives their values to the invariants that are named here.
struct Table {
  llvm::Type *Ty;
  /// Where they lie, as for an Array.
  unsigned Base;
  Polynomial Offset;
  llvm::SmallVector<Polynomial, 2> Strides;
  llvm::SmallVector<Range, 2> Extent;
  std::optional<unsigned> Least, Most;
  /// From First to Last, each entry is its position plus Shift. Tables may
  /// share the two ends.
  struct Run {
    unsigned First, Last, Shift;
  };
  std::optional<Run> Straight;
  /// Whether the entries lie nowhere, as the nest computes them. Before any
  /// rewrite, Held is the temporary that it keeps them in.
  bool IsComputed = false;
  std::optional<unsigned> Held;
};

class Scop;

/// The part of a nest that computes the entries of tables, for the guard.
struct Prologue {
  std::shared_ptr<const Scop> Code;
  /// Invariants of the nest, each with the result of Code that is its value.
  llvm::SmallVector<std::pair<unsigned, unsigned>, 4> Ends;
};

/// When the contents of an array matter outside the Scop.
enum class Lifetime {
  Callers, ///< Before and after.
  Spent,   ///< Before; nothing reads it afterwards.
  Result,  ///< It is born inside, and the code after uses its last value.
  Local    ///< It is born and dies inside.
};

struct Array {
  enum Kind {
    Memory,      ///< Starts at Bases[0] + Offset.
    Alternating, ///< Subscript 0 chooses one of two Bases.
    Rows,        ///< Subscript 0 chooses a pointer in a table at Bases[0].
    Temporary    ///< Private to the Scop; code generation finds its storage.
  };
  Kind K = Memory;
  std::string Name;
  llvm::SmallVector<unsigned, 2> Bases;
  /// Bytes from the chosen pointer to cell zero.
  Polynomial Offset;
  /// Bytes for a step in each subscript. The last is the size of a cell.
  llvm::SmallVector<Polynomial, 3> Strides;
  /// The values that each subscript takes, unless the array is Unbounded.
  llvm::SmallVector<Range, 3> Extent;
  /// The further values that some of them take from tables.
  llvm::SmallVector<std::pair<unsigned, Range>, 0> Listed;
  Lifetime Life = Lifetime::Callers;
  bool Written = false;
  /// Addresses depend on data. Either some accesses have unknown subscripts, or
  /// none has any subscripts, and each may touch any byte of the extent.
  bool Indirect = false;
  /// Of unknown extent, but known to be apart from all that it conflicts with.
  bool Unbounded = false;
  /// Whether it only carries values from some nests to later ones, so that it
  /// need not exist as a whole.
  bool IsStage = false;
  /// Whether the guard reads it, for a bound or an address.
  bool Hoisted = false;
  /// Arrays that are known at compile time not to overlap this one.
  llvm::SmallVector<unsigned> Apart;
  /// Arrays that are only read, and may be this very one; see InPlace.h.
  llvm::SmallVector<unsigned, 2> MayEqual;

  /// The type of a temporary. Its first Depth subscripts are the outermost
  /// iterators: each of their iterations has a copy of its own.
  llvm::Type *Ty = nullptr;
  unsigned Depth = 0;
  /// If it holds one tile of a stage, the lengths of its Extent.
  llvm::SmallVector<int64_t, 3> TileSides;

  bool isLiveIn() const { return Life <= Lifetime::Spent; }
  bool isLiveOut() const {
    return Life == Lifetime::Callers || Life == Lifetime::Result;
  }
  /// The first subscript that is multiplied by a stride from one pointer.
  unsigned firstStrided() const { return K == Alternating || K == Rows; }
};

struct Access {
  unsigned ArrayId;
  llvm::SmallVector<isl::pw_aff, 3> Subscripts;
  llvm::Type *Ty;
  llvm::Align Alignment;
  /// How many adjacent cells it covers.
  unsigned Cells = 1;
  /// For an indirect array, the node that computes the address, or else the
  /// bytes that tables add to that of the subscripts.
  std::optional<unsigned> Address;
  /// The subscripts that tables add to, as bits from the last one on.
  unsigned Unknown = 0;

  bool isUnknown(unsigned Dim) const {
    return Unknown >> (Subscripts.size() - 1 - Dim) & 1;
  }
  /// Whether it has subscripts for an address, and none of them has cases.
  bool isAffine() const;
  /// The same on \p Dims iterators, which include all that it depends on.
  Access resized(unsigned Dims) const;
};

/// One operation of a statement. Operands come before their users.
struct Node {
  enum Kind {
    Fixed,   ///< The invariant Id.
    Index,   ///< Affine, truncated to Ty.
    Test,    ///< Whether the instance is in Set.
    Read,    ///< Reads[Id].
    Op,      ///< Operation on Operands.
    AndThen, ///< Evaluates its second operand only if the first is true.
    OrElse,  ///< Evaluates its second operand only if the first is false.
    Pick ///< Evaluates its second operand if the first is true, else its third.
  };
  Kind K;
  llvm::Type *Ty;
  unsigned Id = 0;
  llvm::SmallVector<unsigned, 3> Operands;
  /// Gives the opcode, flags, callee and location. Owned by the Scop.
  llvm::Instruction *Operation = nullptr;
  std::optional<isl::pw_aff> Affine;
  std::optional<isl::set> Set;
  llvm::DebugLoc Loc;
  /// What Operation calls.
  MathFunction Math;
  /// Whether its first operand is a Test that holds in the interior, where its
  /// second is a plainer value.
  bool Straightens = false;

  /// Whether its first operand decides which of the others are evaluated.
  bool isLazy() const { return K == AndThen || K == OrElse || K == Pick; }
};

/// `if (Guard) Write = Value`, for each point of Domain.
struct Statement {
  isl::set Domain;
  /// The loops around it, outermost first.
  llvm::SmallVector<unsigned, 4> Loops;
  /// Unique in its Scop, and the same after any rewrite and in any copy.
  unsigned Id = 0;
  std::vector<Node> Nodes;
  std::vector<Access> Reads;
  Access Write;
  unsigned Value = 0;
  std::optional<unsigned> Guard;
  llvm::DebugLoc Loc;
  /// If some subscripts have cases, the bulk of the domain, where none has.
  std::optional<isl::set> Interior;
  /// Whether all of its nodes may be evaluated whatever the guard says.
  bool Speculable = false;
  /// Whether one of the Scop's probes has shown that its skip() often holds.
  bool Probed = false;
  /// Whether it is a call with effects, or a store that such a call may see.
  /// These keep their order among each other, as if they all wrote errno.
  bool Ordered = false;

  unsigned depth() const { return Loops.size(); }
  /// The reads and then the write, for their subscripts. Effects.h says what
  /// they do.
  auto accesses() {
    return llvm::concat<Access>(Reads, llvm::MutableArrayRef(Write));
  }
  auto accesses() const {
    return llvm::concat<const Access>(Reads, llvm::ArrayRef(Write));
  }
  /// The instances with the cells that they touch through \p A.
  isl::map relation(const Access &A) const;
  /// The read that this statement does nothing but copy, if any.
  const Access *copiedRead() const;
  /// Whether \p A and \p B always name the same cells.
  bool sameCells(const Access &A, const Access &B) const;
  /// Whether it reads the very cells that it writes.
  bool updatesInPlace() const;
  /// Whether it calls a function that may write errno, or is Ordered.
  bool setsErrno() const;
  /// Where \p N, one of Nodes, is its second operand, if it straightens.
  const isl::set *straightRun(const Node &N) const;
  /// Whether it computes other expressions at its borders than inside.
  bool picksByPlace() const;
  /// Whether it has an interior for such cases or those of subscripts, not just
  /// for tables.
  bool hasBorderCases() const {
    return Interior &&
           (picksByPlace() || llvm::any_of(accesses(), [](const Access &A) {
              return llvm::any_of(A.Subscripts,
                                  [](auto &F) { return F.n_piece() > 1; });
            }));
  }
  /// The same statement for the instances in Interior, with plain subscripts.
  Statement interior() const;
  /// The first part of the guard, if that is the same throughout the last loop,
  /// so that the source passes over the loop where it fails.
  std::optional<unsigned> skip() const;
  /// Changes to new iterators, of which \p Old gives the present ones. Loops
  /// stays as it is.
  void substitute(const isl::multi_aff &Old);
  /// \p Roots and the nodes that they need.
  llvm::BitVector neededBy(llvm::ArrayRef<unsigned> Roots) const;
  void dropUnusedNodes();
  /// For each node, the iterators that it depends on, as bits.
  std::vector<unsigned> iteratorsOfNodes() const;
};

struct SourceLoop {
  std::string Name;
  llvm::DebugLoc Loc;
  /// Whether it is one part of a loop that the source has as a whole.
  bool IsPart = false;
  /// Whether it is an innermost loop that carries scalars, all of which LLVM's
  /// vectorizer knows how to reduce in lanes, or to pass from lane to lane.
  bool Reduces = false;
  /// Whether it is an innermost loop that keeps that vectorizer off: it calls
  /// a routine, has more accesses than are told apart, or has a stride that
  /// only the guard knows.
  bool StaysScalar = false;
  /// If the source has it and some loops around it as one, the divisions by
  /// which each iteration finds their counters.
  unsigned Divisions = 0;
  /// If it ends on data, its flag; see DataExits.h. If no counter ends it as
  /// well, its bounds are made up, and nothing depends on its iterator.
  std::optional<unsigned> Running;
  bool Endless = false;
  Pragmas Asked;
  /// In the model of JScop files, the number of its iterations that have run,
  /// on the iterators down to its own. Without it, that is the iterator.
  std::optional<isl::pw_aff> Count;
};

/// A condition under which the model equals the code.
struct Assumption {
  enum Kind { NonEmpty, Reachable, NoWrap, InBounds, Form };
  /// The value of Factor, which must not be negative, times Least.
  struct Term {
    Monomial Factor;
    isl::pw_aff Least;
  };
  Kind K;
  /// What is wrong when it fails, for users.
  std::string Reason;
  /// It fails for these parameters, ...
  std::optional<isl::set> Violated;
  /// ... or if the sum of these terms is defined and negative, ...
  llvm::SmallVector<Term, 2> Terms;
  /// ... or if this is not zero.
  Polynomial Zero;
};

/// The assumption that no number in an array, or else an invariant, is NaN or
/// above 2^Exponent in magnitude.
struct Magnitude {
  bool IsArray;
  unsigned Id;
  llvm::Type *Ty;
  int Exponent = 0;
};

class Scop {
public:
  explicit Scop(isl::ctx Ctx) : Context(isl::space::unit(Ctx).universe_set()) {}

  /// Holds whenever all assumptions do.
  isl::set Context;
  std::vector<Invariant> Invariants;
  /// The product of invariants that each isl parameter stands for.
  std::vector<Monomial> Parameters;
  std::vector<Array> Arrays;
  std::vector<Table> Tables;
  Prologue Ahead;
  std::vector<SourceLoop> Loops;
  /// In the order of the source.
  std::vector<Statement> Statements;
  std::vector<Assumption> Assumptions;
  std::vector<Magnitude> Magnitudes;
  /// Statements that are not run. The new version pays only if their values,
  /// which are truths about arrays in memory, hold at many points when it
  /// starts.
  std::vector<Statement> Probes;
  /// Whether its calls may set errno to different values, and so keep their
  /// order.
  bool OrdersErrno = false;
  /// Whether it is only there to be rid of its stages. If any stays whole, its
  /// nests do better by themselves.
  bool IsSpan = false;
  /// How long its loops typically are, if a profile says.
  std::optional<double> SeenSize;
  /// Whether some stage is now computed where it was read.
  bool HasInlined = false;
  llvm::DebugLoc Loc;

  isl::ctx ctx() const { return Context.ctx(); }

  /// Takes ownership of \p I, which is in no block, and detaches its operands.
  llvm::Instruction *adopt(llvm::Instruction *I);
  unsigned newStatementId() { return StatementIds++; }
  unsigned addTemporary(std::string Name, llvm::Type *Ty, unsigned Depth);
  /// An access to a temporary, or to its \p Cell, from a statement of \p Dims
  /// dimensions.
  Access temporaryAccess(unsigned ArrayId, unsigned Dims,
                         llvm::ArrayRef<isl::pw_aff> Cell = {}) const;
  /// Assumes that the parameters are not among \p Violated.
  void assumeForm(const isl::set &Violated, std::string Reason) {
    Assumptions.push_back({Assumption::Form, std::move(Reason),
                           Violated.coalesce().gist_params(Context)});
  }

  static std::string parameterName(unsigned Index);
  /// The product behind the isl parameter \p Name.
  const Monomial &parameter(llvm::StringRef Name) const;
  std::string nameOf(const Polynomial &P) const;

  unsigned stageOf(const Polynomial &P) const;
  unsigned stageOf(llvm::ArrayRef<std::string> ParameterNames) const;
  unsigned stageOf(const Assumption &A) const;

  /// Each flag that some operation has.
  llvm::FastMathFlags fastMathFlags() const;
  /// Whether those leave the bits of a result open, so that LLVM may give each
  /// variant others.
  bool hasOpenBits() const;

  /// How many loops the statements \p A and \p B share.
  unsigned commonDepth(unsigned A, unsigned B) const;
  /// The pairs of instances in which that of \p A runs before that of \p B,
  /// in one iteration of the outer \p Depth loops, which they must share.
  isl::map runsBefore(unsigned A, unsigned B, unsigned Depth = 0) const;

  void print(llvm::raw_ostream &OS) const;
  /// \p S as one line of C, with the given texts for its iterators.
  std::string sourceOf(const Statement &S,
                       llvm::ArrayRef<std::string> Iterators) const;
  /// The first broken invariant of the model, or nothing.
  std::string verify() const;

private:
  std::vector<std::shared_ptr<llvm::Instruction>> Operations;
  unsigned StatementIds = 0;
};

/// Whether \p S reads or writes \p ArrayId.
bool touches(const Statement &S, unsigned ArrayId);

/// Whether so many pairs of arrays may overlap that a test for each would be
/// slow to compile.
bool hasManyPairs(const Scop &S);
/// Whether the guard must sort rows and arrays by address, on the heap.
bool needsRowCheck(const Scop &S);

/// The iterators that the subscripts of \p A depend on, as bits.
unsigned iteratorsOf(const Access &A, unsigned Dims);

/// The operands of \p I that carry data: all but a call's callee.
unsigned dataOperands(const llvm::Instruction &I);

} // namespace polyloom

#endif
