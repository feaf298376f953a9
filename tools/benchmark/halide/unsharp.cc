#include "filter.h"

static Filter define(const Func &in) {
  const float tap[4] = {0.266f, 0.213f, 0.109f, 0.036f};
  Func down, blurred, ratio, out;
  Expr sum = tap[0] * in(x, y);
  for (int k = 1; k < 4; k++)
    sum += tap[k] * (in(x, y - k) + in(x, y + k));
  down(x, y) = sum;
  sum = tap[0] * down(x, y);
  for (int k = 1; k < 4; k++)
    sum += tap[k] * (down(x - k, y) + down(x + k, y));
  blurred(x, y) = sum;
  ratio(x, y) = (2 * in(x, y) - blurred(x, y)) / (in(x, y) + 1);
  out(x, y) = ratio(x, y) * in(x, y);
  return {out, 3, 3};
}
