#include "polyloom/Emit/Loops.h"
#include "polyloom/Target/Machine.h"

#include "Contraction.h"
#include "EdgeTiles.h"
#include "OpenMP/Team.h"
#include "OrderedPart.h"
#include "Transposition.h"
#include "polyloom/Emit/Instance.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polyloom {

using UserCalls = SmallVector<isl::ast_node_user, 4>;

namespace {

class LoopEmitter {
public:
  LoopEmitter(Values &V, Memory &Mem, const Ast &Code, Team *Workers)
      : V(V), B(V.B), Mem(Mem), Code(Code), Workers(Workers) {}
  void emit(const AstNode &N);

private:
  void emit(const isl::ast_node &N, const AstNode &Owner,
            const ScheduleNode *Loop);
  void emitFor(const isl::ast_node_for &For, const AstNode &Owner,
               const ScheduleNode *Loop);
  Value *emitRuns(const UserCalls &Calls, Value *First,
                  function_ref<Value *(Value *)> Continues,
                  function_ref<void(Value *)> Each,
                  CodeBuilder::Properties Properties);
  void emitRaggedLoop(const UserCalls &Calls, Value *First,
                      function_ref<Value *(Value *)> Continues,
                      CodeBuilder::Properties Properties);
  Point pointOf(const isl::ast_node_user &Call);
  void emitCall(const isl::ast_node_user &Call);
  void emitStep(const AstNode &N, Value *Index);
  void emitShared(const AstNode &N);
  void emitBoxes(const AstNode &N, ArrayRef<Team::Side> Sides);
  void emitLanes(const Statement &Stmt, const Point &First, bool Masked);
  void prefetch(const Statement &Stmt, const Point &First);
  void branch(Value *Test, CodeBuilder::Body IfTrue, CodeBuilder::Body IfFalse);

  Values &V;
  CodeBuilder &B;
  Memory &Mem;
  const Ast &Code;
  Team *Workers;
  /// How the threads share the node around, if they do.
  const Sharing *How = nullptr;
  /// Whether one thread runs the current code for itself.
  bool InTask = false;
  /// The loop around, if it is inside the last tile.
  const ScheduleNode *Innermost = nullptr;
};

} // namespace

void LoopEmitter::branch(Value *Test, CodeBuilder::Body IfTrue,
                         CodeBuilder::Body IfFalse) {
  SaveAndRestore Inside(Mem.Unconditional, Mem.Parallel.size());
  B.branch(Test, IfTrue, IfFalse);
}

/// A tile that walks down a column takes a short run from each row, which no
/// hardware prefetcher follows.
void LoopEmitter::prefetch(const Statement &Stmt, const Point &First) {
  constexpr int64_t RowsAhead = 12;
  const AstStatement &C = *First.Of;
  std::optional<unsigned> Dim =
      Innermost ? Innermost->Axes[0].At.at(C.Origin).Dim : std::nullopt;
  // A short loop goes back over the same few rows.
  if (!Dim || C.Block->Lanes == 1 || Stmt.depth() > 3)
    return;
  Point Ahead = First;
  Ahead.At[*Dim] = B.plus(Ahead.At[*Dim], RowsAhead);
  SmallVector<const Access *> Done;
  for (const Access &A : Stmt.accesses()) {
    if (V.S.Arrays[A.ArrayId].K != Array::Memory || A.Address ||
        Mem.stride(A, C, C.Directions.back()) != 1 ||
        Mem.stride(A, C, Position::iterator(*Dim, Stmt.depth()).Factors) ||
        any_of(Done,
               [&](const Access *Old) { return Old->ArrayId == A.ArrayId; }))
      continue;
    Done.push_back(&A);
    Value *Start = Mem.address(A, Ahead);
    int64_t Last =
        C.Block->Axes.back().Step * A.Ty->getScalarSizeInBits() / 8 - 1;
    for (int64_t Offset = 0; Offset < Last + LineBytes; Offset += LineBytes)
      B.prefetch(B.CreatePtrAdd(Start, B.index(std::min(Offset, Last))));
  }
}

