#include "polyloom/Emit/Attributes.h"

#include "polyloom/Model/Placement.h"
#include "polyloom/Support/Versions.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstrTypes.h"

using namespace llvm;

namespace polyloom {

static bool isInherited(Attribute A) {
  // A new function has no array of the user's on its stack, so it gets a
  // protector only where all functions do.
  static const Attribute::AttrKind Kinds[] = {
      // The frame and the registers.
      Attribute::UWTable, Attribute::NoRedZone, Attribute::NoImplicitFloat,
      Attribute::NullPointerIsValid, Attribute::VScaleRange,
      // Sanitizers.
      Attribute::SanitizeAddress, Attribute::SanitizeHWAddress,
      Attribute::SanitizeMemory, Attribute::SanitizeThread,
      Attribute::SanitizeMemTag, Attribute::NoSanitizeCoverage,
      Attribute::DisableSanitizerInstrumentation,
      // Hardening.
      Attribute::ShadowCallStack, Attribute::SafeStack,
      Attribute::SpeculativeLoadHardening, Attribute::StackProtectReq,
      Attribute::FnRetThunkExtern};
  static const StringRef Names[] = {
      // The instruction set, and how arguments are passed.
      "target-cpu", "target-features", "tune-cpu", "target-abi",
      "use-soft-float", "prefer-vector-width", "min-legal-vector-width",
      "mips16", "nomips16", "micromips", "nomicromips", "no-jump-tables",
      "indirect-tls-seg-refs", "trap-func-name",
      // Arithmetic.
      "denormal-fp-math", "denormal-fp-math-f32", "no-trapping-math",
      "no-infs-fp-math", "no-nans-fp-math", "no-signed-zeros-fp-math",
      "approx-func-fp-math", "unsafe-fp-math", "less-precise-fpmad",
      "reciprocal-estimates",
      // The frame.
      "frame-pointer", "stackrealign", "backchain", "packed-stack",
      "split-stack", "probe-stack", "stack-probe-size", "no-stack-arg-probe",
      "disable-tail-calls",
      // Hardening.
      "stack-protector-buffer-size", "zero-call-used-regs",
      "sign-return-address", "sign-return-address-key",
      "branch-target-enforcement", "branch-protection-pauth-lr",
      "guarded-control-stack", "aarch64-jump-table-hardening"};
  if (!A.isStringAttribute())
    return is_contained(Kinds, A.getKindAsEnum());
  StringRef Name = A.getKindAsString();
  return is_contained(Names, Name) || Name.starts_with("no-builtin") ||
         Name.starts_with("ptrauth-");
}

void inheritAttributes(Function &New, const Function &Parent) {
  for (Attribute A : Parent.getAttributes().getFnAttrs())
    if (isInherited(A))
      New.addFnAttr(A);
  New.addFnAttr(Attribute::NoUnwind);
  New.addFnAttr(Attribute::NoInline);
  // Not every target saves the vector registers around a handler's calls.
  if (isInterruptHandler(Parent))
    New.addFnAttr(Attribute::NoImplicitFloat);
  if (Parent.hasSection())
    New.setSection(Parent.getSection());
}

void weakenAttributes(Function &Changed, bool CallsLibrary,
                      bool WritesGlobals) {
  // An accumulator in an array is read where the old code only wrote.
  auto Weaken = [&](auto &Holder) {
    MemoryEffects Effects = Holder.getMemoryEffects();
    for (IRMemLocation Where : MemoryEffects::locations())
      if (isModSet(Effects.getModRef(Where)))
        Effects |= MemoryEffects(Where, ModRefInfo::ModRef);
    // So LLVM classes the floating-point control register, and the heap.
    Effects |= MemoryEffects::inaccessibleMemOnly();
    if (CallsLibrary)
      Effects |= MemoryEffects(ErrnoLocation, ModRefInfo::ModRef);
    if (Holder.getAttributes().hasFnAttr(Attribute::Memory))
      Holder.setMemoryEffects(WritesGlobals ? MemoryEffects::unknown()
                                            : Effects);
    for (unsigned Index = 0; Index < Holder.arg_size(); ++Index)
      Holder.removeParamAttr(Index, Attribute::WriteOnly);
    Holder.removeFnAttr(Attribute::Speculatable);
    if (CallsLibrary || WritesGlobals)
      for (Attribute::AttrKind Kind : {Attribute::NoFree, Attribute::NoSync})
        Holder.removeFnAttr(Kind);
  };
  SmallSetVector<Function *, 8> Affected;
  Affected.insert(&Changed);
  for (size_t Next = 0; Next != Affected.size();) {
    Function *F = Affected[Next++];
    Weaken(*F);
    for (User *U : F->users())
      if (auto *Call = dyn_cast<CallBase>(U)) {
        Weaken(*Call);
        Affected.insert(Call->getFunction());
      }
  }
}

} // namespace polyloom
