// A TileBody writes statements for all positions of a register tile, as its
// BodyPlan says.

#ifndef POLYLOOM_EMIT_TILEBODY_H
#define POLYLOOM_EMIT_TILEBODY_H

#include "polyloom/Emit/Memory.h"

namespace polyloom {

class TileBody {
public:
  struct Call {
    const AstStatement *Of;
    /// Equal for calls with the same arguments.
    size_t Site = 0;
  };
  /// What the plan may count on, beyond one pass through the statements.
  struct Setting {
    bool Masked = false;
    /// The loop whose whole body they are, if its iterations come in runs.
    const ScheduleNode *Loop = nullptr;
    const Relays *Passed = nullptr;
  };

  /// For \p Calls and their followers.
  TileBody(Values &V, Memory &Mem, llvm::ArrayRef<Call> Calls,
           const Setting &In);

  const BodyPlan &plan() const { return *Plan; }
  /// Writes one of the calls. \p Innermost is the loop around it, if that is
  /// inside the tile.
  void emit(const Point &First, const ScheduleNode *Innermost);

private:
  void prefetch(size_t Index, const Point &First, const ScheduleNode &Loop);
  void emitAlone(size_t Index, const Point &First);
  void emitSegment(size_t Begin, size_t End, Point First);

  Values &V;
  CodeBuilder &B;
  Memory &Mem;
  bool Masked;
  /// For each part of the plan: the call or follower, and what it runs.
  llvm::SmallVector<const AstStatement *> Called;
  std::deque<Statement> Statements;
  std::deque<StatementBody> Bodies;
  std::optional<BodyPlan> Plan;
};

} // namespace polyloom

#endif
