// Works out at run time whether a nest is faster on the GPU.

#include "polyloom/Emit/GpuHost.h"

#include "GpuCalls.h"
#include "Runs.h"

using namespace llvm;

namespace polyloom {

constexpr double Margin = 1.5;

/// A guess at the part of its bounding box that \p Domain fills: each bound on
/// several iterators cuts it in half.
static double densityOf(const isl::set &Domain) {
  double Most = 0;
  for (const isl::basic_set &Part : disjunctsOf(withoutDivisions(Domain))) {
    double Density = 1;
    for (const Constraint &C : constraintsOf(Part))
      if (popcount(iteratorsOf({0, {C.Value}}, Domain.tuple_dim())) > 1)
        Density /= 2;
    Most = std::max({Most, Density, 0.125});
  }
  return Most;
}

GpuEstimate emitEstimate(Values &V, const GpuHost &Host) {
  const Plan &Map = Host.Map;
  CodeBuilder &B = V.B;
  auto Number = [&](double X) { return ConstantFP::get(B.getDoubleTy(), X); };
  auto Count = [&](const ScheduleNode &N, const Axis &A) {
    return B.CreateSIToFP(V.extent(rangesOf(V.S, N, A, {})).Count,
                          B.getDoubleTy());
  };
  auto Add = [&](Value *&Sum, Value *X, double Factor) {
    Sum = B.CreateFAdd(Sum, B.CreateFMul(X, Number(Factor)));
  };
  Value *OnCpu = Number(0), *OnGpu = Number(RunSeconds);
  for (const auto &[Box, Bytes] : Host.Traffic) {
    Value *Cells = Number(1);
    for (const Range &Side : Box)
      Cells = B.CreateFMul(
          Cells, B.CreateSIToFP(V.extent(Side).Count, B.getDoubleTy()));
    Add(OnGpu, Cells, double(Bytes) / BytesPerSecond);
  }
  for (const Kernel &K : Map.Kernels) {
    Value *Launches = Number(1);
    for (const Axis *A : K.host())
      Launches = B.CreateFMul(Launches, Count(*K.Body, *A));
    if (K.Fused && K.Fused->Time)
      Add(Launches, Count(*K.Body, *K.Fused->Time), 1 / double(K.Fused->Steps));
    Add(OnGpu, Launches, LaunchSeconds);

    for (const auto &[Stmt, P] : K.Times) {
      const Statement &Each = V.S.Statements[Stmt];
      Value *Instances = Number(densityOf(Each.Domain)), *Threads = Number(1);
      for (unsigned Dim = 0; Dim < Each.depth(); ++Dim) {
        Value *Length =
            Count(*ScheduleNode::leaf(Stmt),
                  {{{Stmt, Position::iterator(Dim, Each.depth())}}});
        Instances = B.CreateFMul(Instances, Length);
        if (P.Spread >> Dim & 1)
          Threads = B.CreateFMul(Threads, Length);
      }
      Threads =
          B.CreateMaxNum(B.CreateMinNum(Threads, Number(P.Threads)), Number(1));
      Add(OnCpu, Instances, Map.CpuSeconds.value());
      Add(OnGpu, B.CreateFDiv(Instances, Threads), P.Seconds);
    }
  }
  Value *Saving = OnCpu;
  Add(Saving, OnGpu, -Margin);
  return {OnCpu, Saving};
}

Value *emitIsReady(Values &V, Value *Seconds) {
  return V.B.CreateIsNotNull(
      callRuntime(V.B, "ready", V.B.getInt32Ty(), Seconds));
}

} // namespace polyloom