void LoopEmitter::emitLanes(const Statement &Stmt, const Point &First,
                            bool Masked) {
  const AstStatement &C = *First.Of;
  if (C.Turns != LaneOrder::Together)
    return emitOrderedPart(V, Mem, First, Masked);
  ArrayRef<Axis> Axes = C.Block->Axes;
  unsigned Last = Axes.size() - 1, Lanes = C.Block->Lanes;
  if (!Masked)
    prefetch(Stmt, First);
  StatementBody::Numbering Numbers;
  StatementBody Body(V.S, Stmt, Numbers);
  BodyPlan::Member Alone{&Body, C.Directions[Last], C.Directions};
  Alone.Ragged = Masked;
  BodyPlan Plan = Mem.plan(Alone, C.Block, Lanes);
  const BodyPlan::Part &Part = Mem.Runs ? Mem.Runs->partOf(C) : Plan.Parts[0];
  if (Masked && emitEdgeOfBox(V, Mem, Body, First, Part))
    return;
  for (int64_t Row = 0; Row < (Last ? Axes[0].Step : 1); ++Row)
    for (int64_t Column = 0; Column < Axes[Last].Step; Column += Lanes)
      Instance(V, Mem, Stmt, First.moved(B, 0, Row).moved(B, Last, Column),
               Lanes, Lanes > 1 ? &Part : nullptr)
          .run(Masked ? &C.Stmt.Domain : nullptr);
}

Point LoopEmitter::pointOf(const isl::ast_node_user &Call) {
  const AstStatement &C = Code.statementOf(Call);
  V.locate(C.Stmt.Loc);
  return {&C, V.arguments(Call), SmallVector<int64_t, 2>(C.Directions.size())};
}

void LoopEmitter::emitCall(const isl::ast_node_user &Call) {
  Point P = pointOf(Call);
  const AstStatement &C = *P.Of;
  if (C.Contraction)
    return emitContraction(
        V, Mem, P, Code.shares(*C.Contraction) ? Workers : nullptr, How);
  if (!C.Block) {
    Instance(V, Mem, C.Stmt, P).run();
    for (const AstStatement *Next : C.Followers) {
      V.locate(Next->Stmt.Loc);
      P.Of = Next;
      Instance(V, Mem, Next->Stmt, P).run();
    }
    return;
  }
  if (!C.AllLanes)
    return emitLanes(C.Stmt, P, C.Masked);
  branch(
      V.contains(*C.AllLanes, P.At),
      [&] { emitLanes(C.Stmt.interior(), P, false); },
      [&] { emitLanes(C.Stmt, P, true); });
}

/// The calls of \p Body, if it has nothing else.
static UserCalls callsOf(const isl::ast_node &Body) {
  isl::ast_node_list Nodes = Body.isa<isl::ast_node_block>()
                                 ? Body.as<isl::ast_node_block>().children()
                                 : isl::ast_node_list(Body);
  UserCalls Calls;
  for (unsigned Index = 0; Index < Nodes.size(); ++Index) {
    if (!Nodes.at(Index).isa<isl::ast_node_user>())
      return {};
    Calls.push_back(Nodes.at(Index).as<isl::ast_node_user>());
  }
  return Calls;
}

/// Gives the iterations in which all lanes of \p Calls have work a loop of
/// their own, which the masked code takes no registers from.
void LoopEmitter::emitRaggedLoop(const UserCalls &Calls, Value *First,
                                 function_ref<Value *(Value *)> Continues,
                                 CodeBuilder::Properties Properties) {
  SaveAndRestore Inside(Mem.Unconditional, Mem.Parallel.size());
  Value *Next = B.slot(B.getInt64Ty());
  auto Now = [&] { return B.CreateLoad(B.getInt64Ty(), Next); };
  auto Run = [&](Value *Counter, bool Masked) {
    Continues(Counter);
    for (const isl::ast_node_user &Call : Calls) {
      Point P = pointOf(Call);
      emitLanes(Masked ? P.Of->Stmt : P.Of->Stmt.interior(), P, Masked);
    }
    B.CreateStore(B.plus(Counter, 1), Next);
  };
  auto IsFull = [&](Value *Counter) {
    Value *Full = Continues(Counter);
    for (const isl::ast_node_user &Call : Calls) {
      Point P = pointOf(Call);
      Full = B.both(Full, V.contains(P.Of->AllLanes.value(), P.At));
    }
    return Full;
  };
  B.CreateStore(First, Next);
  B.loop(
      B.index(0), [&](Value *) { return Continues(Now()); }, B.index(1),
      [&](Value *) {
        B.loop(
            Now(), IsFull, B.index(1),
            [&](Value *Counter) { Run(Counter, false); }, Properties);
        Value *Counter = Now();
        B.branch(Continues(Counter), [&] { Run(Counter, true); });
      });
}

