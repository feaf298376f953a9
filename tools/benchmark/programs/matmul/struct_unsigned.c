// Matmul on structs of pointer and sizes, with unsigned indices.
#include "../harness.h"

typedef struct {
  double *data;
  unsigned rows, cols;
} Matrix;

__attribute__((noinline)) void kernel(const Matrix *a, const Matrix *b,
                                      Matrix *c) {
  for (unsigned i = 0; i < a->rows; i++)
    for (unsigned j = 0; j < b->cols; j++) {
      double sum = 0;
      for (unsigned k = 0; k < a->cols; k++)
        sum += a->data[i * a->cols + k] * b->data[k * b->cols + j];
      c->data[i * c->cols + j] = sum;
    }
}

int main(void) {
  size_t n = opaque(850);
  Matrix a = {random_doubles(n * n), n, n};
  Matrix b = {random_doubles(n * n), n, n};
  Matrix c = {alloc(n * n * sizeof(double)), n, n};
  double t = now();
  kernel(&a, &b, &c);
  t = now() - t;
  absorb(c.data, n * n * sizeof(double));
  free(a.data);
  free(b.data);
  free(c.data);
  report(t);
}
