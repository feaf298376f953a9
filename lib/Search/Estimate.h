// An Estimate is one walk down a schedule that counts its features.

#ifndef POLYLOOM_SEARCH_ESTIMATE_H
#define POLYLOOM_SEARCH_ESTIMATE_H

#include "Cost.h"

#include "polyloom/Plan/Windows.h"

namespace polyloom {

/// A leaf on the way down the tree.
struct LeafState {
  const ScheduleNode *Leaf;
  const StatementInfo *P;
  /// The values of each iterator within the current node.
  llvm::SmallVector<double, 6> Free;
  double Volume = 1;
  bool Promoted = false;
  /// How many rows a register tile around walks along side by side.
  double RowsAtOnce = 1;
  /// Along each axis of that tile.
  llvm::SmallVector<Direction, 2> InTile;
  /// The index of its entry in Estimate::Misses.
  unsigned Slot = 0;
};

/// Leaves that run together, in a register tile or a loop if there is one.
struct InnermostBody {
  llvm::ArrayRef<LeafState> Leaves;
  const ScheduleNode *Tile = nullptr, *Loop = nullptr;
  double Trips = 1;
};

class Estimate {
public:
  Estimate(const CostModel &Model, const Scenario &When)
      : S(Model.S), M(Model.M), Model(Model), When(When) {}

  Features run(const ScheduleNode &Root,
               llvm::ArrayRef<const ScheduleNode *> Above);

private:
  double count(unsigned Stmt, unsigned Dim) const;

  // Traffic.cpp: memory and the caches.
  double placeTemporaries(const ScheduleNode &Root,
                          llvm::ArrayRef<const ScheduleNode *> Above,
                          llvm::ArrayRef<LeafState> All);
  void
  forAreas(llvm::ArrayRef<LeafState> Group,
           llvm::function_ref<void(const LeafState &, double Lines, double Run,
                                   const Array &Of, bool Writes)>
               Use) const;
  double density(const StatementInfo &P, const AccessPattern &A) const;
  std::optional<double> structureBytes(const AccessPattern &A) const;
  double footprint(llvm::ArrayRef<LeafState> Group) const;
  void charge(llvm::ArrayRef<LeafState> Group, unsigned Level);
  unsigned settle(llvm::ArrayRef<LeafState> Group) const;
  unsigned enter(const ScheduleNode &N, llvm::SmallVectorImpl<LeafState> &Group,
                 unsigned Level);

  // Cost.cpp: the walk down the tree.
  Features withTraffic(const Features &Core, llvm::ArrayRef<LeafState> Group,
                       unsigned Level);
  Features visit(const ScheduleNode &N, llvm::SmallVector<LeafState, 4> Group,
                 unsigned Level, const ScheduleNode *Tile);

  // Bodies.cpp: innermost bodies.
  struct Demand;
  Features body(const InnermostBody &Body) const;
  Features innerLanes(const InnermostBody &Body) const;
  bool isVectorizedByLlvm(const InnermostBody &Body) const;
  BodyPlan planOf(const InnermostBody &Body, unsigned LoopLanes) const;
  double maskedSlowdown(const LeafState &V, const ScheduleNode &Tile,
                        const Axis &A) const;
  void countTransfer(const InnermostBody &Body, const BodyPlan &Plan,
                     const BodyPlan::Part &P, const BodyPlan::Transfer &T,
                     double Passes, Demand &D) const;
  double packOf(const InnermostBody &Body) const;
  Demand demandOf(const InnermostBody &Body, const BodyPlan &Plan,
                  unsigned LoopLanes) const;
  Features criticalPath(const InnermostBody &Body, const BodyPlan &Plan) const;
  std::optional<Features> vectorLoop(const InnermostBody &Body) const;
  Features inLanes(const InnermostBody &Body, unsigned LoopLanes) const;

  // Contractions.cpp.
  Features contraction(const LeafState &V) const;

  const Scop &S;
  const Machine &M;
  const CostModel &Model;
  const Scenario &When;
  /// By array; only those of temporaries say anything.
  llvm::SmallVector<Storage, 0> Places;
  /// The lines that miss each level of the cache.
  llvm::SmallVector<std::array<double, 3>, 8> Misses;
  /// Whether there is so much data that a walk down a column has to wait.
  bool Stalled = true;
  /// Whether the old loops check their subscripts.
  bool Checked = false;
  bool Feasible = true;
};

} // namespace polyloom

#endif
