// Viterbi forward pass: min-plus with argmin, on vectors swapped each step.
#include "../harness.h"

#include <limits>
#include <vector>

using Costs = std::vector<float>;

__attribute__((noinline)) void kernel(int steps, int states,
                                      const Costs &transition,
                                      const Costs &emission, Costs &cost,
                                      Costs &updated, std::vector<int> &back) {
  for (int t = 0; t < steps; ++t) {
    for (int to = 0; to < states; ++to) {
      float best = std::numeric_limits<float>::infinity();
      int origin = 0;
      for (int from = 0; from < states; ++from) {
        float candidate = cost[from] + transition[from * states + to];
        if (candidate < best) {
          best = candidate;
          origin = from;
        }
      }
      updated[to] = best + emission[t * states + to];
      back[t * states + to] = origin;
    }
    cost.swap(updated);
  }
}

int main() {
  size_t steps = opaque(2400), states = opaque(400);
  Costs transition(states * states), emission(steps * states), cost(states),
      updated(states);
  std::vector<int> back(steps * states);
  randomize(transition);
  randomize(emission);
  double t = now();
  kernel(steps, states, transition, emission, cost, updated, back);
  t = now() - t;
  absorb(cost);
  absorb(back);
  report(t);
}
