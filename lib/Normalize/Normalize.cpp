#include "polyloom/Normalize/Normalize.h"

namespace polyloom {

void normalize(Scop &S) {
  reloadCarriedValues(S);
  mapAccumulators(S);
  eliminateDeadCode(S);
  privatizeScratchArrays(S);
  splitAtPivots(S);
  findInteriors(S);
}

} // namespace polyloom
