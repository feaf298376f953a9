// In a catch block or a cleanup, a call without the funclet's token is removed.
// DEFINE: %{build} = env POLYLOOM_OPTIONS=force %cc -O3 -fverify-intermediate-code -S %s -o -
// RUN: %{build} --target=x86_64-pc-windows-msvc | FileCheck %s
// RUN: %{build} --target=i686-pc-windows-msvc | FileCheck %s
// RUN: %{build} --target=aarch64-pc-windows-msvc | FileCheck %s
// RUN: %{build} --target=wasm32 -fwasm-exceptions | FileCheck %s

void attempt();

static inline __attribute__((always_inline)) void flip(int n, int *to,
                                                       const int *from) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      to[i * n + j] = from[j * n + i];
}

// CHECK: {{(call[lq]?|bl)[[:space:]]+_?}}caught.polyloom
extern "C" void caught(int n, int *to, const int *from) {
  try {
    attempt();
  } catch (...) {
    flip(n, to, from);
  }
}

// These share its new function.
// CHECK-LABEL: {{^_?}}unwound:
// CHECK-COUNT-2: {{(call[lq]?|bl)[[:space:]]+_?}}caught.polyloom
extern "C" void unwound(int n, int *to, const int *from) {
  struct AtExit {
    int Count, *To;
    const int *From;
    __attribute__((always_inline)) ~AtExit() { flip(Count, To, From); }
  } Last{n, to, from};
  attempt();
}
