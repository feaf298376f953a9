// Smith-Waterman local alignment on a flat table accessed with .at().
#include "../harness.h"

#include <algorithm>
#include <string>
#include <vector>

__attribute__((noinline)) int kernel(const std::string &a, const std::string &b,
                                     std::vector<int> &table) {
  const size_t width = b.size() + 1;
  int best = 0;
  for (size_t i = 1; i <= a.size(); ++i)
    for (size_t j = 1; j <= b.size(); ++j) {
      int match = table.at((i - 1) * width + j - 1) +
                  (a.at(i - 1) == b.at(j - 1) ? 3 : -3);
      int skipA = table.at((i - 1) * width + j) - 2;
      int skipB = table.at(i * width + j - 1) - 2;
      int score = std::max({0, match, skipA, skipB});
      table.at(i * width + j) = score;
      best = std::max(best, score);
    }
  return best;
}

int main() {
  std::string a(opaque(3000), ' '), b(opaque(3300), ' ');
  for (char &c : a)
    c = "ACGT"[next() >> 22];
  for (char &c : b)
    c = "ACGT"[next() >> 22];
  std::vector<int> table((a.size() + 1) * (b.size() + 1));
  int reps = opaque(6), best = 0;
  double t = now();
  for (int r = 0; r < reps; ++r)
    best += kernel(a, b, table);
  t = now() - t;
  absorb(&best, sizeof best);
  absorb(table);
  report(t);
}
