// The dependences as convex pieces, with cached distances along any direction.

#ifndef POLYLOOM_SEARCH_DEPENDENCEGRAPH_H
#define POLYLOOM_SEARCH_DEPENDENCEGRAPH_H

#include "polyloom/Model/Dependences.h"
#include "polyloom/Plan/ScheduleTree.h"

#include <deque>

namespace polyloom {

using EdgeIds = llvm::SmallVector<unsigned, 16>;

class DependenceGraph {
public:
  /// Distances beyond this count as unbounded.
  static constexpr int64_t Far = 64;

  struct Edge {
    const Dependence *Of;
    /// The index of its wrapped pairs of instances, which edges may share.
    unsigned Shape;
  };

  explicit DependenceGraph(llvm::ArrayRef<Dependence> Deps);

  const EdgeIds &all() const { return Initial; }
  const Dependence &operator[](unsigned Id) const { return *Pieces[Id].Of; }
  isl::map pairs(unsigned Id) const {
    return Shapes[Pieces[Id].Shape].unwrap();
  }

  /// The least and greatest rise in position from source to sink, without the
  /// shifts, and clamped to +-Far.
  int64_t least(unsigned Id, const Position &Source, const Position &Sink);
  int64_t most(unsigned Id, const Position &Source, const Position &Sink);
  /// Whether both ends are always at the same position of \p A.
  bool isLevel(unsigned Id, const Axis &A);
  /// What is left of \p Ids within one position of \p A.
  EdgeIds within(llvm::ArrayRef<unsigned> Ids, const Axis &A);
  /// Those of \p Ids that have both ends among \p Stmts.
  EdgeIds among(llvm::ArrayRef<unsigned> Ids,
                llvm::ArrayRef<unsigned> Stmts) const;
  /// The strongly connected components of \p Stmts, in an order that respects
  /// \p Ids and is otherwise that of the source. Statements with equal \p Fates
  /// are not parted.
  std::vector<llvm::SmallVector<unsigned>>
  components(llvm::ArrayRef<unsigned> Ids, llvm::ArrayRef<unsigned> Stmts,
             llvm::ArrayRef<unsigned> Fates = {}) const;

private:
  /// A shape and an affine function on it, with the constant last.
  using Query = std::pair<unsigned, llvm::SmallVector<int64_t, 9>>;
  Query query(unsigned Id, const Position &Source, const Position &Sink,
              int64_t Sign, int64_t Constant) const;
  isl::aff functionOf(const Query &Q) const;
  int64_t minimum(const Query &Q);

  std::deque<isl::set> Shapes;
  std::deque<Edge> Pieces;
  EdgeIds Initial;
  std::map<Query, int64_t> Minima;
  /// The shape that is left where a function is zero, and its edge for each
  /// edge that it was cut from.
  std::map<Query, std::optional<unsigned>> Slices;
  std::map<std::pair<unsigned, unsigned>, unsigned> Sliced;
};

} // namespace polyloom

#endif
