// Code that was tuned for few loads keeps elements in variables, which take
// turns as a window slides. That chains the iterations together, and hides that
// the statements are alike. Here each use reads the element itself.

#include "Steps.h"
#include "polyloom/Model/DataFlow.h"
#include "polyloom/Model/LongBodies.h"

using namespace llvm;

namespace polyloom {

/// One affine function that gives the subscript \p Position of \p Cells.
static std::optional<isl::aff> subscriptOf(const isl::map &Cells,
                                           unsigned Position) {
  isl::pw_aff Exact = Cells.as_pw_multi_aff().at(int(Position));
  for (const Piece &P : piecesOf(Exact))
    if (Exact.ne_set(P.Value).is_empty())
      return P.Value;
  return std::nullopt;
}

/// The element that \p Read finds a copy of, in a temporary that only gets
/// copies from one array.
static std::optional<Access> originalOf(const Scop &S, const Effect &Read) {
  const Statement &Reader = S.Statements[Read.Stmt];
  std::optional<isl::map> Cells;
  std::optional<Access> Original;
  for (const Source &From :
       sourcesOf(S, Read, S.Arrays[Read.Cells->ArrayId].Depth)) {
    const Statement &Writer = S.Statements[From.Stmt];
    const Access &Copied = *Writer.copiedRead();
    isl::map Part = From.Pairs.reverse().apply_range(
        relationOf(Writer.Domain, Copied.Subscripts));
    Cells = Cells ? Cells->unite(Part) : Part;
    if (!Original)
      Original = Copied;
    Original->Alignment = std::min(Original->Alignment, Copied.Alignment);
  }
  if (!Cells ||
      !Reader.Domain.intersect_params(S.Context).is_subset(Cells->domain()))
    return std::nullopt;
  for (auto [Position, Subscript] : enumerate(Original->Subscripts)) {
    std::optional<isl::aff> Plain = subscriptOf(*Cells, Position);
    if (!Plain)
      return std::nullopt;
    Subscript = *Plain;
  }
  return Original;
}

static bool readOriginals(Scop &S, unsigned Temp) {
  Effects Writes = writesTo(S, Temp), Reads = readsOf(S, Temp);
  if (Writes.empty() || Reads.empty())
    return false;
  const Access *First = S.Statements[Writes[0].Stmt].copiedRead();
  if (!First || S.Arrays[First->ArrayId].Written ||
      !all_of(Writes, [&](const Effect &Write) {
        const Access *Copied = S.Statements[Write.Stmt].copiedRead();
        return Write.isCertain() && Copied && Copied->isAffine() &&
               Copied->ArrayId == First->ArrayId;
      }))
    return false;
  std::vector<Access> Originals;
  for (const Effect &Read : Reads)
    if (std::optional<Access> Original = originalOf(S, Read))
      Originals.push_back(*Original);
    else
      return false;
  for (auto [Read, Original] : zip(Reads, Originals)) {
    std::vector<Access> &All = S.Statements[Read.Stmt].Reads;
    All[Read.Cells - All.data()] = Original;
  }
  return true;
}

bool readThroughCopies(Scop &S) {
  // A long body has cut its expressions at such copies on purpose.
  if (isLong(S))
    return false;
  bool Changed = false;
  // A variable may be a copy of another.
  for (bool Again = true; std::exchange(Again, false); Changed |= Again)
    for (auto [Temp, A] : enumerate(S.Arrays))
      if (A.Life == Lifetime::Local && A.Extent.empty())
        Again |= readOriginals(S, Temp);
  return Changed;
}

} // namespace polyloom
