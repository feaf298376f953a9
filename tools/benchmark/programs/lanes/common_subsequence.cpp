// The longest common subsequence of two strings, in two rows that swap.
#include "../harness.h"

#include <algorithm>
#include <string>
#include <vector>

__attribute__((noinline)) int kernel(const std::string &a,
                                     const std::string &b) {
  std::vector<int> above(b.size() + 1), row(b.size() + 1);
  for (char letter : a) {
    for (size_t j = 1; j <= b.size(); ++j)
      row[j] = letter == b[j - 1] ? above[j - 1] + 1
                                  : std::max(above[j], row[j - 1]);
    above.swap(row);
  }
  return above.back();
}

int main() {
  std::string a(opaque(3000), ' '), b(opaque(2500), ' ');
  for (std::string *text : {&a, &b})
    for (char &letter : *text)
      letter = char('a' + next() % 4);
  double t = now();
  for (int r = opaque(15); r > 0; r--) {
    a[r] = 'b';
    int length = kernel(a, b);
    absorb(&length, sizeof length);
  }
  report(now() - t);
}
