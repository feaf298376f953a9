#include <math.h>

// Each is too large for LLVM to import or inline by itself.
void eliminate(int n, const double *below, double *diagonal, double *right) {
  for (int i = 1; i < n; i++) {
    double factor = below[i] / (diagonal[i - 1] + 2);
    diagonal[i] -= factor * below[i - 1];
    right[i] -= factor * right[i - 1];
  }
  for (int i = n - 2; i >= 0; i--)
    right[i] = (right[i] - below[i] * right[i + 1]) / (diagonal[i] + 2);
}

#define STEP(k) x = (x * y + (k)) / (fabs(x) + y * (k) + 1);
#define STEPS(k) STEP(k) STEP((k) + 1) STEP((k) + 2) STEP((k) + 3)

double settle(double x, double y) {
  STEPS(1)
  STEPS(5) STEPS(9) STEPS(13) STEPS(17) STEPS(21) STEPS(25) STEPS(29) return x;
}
