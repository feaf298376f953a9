// A loop that was unrolled or blocked by hand has several copies of each
// statement, for adjacent rows or elements. Rolled up, it has one of each and
// as many times the iterations, and the search can choose its own blocks.

#include "Steps.h"
#include "polyloom/Model/AnyZero.h"
#include "polyloom/Model/Dependences.h"

#include "llvm/ADT/Sequence.h"

#include <map>
#include <numeric>

using namespace llvm;

namespace polyloom {

namespace {

/// An attempt, on a copy of the Scop, to take the body of one loop for so many
/// copies: the iteration i of copy c becomes the iteration Count * i + c.
class Roller {
public:
  /// The loop is number \p Dim of the statements from \p First to \p End.
  Roller(const Scop &S, unsigned First, unsigned End, unsigned Dim,
         unsigned Count)
      : New(S), First(First), End(End), Dim(Dim), Count(Count) {}

  /// Makes the change in \p S, if it can and no dependence is reversed.
  bool run(Scop &S);

private:
  /// From the temporaries of one copy to those of the next.
  using Renaming = std::map<unsigned, unsigned>;

  bool isPrivate(unsigned ArrayId) const {
    return New.Arrays[ArrayId].Depth > Dim;
  }
  void flatten(unsigned ArrayId);
  std::optional<int64_t> stepOf(const isl::pw_aff &F) const;
  bool refine(isl::pw_aff &F) const;
  bool follows(const isl::pw_aff &F, const isl::pw_aff &G) const;
  bool follows(const Access &A, const Access &B);
  bool follows(const Statement &A, unsigned X, const Statement &B, unsigned Y);
  bool follows(const Statement &A, const Statement &B);
  bool moves(const Statement &Stmt) const;
  bool linkCopies();
  bool numberCopies();
  isl::aff multipleOf(const isl::aff &Bound, int64_t Divisor);
  std::optional<isl::set> rolled(const isl::set &Domain);
  bool roll(Statement &Stmt);
  bool keepsOrder(const Scop &S) const;

