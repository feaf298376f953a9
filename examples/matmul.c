// A plain matrix product. Prints its time and a hash of every bit of its
// result.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void matmul(int N, const double *A, const double *B, double *C) {
  for (int I = 0; I < N; I++)
    for (int J = 0; J < N; J++) {
      C[I * N + J] = 0;
      for (int K = 0; K < N; K++)
        C[I * N + J] += A[I * N + K] * B[K * N + J];
    }
}

static double now(void) {
  struct timespec Time;
  clock_gettime(CLOCK_MONOTONIC, &Time);
  return (double)Time.tv_sec + 1e-9 * (double)Time.tv_nsec;
}

static uint64_t hashBytes(const void *Data, size_t Size) {
  const unsigned char *Bytes = Data;
  uint64_t Hash = 0xcbf29ce484222325U;
  for (size_t I = 0; I < Size; I++)
    Hash = (Hash ^ Bytes[I]) * 0x100000001b3U;
  return Hash;
}

int main(void) {
  const int N = 1000;
  const size_t Count = (size_t)N * N;
  double *A = malloc(3 * Count * sizeof *A);
  if (!A)
    return 1;
  double *B = A + Count, *C = B + Count;
  for (size_t I = 0; I < Count; I++) {
    A[I] = (double)(I % 101) / 101;
    B[I] = (double)(I % 103) / 103 - 0.5;
    C[I] = 1;
  }

  double Start = now();
  matmul(N, A, B, C);
  double Seconds = now() - Start;

  printf("time %.6f hash %016llx\n", Seconds,
         (unsigned long long)hashBytes(C, Count * sizeof *C));
  free(A);
  return 0;
}
