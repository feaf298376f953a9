// A step of rigid bodies, each a structure with a quaternion. Some are asleep.
#include "../harness.h"

#include <cmath>
#include <vector>

struct Vec {
  float x, y, z;
  Vec operator+(Vec o) const { return {x + o.x, y + o.y, z + o.z}; }
  Vec operator*(float s) const { return {x * s, y * s, z * s}; }
  float dot(Vec o) const { return x * o.x + y * o.y + z * o.z; }
  Vec cross(Vec o) const {
    return {y * o.z - z * o.y, z * o.x - x * o.z, x * o.y - y * o.x};
  }
};

struct Body {
  Vec place, speed, spin, axis;
  float real, mass, rest;
};

__attribute__((noinline)) void kernel(std::vector<Body> &bodies, float dt) {
  for (Body &b : bodies) {
    if (b.rest > 0.9f)
      continue;
    float drag = 1 / (1 + dt * b.speed.dot(b.speed) / b.mass);
    b.speed = (b.speed + b.place * -dt + b.spin.cross(b.speed) * dt) * drag;
    b.place = b.place + b.speed * dt;
    float real = b.real - 0.5f * dt * b.spin.dot(b.axis);
    Vec axis = b.axis + (b.spin * b.real + b.spin.cross(b.axis)) * (0.5f * dt);
    float scale = 1 / std::sqrt(real * real + axis.dot(axis));
    b.real = real * scale;
    b.axis = axis * scale;
  }
}

int main() {
  std::vector<Body> bodies(opaque(5000));
  auto number = [] { return float(unit()); };
  for (Body &b : bodies) {
    for (Vec *v : {&b.place, &b.speed, &b.spin, &b.axis})
      *v = {number(), number(), number()};
    b.real = number();
    b.mass = 1 + number();
    b.rest = number();
  }
  double t = now();
  for (int r = opaque(6000); r > 0; r--)
    kernel(bodies, 1e-3f);
  t = now() - t;
  absorb(bodies);
  report(t);
}
