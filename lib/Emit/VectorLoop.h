// A VectorLoop writes an innermost loop that has lanes of its own. Its stores
// are aligned, and it has no remainder: the vectors at both ends overlap the
// others. They are computed first and stored last, so that they see the same
// operands.

#ifndef POLYLOOM_EMIT_VECTORLOOP_H
#define POLYLOOM_EMIT_VECTORLOOP_H

#include "TileBody.h"
#include "polyloom/Emit/Instance.h"
#include "polyloom/Plan/Windows.h"

namespace polyloom {

class VectorLoop {
public:
  using Value = llvm::Value;
  /// The instance of each call at a value of the counter.
  using Locator = llvm::function_ref<llvm::SmallVector<Point, 2>(Value *)>;

  VectorLoop(Values &V, Memory &Mem, const ScheduleNode &Loop,
             llvm::ArrayRef<TileBody::Call> Calls, Locator PointsAt);

  bool isPossible() const { return Loads.has_value(); }
  /// \p Counters must have at least the lanes of one vector.
  void emit(Interval Counters);

private:
  /// What one pass has computed for a part and a row.
  struct Result {
    unsigned PartId;
    Point At;
    Value *Vector;
  };
  /// The two vectors that a sliding window keeps, by window.
  using Kept = std::map<unsigned, std::array<Value *, 2>>;

  Point pointOf(llvm::ArrayRef<Point> Calls, unsigned PartId, int64_t Row);
  Instance instanceOf(unsigned PartId, const Point &At);
  Value *load(llvm::ArrayRef<Point> Calls, unsigned WindowId, int64_t Offset);
  Kept fillWindows(Value *Counter);
  std::vector<Result> compute(Value *Counter, const Kept &Sliding = {});
  void store(llvm::ArrayRef<Result> Results);
  Value *nextAligned(Value *Counter);

  Values &V;
  CodeBuilder &B;
  Memory &Mem;
  Locator PointsAt;
  int64_t Lanes, Rows;
  /// For each part of the plan: its call or follower, and the call's index.
  llvm::SmallVector<std::pair<const AstStatement *, size_t>> Called;
  std::deque<StatementBody> Bodies;
  std::optional<BodyPlan> Plan;
  std::optional<Windows> Loads;
};

} // namespace polyloom

#endif
