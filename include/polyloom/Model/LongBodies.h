// A long body is a run of many statements in one loop, as in a model with
// dozens of fields. Such statements differ in their arrays, but have few kinds
// of access and of dependence, and mostly share a fate. What a Scop with such
// bodies costs follows those kinds, not the statements.

#ifndef POLYLOOM_MODEL_LONGBODIES_H
#define POLYLOOM_MODEL_LONGBODIES_H

#include "polyloom/Model/Scop.h"

namespace polyloom {

/// Whether \p S has too many statements to decide on each alone.
bool isLong(const Scop &S);

/// The long bodies of \p S, each from its first statement up to its end. There
/// are none unless \p S is long.
llvm::SmallVector<std::pair<unsigned, unsigned>> longBodiesOf(const Scop &S);

/// The statements of \p S, where a long body counts as the shortest would.
size_t countedStatements(const Scop &S);

} // namespace polyloom

#endif
