// A missed nest gets one remark, at the user's line and in the user's names.
// RUN: %cc -O3 -g -c %s -o %t.o -Rpass-missed=polyloom 2>&1 | FileCheck %s --implicit-check-not=remark:

#include <atomic>
#include <vector>

void count(int n, std::vector<std::atomic<int>> &cells) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        // CHECK: remark-place.cpp:[[@LINE+1]]:{{[0-9]+}}: remark: loop nest not optimized: it has an atomic operation
        cells[i * n + j] += k;
}

namespace io {
void record(int);
}

void trace(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      // CHECK: remark-place.cpp:[[@LINE+1]]:{{[0-9]+}}: remark: {{.*}} it calls 'io::record(int)'
      io::record(i + j);
}
