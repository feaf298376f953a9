#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define RANK 2
typedef float T;
typedef long I;
static const int sizes[][3] = {{0, 5}, {2, 2}, {5, 9}, {13, 13}, {37, 37}, {70, 41}, {9, 4200}};
static T *escaped;
static I clamp(I v, I n) { return v < 0 ? 0 : v >= n ? n - 1 : v; }
__attribute__((noinline)) void kernel(I n0, I n1, I n2, int steps,
                                      T *in, T *kept, T *out) {
  size_t count = (size_t)n0 * n1;
  T *t0 = calloc(count, sizeof(T));
  T *t2 = malloc(count * sizeof(T));
  T t3[count + 1];
  T *t4 = malloc(count * sizeof(T));
  for (I i0 = 2; i0 < n0 - 2; i0++) for (I i1 = 2; i1 < n1 - 2; i1++) t0[(i0) * n1 + i1] = (in[(i0 + 0) * n1 + i1 + 2]) * in[(i0 + 0) * n1 + i1 + 0];
  for (I i0 = 1; i0 < n0 - 1; i0++) for (I i1 = 1; i1 < n1 - 1; i1++) kept[(i0) * n1 + i1] = ((T)sqrt(t0[((i0 + n0 + -1) % n0) * n1 + i1 + 0]) + t0[(i0 + 0) * n1 + i1 + -1]);
  for (I i0 = 0; i0 < n0 - 0; i0++) for (I i1 = 0; i1 < n1 - 0; i1++) t2[(i0) * n1 + i1] = kept[(i0 + 0) * n1 + i1 + 0];
  for (I i0 = 0; i0 < n0 - 0; i0++) for (I i1 = 0; i1 < n1 - 0; i1++) t3[(i0) * n1 + i1] = t2[((i0 + n0 + -1) % n0) * n1 + (i1 + n1 + 1) % n1];
  for (I i0 = 2; i0 < n0 - 2; i0++) for (I i1 = 2; i1 < n1 - 2; i1++) t3[(i0) * n1 + i1] -= t2[(i0 + 0) * n1 + i1 + 2];
  for (I i0 = 0; i0 < n0 - 0; i0++) for (I i1 = 0; i1 < n1 - 0; i1++) { T sum = 1; for (int k = 0; k < steps; k++) sum = sum / 3 + t3[(clamp(i0 + 2, n0)) * n1 + i1 + 0]; t4[(i0) * n1 + i1] = sum; }
  for (I i0 = 1; i0 < n0 - 1; i0++) for (I i1 = 1; i1 < n1 - 1; i1++) { T sum = 1; for (int k = 0; k < steps; k++) sum = sum / 3 + t4[(i0 + 0) * n1 + i1 + -1]; out[(i0) * n1 + i1] = sum; }
  free(t0);
  free(t2);
  free(t4);
}

static uint64_t hash;
__attribute__((optnone)) static void absorb(const T *cells, size_t count) {
  for (size_t i = 0; i < count; i++) {
    uint64_t bits = 0;
    if (cells[i] == cells[i])
      memcpy(&bits, &cells[i], sizeof(T));
    hash = (hash ^ bits ^ hash >> 29) * 0x100000001b3u;
  }
}
__attribute__((optnone)) static T *filled(size_t count) {
  static uint32_t seed = 1;
  T *cells = malloc(count * sizeof(T) + 1);
  for (size_t i = 0; i < count; i++) {
    seed = seed * 1664525u + 1013904223u;
    cells[i] = (T)(seed >> 22) / (T)97 - (T)1;
  }
  return cells;
}
__attribute__((optnone)) int main(void) {
  for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++)
    for (int same = 0; same < 2; same++) {
      size_t count = 1;
      for (int d = 0; d < RANK; d++)
        count *= sizes[s][d];
      T *in = filled(count), *kept = filled(count), *out = filled(count);
      errno = 0;
      kernel(sizes[s][0], sizes[s][1], sizes[s][2], 2, in, kept,
             same ? in : out);
      absorb(in, count), absorb(kept, count), absorb(out, count);
      absorb(escaped, escaped ? count : 0);
      printf("%d %llx\n", errno, (unsigned long long)hash);
      free(in), free(kept), free(out), free(escaped);
      escaped = NULL;
    }
}
