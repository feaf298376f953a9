// The calls by which the user's own OpenMP loops get their chunks, as clang and
// flang emit them.

#ifndef POLYLOOM_MODEL_WORKSHARING_H
#define POLYLOOM_MODEL_WORKSHARING_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Value;
} // namespace llvm

namespace polyloom {

/// The property of a loop over the boxes that a chunk of collapsed loops has.
constexpr const char *BoxLoop = "polyloom.boxes";

/// Whether \p V calls a function whose name begins with \p Prefix.
bool callsRuntime(const llvm::Value &V, llvm::StringRef Prefix);

/// Whether \p Slot is a local in which the runtime leaves an end of a chunk,
/// and which is otherwise only loaded and stored. The runtime does not keep its
/// address.
bool isChunkBound(const llvm::Value &Slot);

} // namespace polyloom

#endif
