// Decides which loops stay on the host and which become threads.
//
// It works from the outside in, with the components and axes of the CPU's
// search. A component becomes a kernel over all its parallel axes, or gets a
// loop on the host, which may be a wavefront, and is looked at again inside.
// Neighbours share a kernel where that is faster.

#ifndef POLYLOOM_SEARCH_GPU_PLANNER_H
#define POLYLOOM_SEARCH_GPU_PLANNER_H

#include "../Search.h"

#include "polyloom/Plan/GpuMapping.h"

namespace polyloom {

class GpuPlanner {
public:
  /// A tree and its kernels, or no tree.
  struct Subplan {
    ScheduleTree Tree;
    std::vector<Kernel> Kernels;
    double Seconds = HUGE_VAL, Launches = 0;
  };

  GpuPlanner(const CostModel &Cost, DependenceGraph &Deps);
  Subplan run();

  /// At the typical size: the product of the counts of the iterators \p Dims.
  double volume(unsigned Stmt, unsigned Dims = ~0U) const;
  /// The statement with the most instances.
  unsigned mainStatement() const { return Main; }

private:
  // Planner.cpp: the host's part.
  Subplan sequence(const Task &T);
  Subplan component(const Task &T);
  Subplan hostLoop(const Task &T, const Axis &A);
  Subplan fused(const Subplan &Plain, bool OverTime);
  void fuseNeighbours(std::vector<Subplan> &Parts);
  llvm::SmallVector<Axis, 4> axesOf(const Task &T);
  llvm::SmallVector<Axis, 2> wavefronts(const Task &T, const Axis &Outer);

  // Bands.cpp: one kernel.
  Subplan threads(const Task &T);
  Subplan threads(const Task &T, llvm::ArrayRef<unsigned> Folds);
  Subplan contraction(const Task &T);
  llvm::SmallVector<Axis, 4> parallelAxes(const Task &T);
  unsigned scattered(unsigned Stmt, const Axis &A) const;
  bool slides(unsigned Stmt, unsigned Dim, unsigned Others) const;
  Subplan kernel(const Task &T, llvm::ArrayRef<Axis> Band, Kernel K,
                 Search::Completion Body);

  const CostModel &Cost;
  const Scop &S;
  DependenceGraph &Deps;
  Search Finder;
  double Size;
  unsigned Main = 0;
  /// After so many kernels, a component takes the first plan that works.
  static constexpr int MaxKernelsPriced = 100;
  int Effort = MaxKernelsPriced;
};

} // namespace polyloom

#endif
