// A Team emits the loops by which the threads of a parallel region divide its
// work. The embedded runtime sizes the boxes, from the lengths of the axes and
// the number of threads, and deals them out. A team of one thread does not call
// OpenMP, and so may run anywhere.

#ifndef POLYLOOM_EMIT_OPENMP_TEAM_H
#define POLYLOOM_EMIT_OPENMP_TEAM_H

#include "polyloom/Emit/CodeBuilder.h"
#include "polyloom/Plan/Threading.h"
#include "polyloom/Support/Options.h"
#include "polyloom/Support/Versions.h"

#include "llvm/IR/Module.h"

namespace polyloom {

/// The embedded runtime's parameter Gnu.
inline llvm::ConstantInt *usesGnuInterface(CodeBuilder &B,
                                           const Options &Opts) {
  // GNU's interface counts in longs, which are narrow on Windows.
  return B.getInt1(Opts.OmpBackend == OpenMPInterface::Gnu &&
                   !tripleOf(B.module()).isOSWindows());
}

class Team {
public:
  using Value = llvm::Value;
  /// The positions on one axis. Boxes begin at multiples of Grain.
  struct Side {
    Interval All;
    int64_t Grain;
  };
  using BoxBody =
      llvm::function_ref<void(llvm::ArrayRef<Interval> Box, Value *Number)>;

  /// For thread number \p Thread of \p Count. With \p FixedCuts, the boxes are
  /// the same for any count.
  Team(CodeBuilder &B, const Options &Opts, Value *Thread, Value *Count,
       bool FixedCuts);

  void barrier();
  /// Runs \p Body on the first thread.
  void alone(CodeBuilder::Body Body);

  /// These emit \p Each once. No side may be empty, and no barrier follows.
  /// The result is the number of boxes.
  Value *forBoxes(const Sharing &How, llvm::ArrayRef<Side> Sides, BoxBody Each);
  void forWavefronts(const Sharing &How, llvm::ArrayRef<Side> Sides,
                     BoxBody Each);
  /// \p Sides are those of t and of u - v.
  void forTrapezoids(const Sharing &How, llvm::ArrayRef<Side> Sides,
                     BoxBody Each);

private:
  Value *isTeam() { return B.CreateICmpSGT(Shares, B.index(1)); }
  /// Calls a function of the embedded runtime that gives an Int.
  Value *compute(llvm::StringRef Name, llvm::ArrayRef<Value *> Arguments);
  Value *grainsOf(const Side &Of);
  Interval piece(const Side &Of, Value *Index, Value *Pieces);
  llvm::SmallVector<Value *, 3> cut(llvm::ArrayRef<Side> Sides, Value *Wanted);
  void forTasks(Value *Tasks, llvm::function_ref<void(Value *)> Each);

  CodeBuilder &B;
  const Options &Opts;
  Value *Thread, *Count;
  /// The number of threads that the boxes are cut for.
  Value *Shares;
};

} // namespace polyloom

#endif
