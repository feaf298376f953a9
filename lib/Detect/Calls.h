// A call that has no body in the model is known by its memory effects. It is a
// statement that keeps its order among the other such calls, and among the
// stores whose memory it may read. The rest of the nest moves freely.

#ifndef POLYLOOM_DETECT_CALLS_H
#define POLYLOOM_DETECT_CALLS_H

#include "Region.h"
#include "polyloom/Model/Scop.h"
#include "polyloom/Support/Options.h"

namespace llvm {
class BatchAAResults;
} // namespace llvm

namespace polyloom {

class Accesses;

/// What \p Call calls, for a remark.
std::string calleeOf(const llvm::CallBase &Call);

/// Whether \p I is a call with effects that work may be moved across: it is
/// sure to return, and does not write just any memory.
bool isOrderedCall(const llvm::Instruction &I);
/// Whether \p I is in no innermost loop of \p L. There such a call would take
/// the time that could be gained.
bool liesBetweenLoops(const llvm::Instruction &I, const llvm::Loop &L);

/// Marks the statements that keep their order for those calls. Throws a Refusal
/// if a call may write what \p R touches, or holds back its inner loops.
void orderCalls(Scop &S, const Region &R, const Accesses &Memory,
                llvm::BatchAAResults &AA, const Options &Opts);

} // namespace polyloom

#endif
