#include "Overlap.h"

#include "polyloom/Detect/Language.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace polyloom {

/// The arrays that are accessed with each type tag.
using TagUsers = std::map<const MDNode *, std::set<unsigned>>;

/// Whether the type tags of two accesses may be trusted to keep their arrays
/// apart for as long as the region runs.
static bool areTypesLasting(const Scop &S, const Region &R,
                            const TagUsers &Tagged, const Accesses::Use &Write,
                            const Accesses::Use &Other, bool IsFortran) {
  // flang's tags name variables. Two inlined calls give one name to two arrays.
  auto HasOwnTag = [&](const Accesses::Use &U) {
    return Tagged.at(U.I->getMetadata(LLVMContext::MD_tbaa)).size() == 1;
  };
  if (IsFortran && HasOwnTag(Write) && HasOwnTag(Other))
    return true;
  // Storage may change its type, so whatever the guard can check, it does.
  const Array &Second = S.Arrays[Other.Model.ArrayId];
  if (!S.Arrays[Write.Model.ArrayId].Unbounded && !Second.Unbounded)
    return false;
  // The rest is trusted within one pass over the data, as LLVM trusts it.
  const Loop *A = R.loopOf(Write.I->getParent());
  const Loop *B = R.loopOf(Other.I->getParent());
  return A && B &&
         (A == B || (!Second.Written && (A->contains(B) || B->contains(A))));
}

void separateArrays(Scop &S, const Region &R, ArrayRef<Accesses::Use> Uses,
                    BatchAAResults &AA) {
  // Scopes that are declared inside say nothing across iterations.
  bool Scoped = none_of(R.instructions(), IsaPred<NoAliasScopeDeclInst>);
  bool IsFortran = languageOf(*R.exit()->getModule()) == Language::Fortran;
  auto Anywhere = [&](const Accesses::Use &U, bool Typed) {
    AAMDNodes Tags = U.I->getAAMetadata();
    if (!Scoped)
      Tags.Scope = Tags.NoAlias = nullptr;
    if (!Typed)
      Tags.TBAA = Tags.TBAAStruct = nullptr;
    return MemoryLocation::getBeforeOrAfter(U.Pointer, Tags);
  };
  std::set<std::pair<unsigned, unsigned>> MayOverlap;
  TagUsers Tagged;
  for (const Accesses::Use &U : Uses)
    Tagged[U.I->getMetadata(LLVMContext::MD_tbaa)].insert(U.Model.ArrayId);
  // An alias query takes about as long as a few glances.
  spendOnScan(S.ctx(), 4 * Uses.size() *
                           count_if(Uses, std::mem_fn(&Accesses::Use::Writes)));
  for (const Accesses::Use &Write : Uses)
    for (const Accesses::Use &Other : Uses) {
      unsigned A = Write.Model.ArrayId, B = Other.Model.ArrayId;
      if (!Write.Writes || A == B || MayOverlap.count({A, B}))
        continue;
      bool Typed = areTypesLasting(S, R, Tagged, Write, Other, IsFortran);
      if (AA.alias(Anywhere(Write, Typed), Anywhere(Other, Typed)) ==
          AliasResult::NoAlias)
        continue;
      MayOverlap.insert({{A, B}, {B, A}});
      for (const Accesses::Use *U : {&Write, &Other})
        if (const Array &Arr = S.Arrays[U->Model.ArrayId]; Arr.Unbounded)
          throw Refusal{Refusal::UnboundedAccess, U->I->getDebugLoc(),
                        mention(Arr)};
    }
  for (auto [A, Arr] : enumerate(S.Arrays))
    for (unsigned B = 0; B < S.Arrays.size(); ++B)
      if (A != B && !MayOverlap.count({A, B}))
        Arr.Apart.push_back(B);
}

} // namespace polyloom
