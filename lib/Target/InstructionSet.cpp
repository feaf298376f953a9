#include "polyloom/Target/InstructionSet.h"

#include "polyloom/Target/Fusing.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"

using namespace llvm;

namespace polyloom {

namespace {
struct WiderSet {
  StringLiteral Name;
  unsigned Bits;
  /// With all that they imply. Runtime/Embedded/Processor.c tests for them.
  StringLiteral Features;
};
} // namespace

/// AVX2 leaves out FMA, so that no back end can fuse.
constexpr WiderSet WiderSets[] = {
    {"own", 0, ""},
    {"avx2", 256, "sse3,ssse3,sse4.1,sse4.2,avx,avx2"},
    {"avx512", 512,
     "sse3,ssse3,sse4.1,sse4.2,avx,avx2,fma,f16c,avx512f,avx512dq,avx512bw,"
     "avx512vl"}};

StringRef nameOf(InstructionSet Set) { return WiderSets[unsigned(Set)].Name; }

bool hasFeatureSetting(const Function &F, StringRef Setting) {
  return is_contained(
      split(F.getFnAttribute("target-features").getValueAsString(), ','),
      Setting);
}

void addFeatures(Function &F, StringRef List) {
  std::string All =
      F.getFnAttribute("target-features").getValueAsString().str();
  for (StringRef Feature : split(List, ','))
    All += ((All.empty() ? "+" : ",+") + Feature).str();
  F.addFnAttr("target-features", All);
}

bool mayWiden(const Function &F, InstructionSet Set) {
  const WiderSet &Wide = WiderSets[unsigned(Set)];
  std::string Problem;
  const Target *Backend =
      TargetRegistry::lookupTarget(F.getParent()->getTargetTriple(), Problem);
  // Without a processor's name, the function may yet be compiled for one that
  // fuses. CPUID is inline assembly, which not every JIT can read. TSan does
  // not see accesses of more than 16 bytes.
  return F.hasFnAttribute("target-cpu") &&
         !F.hasFnAttribute(Attribute::SanitizeThread) && Backend &&
         Backend->hasMCAsmParser() &&
         F.getFnAttributeAsParsedInteger("prefer-vector-width", Wide.Bits) >=
             Wide.Bits &&
         none_of(split(Wide.Features, ','), [&](StringRef Feature) {
           return hasFeatureSetting(F, ("-" + Feature).str());
         });
}

void widen(Function &F, InstructionSet Set) {
  if (Set == InstructionSet::Own)
    return;
  const WiderSet &Wide = WiderSets[unsigned(Set)];
  addFeatures(F, Wide.Features);
  F.addFnAttr("prefer-vector-width", utostr(Wide.Bits));
  F.addFnAttr("min-legal-vector-width", utostr(Wide.Bits));
  if (Set == InstructionSet::Avx512)
    splitMultiplyAdds(F);
}

} // namespace polyloom
