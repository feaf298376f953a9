#include "filter.h"

static Filter define(const Func &in) {
  Func rows, out;
  rows(x, y) = (in(x, y) + in(x + 1, y) + in(x + 2, y)) / 3;
  out(x, y) = (rows(x, y) + rows(x, y + 1) + rows(x, y + 2)) / 3;
  return {out, 0, 2};
}
