// RUN: %ir %s | %inspect='print<polyloom-deps>' 2>&1 | FileCheck %s --implicit-check-not=' on '

// CHECK-LABEL: SCoP in 'independent'
// CHECK-NEXT: loop i: parallel
// CHECK-NEXT: loop j: parallel
void independent(int n, double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] += b[j][i];
}

// CHECK-LABEL: SCoP in 'flow'
// CHECK-NEXT: flow on a: {{.*}} S0[i0, i1] -> S0[1 + i0, i1]
// CHECK-NEXT: loop i: serial
// CHECK-NEXT: loop j: parallel
void flow(int n, double a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i + 1][j] = a[i][j] + 1;
}

// CHECK-LABEL: SCoP in 'anti'
// CHECK-NEXT: anti on a: {{.*}} S0[i0, i1] -> S0[i0, 2 + i1]
// CHECK-NEXT: loop i: parallel
// CHECK-NEXT: loop j: serial
void anti(int n, double a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n - 2; j++)
      a[i][j] = a[i][j + 2] + 1;
}

// CHECK-LABEL: SCoP in 'output'
// CHECK-NEXT: output on a:
// CHECK-NEXT: loop i: serial
// CHECK-NEXT: loop j: parallel
void output(int n, double *a, double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (b[i][j] > 0)
        a[j] = i;
}

// The even columns never meet the odd ones.
// CHECK-LABEL: SCoP in 'interleaved'
// CHECK-NEXT: loop i: parallel
// CHECK-NEXT: loop j: parallel
void interleaved(int n, double a[][200]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 100; j++)
      a[i + 1][2 * j] = a[i][2 * j + 1] * 2;
}
