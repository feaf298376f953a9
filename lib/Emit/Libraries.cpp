#include "Libraries.h"

#include "polyloom/Support/Versions.h"
#include "polyloom/Target/System.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace polyloom {

void renameForSystem(Module &Runtime) {
  std::optional<System> Own = System::of(tripleOf(Runtime));
  if (!Own)
    return;
  Runtime.getFunction("__errno_location")->setName(Own->Errno);
  Runtime.getFunction("__libc_start_main")->setName(Own->Sign);
}

Value *answerTo(const CallInst &Call) {
  if (Call.getCalledOperand()->getName() != "systemIsLinux")
    return nullptr;
  return ConstantInt::getBool(
      Call.getContext(),
      System::of(tripleOf(*Call.getModule())).value_or(System()).IsLinux);
}

/// A function that does nothing and returns null, and so can stand for any weak
/// one.
static Function *absentIn(Module &M) {
  constexpr StringLiteral Name = "__polyloom_absent";
  if (Function *Known = M.getFunction(Name))
    return Known;
  auto *Pointer = PointerType::getUnqual(M.getContext());
  Function *New = Function::Create(FunctionType::get(Pointer, false),
                                   Function::LinkOnceODRLinkage, Name, M);
  New->setComdat(M.getOrInsertComdat(Name));
  IRBuilder<>(BasicBlock::Create(M.getContext(), "", New))
      .CreateRet(ConstantPointerNull::get(Pointer));
  appendToUsed(M, New);
  return New;
}

Function *declareLike(const Function &Like, Module &M) {
  Function *New = Function::Create(Like.getFunctionType(), Like.getLinkage(),
                                   Like.getName(), M);
  const Triple &Target = tripleOf(M);
  if (!New->hasExternalWeakLinkage() || !Target.isOSWindows())
    return New;
  // Microsoft's linker refuses two objects that each have the same weak
  // reference, and GNU's makes the library's own references null too.
  New->setLinkage(Function::ExternalLinkage);
  if (Target.isOSCygMing())
    return New;
  StringRef Prefix = M.getDataLayout().getGlobalPrefix() ? "_" : "";
  std::string Option = ("/alternatename:" + Prefix + New->getName() + "=" +
                        Prefix + absentIn(M)->getName())
                           .str();
  M.getOrInsertNamedMetadata("llvm.linker.options")
      ->addOperand(
          MDNode::get(M.getContext(), MDString::get(M.getContext(), Option)));
  return New;
}

} // namespace polyloom
