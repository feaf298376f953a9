// The cheapest order of a chain of products, by rising length.
#include "../tracked.h"

__attribute__((noinline)) void kernel(int n, const int *side, int (*cost)[n]) {
  for (int length = 1; length < n; length++)
    for (int i = 0; i + length < n; i++) {
      int j = i + length;
      cost[i][j] = 1 << 30;
      for (int k = i; k < j; k++) {
        int split =
            cost[i][k] + cost[k + 1][j] + side[i] * side[k + 1] * side[j + 1];
        if (split < cost[i][j])
          cost[i][j] = split;
      }
    }
}

int main(void) {
  size_t n = opaque(1300);
  int *side = ints(n + 1);
  void *cost = ints(n * n);
  for (size_t i = 0; i <= n; i++)
    side[i] %= 32;
  double t = now();
  kernel(n, side, cost);
  finish(t);
}
