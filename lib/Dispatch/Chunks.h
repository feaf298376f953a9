// Under schedule(dynamic), the user's own OpenMP loop gets a few iterations at
// a time, which leaves a new variant nothing to reorder. So a thread claims
// several chunks before it runs them, and takes adjacent ones for one. It runs
// all that it claims, in the order in which it claimed them.

#ifndef POLYLOOM_DISPATCH_CHUNKS_H
#define POLYLOOM_DISPATCH_CHUNKS_H

#include "polyloom/Dispatch/Dispatcher.h"

namespace polyloom {

/// Does so where one of \p Installed has the whole loop over a chunk.
void joinChunks(llvm::Function &F, llvm::ArrayRef<Dispatcher> Installed);

} // namespace polyloom

#endif
