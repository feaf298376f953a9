#include "OrderedPart.h"

#include "Fields.h"
#include "polyloom/Emit/Instance.h"
#include "polyloom/Model/Records.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polyloom {

/// The lanes from \p At on in which its statement would change a cell, if no
/// lane before did. A statement that fills a private temporary is run instead.
static Value *changingLanes(Values &V, Memory &Mem, const Point &At) {
  const AstStatement &C = *At.Of;
  StatementBody::Numbering Numbers;
  StatementBody Body(V.S, C.Stmt, Numbers);
  BodyPlan Plan =
      Mem.plan(BodyPlan::Member{&Body, C.Directions[0], C.Directions}, C.Block,
               C.Block->Lanes);
  Fields Structures(Mem, V.B, Plan);
  SaveAndRestore InTest(Mem.Structures, &Structures);
  Instance Lanes(V, Mem, C.Stmt, At, C.Block->Lanes, Plan.Parts.data());
  if (std::optional<ChangeTest> Test = changeTestOf(C.Stmt)) {
    Value *Holds =
        V.B.CreateFreeze(Lanes.widened(Lanes.evaluate(Test->NodeId)));
    return Test->Wanted ? Holds : V.B.CreateNot(Holds);
  }
  if (writesOneCell(C.Stmt))
    return V.B.differInBits(Lanes.widened(Lanes.evaluate(C.Stmt.Value)),
                            Lanes.widened(Lanes.load(C.Stmt.Write)));
  Lanes.run();
  Structures.flush();
  return Lanes.widened(V.B.getFalse());
}

void emitOrderedPart(Values &V, Memory &Mem, const Point &First, bool Masked) {
  CodeBuilder &B = V.B;
  SmallVector<const AstStatement *> Part = First.Of->withFollowers();
  auto ForEach = [&](int64_t Stride, function_ref<void(const Point &)> Each) {
    for (int64_t Lane = 0; Lane < First.Of->Block->Axes[0].Step; Lane += Stride)
      for (const AstStatement *C : Part) {
        Point At = First.moved(B, 0, Lane);
        At.Of = C;
        Each(At);
      }
  };
  Value *Needed = B.getTrue();
  if (!Masked && First.Of->Turns == LaneOrder::Tested) {
    Value *Changes = nullptr;
    ForEach(First.Of->Block->Lanes, [&](const Point &At) {
      Value *Own = changingLanes(V, Mem, At);
      Changes = Changes ? B.CreateOr(Changes, Own) : Own;
    });
    Needed = B.any(Changes);
  }
  SaveAndRestore Inside(Mem.Unconditional, Mem.Parallel.size());
  B.branch(Needed, [&] {
    ForEach(1, [&](const Point &At) {
      const Statement &Stmt = At.Of->Stmt;
      Instance(V, Mem, Stmt, At).run(Masked ? &Stmt.Domain : nullptr);
    });
  });
}

} // namespace polyloom
