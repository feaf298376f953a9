#include "polyloom/Emit/Loops.h"

#include "Contraction.h"
#include "History.h"
#include "OpenMP/Team.h"
#include "OrderedPart.h"
#include "TileBody.h"
#include "VectorLoop.h"
#include "polyloom/Emit/Instance.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polyloom {

using UserCalls = SmallVector<isl::ast_node_user, 4>;

namespace {

/// A loop with unit steps that is yet to be written.
struct ForLoop {
  Value *First;
  function_ref<Value *(Value *)> Continues;
  function_ref<void(Value *)> Each;
  CodeBuilder::Properties Properties;
};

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
  void emitRuns(ForLoop &L, TileBody &Body, int64_t Spare);
  void emitWavefront(ForLoop L, const TileBody::Call &Only, const Front &Shape);
  void emitRaggedLoop(const ForLoop &L, const UserCalls &Calls);
  bool emitVectorLoop(const ForLoop &L, const isl::ast_node_for &For,
                      const UserCalls &Calls);
  Point pointOf(const isl::ast_node_user &Call);
  void emitCall(const isl::ast_node_user &Call);
  void emitStep(const AstNode &N, Value *Index);
  void emitShared(const AstNode &N);
  void emitBoxes(const AstNode &N, ArrayRef<Team::Side> Sides);
  void emitLanes(const Point &First, bool Masked);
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
  /// The whole body of that loop, if it has one plan.
  TileBody *Planned = nullptr;
};

} // namespace

void LoopEmitter::branch(Value *Test, CodeBuilder::Body IfTrue,
                         CodeBuilder::Body IfFalse) {
  SaveAndRestore Inside(Mem.Unconditional, Mem.Parallel.size());
  B.branch(Test, IfTrue, IfFalse);
}

void LoopEmitter::emitLanes(const Point &First, bool Masked) {
  if (First.Of->Turns != LaneOrder::Together)
    return emitOrderedPart(V, Mem, First, Masked);
  if (Planned)
    return Planned->emit(First, Innermost);
  TileBody(V, Mem, {{First.Of}}, {Masked}).emit(First, Innermost);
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
    for (const AstStatement *Next : C.withFollowers()) {
      V.locate(Next->Stmt.Loc);
      P.Of = Next;
      Instance One(V, Mem, Next->Stmt, P);
      auto Other = Mem.Replaced.find(Next->Origin);
      Other == Mem.Replaced.end() ? One.run() : Other->second(One, P);
    }
    return;
  }
  if (!C.AllLanes)
    return emitLanes(P, C.Masked);
  branch(
      V.contains(*C.AllLanes, P.At), [&] { emitLanes(P, false); },
      [&] { emitLanes(P, true); });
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
void LoopEmitter::emitRaggedLoop(const ForLoop &L, const UserCalls &Calls) {
  SaveAndRestore Inside(Mem.Unconditional, Mem.Parallel.size());
  Value *Next = B.slot(B.getInt64Ty());
  auto Now = [&] { return B.CreateLoad(B.getInt64Ty(), Next); };
  auto Run = [&](Value *Counter, bool Masked) {
    L.Continues(Counter);
    for (const isl::ast_node_user &Call : Calls)
      emitLanes(pointOf(Call), Masked);
    B.CreateStore(B.plus(Counter, 1), Next);
  };
  auto IsFull = [&](Value *Counter) {
    Value *Full = L.Continues(Counter);
    for (const isl::ast_node_user &Call : Calls) {
      Point P = pointOf(Call);
      Full = B.both(Full, V.contains(P.Of->AllLanes.value(), P.At));
    }
    return Full;
  };
  B.CreateStore(L.First, Next);
  B.loop(
      B.index(0), [&](Value *) { return L.Continues(Now()); }, B.index(1),
      [&](Value *) {
        B.loop(
            Now(), IsFull, B.index(1),
            [&](Value *Counter) { Run(Counter, false); }, L.Properties);
        Value *Counter = Now();
        B.branch(L.Continues(Counter), [&] { Run(Counter, true); });
      });
}

/// \p Calls, if they are of different statements and have no idle lanes.
static SmallVector<TileBody::Call> fullCallsOf(const Ast &Code,
                                               const UserCalls &Calls) {
  SmallVector<TileBody::Call> Vectors;
  SmallVector<std::string> Sites;
  for (const isl::ast_node_user &Call : Calls) {
    const AstStatement &C = Code.statementOf(Call);
    if (C.Masked ||
        any_of(Vectors, [&](const TileBody::Call &X) { return X.Of == &C; }))
      return {};
    Sites.emplace_back(StringRef(Call.expr().to_C_str()).split('(').second);
    Vectors.push_back({&C, size_t(find(Sites, Sites.back()) - Sites.begin())});
  }
  return Vectors;
}

bool LoopEmitter::emitVectorLoop(const ForLoop &L, const isl::ast_node_for &For,
                                 const UserCalls &Calls) {
  SmallVector<TileBody::Call> Full = fullCallsOf(Code, Calls);
  auto Test = For.cond().as<isl::ast_expr_op>();
  bool IsStrict = Test.isa<isl::ast_expr_op_lt>();
  if (Full.empty() || !(IsStrict || Test.isa<isl::ast_expr_op_le>()))
    return false;
  auto PointsAt = [&](Value *Counter) {
    L.Continues(Counter);
    return map_to_vector<2>(Calls, [&](auto &Call) { return pointOf(Call); });
  };
  unsigned Lanes = Innermost->Lanes;
  VectorLoop Vectors(V, Mem, *Innermost, Full, PointsAt);
  if (!Vectors.isPossible())
    return false;
  Interval Counters{L.First, B.plus(V.expression(Test.arg(1)), -int(IsStrict))};
  branch(
      B.atMost(B.index(Lanes), B.length(Counters)),
      [&] { Vectors.emit(Counters); },
      [&] { B.coldLoop(Counters.First, Counters.Last, 1, L.Each); });
  return true;
}

