// A module gets what its nests need of the runtime, and nothing else.
// DEFINE: %{with} = %ir -g0 --target=x86_64-linux-gnu %s
// DEFINE: %{only} = FileCheck %s --implicit-check-not='{{^(@|\$|define )}}' \
// DEFINE:   --implicit-check-not='{{^declare [^@]*@[^l]}}' \
// DEFINE:   --implicit-check-not='{{wasm|polyloom.embedded}}'

// RUN: %{with} | %opt -passes='polyloom<force;only-func=flip>' -S \
// RUN:   | %{only} --check-prefixes=SOURCE,PLAIN
// RUN: %{with} | %opt -passes='polyloom<force;only-func=rows>' -S \
// RUN:   | %{only} --check-prefixes=SOURCE,ROWS
// RUN: %{with} | %opt -passes='polyloom-openmp<force;only-func=flip>' -S \
// RUN:   | FileCheck %s --check-prefix=THREADS \
// RUN:     --implicit-check-not='{{kmpc|dynamic|guided|dprintf|Nowhere}}'
// SOURCE: define {{.*}}@flip(
// SOURCE: define {{.*}}@rows(
// PLAIN: define internal {{.*}}@flip.polyloom(
// PLAIN: define internal {{.*}}@polyloom.areCombsApart(
// ROWS: define internal {{.*}}@rows.polyloom(
// ROWS-DAG: declare extern_weak ptr @malloc(i64){{$}}
// ROWS-DAG: declare extern_weak void @free(ptr){{$}}
// ROWS-DAG: declare extern_weak i32 @__libc_start_main(){{$}}
// ROWS-DAG: declare extern_weak ptr @__errno_location(){{$}}
// THREADS: @__polyloom_teams = linkonce_odr global {{.*}} zeroinitializer, comdat, align 4

// A second run finds no nest in the runtime's loops.
// RUN: %{with} | %opt -passes='polyloom<force;verify;profile>' -o %t.bc
// RUN: %opt -passes='polyloom<force>' -pass-remarks=polyloom %t.bc \
// RUN:   -disable-output 2>&1 | count 0

// Calls of the C library follow the target's ABI.
// RUN: %ir --target=riscv64-linux-gnu %s \
// RUN:   | %opt -passes='polyloom<force;profile>' -S | FileCheck %s --check-prefix=WIDE
// WIDE: call i32 @clock_gettime(i32 signext 1, ptr
// RUN: %ir --target=mips-linux-gnu %s \
// RUN:   | %opt -passes='polyloom<force>' -S | FileCheck %s --check-prefix=NARROW
// NARROW: call ptr @malloc(i32

void flip(long n, int *to, const int *from) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      to[i * n + j] = from[j * n + i];
}

void rows(long n, int **to, int **from) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      to[j][i] += from[j][i];
}
