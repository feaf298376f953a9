// A span is the stretch of code from the allocation of a pipeline's stages to
// their release. The working copy has a loop around it that runs once, so that
// it is one region, and its arrays are those of an iteration (Allocations.h).

#ifndef POLYLOOM_DETECT_STAGESPANS_H
#define POLYLOOM_DETECT_STAGESPANS_H

#include "Region.h"
#include "polyloom/Model/Scop.h"
#include "polyloom/Support/Options.h"

namespace polyloom {

/// This is cheap and changes nothing.
bool mayHaveSpan(const llvm::Function &F, const llvm::LoopInfo &LI);
/// Returns whether there were any; \p F is then no longer canonical.
bool wrapSpans(llvm::Function &F);
/// Wraps the runs of calls whose data is to stay on a GPU (Routines.h).
void wrapCalls(llvm::Function &F, const Options &Opts);
void unwrapSpans(llvm::Function &F);
bool isSpan(const llvm::Loop &L);

/// If \p R is a span, takes its loop out of the model \p S.
void dropSpanLoops(Scop &S, const Region &R);

} // namespace polyloom

#endif