  Scop New;
  unsigned First, End, Dim, Count;
  Renaming Temporaries;
  /// The next copy of each statement. One that all copies share is its own.
  std::map<unsigned, unsigned> Next;
  /// For each statement, its first copy and the number of its own.
  std::map<unsigned, std::pair<unsigned, unsigned>> Places;
  /// The statement being matched, and the pairs of its nodes that do match.
  const Statement *Matched = nullptr;
  DenseSet<std::pair<unsigned, unsigned>> Alike;
};

} // namespace

/// Joins the last two dimensions, if the copies look like the fields of a row.
void Roller::flatten(unsigned ArrayId) {
  Array &A = New.Arrays[ArrayId];
  size_t Last = A.Strides.size() - 1;
  if (A.Indirect || A.Strides.size() < A.firstStrided() + 2)
    return;
  std::optional<int64_t> Row = A.Strides[Last - 1].asConstant();
  int64_t Cell = A.Strides[Last].coefficient({});
  if (!Row || *Row <= 0 || *Row % Cell)
    return;
  int64_t Length = *Row / Cell;
  auto Join = [&](const isl::pw_aff &Outer, const isl::pw_aff &Inner) {
    return Outer.scale(Length).add(Inner);
  };
  for (Statement &Stmt : New.Statements)
    for (Access &Use : Stmt.accesses())
      if (Use.ArrayId == ArrayId) {
        isl::pw_aff Inner = Use.Subscripts.pop_back_val();
        Use.Subscripts.back() = Join(Use.Subscripts.back(), Inner);
      }
  Range Inner = A.Extent.pop_back_val(), &Outer = A.Extent.back();
  Outer = {Join(Outer.Low, Inner.Low), Join(Outer.High, Inner.High)};
  A.Strides.erase(A.Strides.begin() + Last - 1);
}

/// By how much \p F grows from copy to copy, if its step can be so divided.
std::optional<int64_t> Roller::stepOf(const isl::pw_aff &F) const {
  std::optional<int64_t> Step;
  for (const Piece &P : piecesOf(F)) {
    if (involves(P.Where, Dim) || dividesBy(P.Value, Dim))
      return std::nullopt;
    int64_t Whole = coefficientOf(P.Value, isl_dim_in, Dim);
    if (Whole != Step.value_or(Whole / Count) * Count)
      return std::nullopt;
    Step = Whole / Count;
  }
  return Step;
}

/// Puts \p F of the first copy on the new iterators.
bool Roller::refine(isl::pw_aff &F) const {
  std::optional<int64_t> Step = stepOf(F);
  if (Step)
    F = F.sub(dimensionOn(F.domain().space(), Dim)
                  .scale(toVal(F.ctx(), *Step * (Count - 1))));
  return Step.has_value();
}

bool Roller::follows(const isl::pw_aff &F, const isl::pw_aff &G) const {
  std::optional<int64_t> Step = stepOf(F);
  if (!Step)
    return false;
  isl::pw_aff Gap = G.sub(F).add_constant(-*Step);
  if (Gap.isa_aff() && Gap.as_aff().is_cst())
    return Gap.as_aff().constant_val().is_zero();
  return Matched->Domain.intersect_params(New.Context)
      .is_subset(whereZero(Gap));
}

bool Roller::follows(const Access &A, const Access &B) {
  const Array &X = New.Arrays[A.ArrayId], &Y = New.Arrays[B.ArrayId];
  if (A.Ty != B.Ty || A.Cells != B.Cells || A.Address || B.Address)
    return false;
  if (isPrivate(A.ArrayId))
    return X.Depth == Y.Depth && X.Extent.empty() && Y.Extent.empty() &&
           Temporaries.try_emplace(A.ArrayId, B.ArrayId).first->second ==
               B.ArrayId;
  return A.ArrayId == B.ArrayId &&
         all_of(zip(A.Subscripts, B.Subscripts), [&](auto Pair) {
           return follows(std::get<0>(Pair), std::get<1>(Pair));
         });
}

bool Roller::follows(const Statement &A, unsigned X, const Statement &B,
                     unsigned Y) {
  const Node &M = A.Nodes[X], &N = B.Nodes[Y];
  spendOnScan(New.ctx(), 1);
  if (Alike.contains({X, Y}))
    return true;
  if (M.K != N.K || M.Ty != N.Ty || M.Operands.size() != N.Operands.size() ||
      (M.K == Node::Fixed && M.Id != N.Id) ||
      (M.K == Node::Index && !follows(*M.Affine, *N.Affine)) ||
      (M.K == Node::Test &&
       (involves(*M.Set, Dim) || !M.Set->is_equal(*N.Set))) ||
      (M.K == Node::Read && !follows(A.Reads[M.Id], B.Reads[N.Id])) ||
      (M.K == Node::Op && (!M.Operation->isIdenticalTo(N.Operation) ||
                           M.Operation->getMetadata(AnyZeroMark) !=
                               N.Operation->getMetadata(AnyZeroMark))))
    return false;
  auto Operands = [&](ArrayRef<unsigned> Theirs) {
    return all_of(zip(M.Operands, Theirs), [&](auto Pair) {
      return follows(A, std::get<0>(Pair), B, std::get<1>(Pair));
    });
  };
  // LLVM orders the operands of each sum and product as it likes.
  bool Commutes = M.K == Node::Op && isa<BinaryOperator>(M.Operation) &&
                  M.Operation->isCommutative();
  Renaming Before = Commutes ? Temporaries : Renaming();
  if (!Operands(N.Operands)) {
    if (!Commutes)
      return false;
    if (Temporaries != Before)
      Alike.clear();
    Temporaries = Before;
    if (!Operands({N.Operands[1], N.Operands[0]}))
      return false;
  }
  Alike.insert({X, Y});
  return true;
}

/// Whether \p B is the copy after \p A. If so, their temporaries are paired.
bool Roller::follows(const Statement &A, const Statement &B) {
  // This spares isl most pairs of a long body.
  auto IsShared = [&](const Access &Use) {
    return isPrivate(Use.ArrayId) || touches(B, Use.ArrayId);
  };
  if (A.Loops != B.Loops || A.Guard.has_value() != B.Guard.has_value() ||
      !all_of(A.accesses(), IsShared))
    return false;
  Renaming Before = Temporaries;
  Matched = &A;
  Alike.clear();
  if (follows(A.Write, B.Write) && follows(A, A.Value, B, B.Value) &&
      (!A.Guard || follows(A, *A.Guard, B, *B.Guard)) &&
      A.Domain.is_equal(B.Domain))
    return true;
  Temporaries = Before;
  return false;
}

/// Whether \p Stmt itself shows which copy it is.
bool Roller::moves(const Statement &Stmt) const {
  return any_of(Stmt.accesses(),
                [&](const Access &A) {
                  return !isPrivate(A.ArrayId) &&
                         iteratorsOf(A, Stmt.depth()) >> Dim & 1;
                }) ||
         any_of(Stmt.Nodes, [&](const Node &N) {
           return N.Affine && involves(*N.Affine, Dim);
         });
}

/// Fills Next. Statements that do not move are known by their temporaries.
bool Roller::linkCopies() {
  DenseSet<unsigned> Followers, Tried;
  for (bool Again = true; std::exchange(Again, false);)
    for (unsigned From : seq(First, End)) {
      const Statement &Stmt = New.Statements[From];
      if (Tried.contains(From) ||
          (!Temporaries.count(Stmt.Write.ArrayId) && !moves(Stmt)))
        continue;
      Again = Tried.insert(From).second;
      for (unsigned To : seq(First, End))
        if (!Followers.contains(To) && follows(Stmt, New.Statements[To])) {
          Followers.insert(Next[From] = To);
          break;
        }
      // Only the last copy has none after it.
      if ((Tried.size() - Next.size()) * Count > End - First)
        return false;
    }
  for (unsigned Start : seq(First, End)) {
    if (auto Link = Next.find(Start);
        Link != Next.end() && Link->second == Start)
      Places[Start] = {Start, 0};
    if (Followers.contains(Start))
      continue;
    for (unsigned Copy = 0, At = Start; Copy < Count; ++Copy) {
      Places[At] = {Start, Copy};
      if (Next.count(At) != (Copy + 1 < Count))
        return false;
      if (Copy + 1 < Count)
        At = Next[At];
    }
  }
  return Places.size() == End - First;
}

/// Checks that each temporary belongs to one copy, or else is computed from
/// what the loop leaves alone, so that each copy may compute it again.
bool Roller::numberCopies() {
  auto IsShared = [&](unsigned Id) {
    auto Found = Temporaries.find(Id);
    return Found != Temporaries.end() && Found->second == Id;
  };
  std::map<unsigned, unsigned> Owners;
  for (auto [Index, Place] : Places) {
    const Statement &Stmt = New.Statements[Index];
    bool Shared = Next.count(Index) && Next[Index] == Index;
    if (Shared != IsShared(Stmt.Write.ArrayId) || (Shared && Stmt.setsErrno()))
      return false;
    for (const Access &A : Stmt.accesses())
      if (!IsShared(A.ArrayId) &&
          (isPrivate(A.ArrayId)
               ? Owners.try_emplace(A.ArrayId, Place.second).first->second !=
                     Place.second
               : Shared && New.Arrays[A.ArrayId].Written))
        return false;
  }
  DenseSet<unsigned> Images;
  return all_of(make_second_range(Temporaries),
                [&](unsigned Id) { return Images.insert(Id).second; });
}

/// Count * floor(Bound / Divisor), for a bound without iterators. It becomes a
/// parameter of its own, which keeps the division away from the search.
isl::aff Roller::multipleOf(const isl::aff &Bound, int64_t Divisor) {
  isl::space Space = Bound.domain().space();
  Polynomial Dividend = toInt(Bound.constant_val());
  for (unsigned P : seq(countOf(Bound, isl_dim_param)))
    Dividend += Polynomial::term(
        New.parameter(isl_aff_get_dim_name(Bound.get(), isl_dim_param, P)),
        coefficientOf(Bound, isl_dim_param, P));
  if (std::optional<int64_t> Known = Dividend.asConstant())
    return constantOn(Space, Count * divideFloorSigned(*Known, Divisor));
  auto Define = [&](const Polynomial &P, int64_t By, const std::string &Name) {
    auto Old = find_if(New.Invariants, [&](const Invariant &I) {
      return I.K == Invariant::Sum && I.Operands.empty() && I.Poly == P &&
             I.Divisor == By;
    });
    if (Old != New.Invariants.end())
      return unsigned(Old - New.Invariants.begin());
    Invariant Sum{Invariant::Sum,
                  Type::getInt64Ty(New.Invariants[0].Ty->getContext())};
    Sum.Poly = P;
    Sum.Divisor = By;
    Sum.Stage = New.stageOf(P);
    Sum.Name = "(" + Name + ")";
    New.Invariants.push_back(Sum);
    return unsigned(New.Invariants.size() - 1);
  };
  // One more makes it the length of the loop.
  Polynomial Length =
      Polynomial::atom(Define(Dividend + Divisor, Divisor,
                              "(" + New.nameOf(Dividend + Divisor) + ") / " +
                                  std::to_string(Divisor))) *
      Count;
  Monomial Id = {Define(Length, 1, New.nameOf(Length))};
  size_t Index = find(New.Parameters, Id) - New.Parameters.begin();
  if (Index == New.Parameters.size())
    New.Parameters.push_back(Id);
  isl::aff Result = parameterOn(Space, Scop::parameterName(Index))
                        .add_constant(-int64_t(Count));
  isl::pw_aff Slack = isl::pw_aff(Bound.scale(Count))
                          .sub(Result.scale(toVal(Result.ctx(), Divisor)));
  New.Context = New.Context.intersect(
      whereNonNegative(Slack)
          .intersect(whereNonNegative(Slack.neg().add_constant(
              toVal(Slack.ctx(), Count * (Divisor - 1)))))
          .params());
  return Result;
}

/// The iterations of all copies of a statement with this domain.
std::optional<isl::set> Roller::rolled(const isl::set &Domain) {
  isl::space Space = setSpace(New.ctx(), Domain.tuple_dim());
  isl::set Result = isl::set::empty(Space);
  isl::set Known = isl::manage(isl_set_compute_divs(Domain.copy()));
  for (const isl::basic_set &Part : disjunctsOf(Known)) {
    isl::set All = Space.universe_set();
    for (const Constraint &C : constraintsOf(Part)) {
      if (!involves(isl::pw_aff(C.Value), Dim)) {
        All = All.intersect(C.IsEquality ? whereZero(C.Value)
                                         : whereNonNegative(C.Value));
        continue;
      }
      if (C.IsEquality ||
          any_of(seq(countOf(C.Value, isl_dim_div)), [&](unsigned Div) {
            return coefficientOf(C.Value, isl_dim_div, Div);
          }))
        return std::nullopt;
      // Step * i + Others + Rest >= 0, where Others has the other iterators.
      int64_t Step = coefficientOf(C.Value, isl_dim_in, Dim);
      isl::space Own = C.Value.domain().space();
      isl::aff Rest = C.Value, Others = constantOn(Own, 0);
      for (unsigned D : seq(Domain.tuple_dim())) {
        int64_t Factor = coefficientOf(C.Value, isl_dim_in, D);
        if (Factor % Step)
          return std::nullopt;
        Rest = Rest.sub(dimensionOn(Own, D).scale(toVal(Own.ctx(), Factor)));
        Others = Others.add(dimensionOn(Own, D).scale(toVal(
            Own.ctx(), Factor / std::abs(Step) * (D == Dim ? 1 : Count))));
      }
      isl::aff Bound = std::abs(Step) == 1 ? Rest.scale(Count)
                                           : multipleOf(Rest, std::abs(Step));
      All = All.intersect(
          whereNonNegative(isl::pw_aff(Others).add(Bound).add_constant(
              Step < 0 ? Count - 1 : 0)));
    }
    Result = Result.unite(All);
  }
  return Result.coalesce();
}

/// Makes the first copy \p Stmt stand for all.
bool Roller::roll(Statement &Stmt) {
  std::optional<isl::set> Domain = rolled(Stmt.Domain);
  if (!Domain)
    return false;
  Stmt.Domain = *Domain;
  for (Node &N : Stmt.Nodes)
    if (N.Affine && !refine(*N.Affine))
      return false;
  for (Access &A : Stmt.accesses()) {
    if (isPrivate(A.ArrayId))
      continue;
    for (isl::pw_aff &Subscript : A.Subscripts)
      if (!refine(Subscript))
        return false;
    for (unsigned Index : seq(First, End))
      for (const Access &Other : New.Statements[Index].accesses())
        if (Other.ArrayId == A.ArrayId)
          A.Alignment = std::min(A.Alignment, Other.Alignment);
  }
  return true;
}

bool Roller::keepsOrder(const Scop &S) const {
  auto MoveOf = [&](unsigned Index) {
    isl::space Space = setSpace(S.ctx(), S.Statements[Index].depth());
    isl::aff Rolled = dimensionOn(Space, Dim)
                          .scale(Count)
                          .add_constant(Places.at(Index).second);
    return isl::multi_aff::identity_on_domain(Space)
        .set_at(int(Dim), Rolled)
        .as_map();
  };
  auto IsShared = [&](unsigned Index) {
    return Next.count(Index) && Next.at(Index) == Index;
  };
  for (const Dependence &D : computeDependences(S)) {
    if (D.Commutes || !Places.count(D.Source) || !Places.count(D.Sink))
      continue;
    // Each copy has its own run of a shared statement.
    isl::map Pairs = D.Pairs;
    if (!IsShared(D.Source) && !IsShared(D.Sink))
      Pairs = Pairs.apply_domain(MoveOf(D.Source)).apply_range(MoveOf(D.Sink));
    if (!Pairs.is_subset(
            S.runsBefore(Places.at(D.Source).first, Places.at(D.Sink).first)))
      return false;
  }
  return true;
}

bool Roller::run(Scop &S) {
  for (unsigned Index : seq(First, End))
    for (const Access &A : New.Statements[Index].accesses())
      if (New.Arrays[A.ArrayId].K != Array::Temporary &&
          A.Subscripts.size() > 1 && !stepOf(A.Subscripts.end()[-2]))
        flatten(A.ArrayId);
  if (!linkCopies() || !numberCopies())
    return false;
  auto IsLater = [&](unsigned Index) {
    return Places.count(Index) && Places[Index].second;
  };
  for (unsigned Index : seq(First, End))
    if (!IsLater(Index) && !roll(New.Statements[Index]))
      return false;
  if (!keepsOrder(S))
    return false;
  for (unsigned Index : reverse(seq(First, End)))
    if (IsLater(Index))
      New.Statements.erase(New.Statements.begin() + Index);
  unsigned Loop = S.Statements[First].Loops[Dim];
  New.Loops[Loop].Name = "i" + std::to_string(Loop);
  S = std::move(New);
  return true;
}

/// A multiple of the number of copies in \p Body: they store equally often to
/// each array in each loop.
static unsigned storesIn(const Scop &S, ArrayRef<Statement> Body) {
  std::map<std::pair<unsigned, unsigned>, unsigned> Stores;
  for (const Statement &Stmt : Body)
    if (S.Arrays[Stmt.Write.ArrayId].isLiveIn())
      ++Stores[{Stmt.Write.ArrayId, Stmt.Loops.back()}];
  unsigned Common = 0;
  for (unsigned Each : make_second_range(Stores))
    Common = std::gcd(Common, Each);
  return Common;
}

bool rerollLoops(Scop &S) {
  bool Changed = false;
  for (unsigned First = 0; First < S.Statements.size(); ++First)
    for (unsigned Dim = First ? S.commonDepth(First - 1, First) : 0;
         Dim < S.Statements[First].depth(); ++Dim) {
      unsigned End = First;
      while (End < S.Statements.size() && S.commonDepth(First, End) > Dim)
        ++End;
      unsigned Stores =
          storesIn(S, ArrayRef(S.Statements).slice(First, End - First));
      for (unsigned Count = Stores; Count > 1; --Count)
        if (Stores % Count == 0 && Roller(S, First, End, Dim, Count).run(S)) {
          Changed = true;
          break;
        }
    }
  return Changed;
}

} // namespace polyloom