/// If \p Calls are full vectors of which some are transposed, writes the whole
/// runs of their loop. Returns the first iteration that is left.
Value *LoopEmitter::emitRuns(const UserCalls &Calls, Value *First,
                             function_ref<Value *(Value *)> Continues,
                             function_ref<void(Value *)> Each,
                             CodeBuilder::Properties Properties) {
  SmallVector<const AstStatement *> Statements;
  SmallVector<std::string> Sites;
  for (const isl::ast_node_user &Call : Calls) {
    const AstStatement &C = Code.statementOf(Call);
    if (!C.Block || C.Block->Lanes == 1 || C.Masked ||
        is_contained(Statements, &C))
      return First;
    Statements.push_back(&C);
    Sites.emplace_back(StringRef(Call.expr().to_C_str()).split('(').second);
  }
  StatementBody::Numbering Numbers;
  std::deque<StatementBody> Bodies;
  SmallVector<BodyPlan::Member> Members;
  for (auto [C, Site] : zip(Statements, Sites))
    Members.push_back({&Bodies.emplace_back(V.S, C->Stmt, Numbers),
                       C->Directions.back(), C->Directions,
                       Innermost->Axes[0].At.at(C->Origin).Dim,
                       size_t(find(Sites, Site) - Sites.begin())});
  const ScheduleNode *Tile = Statements[0]->Block;
  BodyPlan Plan = Mem.plan(Members, Tile, Tile->Lanes);
  if (Plan.RunLength == 1)
    return First;

  Transposition Runs(Mem, B, Plan, Statements);
  SaveAndRestore Transposing(Mem.Runs, &Runs);
  Value *Next = B.slot(B.getInt64Ty());
  B.CreateStore(First, Next);
  B.loop(
      First,
      [&](Value *Counter) {
        return Continues(B.plus(Counter, Plan.RunLength - 1));
      },
      B.index(Plan.RunLength),
      [&](Value *Counter) {
        for (Runs.Iteration = 0; Runs.Iteration < Plan.RunLength;
             ++Runs.Iteration)
          Each(B.plus(Counter, Runs.Iteration));
        Runs.flush();
        B.CreateStore(B.plus(Counter, Plan.RunLength), Next);
      },
      Properties);
  return B.CreateLoad(B.getInt64Ty(), Next);
}

void LoopEmitter::emitFor(const isl::ast_node_for &For, const AstNode &Owner,
                          const ScheduleNode *Loop) {
  std::string Name = For.iterator().as<isl::ast_expr_id>().id().name();
  SmallVector<Metadata *, 3> Properties;
  SaveAndRestore Outer(Mem.Parallel);
  SaveAndRestore Around(Innermost, Owner.K == AstNode::Loops ? Loop : nullptr);
  // A loop that all threads walk has barriers inside.
  if (Loop && Loop->Parallel && (!Workers || InTask)) {
    MDNode *Group = MDNode::getDistinct(B.getContext(), {});
    Mem.Parallel.push_back({Loop, Group});
    Properties.push_back(B.property("llvm.loop.parallel_accesses", Group));
  }
  // A register tile is unrolled already.
  if (Owner.Node)
    Properties.push_back(B.property("llvm.loop.unroll.disable"));
  auto Continues = [&](Value *Counter) {
    V.bind(Name, Counter);
    return V.condition(For.cond());
  };
  Value *First = V.expression(For.init());
  Value *Step = V.expression(For.inc());
  auto Each = [&](Value *Counter) {
    V.bind(Name, Counter);
    emit(For.body(), Owner, nullptr);
  };
  UserCalls Body =
      Innermost && Step == B.index(1) ? callsOf(For.body()) : UserCalls();
  if (!Body.empty() && Loop->Long &&
      all_of(Body, [&](const isl::ast_node_user &Call) {
        return Code.statementOf(Call).AllLanes.has_value();
      }))
    return emitRaggedLoop(Body, First, Continues, Properties);
  if (!Body.empty())
    First = emitRuns(Body, First, Continues, Each, Properties);
  B.loop(First, Continues, Step, Each, Properties);
}

void LoopEmitter::emit(const isl::ast_node &N, const AstNode &Owner,
                       const ScheduleNode *Loop) {
  if (N.isa<isl::ast_node_block>()) {
    isl::ast_node_list Children = N.as<isl::ast_node_block>().children();
    for (unsigned Index = 0; Index < Children.size(); ++Index)
      emit(Children.at(Index), Owner, Loop);
  } else if (N.isa<isl::ast_node_mark>()) {
    auto Mark = N.as<isl::ast_node_mark>();
    emit(Mark.node(), Owner, &Code.loopOf(Mark));
  } else if (N.isa<isl::ast_node_for>()) {
    emitFor(N.as<isl::ast_node_for>(), Owner, Loop);
  } else if (N.isa<isl::ast_node_if>()) {
    auto If = N.as<isl::ast_node_if>();
    branch(
        V.condition(If.cond()), [&] { emit(If.then_node(), Owner, Loop); },
        [&] {
          if (If.has_else_node())
            emit(If.else_node(), Owner, Loop);
        });
  } else if (Owner.K == AstNode::Loops) {
    emitCall(N.as<isl::ast_node_user>());
  } else {
    emitStep(Owner, V.arguments(N)[0]);
  }
}

