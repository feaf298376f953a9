// Coupled-cluster triples term: two 4-D tensors contracted into a flat 6-D one.
#include "../harness.h"

__attribute__((noinline)) void kernel(int no, int nv, const double *t2,
                                      const double *v2, double *t3) {
  for (int i = 0; i < no; i++)
    for (int j = 0; j < no; j++)
      for (int k = 0; k < no; k++)
        for (int a = 0; a < nv; a++)
          for (int b = 0; b < nv; b++)
            for (int c = 0; c < nv; c++)
              for (int d = 0; d < nv; d++)
                t3[((((i * no + j) * no + k) * nv + a) * nv + b) * nv + c] +=
                    t2[((i * no + j) * nv + a) * nv + d] *
                    v2[((d * no + k) * nv + b) * nv + c];
}

int main(void) {
  size_t no = opaque(6), nv = opaque(34), size = no * no * no * nv * nv * nv;
  double *t2 = random_doubles(no * no * nv * nv),
         *v2 = random_doubles(no * nv * nv * nv), *t3 = random_doubles(size);
  double t = now();
  kernel(no, nv, t2, v2, t3);
  t = now() - t;
  absorb(t3, size * sizeof *t3);
  free(t2);
  free(v2);
  free(t3);
  report(t);
}
