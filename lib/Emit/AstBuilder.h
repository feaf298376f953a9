// An AstBuilder lowers a schedule to an Ast.

#ifndef POLYLOOM_EMIT_ASTBUILDER_H
#define POLYLOOM_EMIT_ASTBUILDER_H

#include "polyloom/Emit/Ast.h"

namespace polyloom {

class AstBuilder {
public:
  AstBuilder(Scop &S, Ast &Result, llvm::ArrayRef<const Axis *> Around)
      : S(S), Result(Result), Axes(Around) {}
  AstNode build(const ScheduleNode &N, const isl::set &Context);

private:
  /// The plain loops and the promotions between the last tile and a leaf.
  struct Inner {
    const ScheduleNode *Block = nullptr;
    bool Masked = false;
    llvm::SmallVector<const Axis *, 4> Axes;
    std::map<unsigned, unsigned> Registers;
  };
  /// An isl schedule, and the statements in it.
  struct Lowered {
    isl::schedule Tree;
    llvm::SmallVector<unsigned, 4> Calls;
  };
  using MaybeLowered = std::optional<Lowered>;

  isl::set instancesOf(const ScheduleNode &Leaf, size_t Levels) const;
  AstNode steps(const ScheduleNode &N, unsigned Index, const isl::set &Context);
  AstNode block(const ScheduleNode &N, const isl::set &Context);
  AstNode loops(const MaybeLowered &L, const isl::set &Context);
  MaybeLowered lower(const ScheduleNode &N, const Inner &In);
  MaybeLowered lowerLoop(const ScheduleNode &N, Inner In);
  AstStatement callOf(const ScheduleNode &Leaf, const Inner &In) const;
  bool follows(const AstStatement &Leader, const AstStatement &Next,
               const Inner &In) const;
  MaybeLowered lowerLeaf(const ScheduleNode &N, const Inner &In);
  MaybeLowered transfer(const ScheduleNode &Leaf, unsigned Register, bool Fills,
                        const Inner &In);
  isl::set cellsOf(const ScheduleNode &Leaf, const Inner &In) const;
  const Statement &statementOf(const ScheduleNode &Leaf) const;
  MaybeLowered call(AstStatement C, const isl::set &Points, const Inner &In);
  isl::set firstLanes(AstStatement &C, const Inner &In);
  static MaybeLowered sequence(const MaybeLowered &A, const MaybeLowered &B);

  AstNode serial(const ScheduleNode &N, const isl::set &Context);

  // OpenMP/AstSharing.cpp: the nodes that a team runs.
  AstNode forTeam(const ScheduleNode &N, const isl::set &Context);
  AstNode shared(const ScheduleNode &N, const Sharing &How,
                 const isl::set &Context);
  std::optional<unsigned> sideAlong(const ScheduleNode &N) const;
  Range sideOf(const ScheduleNode &N, const Axis &A, const isl::set &Context);
  AstNode reduce(const ScheduleNode &N, AstNode &Shared,
                 const isl::set &Context);

  Scop &S;
  Ast &Result;
  /// Whether a single thread runs the current node, and the box that it is in.
  bool Alone = false;
  const Sharing *Box = nullptr;
  /// The axes above whose steps the box has been narrowed to.
  llvm::SmallVector<const Axis *, 2> InBox;
  /// Statements that accumulate into the result of the box for now.
  std::map<unsigned, Statement> Reducing;
  /// The axes above, whose origins are parameters, and how many of them are
  /// above the current register tile.
  llvm::SmallVector<const Axis *> Axes;
  size_t Outside = 0;
  /// The parameters for which that tile has some lanes to run, and idle ones.
  std::optional<isl::set> Busy, Ragged;
};

} // namespace polyloom

#endif
