// LLVM takes a test on data out of the loop that it guards, and keeps its truth
// in a temporary. A contraction packs numbers, not truths.

#include "Steps.h"
#include "polyloom/Model/Effects.h"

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
  for (Access &A : User.accesses())
    if (A.Address)
      A.Address = Moved[*A.Address];
  if (User.Guard)
    User.Guard = Moved[*User.Guard];
}

bool postponeComparisons(Scop &S) {
  bool Changed = false;
  for (Statement &Writer : S.Statements) {
    unsigned Id = Writer.Write.ArrayId;
    Array &Temp = S.Arrays[Id];
    std::vector<Node> Test = Writer.Nodes;
    auto ReadsDeeper = [&](const Statement &X) {
      return X.depth() > std::max(Writer.depth(), 2U) && touches(X, Id);
    };
    if (Temp.Life != Lifetime::Local || Writer.Guard || Test.size() != 3 ||
        Writer.Value != 2 || Writer.Reads.size() != 1 ||
        Writer.Reads[0].ArrayId == Id ||
        !isa_and_nonnull<CmpInst>(Test[2].Operation) ||
        (Test[0].K == Node::Fixed) == (Test[1].K == Node::Fixed) ||
        writesTo(S, Id).size() > 1 || none_of(S.Statements, ReadsDeeper))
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

} // namespace polyloom
