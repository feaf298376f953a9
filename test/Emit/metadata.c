// Parallel loops get an access group each, serial ones none; arrays get scopes.
// RUN: %ir %s -g0 -o %t.ll
// RUN: %opt -passes=polyloom-codegen -polyloom-only-func=both -S %t.ll | FileCheck %s --check-prefix=BOTH
// RUN: %opt -passes=polyloom-codegen -polyloom-only-func=serial -S %t.ll | FileCheck %s --check-prefix=SERIAL --implicit-check-not=parallel_accesses --implicit-check-not=access.group
// RUN: %opt -passes=polyloom-codegen -polyloom-only-func=sum -S %t.ll | FileCheck %s --check-prefix=SUM --implicit-check-not=vectorize.enable --implicit-check-not=vectorize.width

// BOTH: define internal {{.*}}@both
// BOTH: load float, {{.*}}!alias.scope ![[B:[0-9]+]], !noalias ![[A:[0-9]+]], !llvm.access.group ![[GROUPS:[0-9]+]]
// BOTH: store float {{.*}}!alias.scope ![[A]], !noalias ![[B]], !llvm.access.group ![[GROUPS]]
// BOTH: ![[GROUPS]] = !{![[OUTER:[0-9]+]], ![[INNER:[0-9]+]]}
// BOTH-DAG: !{!"llvm.loop.parallel_accesses", ![[OUTER]]}
// BOTH-DAG: !{!"llvm.loop.parallel_accesses", ![[INNER]]}
void both(int n, float *a, const float *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] = b[j * n + i] * 3;
}

// SERIAL: define internal {{.*}}@serial
void serial(int n, float *a) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      a[i * n + j] = a[(i - 1) * n + j] + a[i * n + j - 1];
}

// SUM: define internal {{.*}}@sum
// SUM: !"llvm.loop.parallel_accesses"
// SUM-NOT: !"llvm.loop.parallel_accesses"
void sum(int n, float *sums, const float *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      sums[i] += a[i * n + j];
}
