#include "polyloom/Support/Isl.h"

#include "IslMeter.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/TimeProfiler.h"

#include <isl/mat.h>
#include <isl/options.h>
#include <isl/version.h>

using namespace llvm;

namespace polyloom {

constexpr const char *NotAnInt64 = "number out of range";

IslContext::IslContext(uint64_t PerPhase, uint64_t PerFunction)
    : Ctx(isl_ctx_alloc()), PerPhase(PerPhase), PerFunction(PerFunction),
      Left(PerFunction) {
  isl_options_set_on_error(Ctx, ISL_ON_ERROR_CONTINUE);
}

IslContext::~IslContext() { isl_ctx_free(Ctx); }

void IslContext::begin(StringRef Phase) {
  if (Left == 0)
    throw LimitExceeded{"the function's budget ran out before " + Phase.str(),
                        "function-budget"};
  isl_ctx_reset_error(Ctx);
  isl_ctx_reset_operations(Ctx);
  isl_ctx_set_max_operations(Ctx, std::min(PerPhase, Left));
  startMetering(Ctx, std::min(PerPhase, Left));
  timeTraceProfilerBegin("Polyloom", Phase);
}

/// isl does not tell its count, but an allocation fails once it is reached.
bool IslContext::hasSpent(uint64_t Operations) {
  if (meteredOperations() >= Operations)
    return true;
  isl_ctx_set_max_operations(Ctx, Operations);
  isl_val *Probe = isl_val_zero(Ctx);
  bool Spent = !Probe;
  isl_val_free(Probe);
  return Spent;
}

void IslContext::end() {
  timeTraceProfilerEnd();
  uint64_t Low = 0, High = std::min(PerPhase, Left);
  while (High - Low > 256) {
    uint64_t Middle = Low + (High - Low) / 2;
    (hasSpent(Middle) ? Low : High) = Middle;
  }
  Left -= High;
  stopMetering();
  isl_ctx_set_max_operations(Ctx, 0);
  isl_ctx_reset_error(Ctx);
}

/// Whether isl's \p Message is about the shape of a set or a function, which a
/// caller cannot tell beforehand for less than the call costs.
static bool isExpectedForm(StringRef Message) {
  return any_of(ArrayRef<StringRef>{"unbounded", "unknown divs",
                                    "existentially", "not supported",
                                    "cannot handle", "unable to carry",
                                    NotAnInt64},
                [&](StringRef Words) { return Message.contains(Words); });
}

void IslContext::fail(StringRef Phase, const isl::exception &E) {
  // After a call of the C interface, the exception only tells of a null result.
  const char *Cause = isl_ctx_last_error_msg(Ctx);
  std::string Message = Cause ? Cause : E.what();
  if (!hasSpent(std::min(PerPhase, Left))) {
    if (!isExpectedForm(Message))
      bug("isl failed during " + Phase + ": " + Message);
    throw Unsupported(Phase.str() + " met a form that isl does not handle (" +
                      Message + ")");
  }
  if (Left < PerPhase)
    throw LimitExceeded{"the function's budget ran out during " + Phase.str(),
                        "function-budget"};
  throw LimitExceeded{Phase.str() + " needs more than " +
                          std::to_string(PerPhase) + " operations",
                      "budget"};
}

void spend(isl::ctx Ctx) { isl::val::zero(Ctx); }

void spendOnScan(isl::ctx Ctx, uint64_t Count) {
  constexpr uint64_t GlancesPerStep = 32;
  for (; Count >= GlancesPerStep; Count -= GlancesPerStep)
    spend(Ctx);
}

StringRef islVersion() { return StringRef(isl_version()).trim(); }

static unsigned checked(int Result) {
  if (Result < 0)
    throw isl::exception("query failed");
  return Result;
}

int64_t toInt(const isl::val &V) {
  if (!V.is_int() || V.abs().gt(toVal(V.ctx(), INT64_MAX / 2)))
    throw isl::exception(NotAnInt64);
  int64_t Size = 0;
  isl_val_get_abs_num_chunks(V.get(), sizeof Size, &Size);
  return V.is_neg() ? -Size : Size;
}

isl::val toVal(isl::ctx Ctx, int64_t V) {
  uint64_t Size = V < 0 ? -uint64_t(V) : V;
  isl_val *Whole = isl_val_int_from_chunks(Ctx.get(), 1, sizeof Size, &Size);
  if (!Whole)
    isl::exception::throw_last_error(Ctx);
  return isl::manage(V < 0 ? isl_val_neg(Whole) : Whole);
}

isl::space setSpace(isl::ctx Ctx, unsigned Dims, StringRef Name) {
  isl::space Space = isl::manage(isl_space_set_alloc(Ctx.get(), 0, Dims));
  if (Name.empty())
    return Space;
  return isl::manage(isl_space_set_tuple_name(Space.release(), isl_dim_set,
                                              Name.str().c_str()));
}

isl::aff constantOn(const isl::space &Space, int64_t Value) {
  return Space.zero_aff_on_domain().add_constant(toVal(Space.ctx(), Value));
}

isl::aff dimensionOn(const isl::space &Space, unsigned Dim) {
  return isl::manage(isl_aff_var_on_domain(
      isl_local_space_from_space(Space.copy()), isl_dim_set, Dim));
}

isl::aff parameterOn(const isl::space &Space, const std::string &Name) {
  return Space.add_param(Name).param_aff_on_domain(Name);
}

isl::set whereNonNegative(const isl::pw_aff &F) {
  return isl::manage(isl_pw_aff_nonneg_set(F.copy()));
}

isl::set whereNegative(const isl::pw_aff &F) {
  return whereNonNegative(F.neg().add_constant(-1));
}

isl::set whereZero(const isl::pw_aff &F) {
  return isl::manage(isl_pw_aff_zero_set(F.copy()));
}

isl::set withName(const isl::set &Set, StringRef Name) {
  return isl::manage(isl_set_set_tuple_name(Set.copy(), Name.str().c_str()));
}

isl::set resized(const isl::set &Set, unsigned Dims) {
  unsigned Has = Set.tuple_dim();
  isl_set *Result = isl_set_reset_tuple_id(Set.copy());
  if (Has < Dims)
    return isl::manage(isl_set_add_dims(Result, isl_dim_set, Dims - Has));
  return isl::manage(
      isl_set_project_out(Result, isl_dim_set, Dims, Has - Dims));
}

isl::pw_aff resized(const isl::pw_aff &F, unsigned Dims) {
  unsigned Has = checked(isl_pw_aff_dim(F.get(), isl_dim_in));
  if (Has <= Dims)
    return isl::manage(isl_pw_aff_add_dims(F.copy(), isl_dim_in, Dims - Has));
  return isl::manage(
      isl_pw_aff_drop_dims(F.copy(), isl_dim_in, Dims, Has - Dims));
}

isl::set eliminated(const isl::set &Set, unsigned First, unsigned Count) {
  isl_set *Fewer = isl_set_project_out(Set.copy(), isl_dim_set, First, Count);
  return isl::manage(isl_set_insert_dims(Fewer, isl_dim_set, First, Count));
}

isl::set withoutDivisions(const isl::set &Set) {
  return isl::manage(isl_set_remove_divs(Set.copy()));
}

isl::map relationOf(const isl::set &Domain, ArrayRef<isl::pw_aff> Values) {
  isl_map *Result = isl_map_from_domain(Domain.copy());
  for (const isl::pw_aff &Value : Values)
    Result =
        isl_map_flat_range_product(Result, isl_map_from_pw_aff(Value.copy()));
  return isl::manage(Result);
}

isl::multi_aff tupleOf(const isl::space &Space, ArrayRef<isl::aff> Values) {
  isl_multi_aff *Result =
      isl_multi_aff_zero(isl_space_from_domain(Space.copy()));
  for (const isl::aff &Value : Values)
    Result = isl_multi_aff_flat_range_product(
        Result, isl_multi_aff_from_aff(Value.copy()));
  return isl::manage(Result);
}

isl::map equated(const isl::map &Map, unsigned Count) {
  isl_map *Result = Map.copy();
  for (unsigned Dim = 0; Dim < Count; ++Dim)
    Result = isl_map_equate(Result, isl_dim_in, Dim, isl_dim_out, Dim);
  return isl::manage(Result);
}

bool hasSteepDivision(const isl::set &Set) {
  constexpr int64_t Large = 32;
  for (const isl::basic_set &Part : disjunctsOf(Set)) {
    unsigned Divisions = checked(isl_basic_set_dim(Part.get(), isl_dim_div));
    std::unique_ptr<isl_mat, decltype(&isl_mat_free)> Rows(
        isl_basic_set_inequalities_matrix(Part.get(), isl_dim_div, isl_dim_set,
                                          isl_dim_param, isl_dim_cst),
        isl_mat_free);
    auto HasLarge = [&](unsigned Row, unsigned First, unsigned End) {
      return any_of(seq(First, End), [&](unsigned Column) {
        return isl::manage(
                   isl_mat_get_element_val(Rows.get(), int(Row), int(Column)))
            .abs()
            .gt(Large);
      });
    };
    for (unsigned Row : seq(checked(isl_mat_rows(Rows.get()))))
      if (HasLarge(Row, 0, Divisions) &&
          HasLarge(Row, Divisions, checked(isl_mat_cols(Rows.get())) - 1))
        return true;
  }
  return false;
}

isl::pw_aff lowestOf(const isl::set &Set, unsigned Dim) {
  return isl::manage(isl_set_dim_min(Set.copy(), Dim));
}

isl::pw_aff highestOf(const isl::set &Set, unsigned Dim) {
  return isl::manage(isl_set_dim_max(Set.copy(), Dim));
}

std::optional<int64_t> minimumOn(const isl::set &Set, const isl::aff &F) {
  isl::val Least = Set.min_val(F);
  if (!Least.is_int())
    return std::nullopt;
  return toInt(Least);
}

std::pair<isl::val, isl::val> rangeOn(const isl::set &Set, isl::pw_aff F) {
  if (!F.isa_aff() || !piecesOf(F)[0].Value.is_cst())
    F = F.intersect_domain(Set);
  // isl takes no fraction here, even if it is whole wherever it is defined.
  F = F.floor();
  return {F.min_val(), F.max_val()};
}

SmallVector<Piece, 2> piecesOf(const isl::pw_aff &F) {
  SmallVector<Piece, 2> Pieces;
  F.foreach_piece([&](const isl::set &Where, const isl::multi_aff &Value) {
    Pieces.push_back({Where, Value.at(0)});
  });
  return Pieces;
}

SmallVector<isl::basic_set, 2> disjunctsOf(const isl::set &Set) {
  SmallVector<isl::basic_set, 2> Disjuncts;
  Set.foreach_basic_set(
      [&](const isl::basic_set &Part) { Disjuncts.push_back(Part); });
  return Disjuncts;
}

SmallVector<Constraint, 8> constraintsOf(const isl::basic_set &Set) {
  std::unique_ptr<isl_constraint_list, decltype(&isl_constraint_list_free)>
      List(isl_basic_set_get_constraint_list(Set.get()),
           isl_constraint_list_free);
  SmallVector<Constraint, 8> Constraints;
  for (unsigned I = 0, E = checked(isl_constraint_list_size(List.get())); I < E;
       ++I) {
    isl_constraint *C = isl_constraint_list_get_at(List.get(), I);
    isl_aff *Value = isl_constraint_get_aff(C);
    bool IsEquality = isl_constraint_is_equality(C) == isl_bool_true;
    isl_constraint_free(C);
    Constraints.push_back({isl::manage(Value), IsEquality});
  }
  return Constraints;
}

int64_t coefficientOf(const isl::aff &F, isl_dim_type Type, unsigned Position) {
  return toInt(
      isl::manage(isl_aff_get_coefficient_val(F.get(), Type, Position)));
}

unsigned countOf(const isl::aff &F, isl_dim_type Type) {
  return checked(isl_aff_dim(F.get(), Type));
}

bool involves(const isl::pw_aff &F, unsigned Dim) {
  return checked(isl_pw_aff_involves_dims(F.get(), isl_dim_in, Dim, 1));
}

bool involves(const isl::set &Set, unsigned Dim) {
  return checked(isl_set_involves_dims(Set.get(), isl_dim_set, Dim, 1));
}

bool dividesBy(const isl::aff &F, unsigned Dim) {
  return involves(
      isl::manage(isl_aff_set_coefficient_si(F.copy(), isl_dim_in, Dim, 0)),
      Dim);
}

SmallVector<std::string> parametersOf(const isl::set &Set) {
  SmallVector<std::string> Names;
  for (unsigned I = 0, E = checked(isl_set_dim(Set.get(), isl_dim_param));
       I < E; ++I)
    if (checked(isl_set_involves_dims(Set.get(), isl_dim_param, I, 1)))
      Names.push_back(isl_set_get_dim_name(Set.get(), isl_dim_param, I));
  return Names;
}

SmallVector<std::string> parametersOf(const isl::pw_aff &F) {
  SmallVector<std::string> Names;
  for (unsigned I = 0, E = checked(isl_pw_aff_dim(F.get(), isl_dim_param));
       I < E; ++I)
    if (checked(isl_pw_aff_involves_dims(F.get(), isl_dim_param, I, 1)))
      Names.push_back(isl_pw_aff_get_dim_name(F.get(), isl_dim_param, I));
  return Names;
}

} // namespace polyloom
