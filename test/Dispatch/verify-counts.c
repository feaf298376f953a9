// Only the type of a byte bounds the cells that it may count in, and most of those
// are not there. Verification leaves such a nest to the old loops.

// RUN: %compare %s --results-only --with='force verify'
#include "../Inputs/harness.h"

#include <sys/mman.h>
#include <unistd.h>

KERNEL void count(int n, const unsigned char *kinds, int *counts) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      counts[kinds[j * n + i]]++;
}

DRIVER int main(void) {
  static const unsigned char kinds[] = {0, 1, 1, 0, 1, 1, 0, 0, 1};
  long page = sysconf(_SC_PAGESIZE);
  char *two = mmap(0, 2 * page, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(two + page, page, PROT_NONE);
  int *counts = (int *)(two + page) - 2;
  count(3, kinds, counts);
  printf("%d %d\n", counts[0], counts[1]);
}
