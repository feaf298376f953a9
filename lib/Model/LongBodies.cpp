#include "polyloom/Model/LongBodies.h"

using namespace llvm;

namespace polyloom {

/// The most statements that are decided on one by one, and the fewest of a long
/// body.
constexpr size_t MaxSingleStatements = 48, LeastLongBody = 12;

bool isLong(const Scop &S) { return S.Statements.size() > MaxSingleStatements; }

SmallVector<std::pair<unsigned, unsigned>> longBodiesOf(const Scop &S) {
  SmallVector<std::pair<unsigned, unsigned>> Bodies;
  for (unsigned First = 0, End = 0; isLong(S) && End < S.Statements.size();
       First = End) {
    while (End < S.Statements.size() &&
           S.Statements[End].Loops == S.Statements[First].Loops)
      ++End;
    if (End - First >= LeastLongBody && S.Statements[First].depth())
      Bodies.push_back({First, End});
  }
  return Bodies;
}

size_t countedStatements(const Scop &S) {
  size_t Count = S.Statements.size();
  for (auto [First, End] : longBodiesOf(S))
    Count -= End - First - LeastLongBody;
  return Count;
}

} // namespace polyloom
