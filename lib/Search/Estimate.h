// One evaluation of the cost model.

#ifndef POLYLOOM_SEARCH_ESTIMATE_H
#define POLYLOOM_SEARCH_ESTIMATE_H

#include "Cost.h"

namespace polyloom {

/// A leaf on the way down the tree.
struct Visitor {
  const ScheduleNode *Leaf;
  const StatementInfo *P;
  /// The values of each iterator within the current node.
  llvm::SmallVector<double, 6> Free;
  double Volume = 1;
  bool Promoted = false;
  /// How many rows a register tile around walks along side by side.
  double Abreast = 1;
  /// For each iterator of a register tile around, as bits, those that differ
  /// between its lanes because a loop inside is skewed.
  llvm::SmallVector<std::pair<unsigned, unsigned>, 2> Dragged;
  /// The index of its entry in Estimate::Memory.
  unsigned Slot = 0;
};

/// What one pass through the body of an innermost loop covers.
struct Coverage {
  const ScheduleNode *Block = nullptr, *Loop = nullptr;
  /// The lanes into which LLVM's vectorizer will turn the loop.
  unsigned LoopLanes = 1;
};

class Estimate {
public:
  Estimate(const CostModel &Model, const Scenario &When)
      : S(Model.S), M(Model.M), Model(Model), When(When) {}
  double run(const ScheduleNode &Root,
             llvm::ArrayRef<const ScheduleNode *> Above);

private:
  double count(unsigned Stmt, unsigned Dim) const;

  // Traffic.cpp: memory and the caches.
  double placeTemporaries(const ScheduleNode &Root,
                          llvm::ArrayRef<const ScheduleNode *> Above,
                          llvm::ArrayRef<Visitor> All);
  void forAreas(llvm::ArrayRef<Visitor> Group,
                llvm::function_ref<void(const Visitor &, double Lines,
                                        double Run, bool Writes)>
                    Use) const;
  double footprint(llvm::ArrayRef<Visitor> Group) const;
  void charge(llvm::ArrayRef<Visitor> Group, unsigned Level);
  unsigned settle(llvm::ArrayRef<Visitor> Group) const;
  unsigned enter(const ScheduleNode &N, llvm::SmallVectorImpl<Visitor> &Group,
                 unsigned Level);

  // Cost.cpp: the walk down the tree.
  double overlapped(double Compute, llvm::ArrayRef<Visitor> Group) const;
  double visit(const ScheduleNode &N, llvm::SmallVector<Visitor, 4> Group,
               unsigned Level, const ScheduleNode *Block);

  // Cycles.cpp: the time in the core.
  double recurrence(llvm::ArrayRef<Visitor> Body, const Coverage &C) const;
  double maskedShare(const Visitor &V, const ScheduleNode &Block, const Axis &A,
                     bool InLanes) const;
  double body(llvm::ArrayRef<Visitor> Body, Coverage C, double Trips) const;
  double contraction(const Visitor &V) const;

  const Scop &S;
  const Machine &M;
  const CostModel &Model;
  const Scenario &When;
  llvm::SmallVector<bool, 16> InRegisters;
  llvm::SmallVector<double, 8> Memory;
  /// Whether there is so much data that a walk down a column has to wait.
  bool Stalled = true;
};

} // namespace polyloom

#endif
