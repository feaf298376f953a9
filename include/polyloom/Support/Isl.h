// Ownership and budgets for isl, and the calls that its C++ interface lacks.
//
// Every function here throws isl::exception on failure, as isl/cpp.h does.
// Copying a null isl object throws too, so members that may be absent are
// std::optional.

#ifndef POLYLOOM_SUPPORT_ISL_H
#define POLYLOOM_SUPPORT_ISL_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <isl/constraint.h>
#include <isl/cpp.h>

#include <optional>
#include <sstream>

#include "polyloom/Support/Failure.h"

namespace polyloom {

/// Owns an isl context and the operations that one function may spend in it.
/// It must outlive every object made in it.
class IslContext {
public:
  IslContext(uint64_t PerPhase, uint64_t PerFunction);
  ~IslContext();
  IslContext(const IslContext &) = delete;
  IslContext &operator=(const IslContext &) = delete;

  isl::ctx get() const { return Ctx; }

  /// Runs \p Work on the budget of one phase. Throws LimitExceeded, naming
  /// \p Phase, if that or the function's budget runs out, and Unsupported for a
  /// form that isl is known not to handle. Any other error of isl is a bug.
  /// Phases do not nest.
  template <typename Fn> auto phase(llvm::StringRef Phase, Fn Work) {
    begin(Phase);
    PhaseEnd End{*this};
    try {
      return Work();
    } catch (const isl::exception &E) {
      fail(Phase, E);
    }
  }

  /// Whether half of the function's budget is left. The rest is kept for the
  /// first plans of later nests.
  bool hasRoom() const { return Left > PerFunction / 2; }

private:
  struct PhaseEnd {
    IslContext &Owner;
    ~PhaseEnd() { Owner.end(); }
  };
  void begin(llvm::StringRef Phase);
  void end();
  bool hasSpent(uint64_t Operations);
  [[noreturn]] void fail(llvm::StringRef Phase, const isl::exception &E);

  isl_ctx *Ctx;
  uint64_t PerPhase, PerFunction, Left;
};

/// Counts a step of work outside isl against the current phase's budget, and
/// throws as isl does once that is spent.
void spend(isl::ctx Ctx);
/// The same for a glance at each of so many things.
void spendOnScan(isl::ctx Ctx, uint64_t Count);

/// The version of the isl that this library really calls.
llvm::StringRef islVersion();

template <typename T> std::string toString(const T &Object) {
  std::ostringstream OS;
  OS << Object;
  return OS.str();
}

/// \p V as an integer; throws unless it is one that fits.
int64_t toInt(const isl::val &V);
/// isl takes a number as a long, which has 32 bits on Windows. One that no
/// limit keeps below that goes through here.
isl::val toVal(isl::ctx Ctx, int64_t V);

/// The space of \p Dims anonymous dimensions, with a tuple name if not empty.
isl::space setSpace(isl::ctx Ctx, unsigned Dims, llvm::StringRef Name = "");
isl::aff constantOn(const isl::space &Space, int64_t Value);
isl::aff dimensionOn(const isl::space &Space, unsigned Dim);
isl::aff parameterOn(const isl::space &Space, const std::string &Name);

/// The points where \p F is at least zero, below zero, and zero.
isl::set whereNonNegative(const isl::pw_aff &F);
isl::set whereNegative(const isl::pw_aff &F);
isl::set whereZero(const isl::pw_aff &F);

isl::set withName(const isl::set &Set, llvm::StringRef Name);
/// Appends free dimensions to \p Set, or projects its last ones out, until it
/// has \p Dims. The result has no tuple name.
isl::set resized(const isl::set &Set, unsigned Dims);
/// \p F, which is defined on anonymous dimensions, on \p Dims of them.
isl::pw_aff resized(const isl::pw_aff &F, unsigned Dims);
/// \p Set without the constraints on \p Count dimensions from \p First on.
isl::set eliminated(const isl::set &Set, unsigned First, unsigned Count);
isl::set withoutDivisions(const isl::set &Set);
/// Whether \p Set divides a large multiple of a variable by a large number.
/// isl's numbers then grow without bound, which no budget counts.
bool hasSteepDivision(const isl::set &Set);

/// The relation from \p Domain to the anonymous tuple of \p Values.
isl::map relationOf(const isl::set &Domain, llvm::ArrayRef<isl::pw_aff> Values);
/// The function from \p Space to the anonymous tuple of \p Values.
isl::multi_aff tupleOf(const isl::space &Space,
                       llvm::ArrayRef<isl::aff> Values);
/// The pairs of \p Map that agree in their first \p Count dimensions.
isl::map equated(const isl::map &Map, unsigned Count);

/// The least and greatest value of dimension \p Dim, by parameter values.
isl::pw_aff lowestOf(const isl::set &Set, unsigned Dim);
isl::pw_aff highestOf(const isl::set &Set, unsigned Dim);

/// The least value of \p F on \p Set for any parameters, if there is one.
std::optional<int64_t> minimumOn(const isl::set &Set, const isl::aff &F);
/// The least and the greatest whole part of \p F on \p Set for any parameters.
/// They may be infinite.
std::pair<isl::val, isl::val> rangeOn(const isl::set &Set, isl::pw_aff F);

struct Piece {
  isl::set Where;
  isl::aff Value;
};
llvm::SmallVector<Piece, 2> piecesOf(const isl::pw_aff &F);
llvm::SmallVector<isl::basic_set, 2> disjunctsOf(const isl::set &Set);

/// `Value == 0` or `Value >= 0`.
struct Constraint {
  isl::aff Value;
  bool IsEquality;
};
/// The constraints of \p Set, all of whose divisions must be known.
llvm::SmallVector<Constraint, 8> constraintsOf(const isl::basic_set &Set);

int64_t coefficientOf(const isl::aff &F, isl_dim_type Type, unsigned Position);
unsigned countOf(const isl::aff &F, isl_dim_type Type);
bool involves(const isl::pw_aff &F, unsigned Dim);
bool involves(const isl::set &Set, unsigned Dim);
/// Whether \p Dim occurs inside one of the integer divisions of \p F.
bool dividesBy(const isl::aff &F, unsigned Dim);

/// The names of the parameters that occur in a constraint or value.
llvm::SmallVector<std::string> parametersOf(const isl::set &Set);
llvm::SmallVector<std::string> parametersOf(const isl::pw_aff &F);

} // namespace polyloom

#endif