void LoopEmitter::emitStep(const AstNode &N, Value *Index) {
  Value *Origin = B.times(Index, N.Along->Step);
  V.bind(originName(N.Level), Origin);
  Mem.Levels[N.Along] = N.Level;
  if (!N.Narrows)
    return emit(N.Children[0]);
  std::string First = boxFirstName(*N.Narrows), Last = boxLastName(*N.Narrows);
  Interval Whole{V.named(First), V.named(Last)};
  V.bind(First, B.most(Whole.First, Origin));
  V.bind(Last, B.least(Whole.Last, B.plus(Origin, N.Along->Step - 1)));
  emit(N.Children[0]);
  V.bind(First, Whole.First);
  V.bind(Last, Whole.Last);
}

void LoopEmitter::emitBoxes(const AstNode &N, ArrayRef<Team::Side> Sides) {
  auto Transfer = [&](Value *Number, bool ToAll) {
    for (const AstNode::Partial &P : N.Partials) {
      Type *Ty = P.Identity->getType();
      Value *From = B.CreateGEP(Ty, Mem.slotOf(P.All), Number);
      Value *To = Mem.slotOf(P.Current);
      if (ToAll)
        std::swap(From, To);
      B.CreateStore(B.CreateLoad(Ty, From), To);
    }
  };
  auto Each = [&](ArrayRef<Interval> Box, Value *Number) {
    for (auto [Index, Ends] : enumerate(Box)) {
      V.bind(boxFirstName(Index), Ends.First);
      V.bind(boxLastName(Index), Ends.Last);
    }
    for (const AstNode::Partial &P : N.Partials)
      B.CreateStore(P.Identity, Mem.slotOf(P.Current));
    emit(N.Children[0]);
    Transfer(Number, true);
  };
  if (How->K == Sharing::Wavefront)
    return Workers->forWavefronts(*How, Sides, Each);
  if (How->K == Sharing::Trapezoids)
    return Workers->forTrapezoids(*How, Sides, Each);
  Value *Boxes = Workers->forBoxes(*How, Sides, Each);
  if (N.Partials.empty())
    return;
  Workers->barrier();
  Workers->alone([&] {
    B.coldLoop(B.index(0), B.plus(Boxes, -1), 1, [&](Value *Number) {
      Transfer(Number, false);
      emit(N.Children[1]);
    });
  });
}

void LoopEmitter::emitShared(const AstNode &N) {
  SaveAndRestore Around(How, N.How);
  SaveAndRestore Inside(InTask, true);
  if (How->K == Sharing::Product)
    return emit(N.Children[0]);
  SmallVector<Team::Side, 3> Sides;
  Value *Any = B.getTrue();
  for (auto [Side, A] : zip_first(N.Sides, How->Axes)) {
    Interval All{V.function(Side.Low), V.function(Side.High)};
    Any = B.both(Any, V.contains(Side.Low.domain()));
    Any = B.both(Any, B.atMost(All.First, All.Last));
    Sides.push_back({All, A.Step});
  }
  B.branch(Any, [&] { emitBoxes(N, Sides); });
}

void LoopEmitter::emit(const AstNode &N) {
  if (N.K == AstNode::Shared)
    emitShared(N);
  else if (N.K == AstNode::Alone)
    Workers->alone([&] {
      SaveAndRestore Inside(InTask, true);
      emit(N.Children[0]);
    });
  else if (N.K == AstNode::Barrier)
    Workers->barrier();
  else if (N.K == AstNode::Choice)
    branch(
        V.contains(N.Ragged.value()), [&] { emit(N.Children[1]); },
        [&] { emit(N.Children[0]); });
  else if (N.Tree)
    emit(*N.Tree, N, N.K == AstNode::Steps ? N.Node : nullptr);
  else
    for (const AstNode &Child : N.Children)
      emit(Child);
}

void emitLoops(Values &V, Memory &Mem, const Ast &Code, Team *Workers) {
  LoopEmitter(V, Mem, Code, Workers).emit(Code.root());
}

void emitLoops(Values &V, Memory &Mem, const Ast &Code, const AstNode &Part) {
  LoopEmitter(V, Mem, Code, nullptr).emit(Part);
}

} // namespace polyloom
