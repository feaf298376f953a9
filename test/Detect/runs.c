// Sibling nests form one SCoP, unless something opaque stands between them.
// RUN: %ir %s | %inspect='print<polyloom-detect>' 2>&1 | FileCheck %s --implicit-check-not=Refused

void opaque(void);

void together(int n, double a[n][n], double b[n][n]) {
  // CHECK: SCoP in 'together' at {{.*}}runs.c:[[@LINE+1]]: 4 loops, 2 statements
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] *= 2;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i][j] += a[j][i];
}

void apart(int n, double a[n][n], double b[n][n]) {
  // CHECK: SCoP in 'apart' at {{.*}}runs.c:[[@LINE+1]]: 2 loops, 1 statements
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] *= 2;
  opaque();
  // CHECK: SCoP in 'apart' at {{.*}}runs.c:[[@LINE+1]]: 2 loops, 1 statements
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i][j] += a[j][i];
}
