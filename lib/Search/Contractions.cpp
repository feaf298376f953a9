// Counts the features of a contraction: its kernel, its edges and its packing.

#include "Estimate.h"

using namespace llvm;

namespace polyloom {

/// The kernel's loop takes this much longer than its arithmetic.
constexpr double KernelSlowdown = 1.08;
/// A step of the kernel takes at least the cycles of one multiply-add.
constexpr double LeastStepCycles = 4;
/// At awkward sizes there are this many times as many cells in edge tiles.
constexpr double RaggedEdges = 4.0 / 3;
/// Vectors of so many bits have two integer pipes where others have three or
/// four.
constexpr unsigned WideVectorBits = 512;
constexpr double WideIntegerSlowdown = 5.0 / 3;

Features Estimate::contraction(const LeafState &V) const {
  const ScheduleNode::Product &P = V.Leaf->Shape;
  double Rows = V.Free[P.Row], Columns = V.Free[P.Column],
         Depth = V.Free[P.Depth];
  auto Steps = [](double Count, int64_t Step) {
    return std::ceil(Count / double(Step));
  };
  unsigned Both = 1U << P.Row | 1U << P.Column;
  Features PerVector, PerRow(Feature::PackedValue, 1), PerColumn = PerRow;
  auto PartFor = [&](unsigned Moves) -> Features & {
    return (Moves & Both) == Both  ? PerVector
           : Moves >> P.Column & 1 ? PerColumn
                                   : PerRow;
  };
  for (const StatementBody::Operation &Op : V.P->Arithmetic)
    ++PartFor(Op.Moves)[Op.Kind];
  if (M.VectorBits >= WideVectorBits)
    PerVector[Feature::IntegerOp] *= WideIntegerSlowdown;
  for (const AccessPattern &A : V.P->Accesses)
    if ((A.Moves & Both) != Both)
      ++PartFor(A.Moves)[Feature::PackedLoad];

  double Down = Steps(Rows, P.TileRows), Across = Steps(Columns, P.TileColumns);
  auto Cells = double(P.TileRows * P.TileColumns);
  double Vectors = Cells / V.Leaf->Lanes, Blocks = Steps(Depth, P.BlockDepth);
  // Without a guard, the last strip leaves out the vectors beyond its end.
  double Filled = V.P->Guarded ? Across
                               : Steps(Columns, V.Leaf->Lanes) * V.Leaf->Lanes /
                                     double(P.TileColumns);
  bool Adjacent = V.P->Accesses.back().Adjacent >> P.Column & 1;
  Features Once = M.Costs.slower(PerVector * Vectors,
                                 {Feature::ChainCycle, LeastStepCycles}) *
                      (Down * Filled * Depth * KernelSlowdown) +
                  PerColumn * (Depth * Columns) +
                  PerRow * (Depth * Rows * Steps(Columns, P.BlockColumns));
  Once[Feature::ProductEntry] = 1;
  Once[Feature::KernelEntry] = Blocks * Down * Across;
  Once[Feature::KernelTransfer] =
      Blocks * Down * Across * (Adjacent ? Vectors : Cells);
  Once[Feature::EdgeCell] =
      Blocks * (Down + Across) * Cells * (When.Cautious ? RaggedEdges : 1);
  // Along a diagonal, each cell takes some of its steps alone.
  if (When.Cautious && (V.Leaf->Instances || !V.P->Coupled.empty())) {
    Once[Feature::DiagonalEntry] = 1;
    Once[Feature::DiagonalStep] = (Down + Across) * Cells * double(P.TileRows);
  }
  return Once * (V.Volume / (Rows * Columns * Depth));
}

} // namespace polyloom
