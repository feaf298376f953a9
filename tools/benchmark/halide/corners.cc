#include "filter.h"

static Func window(const Func &a, const Func &b) {
  Func product, to;
  product(x, y) = a(x, y) * b(x, y);
  Expr sum = 0.0f;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++)
      sum += product(x + dx, y + dy);
  to(x, y) = sum;
  return to;
}

static Filter define(const Func &in) {
  auto p = [&](int dx, int dy) -> Expr { return in(x + dx, y + dy); };
  Func gx, gy, out;
  gx(x, y) =
      (p(1, -1) - p(-1, -1) + 2 * (p(1, 0) - p(-1, 0)) + p(1, 1) - p(-1, 1)) *
      (1.0f / 12);
  gy(x, y) =
      (p(-1, 1) - p(-1, -1) + 2 * (p(0, 1) - p(0, -1)) + p(1, 1) - p(1, -1)) *
      (1.0f / 12);
  Expr sxx = window(gx, gx)(x, y), syy = window(gy, gy)(x, y),
       sxy = window(gx, gy)(x, y);
  Expr trace = sxx + syy;
  out(x, y) = sxx * syy - sxy * sxy - 0.04f * trace * trace;
  return {out, 2, 2};
}
