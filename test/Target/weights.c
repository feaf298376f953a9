// Weights come from LLVM's model of the processor that -mtune or -march names.
// DEFINE: %{trace} = env POLYLOOM_OPTIONS=trace %cc -O3 -S %s -o %t.s
// DEFINE: %{x86} = %{trace} --target=x86_64-linux-gnu
// RUN: %{x86} -march=x86-64-v3 2>&1 | FileCheck %s -DCYCLES=4.5
// RUN: %{x86} -march=x86-64-v3 -mtune=haswell 2>&1 | FileCheck %s -DCYCLES=28
// RUN: %{x86} -march=haswell -mtune=znver3 2>&1 | FileCheck %s -DCYCLES=5
// RUN: %{x86} -march=skylake 2>&1 | FileCheck %s -DCYCLES=8
// RUN: %{trace} --target=aarch64-linux-gnu -mcpu=neoverse-v2 2>&1 \
// RUN:   | FileCheck %s -DCYCLES=7

// This one's model has no divider, and would price a division like two sums.
// RUN: %{x86} -march=sapphirerapids 2>&1 \
// RUN:   | FileCheck %s -DCYCLES=4.666666666666667

// CHECK: "old loops",{{.*}}"DoubleDivide":[{{[^,]+}},[[CYCLES]]]

void divide(long n, double *a, const double *b) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      a[i * n + j] /= b[j];
}
