// What remains to be done for a function once its dispatchers are installed.

#include "polyloom/Dispatch/Dispatcher.h"

#include "CleanUp.h"
#include "ShortLoops.h"
#include "polyloom/Emit/EmbeddedRuntime.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstrTypes.h"

using namespace llvm;

namespace polyloom {

/// Has the functions that were \p Added for \p Parent agree with it on how
/// vectors are passed, and lets a linker that drops it drop them too.
static void joinParent(Function &Parent, ArrayRef<Function *> Added,
                       const Options &Opts) {
  // x86 splits vectors above this width, in calls too, so both sides need it.
  if (Opts.VectorBits)
    for (Function *F : Added)
      for (Function *Side : {F, &Parent})
        AttributeFuncs::updateMinLegalVectorWidthAttr(*Side, Opts.VectorBits);
  // Nothing outside a group may call into it, so the parent must not be inlined
  // any more. A link-time optimizer may, and drops unused functions by itself.
  if (!Parent.hasComdat() || Opts.BeforeLink ||
      Parent.hasFnAttribute(Attribute::AlwaysInline))
    return;
  Parent.addFnAttr(Attribute::NoInline);
  for (Function *F : Added)
    F->setComdat(Parent.getComdat());
}

/// Removes from \p Changed and its callers the attributes that new code breaks.
static void weakenAttributes(Function &Changed, bool CallsLibrary,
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
      Effects |= MemoryEffects::errnoMemOnly();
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

void finishFunction(Function &F, ArrayRef<Dispatcher> Installed,
                    FunctionAnalysisManager &FAM, const Options &Opts) {
  linkEmbeddedRuntime(*F.getParent());
  unrollShortLoops(F, FAM);
  SmallVector<Function *> Added;
  for (const Dispatcher &D : Installed) {
    Added.push_back(D.Body);
    Added.append(D.Callees);
  }
  joinParent(F, Added, Opts);
  for (Function *New : Added)
    cleanUp(*New, FAM);
  weakenAttributes(F, any_of(Installed, std::mem_fn(&Dispatcher::UsesHeap)),
                   any_of(Installed, std::mem_fn(&Dispatcher::WritesGlobals)));
}

} // namespace polyloom
