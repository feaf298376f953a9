// Calls into an OpenMP runtime, through GNU's interface or LLVM's. None of them
// leaves a trace in errno.

#ifndef POLYLOOM_EMIT_OPENMP_OPENMPCALLS_H
#define POLYLOOM_EMIT_OPENMP_OPENMPCALLS_H

#include "polyloom/Emit/CodeBuilder.h"
#include "polyloom/Support/Options.h"

namespace polyloom {

class OpenMPRuntime {
public:
  using Value = llvm::Value;

  OpenMPRuntime(CodeBuilder &B, const Options &Opts) : B(B), Opts(Opts) {}

  bool isGnu() const { return Opts.OmpBackend == OpenMPInterface::Gnu; }
  /// What the function \p Name of the OpenMP API returns, in 64 bits. That may
  /// be the user's stub or another runtime's, so no result must depend on it.
  Value *ask(llvm::StringRef Name);
  /// The number of this thread and the size of its team, in 64 bits, from the
  /// runtime that has started it.
  std::pair<Value *, Value *> seat();
  /// How many pointers an entry function takes before its context.
  unsigned entryParameters() const;
  /// Runs \p Entry on \p Count threads, or as many as there are.
  void fork(llvm::Function *Entry, Value *Context, Value *Count);
  void barrier();
  /// Deals out the numbers below \p Count by the schedule of the options. The
  /// result says whether this thread got some; \p Ends has the first and last.
  Value *firstChunk(Value *Count, Value *Ends);
  Value *nextChunk(Value *Ends);

private:
  Value *call(const llvm::Twine &Name, llvm::Type *Result,
              llvm::ArrayRef<Value *> Arguments);
  /// A call of LLVM's interface, which begins with a place and a thread.
  Value *callFromHere(const llvm::Twine &Name, llvm::Type *Result,
                      llvm::ArrayRef<Value *> Arguments);
  Value *place();
  Value *gnuChunk(OpenMPSchedule Kind, llvm::StringRef Step,
                  llvm::ArrayRef<Value *> Arguments, Value *Ends);

  CodeBuilder &B;
  const Options &Opts;
};

} // namespace polyloom

#endif
