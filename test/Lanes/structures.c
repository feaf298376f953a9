// Structures move in and out of lanes whole, and shuffles sort their fields.
// RUN: %compare %s
// RUN: %if x86_64 %{ %cc -O3 -march=x86-64-v3 -Rpass=polyloom -c %s -o %t.o 2>&1 | FileCheck %s %}
// CHECK: in 'turn': {{.*}}vectorized
// RUN: %compare %s %native --with=force --with='force verify'

#include "Inputs/cells.h"

typedef struct {
  float share[7];
} Site;

// The sites that are passed over keep their bits.
KERNEL void relax(int n, const int *solid, Site *site) {
  // OPTIMIZED: vectorized
  for (int i = 0; i < n; i++) {
    if (solid[i])
      continue;
    float mass = 0;
    for (int q = 0; q < 7; q++)
      mass += site[i].share[q];
    for (int q = 0; q < 7; q++)
      site[i].share[q] += (mass / 7 - site[i].share[q]) / (mass * mass + 2);
  }
}

typedef struct {
  float x, y, z;
} Point;

// Such a value is passed as a pair of floats and one more.
static Point cross(Point a, Point b) {
  return (Point){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z,
                 a.x * b.y - a.y * b.x};
}

typedef struct {
  Point at, speed, spin;
  float mass, unused;
} Body;

KERNEL void turn(int n, float dt, Body *body) {
  // OPTIMIZED
  for (int i = 0; i < n; i++) {
    Body *b = &body[i];
    Point pull = cross(b->spin, cross(b->spin, b->at));
    b->speed.x += dt * pull.x / b->mass;
    b->speed.y += dt * pull.y / b->mass;
    b->speed.z += dt * pull.z / b->mass;
    b->at.x += dt * b->speed.x;
    b->at.y += dt * b->speed.y;
    b->at.z += dt * b->speed.z;
  }
}

// Springs share their ends, so the forces are added in the order of the source.
KERNEL void springs(int n, const int (*end)[2], const double *rest,
                    const double (*at)[3], double (*force)[3]) {
  // OPTIMIZED: vectorized, ordered
  for (int e = 0; e < n; e++) {
    int a = end[e][0], b = end[e][1];
    double d[3], square = 1;
    for (int c = 0; c < 3; c++) {
      d[c] = at[b][c] - at[a][c];
      square += d[c] * d[c];
    }
    double pull = (square - rest[e]) / (square + rest[e] / square);
    for (int c = 0; c < 3; c++) {
      double part = pull * d[c] / (1 + d[c] * d[c]);
      force[a][c] += part;
      force[b][c] -= part;
    }
  }
}

// The test for a new record reads whole structures too.
KERNEL float least(int n, const float (*row)[8]) {
  float low = 1;
  // OPTIMIZED
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 8; j++)
      low = row[i][j] < low ? row[i][j] : low;
  return low;
}

DRIVER int main(void) {
  FOR_SIZES(n) {
    TRY_CELLS(printf("%a\n", least(n, (float (*)[8])floatCells(8 * n))));
    for (int kinds = 1; kinds < 30; kinds *= 3)
      TRY_CELLS(relax(n, below(kinds, n), (Site *)floatCells(7 * n)));
    // The last body lacks the field that nothing reads.
    TRY_CELLS(turn(n, 0.1f, (Body *)floatCells(n ? 11 * n - 1 : 0)));
    for (int nodes = 1; nodes < 70; nodes *= 4)
      TRY_CELLS(springs(n, (int (*)[2])below(nodes, 2 * n), doubleCells(n),
                        (double (*)[3])doubleCells(3 * nodes),
                        (double (*)[3])doubleCells(3 * nodes)));
  }
}
