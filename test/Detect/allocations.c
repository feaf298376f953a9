// Memory that each iteration allocates for itself becomes a temporary.
// RUN: %compare %s %native --with=force --with='force verify' | FileCheck %s

#include "../Inputs/harness.h"

KERNEL void automatic(int n, double *a) {
  // OPTIMIZED
  for (int y = 0; y < n; y++) {
    double sums[n];
    sums[0] = a[y * n];
    for (int i = 1; i < n; i++)
      sums[i] = a[y * n + i] + 0.5 * sums[i - 1];
    for (int i = 0; i < n; i++)
      a[y * n + i] *= sums[n - 1 - i];
  }
}

KERNEL void zeroed(int n, const double *a, const double *b, double *c) {
  // OPTIMIZED
  for (int i = 0; i < n; i++) {
    double *row = calloc(n, sizeof(double));
    if (!row)
      abort();
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        row[j] += a[i * n + k] * b[k * n + j];
    for (int j = 0; j < n; j++)
      c[i * n + j] = row[j];
    free(row);
  }
}

// Several cells of the temporary end in one of the array.
KERNEL void halved(int n, const double *a, double *c) {
  // OPTIMIZED
  for (int i = 0; i < n; i++) {
    double row[n];
    for (int j = 0; j < n; j++)
      row[j] = a[j] * a[i];
    for (int j = 0; j < n; j++)
      c[i] = row[j] / 3;
  }
}

// With a short stride, the rows of the temporary share cells.
KERNEL void planes(int n, int stride, double *a) {
  // OPTIMIZED
  // FALLBACK: leaves its row
  for (int z = 0; z < n; z++) {
    double *plane = malloc(n * n * sizeof(double));
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++)
        plane[y * stride + x] = a[(z * n + y) * n + x] + y;
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++)
        a[(z * n + y) * n + x] = plane[x * stride + y];
    free(plane);
  }
}

// The variable begins a new life in each iteration.
KERNEL void fixed(int n, double *a) {
  // OPTIMIZED
  for (int y = 0; y < n; y++) {
    double line[80];
    for (int i = 0; i < n; i++)
      line[i] = a[i * n + y] + i;
    for (int i = 0; i < n; i++)
      a[i * n + y] = line[i] * line[n - 1 - i];
  }
}

KERNEL void kept(int n, double **table) {
  // CHECK-DAG: allocations.c:[[@LINE+2]]:{{.*}} it calls 'calloc'
  for (int y = 0; y < n; y++) {
    table[y] = calloc(n, sizeof(double));
    for (int i = 0; i < n; i++)
      table[y][i] = i + y;
  }
}

KERNEL void carried(int n, double *a) {
  double *last = calloc(n, sizeof(double));
  // CHECK-DAG: allocations.c:[[@LINE+2]]:{{.*}} it calls 'malloc'
  for (int y = 0; y < n; y++) {
    double *next = malloc(n * sizeof(double));
    for (int i = 0; i < n; i++)
      a[y * n + i] = next[i] = last[n - 1 - i] + a[y * n + i];
    free(last);
    last = next;
  }
  free(last);
}

KERNEL void histogram(int n, const int *keys, int *out) {
  // CHECK-DAG: allocations.c:[[@LINE+2]]:{{.*}} an allocation that is not
  for (int y = 0; y < n; y++) {
    int *counts = malloc((n + 4) * sizeof(int));
    counts[0] = counts[1] = counts[2] = counts[3] = y;
    for (int i = 0; i < n; i++)
      counts[keys[y * n + i] & 3]++;
    out[y] = counts[1];
    free(counts);
  }
}

// All that follows the loop ends in exit, and yet it is no failure.
KERNEL void finale(int n, const double *a) {
  double *row = NULL;
  // CHECK-DAG: allocations.c:[[@LINE+2]]:{{.*}} not optimized
  for (int y = 0; y < n; y++) {
    row = malloc(n * sizeof(double));
    for (int i = 0; i < n; i++)
      row[i] = a[i] + y;
  }
  show("row", row, n * sizeof(double));
  exit(0);
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    double *table[70];
    TRY(automatic(n, doubles(n * n)));
    TRY(zeroed(n, doubles(n * n), doubles(n * n), doubles(n * n)));
    TRY(halved(n, doubles(n), doubles(n)));
    TRY(planes(n, n, doubles(n * n * n)));
    TRY(planes(n, n / 2, doubles(n * n * n)));
    TRY(fixed(n, doubles(n * n)));
    kept(n, table);
    for (int y = 0; y < n; y++)
      show("table", table[y], n * sizeof(double)), free(table[y]);
    TRY(carried(n, doubles(n * n)));
    TRY(histogram(n, ints(n * n), ints(n)));
  }
  finale(20, doubles(20));
}
