// Pragmas are what the source says of one loop: demands on its plans, and a
// fact about its dependences.

#ifndef POLYLOOM_MODEL_PRAGMAS_H
#define POLYLOOM_MODEL_PRAGMAS_H

#include <optional>

namespace polyloom {

struct Pragmas {
  /// It must run in vectors of so many lanes, and so many of its iterations
  /// must go through the loops inside together. Zero is any number.
  std::optional<unsigned> Lanes, Rows;
  /// Whether its statements on a cycle of dependences must get other loops
  /// than the rest.
  bool Distributes = false;
  /// Whether it walks one tile of `omp tile`.
  bool IsTile = false;
  /// Whether addresses that come from data never keep it from running in
  /// vectors.
  bool IsSafe = false;

  bool demands() const { return Lanes || Rows || Distributes; }
  bool any() const { return demands() || IsTile || IsSafe; }
};

} // namespace polyloom

#endif
