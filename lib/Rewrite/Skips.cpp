// Tests on data by which the source passes over a whole loop, as where a graph
// has no edge. A contraction makes them for every cell, which pays only on
// dense data.

#include "Steps.h"

#include "llvm/IR/InstrTypes.h"

using namespace llvm;

namespace polyloom {

/// Has \p User apply \p Test, a statement's nodes that compare its one read,
/// to what it reads from the temporary \p Id.
static void compareAfterReading(Statement &User, unsigned Id,
                                const std::vector<Node> &Test, Type *Ty) {
  std::vector<Node> Nodes;
  SmallVector<unsigned> Moved;
  for (Node N : User.Nodes) {
    for (unsigned &Operand : N.Operands)
      Operand = Moved[Operand];
    if (N.K != Node::Read || User.Reads[N.Id].ArrayId != Id) {
      Nodes.push_back(N);
    } else {
      unsigned First = Nodes.size();
      User.Reads[N.Id].Ty = Ty;
      for (Node Part : Test) {
        for (unsigned &Operand : Part.Operands)
          Operand += First;
        Part.Id = Part.K == Node::Read ? N.Id : Part.Id;
        Nodes.push_back(Part);
      }
    }
    Moved.push_back(Nodes.size() - 1);
  }
  User.Nodes = Nodes;
  User.Value = Moved[User.Value];
  if (User.Guard)
    User.Guard = Moved[*User.Guard];
}

bool postponeComparisons(Scop &S) {
  bool Changed = false;
  for (Statement &Writer : S.Statements) {
    unsigned Id = Writer.Write.ArrayId;
    Array &Temp = S.Arrays[Id];
    std::vector<Node> Test = Writer.Nodes;
    auto Writes = [&](const Statement &X) { return X.Write.ArrayId == Id; };
    auto ReadsDeeper = [&](const Statement &X) {
      return X.depth() > std::max(Writer.depth(), 2U) && touches(X, Id);
    };
    if (Temp.K != Array::Temporary || Temp.LiveOut || Writer.Guard ||
        Test.size() != 3 || Writer.Value != 2 || Writer.Reads.size() != 1 ||
        Writer.Reads[0].ArrayId == Id ||
        !isa_and_nonnull<CmpInst>(Test[2].Operation) ||
        (Test[0].K == Node::Fixed) == (Test[1].K == Node::Fixed) ||
        count_if(S.Statements, Writes) > 1 ||
        none_of(S.Statements, ReadsDeeper))
      continue;
    Writer.Nodes = {Test[Test[0].K == Node::Fixed]};
    Writer.Value = 0;
    Changed = true;
    Temp.Ty = Writer.Write.Ty = Writer.Nodes[0].Ty;
    for (Statement &User : S.Statements)
      compareAfterReading(User, Id, Test, Temp.Ty);
  }
  return Changed;
}

/// Has \p Stmt read the cell that the temporary of \p A is a copy of, if it is.
static bool readOriginal(const Scop &S, const Statement &Stmt, Access &A) {
  auto Writes = [&](const Statement &X) {
    return X.Write.ArrayId == A.ArrayId;
  };
  auto Writer = find_if(S.Statements, Writes);
  if (count_if(S.Statements, Writes) != 1 || Writer->Guard ||
      !Writer->copiedRead() || Writer->depth() != S.Arrays[A.ArrayId].Depth)
    return false;
  A = *Writer->copiedRead();
  for (isl::pw_aff &Subscript : A.Subscripts)
    Subscript = resized(Subscript, Stmt.depth());
  return !A.Address && S.Arrays[A.ArrayId].K != Array::Temporary;
}

bool probeSkips(Scop &S) {
  for (Statement &Stmt : S.Statements) {
    std::optional<unsigned> Test = Stmt.skip();
    if (!Test || !Stmt.Speculable)
      continue;
    Statement Probe = Stmt;
    Probe.Value = *Test;
    Probe.Guard.reset();
    // What other statements write is not there yet. A closure's own table only
    // fills up.
    Stmt.Probed = all_of(Probe.Reads, [&](Access &A) {
      return (S.Arrays[A.ArrayId].K != Array::Temporary ||
              readOriginal(S, Stmt, A)) &&
             none_of(S.Statements, [&](const Statement &Other) {
               return &Other != &Stmt && Other.Write.ArrayId == A.ArrayId;
             });
    });
    if (Stmt.Probed)
      S.Probes.push_back(Probe);
  }
  return !S.Probes.empty();
}

} // namespace polyloom
