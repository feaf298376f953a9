#include "polyloom/Emit/FloatControl.h"

#include "polyloom/Support/Versions.h"

#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polyloom {

Value *getFloatControl(CodeBuilder &B) {
  if (tripleOf(B.module()).isAArch64())
    return B.CreateIntrinsic(Intrinsic::aarch64_get_fpcr, ArrayRef<Type *>(),
                             {});
  Value *Slot = B.slot(B.getInt32Ty());
  B.CreateIntrinsic(Intrinsic::x86_sse_stmxcsr, {}, Slot);
  return B.CreateLoad(B.getInt32Ty(), Slot);
}

void setFloatControl(CodeBuilder &B, Value *State) {
  if (tripleOf(B.module()).isAArch64()) {
    B.CreateIntrinsic(Intrinsic::aarch64_set_fpcr, {}, State);
    return;
  }
  Value *Slot = B.slot(B.getInt32Ty());
  B.CreateStore(State, Slot);
  B.CreateIntrinsic(Intrinsic::x86_sse_ldmxcsr, {}, Slot);
}

Value *trapsAreMasked(CodeBuilder &B) {
  constexpr unsigned X86Masks = 0x1f80, AArch64Enables = 0x9f00;
  const Triple &Target = tripleOf(B.module());
  SmallVector<StringRef> Features;
  B.function()
      .getFnAttribute("target-features")
      .getValueAsString()
      .split(Features, ',');
  bool InSoftware = any_of(Features, [](StringRef Feature) {
    return is_contained({"-sse", "+soft-float", "-fp-armv8"}, Feature);
  });
  if (InSoftware || !(Target.isX86() || Target.isAArch64()))
    return B.getTrue();
  Value *State = getFloatControl(B);
  return B.CreateIsNull(Target.isX86()
                            ? B.CreateAnd(B.CreateNot(State), X86Masks)
                            : B.CreateAnd(State, AArch64Enables));
}

} // namespace polyloom
