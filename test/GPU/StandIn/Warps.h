// Warps gathers the accesses that the threads of a warp make together: those
// from the same instruction, for the same time since the last barrier.

#ifndef POLYLOOM_TEST_STANDIN_WARPS_H
#define POLYLOOM_TEST_STANDIN_WARPS_H

#include "Program.h"

#include <unordered_set>

namespace standin {

class Warps {
public:
  explicit Warps(Counts &Sums) : Sums(Sums) {}

  void beginThread(uint64_t Index);
  void note(const Instruction &I, bool IsShared, uint64_t Address,
            unsigned Bytes);
  /// All threads of a block have come to a barrier, or to their end.
  void settle();

  Counts &Sums;

private:
  static constexpr unsigned Lanes = 32;
  struct Request {
    unsigned Bytes;
    /// The lanes that take part, with their addresses.
    std::vector<std::pair<unsigned, uint64_t>> Members;
  };
  using Site = std::pair<const Instruction *, bool>;

  uint64_t Thread = 0;
  std::map<Site, size_t> Times;
  /// By site and warp.
  std::map<std::pair<Site, uint64_t>, std::vector<Request>> Requests;
  std::unordered_set<uint64_t> Touched;
};

} // namespace standin

#endif
