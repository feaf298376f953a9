// Finds arrays that a region takes in two shapes, as when an n x n x n array is
// passed to a routine for n x n^2 matrices, or a vector is cut into heads. Its
// parts each see only one.

#ifndef POLYLOOM_DETECT_RESHAPES_H
#define POLYLOOM_DETECT_RESHAPES_H

#include "Region.h"
#include "polyloom/Model/Scop.h"

namespace polyloom {

/// Throws a Refusal if the guard would find a subscript outside its row at all
/// but the smallest sizes.
void refuseReshapedArrays(const Scop &S, const Region &R);

/// Throws a Refusal if successive calls of a routine would write overlapping
/// runs of a row. Such a case of its loops needs an array that is one cell
/// wide.
void refuseFlattenedCase(const Scop &S, const Region &R);

} // namespace polyloom

#endif
