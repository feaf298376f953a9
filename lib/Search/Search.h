// Searches for a cheap schedule, one level at a time from the outside in.
//
// At each level the statements fall into strongly connected components, which
// may be fused or kept apart. A group that stays together gets one of: a loop,
// a band of tiles, a register tile, a contraction, or panels. Each choice is
// completed recursively and priced by the cost model.

#ifndef POLYLOOM_SEARCH_SEARCH_H
#define POLYLOOM_SEARCH_SEARCH_H

#include "Compliance.h"
#include "Cost.h"
#include "DependenceGraph.h"
#include "polyloom/Model/DataExits.h"
#include "polyloom/Search/Trace.h"

namespace polyloom {

/// With more loops than this a nest has too many schedules to try each kind.
constexpr unsigned ShallowDepth = 4;

/// Statements that are yet to be scheduled, and what is decided around them.
struct Task {
  llvm::SmallVector<unsigned> Stmts;
  /// The dependences that the levels above leave open.
  EdgeIds Open;
  llvm::SmallVector<const ScheduleNode *, 8> Above;
  /// The leaves of statements of which only a part is to be scheduled.
  std::map<unsigned, ScheduleTree> Parts;
  /// The width of the innermost panel around, and whether there is a band of
  /// tiles.
  int64_t Panel = 0;
  bool Tiled = false;

  /// The iterators of \p Stmt that the levels above leave to vary, as bits.
  unsigned freeDims(const Scop &S, unsigned Stmt) const;
  const ScheduleNode *registerTile() const;
  /// The side of the innermost tile around on \p Dim of \p Stmt, or zero.
  int64_t tileSide(unsigned Stmt, unsigned Dim) const;
  /// The number of axes above.
  unsigned level() const;
};

/// What the constraints ask for wins over what they do not, at any finite
/// price. Where tile sizes are given, the later kinds make better use of them.
enum class Preference { None, Tiles, Contraction, Squares, Family };

/// Prices are less sure the further a schedule is from the source. A step must
/// be cheaper than what it replaces by its margin.
constexpr double InterchangeMargin = 1.04, FissionMargin = 1.1,
                 PanelMargin = 1.1, TileMargin = 1.12;

class Search {
public:
  Search(const CostModel &Cost, DependenceGraph &Deps, Candidate Family,
         Trace *Log = nullptr);

  /// The best schedule found, if any.
  ScheduleTree run();
  /// \p Tree, with its loops marked as parallel or promoting where they are.
  ScheduleTree annotate(const ScheduleTree &Tree);
  /// \p Tree with its open parts scheduled, if they can be.
  ScheduleTree complete(const ScheduleTree &Tree) {
    return complete(whole(), Tree);
  }

private:
  friend class GpuPlanner;
  friend class NodeSharing;

  /// Keeps the cheapest of the schedules that it is offered.
  struct Choice {
    ScheduleTree Best;
    double Cost = HUGE_VAL;
    Preference Rank = Preference::None;
  };
  using Completion = llvm::function_ref<ScheduleTree(const Task &)>;

  Task whole() const;
  Task subset(const Task &T, llvm::ArrayRef<unsigned> Stmts) const;
  Task subset(const Task &T, const ScheduleNode &Part) const;
  /// The strongly connected components, joined where they share a fate.
  std::vector<llvm::SmallVector<unsigned>> componentsOf(const Task &T) const;
  /// Infinite for none, and for one that goes against a pragma.
  double price(const Task &T, const ScheduleTree &Tree);
  /// The lanes for numbers of \p Bits along \p A.
  unsigned lanesAlong(const Axis &A, unsigned Bits) const {
    unsigned Asked = Demands.along(A).Lanes.value_or(0);
    return Asked ? Asked : M.lanes(Bits);
  }
  void offer(Choice &C, const Task &T, const ScheduleTree &Tree,
             double Margin = 1, Preference Rank = Preference::None);
  /// \p Rank if tile sizes are given.
  Preference ifSized(Preference Rank) const {
    return Rules.TileSizes.empty() ? Preference::None : Rank;
  }
  ScheduleTree leafOf(const Task &T, unsigned Stmt) const;
  /// \p N around what \p Complete makes of the rest.
  ScheduleTree nest(const Task &T, ScheduleNode N, Completion Complete);
  ScheduleTree loop(const Task &T, const Axis &A, Completion Complete);
  void promote(const Task &T, ScheduleNode &Loop);
  ScheduleTree annotate(const Task &T, const ScheduleTree &Tree);

