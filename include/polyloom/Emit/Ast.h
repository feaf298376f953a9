// An Ast holds the loops of one plan, between its schedule and the IR.
//
// isl only sees one level of tiles at a time: the origin of each tile around
// is a parameter to it. That keeps integer divisions out of its sets, which is
// where its time would go.

#ifndef POLYLOOM_EMIT_AST_H
#define POLYLOOM_EMIT_AST_H

#include "polyloom/Plan/Plan.h"
#include "polyloom/Plan/StatementBody.h"

#include <deque>
#include <list>

namespace polyloom {

/// A statement as the loops call it.
struct AstStatement {
  /// Its domain is exactly what is to run, given the origins above.
  Statement Stmt;
  /// The statement of the Scop that it stands for.
  unsigned Origin;
  /// Set if the call runs this contraction, whose own iterators it leaves zero.
  const ScheduleNode *Contraction = nullptr;
  /// The register tile, if any. The call gives the first lane's iterators, and
  /// each axis of the tile moves them like this from lane to lane.
  const ScheduleNode *Block = nullptr;
  llvm::SmallVector<Direction, 2> Directions;
  /// Whether some lanes may lie outside the domain or its interior, and where
  /// it is worth finding out that none does.
  bool Masked = false;
  std::optional<isl::set> AllLanes;
  /// Whether it writes a register of which only the lanes in its domain are
  /// kept.
  bool Promoted = false;
  /// Statements without a call of their own, which run right after it at the
  /// same point.
  std::vector<const AstStatement *> Followers;
  LaneOrder Turns = LaneOrder::Together;

  llvm::SmallVector<const AstStatement *> withFollowers() const {
    llvm::SmallVector<const AstStatement *> All = {this};
    llvm::append_range(All, Followers);
    return All;
  }
};

struct AstNode {
  enum Kind {
    /// Children, in order.
    Sequence,
    /// Tree, which calls Children[0] with the index of each step of Along.
    Steps,
    /// Tree, which calls statements by their index.
    Loops,
    /// Children[1] for the parameters in Ragged, else Children[0].
    Choice,
    /// Children[0] for each box of How, which the threads deal among them. With
    /// reductions, Children[1] joins the results of one box to their cells.
    Shared,
    /// Children[0] on the first thread.
    Alone,
    /// The threads wait for each other.
    Barrier
  };
  Kind K;
  std::vector<AstNode> Children;
  std::optional<isl::ast_node> Tree;
  std::optional<isl::set> Ragged;
  /// The node whose steps these are, or the register tile that the loops are
  /// in.
  const ScheduleNode *Node = nullptr;
  const Axis *Along = nullptr;
  unsigned Level = 0;
  /// The side of a thread's box that lies along these steps. It is narrowed to
  /// each, and stands for it, so that isl has fewer bounds to combine.
  std::optional<unsigned> Narrows;

  const Sharing *How = nullptr;
  /// The positions to be cut into boxes.
  llvm::SmallVector<Range, 3> Sides;
  /// The temporaries for a reduction's result in the current box, and in all.
  struct Partial {
    unsigned Current, All;
    llvm::Constant *Identity;
  };
  llvm::SmallVector<Partial, 1> Partials;
};

class Ast {
public:
  /// Adds to \p S the temporaries that hold promoted cells.
  Ast(Scop &S, const Plan &P);
  /// For a part of a schedule, at one position of the loops \p Around, whose
  /// origins are given.
  Ast(Scop &S, const ScheduleNode &Schedule,
      llvm::ArrayRef<const Axis *> Around);

  /// Whether threads share the packed columns of \p Product.
  bool shares(const ScheduleNode &Product) const {
    return Team && Team->sharingOf(Product);
  }

  const AstNode &root() const { return Root; }
  /// The statement of a user node in a tree of loops.
  const AstStatement &statementOf(const isl::ast_node_user &Call) const;
  /// The schedule's loop that the for nodes below a mark belong to.
  const ScheduleNode &loopOf(const isl::ast_node_mark &Mark) const;
  const Storage &storageOf(unsigned ArrayId) const {
    return Places.at(ArrayId);
  }
  const StorageMap &temporaries() const { return Places; }
  llvm::ArrayRef<const ScheduleNode *> contractions() const { return Products; }

  /// Prints the loops as C.
  void print(llvm::raw_ostream &OS) const;

private:
  friend class AstBuilder;
  friend class AstPrinter;
  void build(Scop &S, const ScheduleNode &Schedule,
             llvm::ArrayRef<const Axis *> Around = {});

  const Scop &S;
  std::deque<AstStatement> Statements;
  std::vector<const ScheduleNode *> Loops, Products;
  /// Loops that the schedule does not have.
  std::vector<ScheduleTree> Added;
  StorageMap Places;
  AstNode Root{AstNode::Sequence};
  std::optional<Threading> Team;
};

/// The loops of each chosen plan of \p D. Plans other than its lead are dropped
/// if they are past a budget, which \p Dropped hears of.
std::list<Ast> buildLoops(Scop &S, Decision &D, IslContext &Isl,
                          llvm::function_ref<void(const Failure &)> Dropped);

/// Drops all other plans of \p D and their \p Code, and says if there were any.
bool keepOnlyLead(Decision &D, std::list<Ast> &Code);

/// Prints the loops of buildLoops() as C.
void printLoops(const Decision &D, const std::list<Ast> &Code,
                llvm::raw_ostream &OS);

} // namespace polyloom

#endif
