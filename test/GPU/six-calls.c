// Objects that know only of begin, allocate, copy_in, launch, copy_out and end
// keep working. This is what they do, in their own declarations.
// RUN: clang -O1 %s %runtime -o %t
// RUN: %python %S/counts.py 'launches == 1' %t
#include <assert.h>
#include <stdint.h>

void *polyloom_gpu_begin(void **, const char *, const char *, int32_t, int32_t,
                         double);
uint64_t polyloom_gpu_allocate(void *, const char *, int64_t, int32_t);
void polyloom_gpu_copy_in(void *, void *, uint64_t, int64_t);
void polyloom_gpu_launch(void *, int32_t, const int64_t *, int32_t, int32_t,
                         uint64_t *, int32_t);
void polyloom_gpu_copy_out(void *, void *, uint64_t, int64_t);
int32_t polyloom_gpu_end(void *);

static const char Ptx[] = ".version 6.3\n.target sm_75\n.address_size 64\n"
                          ".visible .entry kernel0(\n"
                          "\t.param .u64 .ptr .align 1 kernel0_param_0\n)\n"
                          ".reqntid 1, 1, 1\n{\n"
                          "\t.reg .b32 \t%r<3>;\n\t.reg .b64 \t%rd<2>;\n"
                          "\tld.param.b64 \t%rd1, [kernel0_param_0];\n"
                          "\tld.global.b32 \t%r1, [%rd1];\n"
                          "\tadd.s32 \t%r2, %r1, 5;\n"
                          "\tst.global.b32 \t[%rd1], %r2;\n"
                          "\tret;\n}\n";

int main(void) {
  static void *state;
  // Too small a saving does not start the driver.
  assert(!polyloom_gpu_begin(&state, "here", Ptx, 1, 1, 1e-6));
  void *run = polyloom_gpu_begin(&state, "here", Ptx, 1, 1, 1e9);
  int cell = 37;
  uint64_t address = polyloom_gpu_allocate(run, "cell", sizeof cell, 0);
  polyloom_gpu_copy_in(run, &cell, address, sizeof cell);
  polyloom_gpu_launch(run, 0, (int64_t[]){1, 1, 1}, 1, 1, &address, 1);
  polyloom_gpu_copy_out(run, &cell, address, sizeof cell);
  assert(!polyloom_gpu_end(run) && cell == 42);
}
