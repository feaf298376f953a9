#include "polyloom/Plan/Windows.h"

#include "llvm/IR/Type.h"

#include <numeric>

using namespace llvm;

namespace polyloom {

/// Each sliding window takes two registers. Narrower cells shuffle slowly.
constexpr size_t MaxSlidingWindows = 4;
constexpr double LeastSlidingBytes = 4;

/// Whether the statements of \p Body only pass values in registers to later
/// ones of the same iteration, and move all else as whole vectors.
static bool isStraight(const Scop &S, const BodyPlan &Body) {
  using Transfer = BodyPlan::Transfer;
  std::set<unsigned> Held;
  for (const BodyPlan::Part &P : Body.Parts) {
    const StatementBody &Of = *P.In.Of;
    if (!P.In.Inner || !Of.TileVectorizable || Of.Branches || Of.SetsErrno ||
        Of.Calls)
      return false;
    for (const Transfer &T : P.Transfers) {
      const AccessPattern &A = *T.Of;
      if (A.Cells > 1 || A.Listed || S.Arrays[A.ArrayId].Indirect)
        return false;
      if (T.Invariant      ? A.Writes
          : !T.InRegisters ? T.K != Transfer::Contiguous || T.Stride != 1
          : A.Writes       ? S.Arrays[A.ArrayId].isLiveOut()
                           : !Held.count(A.ArrayId))
        return false;
      if (A.Writes && T.InRegisters)
        Held.insert(A.ArrayId);
    }
  }
  return true;
}

/// Shuffles pay where the loads are no fewer than the operations.
static void chooseSliding(Windows &W, const BodyPlan &Body, int64_t Rows) {
  size_t Operations = 0;
  for (const BodyPlan::Part &P : Body.Parts)
    Operations += P.In.Of->Arithmetic.size() * Rows;
  SmallVector<Windows::Window *> Wide;
  for (Windows::Window &Each : W.All) {
    const BodyPlan::Part &P = Body.Parts[Each.First.PartId];
    if (Each.Offsets.size() - Each.Offsets.count(0) > 1 &&
        P.Transfers[Each.First.TransferId].Of->Bytes >= LeastSlidingBytes &&
        *Each.Offsets.begin() < 0 && *Each.Offsets.rbegin() > 0 &&
        std::max(-*Each.Offsets.begin(), *Each.Offsets.rbegin()) <= P.Lanes)
      Wide.push_back(&Each);
  }
  for (Windows::Window *Each : Wide)
    Each->Slides =
        Operations <= W.Places.size() && Wide.size() <= MaxSlidingWindows;
}

std::optional<Windows> Windows::of(const Scop &S, const BodyPlan &Body,
                                   int64_t Rows) {
  const auto *Stores = find_if(Body.Parts, [](const BodyPlan::Part &P) {
    return !P.Transfers.back().InRegisters;
  });
  if (Stores == Body.Parts.end() || !isStraight(S, Body) ||
      Stores->Transfers.back().Of->Offsets.empty())
    return std::nullopt;
  Windows W;
  W.Aligned = Stores - Body.Parts.begin();
  int64_t Centre = Stores->Transfers.back().Of->Offsets.back();
  std::map<std::pair<std::vector<int64_t>, std::string>, unsigned> Known;
  for (auto [PartId, P] : enumerate(Body.Parts))
    for (auto [TransferId, T] : enumerate(drop_end(P.Transfers)))
      for (int64_t Row = 0; Row < Rows && !T.Invariant && !T.InRegisters;
           ++Row) {
        const AccessPattern &A = *T.Of;
        ArrayRef<int64_t> Down = Row ? P.In.InTile[0] : ArrayRef<int64_t>();
        // The cells of a temporary lie as its storage says, not its subscripts.
        bool IsLinear = S.Arrays[A.ArrayId].Depth == 0 ||
                        !S.Arrays[A.ArrayId].Extent.empty();
        for (auto [Dim, Move] : enumerate(Down))
          IsLinear &= !(Move && A.Irregular >> Dim & 1);
        std::vector<int64_t> Key = {A.ArrayId, intptr_t(A.Ty),
                                    int64_t(P.In.Site), *P.In.Inner,
                                    IsLinear ? 0 : Row};
        for (auto [Factors, Offset] : zip(A.Factors, A.Offsets)) {
          append_range(Key, Factors);
          Key.push_back(Offset +
                        Row * std::inner_product(Down.begin(), Down.end(),
                                                 Factors.begin(), int64_t(0)));
        }
        int64_t Offset = IsLinear ? std::exchange(Key.back(), 0) - Centre : 0;
        Use Here{unsigned(PartId), unsigned(TransferId), Row};
        auto [Entry, IsNew] =
            Known.try_emplace({Key, A.Symbolic}, W.All.size());
        if (IsNew)
          W.All.push_back({Here, Offset});
        W.All[Entry->second].Offsets.insert(Offset);
        W.Places[Here] = {Entry->second, Offset};
      }
  chooseSliding(W, Body, Rows);
  return W;
}

} // namespace polyloom