/// Writes whole runs of the iterations of \p L with \p Body, while \p Spare
/// more are left. \p L keeps the rest.
void LoopEmitter::emitRuns(ForLoop &L, TileBody &Body, int64_t Spare) {
  int64_t Length = Body.plan().RunLength;
  Transposition Runs(Mem, B, Body.plan());
  SaveAndRestore Transposing(Mem.Runs, &Runs);
  SaveAndRestore Together(Planned, &Body);
  Value *Next = B.slot(B.getInt64Ty());
  B.CreateStore(L.First, Next);
  B.loop(
      L.First,
      [&](Value *Counter) {
        return L.Continues(B.plus(Counter, Length - 1 + Spare));
      },
      B.index(Length),
      [&](Value *Counter) {
        for (Runs.Iteration = 0; Runs.Iteration < Length; ++Runs.Iteration) {
          L.Each(B.plus(Counter, Runs.Iteration));
          if (Mem.Steps)
            Mem.Steps->advance();
        }
        Runs.flush();
        B.CreateStore(B.plus(Counter, Length), Next);
      },
      L.Properties);
  L.First = B.CreateLoad(B.getInt64Ty(), Next);
}

/// The first steps load all that they read, and the last store all that they
/// write. Between those, values stay in the registers.
void LoopEmitter::emitWavefront(ForLoop L, const TileBody::Call &Only,
                                const Front &Shape) {
  SmallVector<const Statement *> Statements;
  for (const AstStatement *C : Only.Of->withFollowers())
    Statements.push_back(&C->Stmt);
  Relays Passed = relaysOf(V.S, Statements, Shape);
  TileBody Filling(V, Mem, Only, {}),
      Draining(V, Mem, Only, {false, nullptr, &Passed});
  TileBody Passing(V, Mem, Only, {false, Innermost, &Passed});
  History Steps(Mem, B, Passing.plan());
  SaveAndRestore Recording(Mem.Steps, &Steps);

  ForLoop Start = L;
  Value *Filled = B.plus(L.First, Steps.Filling);
  auto IsFilling = [&](Value *Counter) {
    return B.both(B.CreateICmpSLT(Counter, Filled), L.Continues(Counter));
  };
  Start.Continues = IsFilling;
  emitRuns(Start, Filling, 0);
  L.First = Start.First;
  Steps.IsThinned = true;
  emitRuns(L, Passing, Steps.Draining);
  Steps.IsThinned = false;
  emitRuns(L, Draining, 0);
}

/// The register tile that the calls in \p N are in, if any.
static const ScheduleNode *tileOf(const Ast &Code, const isl::ast_node &N) {
  if (N.isa<isl::ast_node_user>())
    return Code.statementOf(N.as<isl::ast_node_user>()).Block;
  return tileOf(Code, N.isa<isl::ast_node_block>()
                          ? N.as<isl::ast_node_block>().children().at(0)
                      : N.isa<isl::ast_node_mark>()
                          ? N.as<isl::ast_node_mark>().node()
                      : N.isa<isl::ast_node_for>()
                          ? N.as<isl::ast_node_for>().body()
                          : N.as<isl::ast_node_if>().then_node());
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
  // Unlike vectorize.enable, a width gets no warning if LLVM cannot use it.
  if (unsigned Width = Loop ? widthAskedOf(V.S, *Loop) : 0)
    Properties.push_back(B.property("llvm.loop.vectorize.width", Width));
  // A register tile is unrolled already.
  if (Owner.Node)
    Properties.push_back(B.property("llvm.loop.unroll.disable"));
  const SourceLoop *Ending = Loop ? endingLoopOf(V.S, *Loop) : nullptr;
  auto Continues = [&](Value *Counter) {
    V.bind(Name, Counter);
    if (!Ending)
      return V.condition(For.cond());
    Value *Runs = Mem.isAnySet(Ending->Running.value(), tileOf(Code, For));
    return Ending->Endless ? Runs : B.both(V.condition(For.cond()), Runs);
  };
  Value *First = V.expression(For.init());
  Value *Step = V.expression(For.inc());
  auto Each = [&](Value *Counter) {
    V.bind(Name, Counter);
    emit(For.body(), Owner, nullptr);
  };
  ForLoop L{First, Continues, Each, Properties};
  UserCalls Body = Innermost && !Ending && Step == B.index(1)
                       ? callsOf(For.body())
                       : UserCalls();
  if (!Body.empty() && Loop->Long &&
      all_of(Body, [&](const isl::ast_node_user &Call) {
        return Code.statementOf(Call).AllLanes.has_value();
      }))
    return emitRaggedLoop(L, Body);
  if (!Body.empty() && Loop->Lanes > 1 && emitVectorLoop(L, For, Body))
    return;
  const ScheduleNode *Tile = Body.empty() ? nullptr : tileOf(Code, For);
  if (SmallVector<TileBody::Call> Vectors = Tile && Tile->Lanes > 1
                                                ? fullCallsOf(Code, Body)
                                                : SmallVector<TileBody::Call>();
      !Vectors.empty()) {
    const AstStatement &C = *Vectors[0].Of;
    if (std::optional<Front> Shape = frontOf(*C.Block, *Loop);
        Shape && C.Followers.size() + 1 == leavesOf(*Loop).size())
      return emitWavefront(L, Vectors[0], *Shape);
    if (TileBody InRuns(V, Mem, Vectors, {false, Loop});
        InRuns.plan().RunLength > 1)
      emitRuns(L, InRuns, 0);
  }
  B.loop(L.First, Continues, Step, Each, Properties);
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