  // Search.cpp: components and loops.
  ScheduleTree best(const Task &T);
  ScheduleTree fuse(const Task &T,
                    llvm::ArrayRef<llvm::SmallVector<unsigned>> Groups,
                    Completion Plan);
  ScheduleTree together(const Task &T);
  ScheduleTree apart(const Task &T);
  ScheduleTree inSourceOrder(const Task &T);
  std::optional<unsigned> leaderOf(const Task &T) const;
  bool sharesCopies(const Task &T, llvm::ArrayRef<unsigned> A,
                    llvm::ArrayRef<unsigned> B) const;

  // Completion.cpp: the open parts of a given schedule.
  ScheduleTree complete(const Task &Around, const ScheduleTree &Tree);

  // Axes.cpp: finding one dimension for several statements.
  std::optional<Axis> align(const Task &T, unsigned Leader, unsigned Dim,
                            llvm::ArrayRef<Axis> SkewBy = {}, int64_t Skew = 0);
  std::optional<Axis> alignSkewed(const Task &T, unsigned Leader, unsigned Dim,
                                  llvm::ArrayRef<Axis> SkewBy);
  bool shift(const Task &T, Axis &A);
  bool keepsEndings(const Task &T, const Axis &A) const;
  void catchUp(const Task &T, Axis &A);
  int affinity(const Task &T, const Axis &A, unsigned Stmt, unsigned Leader);

  // Tiles.cpp: tiles for the caches.
  void offerTiles(Choice &C, const Task &T, unsigned Leader,
                  llvm::ArrayRef<Axis> Axes);
  ScheduleTree tile(const Task &T, llvm::ArrayRef<Axis> Band,
                    llvm::ArrayRef<int64_t> Sizes, Completion Complete);

  // Panels.cpp: splitting off the bulk of the updates.
  void offerPanels(Choice &C, const Task &T, const Axis &A);
  void offerSquares(Choice &C, const Task &T, llvm::ArrayRef<Axis> Axes);
  ScheduleTree panels(const Task &T, bool BulkLast, unsigned Count = 1);

  // RegisterTiles.cpp: tiles for the registers.
  void offerRegisterTiles(Choice &C, const Task &T, llvm::ArrayRef<Axis> Axes);
  ScheduleTree withInnermostLanes(const Task &T, const ScheduleTree &Tree);

  // InnerLanes.cpp: lanes along an innermost loop.
  void offerInnerLanes(Choice &C, const Task &T, llvm::ArrayRef<Axis> Axes);

  ScheduleTree withOwnLanes(const Task &T, const ScheduleTree &Loop);

  // Wavefronts.cpp: lanes along anti-diagonals.
  void offerWavefronts(Choice &C, const Task &T, llvm::ArrayRef<Axis> Axes);

  // Products.cpp: contractions on packed operands.
  void offerContractions(Choice &C, const Task &T);

  const CostModel &Cost;
  const Scop &S;
  const Machine &M;
  const Constraints &Rules;
  DependenceGraph &Deps;
  Compliance Demands;
  Candidate Family;
  Trace *Log;
  Scenario Typical;
  std::vector<unsigned> Fates;
  /// Once this runs out, the remaining levels keep the order of the source.
  int64_t Effort;
  std::map<std::vector<int64_t>, ScheduleTree> Known;
};

} // namespace polyloom

#endif
