// The runtime in a program that has devices, graphs and memory of its own.
// RUN: env POLYLOOM_OPTIONS='target=gpu force only-func=smooth,clip,twice' \
// RUN:   %gpu-cc %s -o %t
// DEFINE: %{run} = env POLYLOOM_GPU_REQUIRED=1 POLYLOOM_GPU_TRACE=1 \
// DEFINE:   STAND_IN_REPORT=1 STAND_IN_DEVICES=4

// RUN: %{run} POLYLOOM_GPU_DEVICE=6 %t devices 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DEVICES
// DEVICES: 2 modules
// DEVICES: 1 launches on device 2
// DEVICES-NEXT: 1 launches on device 3
// RUN: env POLYLOOM_GPU_DEVICE=first %t devices 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NAMED
// NAMED: running on the CPU: POLYLOOM_GPU_DEVICE is 'first', not a number

// RUN: %{run} %t capture 2>&1 | FileCheck %s --check-prefix=CAPTURE
// CAPTURE: 1 launches on device 0

// RUN: %{run} %t partly 2>&1 | FileCheck %s --check-prefix=PARTLY
// PARTLY: copy in {{.*}}: 1200000 bytes
// PARTLY: copy out {{.*}}: 1200000 bytes

// RUN: %{run} %t managed 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MANAGED --implicit-check-not='copy {{in|out}}'
// MANAGED-COUNT-4: in place
// RUN: %{run} %t device 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DEVICE --implicit-check-not='copy {{in|out}}'
// DEVICE-COUNT-2: in place
// Pinned memory is copied only if kernels come back to it.
// RUN: %{run} %t pinned 2>&1 | FileCheck %s --check-prefix=PINNED
// PINNED-LABEL: in smooth: begin
// PINNED-NEXT: copy in
// PINNED-LABEL: in clip: begin
// PINNED-COUNT-2: in place
// PINNED-NOT: copy {{in|out}}

// A failure does not run the updates a second time.
// RUN: %python %S/fail-each-call.py %t managed \
// RUN:   | FileCheck %s --check-prefix=EACH
// EACH: aborted {{[1-9]}}
// EACH-NEXT: fell back {{[1-9]}}
#include "../Inputs/harness.h"

#include <assert.h>
#include <dlfcn.h>
#include <string.h>

enum { N = 30, Pitch = 37, Cells = N * Pitch, Bytes = Cells * sizeof(float) };

#define SMOOTH                                                                 \
  for (int t = 0; t < steps; t++) {                                            \
    for (int i = 1; i < n - 1; i++)                                            \
      for (int j = 1; j < n - 1; j++)                                          \
        b[i * pitch + j] = a[(i - 1) * pitch + j] + a[i * pitch + j + 1] / 2;  \
    for (int i = 1; i < n - 1; i++)                                            \
      for (int j = 1; j < n - 1; j++)                                          \
        a[i * pitch + j] =                                                     \
            (b[(i + 1) * pitch + j] + b[i * pitch + j - 1]) / 4;               \
  }
#define CLIP                                                                   \
  for (int i = 0; i < n; i++)                                                  \
    for (int j = 0; j < n; j++)                                                \
      if (b[i * pitch + j] > 0.3f)                                             \
        a[i * pitch + j] = 0;

KERNEL void smooth(int steps, int n, int pitch, float *a,
                   float *b){SMOOTH} KERNEL
    void clip(int n, int pitch, float *a, const float *b){CLIP} DRIVER
    void expected(int steps, int n, int pitch, float *a, float *b){SMOOTH CLIP}

KERNEL void twice(int n, float *out, const float *in) {
  for (int i = 0; i < n; i++)
    out[i] = 2 * in[i];
}

DRIVER static void checkTwice(int n, float *out) {
  float *in = floats(n);
  twice(n, out, in);
  for (int i = 0; i < n; i++)
    assert(out[i] == 2 * in[i]);
}

DRIVER static void checkStencil(float *a, float *b) {
  float *x = floats(Cells), *y = floats(Cells);
  memcpy(a, x, Bytes);
  memcpy(b, y, Bytes);
  smooth(5, N, Pitch, a, b);
  clip(N, Pitch, a, b);
  expected(5, N, Pitch, x, y);
  assert(!memcmp((void *)a, (void *)x, Bytes) &&
         !memcmp((void *)b, (void *)y, Bytes));
}

static void *Driver;
typedef int Call(uintptr_t, uintptr_t, uintptr_t, uintptr_t);

/// Tries again where the test has a call fail.
DRIVER static void call(const char *name, uintptr_t a, uintptr_t b, uintptr_t c,
                        uintptr_t d) {
  Call *function = (Call *)dlsym(Driver, name);
  if (function(a, b, c, d))
    assert(getenv("STAND_IN_FAIL") && !function(a, b, c, d));
}
#define CALL(name, a, b, c, d)                                                 \
  call(name, (uintptr_t)(a), (uintptr_t)(b), (uintptr_t)(c), (uintptr_t)(d))

DRIVER static void *use(int device) {
  void *context = NULL, *stream = NULL;
  CALL("cuInit", 0, 0, 0, 0);
  CALL("cuDevicePrimaryCtxRetain", &context, device, 0, 0);
  CALL("cuCtxSetCurrent", context, 0, 0, 0);
  CALL("cuStreamCreate", &stream, 1, 0, 0);
  return stream;
}

DRIVER static float *allocate(const char *name) {
  float *start = NULL;
  CALL(name, &start, Bytes, 1, 0);
  return start;
}

DRIVER static void onDevice(void *stream) {
  float *in = floats(Cells), *out = floats(Cells);
  float *from = allocate("cuMemAlloc_v2"), *to = allocate("cuMemAlloc_v2");
  CALL("cuMemcpyHtoDAsync_v2", from, in, Bytes, stream);
  CALL("cuStreamSynchronize", stream, 0, 0, 0);
  twice(Cells, to, from);
  CALL("cuMemcpyDtoHAsync_v2", out, to, Bytes, stream);
  CALL("cuStreamSynchronize", stream, 0, 0, 0);
  for (int i = 0; i < Cells; i++)
    assert(out[i] == 2 * in[i]);
}

DRIVER int main(int argc, char **argv) {
  Driver = dlopen("libcuda.so.1", RTLD_NOW);
  assert(argc == 2);
  if (!strcmp(argv[1], "devices")) {
    checkTwice(N, floats(N));
    use(3);
    checkTwice(N, floats(N));
    return 0;
  }
  void *stream = use(0), *graph = NULL;
  if (!strcmp(argv[1], "capture")) {
    CALL("cuStreamBeginCapture_v2", stream, 0, 0, 0);
    checkTwice(N, floats(N));
    CALL("cuStreamEndCapture", stream, &graph, 0, 0);
  } else if (!strcmp(argv[1], "partly")) {
    float *out = floats(300000);
    CALL("cuMemHostRegister_v2", out + 1000, 4096, 0, 0);
    checkTwice(300000, out);
  } else if (!strcmp(argv[1], "device")) {
    onDevice(stream);
  } else {
    const char *name =
        strcmp(argv[1], "pinned") ? "cuMemAllocManaged" : "cuMemAllocHost_v2";
    checkStencil(allocate(name), allocate(name));
  }
}
