// One all-pairs gravity step on an array of structs, with sqrt under errno.
#include "../harness.h"

#include <math.h>

typedef struct {
  double x, y, z, vx, vy, vz, mass;
} Body;

__attribute__((noinline)) void kernel(Body *bodies, int n, double dt) {
  for (int i = 0; i < n; i++) {
    double ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; j++) {
      if (j == i)
        continue;
      double dx = bodies[j].x - bodies[i].x;
      double dy = bodies[j].y - bodies[i].y;
      double dz = bodies[j].z - bodies[i].z;
      double r = sqrt(dx * dx + dy * dy + dz * dz + 1e-6);
      double pull = bodies[j].mass / (r * r * r);
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    bodies[i].vx += dt * ax;
    bodies[i].vy += dt * ay;
    bodies[i].vz += dt * az;
  }
  for (int i = 0; i < n; i++) {
    bodies[i].x += dt * bodies[i].vx;
    bodies[i].y += dt * bodies[i].vy;
    bodies[i].z += dt * bodies[i].vz;
  }
}

int main(void) {
  int n = opaque(7500);
  Body *bodies = alloc(n * sizeof *bodies);
  for (int i = 0; i < n; i++) {
    bodies[i].x = unit();
    bodies[i].y = unit();
    bodies[i].z = unit();
    bodies[i].mass = unit();
  }
  double t = now();
  kernel(bodies, n, 1e-3);
  t = now() - t;
  absorb(bodies, n * sizeof *bodies);
  free(bodies);
  report(t);
}
