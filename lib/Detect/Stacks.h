// For a WHERE, flang pushes the values of the cells that its mask selects onto
// a stack, and pops them in a second nest. If both select the same instances,
// each instance may as well have a cell of its own.

#ifndef POLYLOOM_DETECT_STACKS_H
#define POLYLOOM_DETECT_STACKS_H

#include "polyloom/Model/Scop.h"

namespace polyloom {

/// Gives the indirect array \p Id linear subscripts and their extents, if it is
/// such a stack in each iteration of the outer \p Depth loops. Its strides then
/// mean nothing.
bool spreadStack(Scop &S, unsigned Id, unsigned Depth);

} // namespace polyloom

#endif
