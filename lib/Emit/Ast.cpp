#include "AstBuilder.h"

#include "llvm/Support/SaveAndRestore.h"

#include <isl/ast.h>

#include "polyloom/Model/LongBodies.h"
#include "polyloom/Plan/BodyPlan.h"

using namespace llvm;

namespace polyloom {

static std::string nameOf(size_t Index) { return "N" + std::to_string(Index); }
static unsigned indexOf(const isl::id &Id) {
  return std::stoul(Id.name().substr(1));
}

/// \p Set for any values of the iterators in \p Dims, which are then zero.
static isl::set collapsed(isl::set Set, unsigned Dims) {
  for (unsigned Dim = 0; Dim < Set.tuple_dim(); ++Dim)
    if (Dims >> Dim & 1)
      Set = eliminated(Set, Dim, 1)
                .intersect(whereZero(dimensionOn(Set.space(), Dim)));
  return Set.coalesce();
}

isl::set AstBuilder::instancesOf(const ScheduleNode &Leaf,
                                 size_t Levels) const {
  isl::set Points = Leaf.instancesIn(S);
  for (auto [Level, A] : enumerate(ArrayRef(Axes).take_front(Levels)))
    if (!is_contained(InBox, A))
      Points = inStep(Points, Leaf.Stmt, *A, Level);
  return Box ? inBox(Points, Leaf.Stmt, *Box) : Points;
}

const Statement &AstBuilder::statementOf(const ScheduleNode &Leaf) const {
  auto Found = Reducing.find(Leaf.Stmt);
  return Found == Reducing.end() ? S.Statements[Leaf.Stmt] : Found->second;
}

AstBuilder::MaybeLowered AstBuilder::sequence(const MaybeLowered &A,
                                              const MaybeLowered &B) {
  if (!A || !B)
    return A ? A : B;
  Lowered Both{
      isl::manage(isl_schedule_sequence(A->Tree.copy(), B->Tree.copy())),
      A->Calls};
  Both.Calls.append(B->Calls);
  return Both;
}

/// The first lanes for which the tile has work, perhaps a few more.
isl::set AstBuilder::firstLanes(AstStatement &C, const Inner &In) {
  const isl::set &Domain = C.Stmt.Domain;
  isl::space Space = setSpace(S.ctx(), Domain.tuple_dim());
  isl::set First = Space.universe_set(), Any = Domain;
  isl::set Plain =
      C.Stmt.Interior ? Domain.intersect(*C.Stmt.Interior) : Domain;
  SmallVector<isl::set> All;
  for (const isl::basic_set &Part : disjunctsOf(Plain))
    if (!isl::set(Part).involves_locals())
      All.push_back(Part);

  for (auto [Index, A] : enumerate(In.Block->Axes)) {
    // The lanes of one call agree in the position of every loop inside.
    Direction &Move = C.Directions.emplace_back(Domain.tuple_dim());
    Move[A.At.at(C.Origin).Dim.value()] = 1;
    for (const Axis *Loop : In.Axes)
      keepPosition(Move, Loop->At.at(C.Origin));
    First = inStep(First, C.Origin, {A.At, 1}, Outside + Index);
    // A tile around with the same steps has the same origin.
    for (auto [Level, Outer] : enumerate(ArrayRef(Axes).take_front(Outside)))
      if (Outer->Step == A.Step &&
          Outer->At.at(C.Origin).isSameAs(A.At.at(C.Origin)))
        First = inStep(First, C.Origin, {A.At, 1}, Level);

    isl::space Wider = setSpace(S.ctx(), Domain.tuple_dim() + 1);
    isl::aff Lane = dimensionOn(Wider, Domain.tuple_dim());
    SmallVector<isl::aff> AtLane, AtLast;
    for (auto [Dim, Step] : enumerate(Move)) {
      AtLane.push_back(dimensionOn(Wider, Dim).add(Lane.scale(Step)));
      AtLast.push_back(
          dimensionOn(Space, Dim).add_constant(Step * (A.Step - 1)));
    }
    Any = withoutDivisions(
        resized(Any.preimage(tupleOf(Wider, AtLane))
                    .intersect(whereNonNegative(Lane))
                    .intersect(whereNegative(Lane.add_constant(-A.Step))),
                Domain.tuple_dim()));
    for (isl::set &Part : All)
      Part = Part.intersect(Part.preimage(tupleOf(Space, AtLast)));
  }
  Any = Any.intersect(First).coalesce();
  isl::set Full = isl::set::empty(Space);
  for (const isl::set &Part : All)
    Full = Full.unite(Part);
  if (!In.Masked)
    return Full.intersect(First).coalesce();

  Busy = Busy.value().unite(Any.params());
  isl::set Partial = Any.subtract(Full);
  Ragged = Ragged.value().unite(withoutDivisions(Partial.params()));
  C.Masked = true;
  // Unless raggedness is a matter of the tile alone, test it at each call.
  if (!Any.intersect(Full).intersect_params(Partial.params()).is_empty() ||
      Partial.is_empty())
    C.AllLanes = Full.gist(Any);
  return Any;
}

AstBuilder::MaybeLowered
AstBuilder::call(AstStatement C, const isl::set &Instances, const Inner &In) {
  C.Block = In.Block;
  isl::set Points = In.Block ? firstLanes(C, In) : Instances;
  if (Points.intersect_params(S.Context).is_empty())
    return std::nullopt;
  if (!C.Masked && In.Block)
    C.Stmt = C.Stmt.interior();
  unsigned Index = Result.Statements.size();
  Result.Statements.push_back(std::move(C));
  return Lowered{isl::schedule::from_domain(withName(Points, nameOf(Index))),
                 {Index}};
}

AstStatement AstBuilder::callOf(const ScheduleNode &N, const Inner &In) const {
  AstStatement C{statementOf(N), N.Stmt};
  C.Turns = In.Block ? N.Turns : LaneOrder::Together;
  if (auto Held = In.Registers.find(N.Stmt); Held != In.Registers.end()) {
    Access Register = S.temporaryAccess(Held->second, C.Stmt.depth());
    for (Access &A : C.Stmt.Reads)
      if (C.Stmt.sameCells(A, C.Stmt.Write))
        A = Register;
    C.Stmt.Write = Register;
    C.Promoted = true;
  }
  C.Stmt.Domain = instancesOf(N, In.Block ? Outside : Axes.size());
  return C;
}

AstBuilder::MaybeLowered AstBuilder::lowerLeaf(const ScheduleNode &N,
                                               const Inner &In) {
  AstStatement C = callOf(N, In);
  isl::set Points = C.Stmt.Domain;
  if (N.K == ScheduleNode::Contraction) {
    C.Contraction = &N;
    Result.Products.push_back(&N);
    return call(C,
                withoutDivisions(collapsed(Points, 1U << N.Shape.Row |
                                                       1U << N.Shape.Column |
                                                       1U << N.Shape.Depth)),
                In);
  }
  if (In.Block || !C.Stmt.Interior)
    return call(C, Points, In);
  AstStatement Bulk{C.Stmt.interior(), N.Stmt};
  MaybeLowered Inside = call(Bulk, Bulk.Stmt.Domain, In);
  return sequence(Inside,
                  call(C, Points.subtract(*C.Stmt.Interior).coalesce(), In));
}

/// One point for each cell that \p Leaf accumulates into from here on.
isl::set AstBuilder::cellsOf(const ScheduleNode &Leaf, const Inner &In) const {
  const Statement &Update = S.Statements[Leaf.Stmt];
  unsigned Free = (1U << Update.depth()) - 1;
  for (const Axis *A : concat<const Axis *const>(Axes, In.Axes))
    if (std::optional<unsigned> Dim = A->At.at(Leaf.Stmt).Dim;
        Dim && (A->Step == 1 ||
                (In.Block && is_contained(drop_begin(Axes, Outside), A))))
      Free &= ~(1U << *Dim);
  return collapsed(instancesOf(Leaf, In.Block ? Outside : Axes.size()), Free);
}

/// Copies the cell of \p Leaf into \p Register, or back.
AstBuilder::MaybeLowered AstBuilder::transfer(const ScheduleNode &Leaf,
                                              unsigned Register, bool Fills,
                                              const Inner &In) {
  const Statement &Update = statementOf(Leaf);
  Statement Copy{cellsOf(Leaf, In), Update.Loops};
  Copy.Loc = Update.Loc;
  Copy.Nodes.push_back({Node::Read, Update.Write.Ty});
  Copy.Reads.push_back(Update.Write);
  Copy.Write = S.temporaryAccess(Register, Update.depth());
  if (!Fills)
    std::swap(Copy.Reads[0], Copy.Write);
  return call({Copy, Leaf.Stmt}, Copy.Domain, In);
}

AstBuilder::MaybeLowered AstBuilder::lowerLoop(const ScheduleNode &N,
                                               Inner In) {
  MaybeLowered Before, After;
  for (const ScheduleNode *Leaf : leavesOf(N)) {
    auto Same = [&](const ScheduleNode *Other) {
      return Other->Stmt == Leaf->Stmt;
    };
    if (!is_contained(N.Promoted, Leaf->Stmt) ||
        In.Registers.count(Leaf->Stmt) || count_if(leavesOf(N), Same) > 1)
      continue;
    Access Cell = statementOf(*Leaf).Write;
    if (S.Arrays[Cell.ArrayId].K == Array::Temporary &&
        Result.Places.at(Cell.ArrayId).InRegisters)
      continue;
    unsigned Register =
        S.addTemporary("acc" + std::to_string(S.Arrays.size()), Cell.Ty, 0);
    Storage &Place = Result.Places[Register];
    Place.InRegisters = true;
    if (In.Block)
      for (const Axis &A : In.Block->Axes)
        Place.Dims.push_back({Storage::Copies::PerLane, &A});
    Before = sequence(Before, transfer(*Leaf, Register, true, In));
    After = sequence(After, transfer(*Leaf, Register, false, In));
    In.Registers[Leaf->Stmt] = Register;
  }

  In.Axes.push_back(&N.Axes[0]);
  MaybeLowered Body = lower(*N.Children[0], In);
  if (!Body)
    return std::nullopt;
  std::optional<isl::union_pw_aff> Member;
  for (unsigned Index : Body->Calls) {
    const AstStatement &C = Result.Statements[Index];
    isl::union_pw_aff At = N.Axes[0].At.at(C.Origin).on(
        setSpace(S.ctx(), C.Stmt.depth(), nameOf(Index)));
    Member = Member ? Member->union_add(At) : At;
  }
  auto Band = Body->Tree.root()
                  .child(0)
                  .insert_partial_schedule(Member.value())
                  .as<isl::schedule_node_band>();
  // Innermost loops are split until they have no tests inside, for vectors.
  bool Innermost = all_of(N.Children[0]->K == ScheduleNode::Sequence
                              ? N.Children[0]->Children
                              : N.Children,
                          [](const ScheduleTree &C) { return C->isLeaf(); });
  if (Innermost && !In.Masked)
    Band = Band.member_set_ast_loop_separate(0);
  else if (In.Masked || Body->Calls.size() > 6)
    Band = Band.member_set_ast_loop_atomic(0);
  Body->Tree = Band.insert_mark(nameOf(Result.Loops.size())).schedule();
  Result.Loops.push_back(&N);
  return sequence(sequence(Before, Body), After);
}

/// Whether \p Next has the instances of \p Leader, at the same places.
bool AstBuilder::follows(const AstStatement &Leader, const AstStatement &Next,
                         const Inner &In) const {
  auto Agrees = [&](const Axis &A) {
    return A.At.at(Leader.Origin).isSameAs(A.At.at(Next.Origin));
  };
  return Leader.Stmt.Loops == Next.Stmt.Loops && Leader.Turns == Next.Turns &&
         all_of(make_pointee_range(In.Axes), Agrees) &&
         (!In.Block || all_of(In.Block->Axes, Agrees)) &&
         Leader.Stmt.Domain.is_equal(Next.Stmt.Domain);
}

AstBuilder::MaybeLowered AstBuilder::lower(const ScheduleNode &N,
                                           const Inner &In) {
  if (N.isLeaf())
    return lowerLeaf(N, In);
  if (N.K == ScheduleNode::Loop)
    return lowerLoop(N, In);
  MaybeLowered All;
  AstStatement *Leader = nullptr;
  for (const ScheduleTree &Child : N.Children) {
    // isl would work out the same loops for each statement of a long body.
    bool IsPlain = Child->K == ScheduleNode::Leaf &&
                   (In.Block ? In.Block->Lanes > 1 : isLong(S)) &&
                   !S.Statements[Child->Stmt].Interior;
    if (IsPlain && Leader)
      if (AstStatement C = callOf(*Child, In); follows(*Leader, C, In)) {
        C.Block = In.Block;
        C.Directions = Leader->Directions;
        C.Masked = Leader->Masked;
        Leader->Followers.push_back(&Result.Statements.emplace_back(C));
        continue;
      }
    MaybeLowered Next = lower(*Child, In);
    Leader = IsPlain && Next ? &Result.Statements[Next->Calls[0]] : nullptr;
    All = sequence(All, Next);
  }
  return All;
}

/// isl shifts statements with different strides into one iteration, and may
/// then put one that a parameter fixes out of order. It does not above a guard.
static isl::schedule withoutShifts(const isl::schedule &Tree) {
  auto Guard = [](const isl::schedule_node &N) -> isl::schedule_node {
    if (!N.isa<isl::schedule_node_band>() ||
        isl::manage(isl_schedule_node_get_domain(N.get()))
            .every_set(
                [](const isl::set &Each) { return !Each.involves_locals(); }))
      return N;
    isl::schedule_node Body = N.child(0);
    return Body
        .insert_guard(
            setSpace(N.ctx(), isl_schedule_node_get_schedule_depth(Body.get()))
                .universe_set())
        .parent();
  };
  return Tree.root().map_descendant_bottom_up(Guard).schedule();
}

AstNode AstBuilder::loops(const MaybeLowered &L, const isl::set &Context) {
  if (!L)
    return {AstNode::Sequence};
  return {
      AstNode::Loops,
      {},
      isl::ast_build::from_context(Context).node_from(withoutShifts(L->Tree))};
}

/// Whether \p Block is nothing but vectors, some of whose lanes are rows apart.
static bool gathers(const Scop &S, const ScheduleNode &Block) {
  const ScheduleNode &Body = *Block.Children[0];
  if (Body.K == ScheduleNode::Loop && frontOf(Block, Body))
    return true;
  return Block.Lanes > 1 && Block.Axes.size() == 1 &&
         any_of(leavesOf(Block), [&](const ScheduleNode *Leaf) {
           const Statement &Stmt = S.Statements[Leaf->Stmt];
           unsigned Dim = Block.Axes[0].At.at(Leaf->Stmt).Dim.value();
           return any_of(Stmt.accesses(), [&](const Access &A) {
             return S.Arrays[A.ArrayId].K != Array::Temporary &&
                    !A.Subscripts.empty() &&
                    ((A.Unknown && !Stmt.Interior &&
                      Stmt.iteratorsOfNodes()[*A.Address] >> Dim & 1) ||
                     any_of(drop_end(A.Subscripts),
                            [&](auto &F) { return involves(F, Dim); }));
           });
         });
}

AstNode AstBuilder::block(const ScheduleNode &N, const isl::set &Context) {
  Outside = Axes.size() - N.Axes.size();
  Busy = Ragged = isl::set::empty(Context.space());
  MaybeLowered Masked = lower(*N.Children[0], {&N, true});
  isl::set Idle = Ragged->intersect(Context).coalesce();
  bool AlwaysRagged = Busy->intersect(Context).is_subset(Idle);
  // Masked lanes in different rows cost more than running one after another.
  if (Masked && !AlwaysRagged && (N.Lanes == 1 || gathers(S, N)) &&
      none_of(Masked->Calls, [&](unsigned Index) {
        const AstStatement &C = Result.Statements[Index];
        return C.AllLanes &&
               !C.AllLanes->is_equal(C.AllLanes->space().universe_set());
      }))
    Masked = lower(*Result.Added.emplace_back(
                       ScheduleNode::loop({N.Axes[0].At}, N.Children[0])),
                   {});
  AstNode Edge = loops(Masked, Context);
  Edge.Node = &N;
  if (AlwaysRagged)
    return Edge;
  AstNode Full = loops(lower(*N.Children[0], {&N, false}), Context);
  Full.Node = &N;
  if (Idle.is_empty())
    return Full;
  return {AstNode::Choice, {Full, Edge}, std::nullopt, Idle.gist(Context)};
}

AstNode AstBuilder::steps(const ScheduleNode &N, unsigned Index,
                          const isl::set &Context) {
  if (Index == N.Axes.size())
    return N.K == ScheduleNode::RegisterTile ? block(N, Context)
                                             : build(*N.Children[0], Context);
  const Axis &A = N.Axes[Index];
  unsigned Level = Axes.size();
  Axes.push_back(&A);
  isl::set Origins = isl::set::empty(Context.space());
  for (const ScheduleNode *Leaf : leavesOf(N)) {
    isl::set Points =
        withoutOrigins(instancesOf(*Leaf, Axes.size()), Axes.size());
    // The falling side of a trapezoid would spare only a few empty steps.
    if (Box && Box->K == Sharing::Trapezoids)
      Points = Points.project_out_param(boxFirstName(2))
                   .project_out_param(boxLastName(2));
    Origins = Origins.unite(withoutDivisions(Points.params()));
  }
  Origins = Origins.intersect(Context).coalesce();
  AstNode Loop{AstNode::Sequence};
  if (!Origins.is_empty()) {
    // Steps with nothing in them do no harm, and one loop is less code.
    isl::set Hull = isl::manage(isl_set_simple_hull(Origins.copy()));
    isl::multi_id Origin(setSpace(S.ctx(), 1),
                         isl::id_list(isl::id(S.ctx(), originName(Level))));
    isl::space Line = setSpace(S.ctx(), 1, "step");
    auto Indices = [&](const isl::set &Params) {
      return Params.unbind_params(Origin).preimage(
          tupleOf(Line, {dimensionOn(Line, 0).scale(A.Step)}));
    };
    if (isl_set_is_bounded(Indices(Hull).get()) != isl_bool_true)
      Hull = Origins;
    isl::schedule Tree =
        isl::schedule::from_domain(Indices(Hull))
            .root()
            .child(0)
            .insert_partial_schedule(isl::union_pw_aff(dimensionOn(Line, 0)))
            .as<isl::schedule_node_band>()
            .member_set_ast_loop_atomic(0)
            .schedule();
    isl::set Inside =
        Hull.n_basic_set() == 1 ? Hull.intersect(Context) : Context;
    SaveAndRestore Narrowed(InBox);
    std::optional<unsigned> Side = A.Step > 1 ? sideAlong(N) : std::nullopt;
    if (Side)
      InBox.push_back(&A);
    // What is known about a box with tiles in it costs more than it saves.
    if (!InBox.empty())
      Inside = S.Context;
    Loop = {AstNode::Steps,
            {steps(N, Index + 1, Inside)},
            isl::ast_build::from_context(Context).node_from(Tree),
            std::nullopt,
            &N,
            &A,
            Level,
            Side};
  }
  Axes.pop_back();
  return Loop;
}

AstNode AstBuilder::build(const ScheduleNode &N, const isl::set &Context) {
  return Result.Team && !Alone ? forTeam(N, Context) : serial(N, Context);
}

AstNode AstBuilder::serial(const ScheduleNode &N, const isl::set &Context) {
  // isl would take the time steps of a trapezoid apart into many cases.
  bool Slanted = Box && Box->K == Sharing::Trapezoids && sideAlong(N) == 0U;
  if (N.isLeaf() || (N.K == ScheduleNode::Loop && N.isPlain() && !Slanted))
    return loops(lower(N, {}), Context);
  if (N.K != ScheduleNode::Sequence)
    return steps(N, 0, Context);
  AstNode All{AstNode::Sequence};
  for (const ScheduleTree &Child : N.Children)
    All.Children.push_back(build(*Child, Context));
  return All;
}

Ast::Ast(Scop &S, const Plan &P) : S(S), Places(P.Temporaries), Team(P.Team) {
  build(S, *P.Root);
}

Ast::Ast(Scop &S, const ScheduleNode &Schedule, ArrayRef<const Axis *> Around)
    : S(S), Places(placeTemporaries(S, Schedule)) {
  build(S, Schedule, Around);
}

void Ast::build(Scop &S, const ScheduleNode &Schedule,
                ArrayRef<const Axis *> Around) {
  isl_options_set_ast_build_atomic_upper_bound(S.ctx().get(), 1);
  isl_options_set_ast_build_detect_min_max(S.ctx().get(), 1);
  Root = AstBuilder(S, *this, Around).build(Schedule, S.Context);
  // The end of a parallel region is a barrier already.
  AstNode *Last = &Root;
  while (Last->K == AstNode::Sequence && !Last->Children.empty())
    Last = &Last->Children.back();
  if (Last->K == AstNode::Barrier)
    Last->K = AstNode::Sequence;
}

std::list<Ast> buildLoops(Scop &S, Decision &D, IslContext &Isl,
                          function_ref<void(const Failure &)> Dropped) {
  // The lead comes first, then its teams, and then the narrowest of the others.
  auto RankOf = [&](size_t Index) {
    return D.isLead(D.Chosen[Index]) ? 0 : 2 - D.isLeadTeam(D.Chosen[Index]);
  };
  SmallVector<size_t> Order(reverse(seq(D.Chosen.size())));
  stable_sort(Order, [&](size_t A, size_t B) { return RankOf(A) < RankOf(B); });

  std::list<Ast> Code;
  std::set<size_t> Built;
  for (size_t Index : Order)
    try {
      const Plan &P = D.Chosen[Index];
      if (RankOf(Index) > 1 && !Isl.hasRoom())
        throw LimitExceeded{"half of the function's budget is spent",
                            "function-budget"};
      auto Place = std::next(
          Code.begin(), std::distance(Built.begin(), Built.lower_bound(Index)));
      Isl.phase(P.Team ? "loop generation for threads" : "loop generation",
                [&] { Code.emplace(Place, S, P); });
      Built.insert(Index);
    } catch (const Failure &Why) {
      if (RankOf(Index) == 0)
        throw;
      Dropped(Why);
    }
  std::vector<Plan> Kept;
  for (size_t Index : Built)
    Kept.push_back(D.Chosen[Index]);
  D.Chosen = Kept;
  return Code;
}

bool keepOnlyLead(Decision &D, std::list<Ast> &Code) {
  if (Code.size() < 2)
    return false;
  auto Lead = find_if(D.Chosen, [&](const Plan &P) { return D.isLead(P); });
  auto Loops = std::next(Code.begin(), Lead - D.Chosen.begin());
  Code.erase(std::next(Loops), Code.end());
  Code.erase(Code.begin(), Loops);
  D.Chosen = {*Lead};
  return true;
}

const AstStatement &Ast::statementOf(const isl::ast_node_user &Call) const {
  return Statements[indexOf(
      Call.expr().as<isl::ast_expr_op>().arg(0).as<isl::ast_expr_id>().id())];
}

const ScheduleNode &Ast::loopOf(const isl::ast_node_mark &Mark) const {
  return *Loops[indexOf(Mark.id())];
}

} // namespace polyloom
