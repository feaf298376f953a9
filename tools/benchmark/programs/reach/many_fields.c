// Stress update of a three-dimensional viscoelastic wave code on a staggered
// grid, fourth order. One loop reads and writes twenty fields, which a struct
// holds as plain pointers into padded boxes.
#include "../harness.h"

typedef struct {
  int x0, x1, y0, y1, z0, z1; // the interior; two more cells lie on each side
  float *vx, *vy, *vz, *sxx, *syy, *szz, *sxy, *sxz, *syz;
  float *rxx, *ryy, *rzz, *rxy, *rxz, *ryz, *lame, *shear, *loss, *decay,
      *sponge;
} Box;

__attribute__((noinline)) void kernel(const Box *b, float dt) {
  const int row = b->x1 - b->x0 + 5, slab = row * (b->y1 - b->y0 + 5);
  const int origin = -(b->x0 - 2) - row * (b->y0 - 2) - slab * (b->z0 - 2);
#define F(f, x, y, z) b->f[origin + (x) + row * (y) + slab * (z)]
#define DIFF(f, dx, dy, dz, s)                                                 \
  (1.125f * (F(f, x + (s) * dx, y + (s) * dy, z + (s) * dz) -                  \
             F(f, x + (s - 1) * dx, y + (s - 1) * dy, z + (s - 1) * dz)) -     \
   0.0416667f * (F(f, x + (s + 1) * dx, y + (s + 1) * dy, z + (s + 1) * dz) -  \
                 F(f, x + (s - 2) * dx, y + (s - 2) * dy, z + (s - 2) * dz)))
#define RELAX(stress, memory, rate)                                            \
  do {                                                                         \
    float before = F(memory, x, y, z), after = decay * before - loss * (rate); \
    F(memory, x, y, z) = after;                                                \
    F(stress, x, y, z) = sponge * (F(stress, x, y, z) +                        \
                                   dt * ((rate) + 0.5f * (before + after)));   \
  } while (0)
  for (int z = b->z0; z <= b->z1; z++)
    for (int y = b->y0; y <= b->y1; y++)
      for (int x = b->x0; x <= b->x1; x++) {
        float exx = DIFF(vx, 1, 0, 0, 0), eyy = DIFF(vy, 0, 1, 0, 0),
              ezz = DIFF(vz, 0, 0, 1, 0);
        float exy = DIFF(vx, 0, 1, 0, 1) + DIFF(vy, 1, 0, 0, 1);
        float exz = DIFF(vx, 0, 0, 1, 1) + DIFF(vz, 1, 0, 0, 1);
        float eyz = DIFF(vy, 0, 0, 1, 1) + DIFF(vz, 0, 1, 0, 1);
        float mu = F(shear, x, y, z),
              swell = F(lame, x, y, z) * (exx + eyy + ezz);
        float mxy = 0.25f * (mu + F(shear, x + 1, y, z) +
                             F(shear, x, y + 1, z) + F(shear, x + 1, y + 1, z));
        float mxz = 0.25f * (mu + F(shear, x + 1, y, z) +
                             F(shear, x, y, z + 1) + F(shear, x + 1, y, z + 1));
        float myz = 0.25f * (mu + F(shear, x, y + 1, z) +
                             F(shear, x, y, z + 1) + F(shear, x, y + 1, z + 1));
        float loss = F(loss, x, y, z), decay = F(decay, x, y, z),
              sponge = F(sponge, x, y, z);
        RELAX(sxx, rxx, swell + 2 * mu * exx);
        RELAX(syy, ryy, swell + 2 * mu * eyy);
        RELAX(szz, rzz, swell + 2 * mu * ezz);
        RELAX(sxy, rxy, mxy * exy);
        RELAX(sxz, rxz, mxz * exz);
        RELAX(syz, ryz, myz * eyz);
      }
}

int main(void) {
  Box b = {.x0 = opaque(1),
           .x1 = opaque(128),
           .y0 = opaque(1),
           .y1 = opaque(30),
           .z0 = opaque(1),
           .z1 = opaque(24)};
  size_t n = (size_t)(b.x1 - b.x0 + 5) * (b.y1 - b.y0 + 5) * (b.z1 - b.z0 + 5);
  float **field[20] = {&b.sxx,  &b.syy,   &b.szz,  &b.sxy,   &b.sxz,
                       &b.syz,  &b.rxx,   &b.ryy,  &b.rzz,   &b.rxy,
                       &b.rxz,  &b.ryz,   &b.vx,   &b.vy,    &b.vz,
                       &b.lame, &b.shear, &b.loss, &b.decay, &b.sponge};
  for (int f = 0; f < 20; f++) {
    *field[f] = alloc(n * sizeof(float));
    for (size_t i = 0; i < n; i++)
      (*field[f])[i] = 0.1 + 0.85 * unit();
  }
  double t = now();
  for (int s = 0, steps = opaque(250); s < steps; s++) {
    kernel(&b, 0.01f);
    b.vx[n / 2 + s] += 0.5f;
  }
  t = now() - t;
  for (int f = 0; f < 20; f++) {
    if (f < 12)
      absorb(*field[f], n * sizeof(float));
    free(*field[f]);
  }
  report(t);
}
