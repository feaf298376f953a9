#include "Warps.h"

#include <algorithm>
#include <set>

namespace standin {

constexpr unsigned SectorBytes = 32, Banks = 32, BankBytes = 4;

void Warps::beginThread(uint64_t Index) {
  Thread = Index;
  Times.clear();
}

void Warps::note(const Instruction &I, bool IsShared, uint64_t Address,
                 unsigned Bytes) {
  std::vector<Request> &Own = Requests[{{&I, IsShared}, Thread / Lanes}];
  size_t Time = Times[{&I, IsShared}]++;
  Own.resize(std::max(Own.size(), Time + 1), {Bytes, {}});
  Own[Time].Members.emplace_back(Thread % Lanes, Address);
}

/// The banks serve half a warp at a time if its accesses have 64 bits, and a
/// quarter if they have 128. Lanes that want the same word get it together.
static uint64_t
conflictsOf(const std::vector<std::pair<unsigned, uint64_t>> &Members,
            unsigned Bytes) {
  unsigned Words = std::max(1U, Bytes / BankBytes);
  std::map<unsigned, std::array<std::set<uint64_t>, Banks>> Groups;
  for (auto [Lane, Address] : Members)
    for (uint64_t Word = Address / BankBytes, Left = Words; Left;
         --Left, ++Word)
      Groups[Lane * Words / Banks][Word % Banks].insert(Word);
  uint64_t Conflicts = 0;
  for (const auto &[Group, Wanted] : Groups) {
    size_t Passes = 0;
    for (const std::set<uint64_t> &OfBank : Wanted)
      Passes = std::max(Passes, OfBank.size());
    Conflicts += Passes - 1;
  }
  return Conflicts;
}

void Warps::settle() {
  for (const auto &[Key, All] : Requests)
    for (const Request &Each : All) {
      if (Key.first.second) {
        Sums.Conflicts += conflictsOf(Each.Members, Each.Bytes);
        continue;
      }
      std::set<uint64_t> Sectors;
      for (auto [Lane, Address] : Each.Members)
        Sectors.insert(Address / SectorBytes);
      Sums.Transactions += Sectors.size();
      for (uint64_t Sector : Sectors)
        Sums.Sectors += Touched.insert(Sector).second;
    }
  Requests.clear();
}

} // namespace standin
