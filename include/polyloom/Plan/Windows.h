// Windows are the loads of a loop that has lanes of its own. The reads of one
// row at fixed distances from each other form a window, whichever row of a
// register tile makes them. One that slides loads each vector once, and takes
// its neighbours from the vectors before and after.

#ifndef POLYLOOM_PLAN_WINDOWS_H
#define POLYLOOM_PLAN_WINDOWS_H

#include "polyloom/Plan/BodyPlan.h"

namespace polyloom {

struct Windows {
  /// A read by one of the rows of the tile.
  struct Use {
    unsigned PartId, TransferId;
    int64_t Row;
    bool operator<(const Use &Other) const {
      return std::tie(PartId, TransferId, Row) <
             std::tie(Other.PartId, Other.TransferId, Other.Row);
    }
  };
  struct Window {
    Use First;
    /// How far First, and all of its reads, lie past the cells that are
    /// aligned if the first store's are.
    int64_t FirstOffset;
    std::set<int64_t> Offsets;
    bool Slides = false;
  };

  /// Nothing unless \p Body has no conditions, and all its lanes are adjacent.
  static std::optional<Windows> of(const Scop &S, const BodyPlan &Body,
                                   int64_t Rows);
  bool anySlides() const {
    return llvm::any_of(All, std::mem_fn(&Window::Slides));
  }

  std::vector<Window> All;
  /// The window and the offset of each contiguous read.
  std::map<Use, std::pair<unsigned, int64_t>> Places;
  /// The part whose stores are aligned.
  unsigned Aligned = 0;
};

} // namespace polyloom

#endif
