// RUN: %ir %s --target=x86_64-linux-gnu | %inspect='print<polyloom-detect>' 2>&1 | FileCheck %s --implicit-check-not=SCoP
// RUN: %ir %s --target=i386-linux-gnu -mno-sse -DREAL=double | %inspect='print<polyloom-detect>' 2>&1 | FileCheck %s --implicit-check-not=SCoP

#ifndef REAL
#define REAL long double
#endif

void extended(int n, REAL *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      // CHECK: 'extended' at {{.*}}refusal-x87.c:[[@LINE+1]]: X87Arithmetic:
      a[j * n + i] /= 3;
}
