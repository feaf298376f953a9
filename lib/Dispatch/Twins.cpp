// Most of the time that a nest adds is LLVM's, for its new functions. Where
// those of several nests are the same, it need compile only one.

#include "polyloom/Dispatch/Dispatcher.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/StructuralHash.h"
#include "llvm/Transforms/Utils/FunctionComparator.h"

using namespace llvm;

namespace polyloom {

namespace {

/// Compares what FunctionComparator passes over: which scopes, groups and loops
/// the metadata names. Locations and the names of scopes do not count.
class MetadataMatch {
public:
  bool holdsFor(Function &F, Function &G) {
    return equal(instructions(F), instructions(G), [&](auto &I, auto &J) {
      SmallVector<std::pair<unsigned, MDNode *>> Ours, Theirs;
      I.getAllMetadataOtherThanDebugLoc(Ours);
      J.getAllMetadataOtherThanDebugLoc(Theirs);
      return I.getOpcode() == J.getOpcode() &&
             llvm::equal(Ours, Theirs, [&](auto A, auto B) {
               return A.first == B.first && match(A.second, B.second);
             });
    });
  }

private:
  bool match(const Metadata *A, const Metadata *B) {
    const auto *X = dyn_cast_or_null<MDNode>(A),
               *Y = dyn_cast_or_null<MDNode>(B);
    if (!X || !Y)
      return A == B;
    if (isa<DILocation>(X) && isa<DILocation>(Y))
      return true;
    auto [Image, IsNew] = Forth.try_emplace(X, Y);
    if (Image->second != Y || Back.try_emplace(Y, X).first->second != X)
      return false;
    auto Matches = [&](const MDOperand &P, const MDOperand &Q) {
      return (X->isDistinct() && isa_and_nonnull<MDString>(P.get())) ||
             match(P, Q);
    };
    return !IsNew || equal(X->operands(), Y->operands(), Matches);
  }

  DenseMap<const MDNode *, const MDNode *> Forth, Back;
};

} // namespace

/// A sanitizer's report must name the right lines.
static bool mayShare(const Function &F) {
  return !F.hasComdat() &&
         none_of(ArrayRef{Attribute::SanitizeAddress, Attribute::SanitizeMemory,
                          Attribute::SanitizeHWAddress,
                          Attribute::SanitizeThread},
                 [&](Attribute::AttrKind K) { return F.hasFnAttribute(K); });
}

/// With its constants, which are often all that sets two kernels apart.
static size_t hashOf(const Function &F) {
  hash_code All = StructuralHash(F);
  for (const Instruction &I : instructions(F))
    for (const Value *Operand : I.operand_values())
      if (isa<ConstantData>(Operand))
        All = hash_combine(All, Operand);
  return All;
}

void mergeTwins(ArrayRef<Function *> Added, FunctionAnalysisManager &FAM) {
  std::map<size_t, SmallVector<Function *, 1>> Kept;
  GlobalNumberState Numbers;
  for (Function *F : Added) {
    if (!mayShare(*F))
      continue;
    SmallVector<Function *, 1> &Alike = Kept[hashOf(*F)];
    auto *Twin = find_if(Alike, [&](Function *G) {
      return FunctionComparator(F, G, &Numbers).compare() == 0 &&
             MetadataMatch().holdsFor(*F, *G);
    });
    if (Twin == Alike.end()) {
      Alike.push_back(F);
      continue;
    }
    Numbers.erase(F);
    F->replaceAllUsesWith(*Twin);
    FAM.clear(*F, F->getName());
    F->eraseFromParent();
  }
}

} // namespace polyloom
