// Runs a filter under the schedule that Halide's autoscheduler finds for one
// thread. It is compiled before the clock starts.

#ifndef POLYLOOM_BENCHMARK_FILTER_H
#define POLYLOOM_BENCHMARK_FILTER_H

#include <Halide.h>

#include "../programs/image.h"

using Halide::Expr;
using Halide::Func;

static Halide::Var x, y;

/// It has no values for so many pixels before and after, along each side.
struct Filter {
  Func result;
  int before, after;
};
static Filter define(const Func &in);

static Halide::ImageParam input(Halide::Float(32), 2);
static Filter filter = define(input);
static Halide::Pipeline pipeline = [] {
  int border = filter.before + filter.after;
  input.set_estimates({{0, Width}, {0, Height}});
  filter.result.set_estimates(
      {{filter.before, Width - border}, {filter.before, Height - border}});
  Halide::Target target = Halide::get_jit_target_from_environment();
  Halide::Pipeline all(filter.result);
  Halide::load_plugin(AUTOSCHEDULERS "/libautoschedule_adams2019.so");
  all.auto_schedule("Adams2019", target,
                    Halide::MachineParams(1, 16 << 20, 40));
  all.compile_jit(target);
  return all;
}();

void kernel(int h, int w, const float *in, float *out) {
  int border = filter.before + filter.after;
  input.set(Halide::Buffer<float>(const_cast<float *>(in), w, h));
  Halide::Buffer<float> inside(out, w, h);
  inside.crop({{filter.before, w - border}, {filter.before, h - border}});
  pipeline.realize(inside);
}

#endif
