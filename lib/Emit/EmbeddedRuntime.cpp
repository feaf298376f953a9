#include "polyloom/Emit/EmbeddedRuntime.h"

#include "Libraries.h"
#include "polyloom/Emit/Attributes.h"
#include "polyloom/Support/Failure.h"
#include "polyloom/Support/Versions.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

extern "C" {
extern const unsigned char PolyloomBitcode32[], PolyloomBitcode64[];
extern const unsigned PolyloomBitcode32Size, PolyloomBitcode64Size;
}

namespace polyloom {

/// Until the link, a call goes to a declaration whose name begins so.
constexpr StringLiteral EmbeddedPrefix = "polyloom.embedded.",
                        SharedPrefix = "polyloom.shared.";

static CallInst *callDeclared(CodeBuilder &B, const Twine &Name, Type *Result,
                              ArrayRef<Value *> Arguments) {
  SmallVector<Type *> Types(map_range(Arguments, std::mem_fn(&Value::getType)));
  return B.CreateCall(B.module().getOrInsertFunction(
                          Name.str(), FunctionType::get(Result, Types, false)),
                      Arguments);
}

Value *callEmbedded(CodeBuilder &B, StringRef Name, Type *Result,
                    ArrayRef<Value *> Arguments) {
  return callDeclared(B, EmbeddedPrefix + Name, Result, Arguments);
}

CallInst *callShared(CodeBuilder &B, StringRef Name, Type *Result,
                     ArrayRef<Value *> Arguments) {
  return callDeclared(B, SharedPrefix + Name, Result, Arguments);
}

/// The runtime for the target of \p M, with no function read yet.
static std::unique_ptr<Module> openRuntime(const Module &M) {
  ArrayRef Bytes = M.getDataLayout().getPointerSizeInBits() == 64
                       ? ArrayRef(PolyloomBitcode64, PolyloomBitcode64Size)
                       : ArrayRef(PolyloomBitcode32, PolyloomBitcode32Size);
  Expected<std::unique_ptr<Module>> Runtime = getLazyBitcodeModule(
      MemoryBufferRef(toStringRef(Bytes), "the runtime"), M.getContext());
  if (!Runtime)
    bug("the runtime is unreadable: " + toString(Runtime.takeError()));
  (*Runtime)->setTargetTriple(M.getTargetTriple());
  (*Runtime)->setDataLayout(M.getDataLayout());
  renameForSystem(**Runtime);
  return std::move(*Runtime);
}

/// Replaces the attributes that \p Call has for the ABI that the runtime was
/// compiled for by those for the ABI of its module.
static void retarget(CallInst &Call) {
  MemoryEffects Effects = Call.getAttributes().getMemoryEffects();
  Call.setAttributes({});
  Call.setDoesNotThrow();
  if (Effects != MemoryEffects::unknown())
    Call.setMemoryEffects(Effects);
  // No argument is negative, so unsigned ones are extended alike.
  if (Attribute::AttrKind Extension = TargetLibraryInfo::getExtAttrForI32Param(
          tripleOf(*Call.getModule()), /*Signed=*/true))
    for (const Use &Argument : Call.args())
      if (Argument->getType()->isIntegerTy(32))
        Call.addParamAttr(Argument.getOperandNo(), Extension);
}

/// The instruction that \p Call of Processor.c stands for, if it is such a
/// call.
static Value *x86InstructionFor(CallInst &Call) {
  StringRef Name = Call.getCalledOperand()->getName();
  IRBuilder<> B(&Call);
  auto Run = [&](StringRef Text, StringRef Operands, size_t Results,
                 Value *Input) {
    Type *Word = B.getInt32Ty();
    auto *Signature = FunctionType::get(
        StructType::get(B.getContext(), SmallVector<Type *>(Results, Word)),
        {Word, Word}, false);
    return B.CreateCall(InlineAsm::get(Signature, Text, Operands, true),
                        {Input, B.getInt32(0)});
  };
  if (Name == "x86SavedState")
    return B.CreateExtractValue(
        Run("xgetbv", "={ax},={dx},0,{cx}", 2, B.getInt32(0)), 0);
  if (Name != "x86Cpuid")
    return nullptr;
  // RBX may hold the base of the frame.
  return B.CreateExtractValue(
      Run("movq %rbx, %rsi; cpuid; xchgq %rbx, %rsi",
          "={ax},={si},={cx},={dx},0,2", 4, Call.getArgOperand(0)),
      cast<ConstantInt>(Call.getArgOperand(1))->getZExtValue());
}

/// Reads \p F, and makes it like the code that a CodeBuilder writes. With its
/// variables in registers, the inliner leaves out what constants rule out.
static void readFunction(Function &F) {
  if (Error E = F.materialize())
    bug("the runtime is unreadable: " + toString(std::move(E)));
  F.setAttributes({});
  SmallVector<AllocaInst *> Variables;
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Slot = dyn_cast<AllocaInst>(&I)) {
      exemptFromStackProtector(*Slot);
      if (isAllocaPromotable(Slot))
        Variables.push_back(Slot);
    } else if (isa<CallInst>(I) && !isa<IntrinsicInst>(I)) {
      retarget(cast<CallInst>(I));
      Value *Result = answerTo(cast<CallInst>(I));
      if (!Result)
        Result = x86InstructionFor(cast<CallInst>(I));
      if (Result) {
        I.replaceAllUsesWith(Result);
        I.eraseFromParent();
      }
    }
  DominatorTree Dominators(F);
  PromoteMemToReg(Variables, Dominators);

  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  CodeBuilder B(&F.getEntryBlock());
  for (const BasicBlock *Latch : make_first_range(BackEdges))
    const_cast<BasicBlock *>(Latch)->getTerminator()->setMetadata(
        LLVMContext::MD_loop, B.loopId(B.coldProperties()));
}

/// Inlines \p Call, and then the calls of the runtime that this has brought in.
static void inlineDeeply(CallBase &Call) {
  Function &Callee = *Call.getCalledFunction();
  if (Callee.isMaterializable())
    readFunction(Callee);
  InlineFunctionInfo Info;
  if (InlineResult Result =
          InlineFunction(Call, Info, /*MergeAttributes=*/false,
                         /*CalleeAAR=*/nullptr, /*InsertLifetime=*/false);
      !Result.isSuccess())
    bug(Callee.getName() + " was not inlined: " + Result.getFailureReason());
  for (CallBase *Inner : Info.InlinedCallSites)
    if (Function *F = Inner->getCalledFunction();
        F && F->getParent() == Callee.getParent() && !F->isDeclaration())
      inlineDeeply(*Inner);
}

/// Gives \p M the variables and declarations that inlined code refers to. A
/// symbol that \p M has already stays as it is.
static void adoptSymbols(Module &Runtime, Module &M) {
  for (Function &F : Runtime)
    F.dropAllReferences();
  for (GlobalValue *G : to_vector(map_range(
           Runtime.global_values(), [](GlobalValue &Each) { return &Each; }))) {
    G->removeDeadConstantUsers();
    if (G->use_empty()) {
      // Its initializer may hold the only use of a later variable.
      G->eraseFromParent();
      continue;
    }
    std::string Name = G->getName().str();
    if (GlobalValue *Own = M.getNamedValue(Name);
        Own && !G->hasLocalLinkage()) {
      G->replaceAllUsesWith(Own);
    } else if (auto *F = dyn_cast<Function>(G)) {
      F->replaceAllUsesWith(declareLike(*F, M));
    } else {
      auto *Variable = cast<GlobalVariable>(G);
      Variable->removeFromParent();
      if (Variable->hasLocalLinkage()) {
        Variable->setName("polyloom." + StringRef(Name).ltrim('.'));
        Variable->setLinkage(GlobalValue::PrivateLinkage);
      } else {
        Variable->setLinkage(GlobalValue::LinkOnceODRLinkage);
        if (tripleOf(M).supportsCOMDAT())
          Variable->setComdat(M.getOrInsertComdat(Name));
      }
      M.insertGlobalVariable(Variable);
    }
  }
}

void linkEmbeddedRuntime(Module &M) {
  std::unique_ptr<Module> Runtime;
  for (Function &Declared : make_early_inc_range(M)) {
    StringRef Name = Declared.getName();
    if (!Name.consume_front(EmbeddedPrefix))
      continue;
    for (User *U : to_vector(Declared.users())) {
      if (!Runtime)
        Runtime = openRuntime(M);
      auto *Call = cast<CallInst>(U);
      Function *Callee = Runtime->getFunction(Name);
      if (!Callee || Callee->getFunctionType() != Call->getFunctionType())
        bug("the runtime has no " + Name + " with these parameters");
      Call->setCalledFunction(Callee);
      inlineDeeply(*Call);
    }
    Declared.eraseFromParent();
  }
  if (Runtime)
    adoptSymbols(*Runtime, M);
}

/// The one of \p Copies that suits \p Call of the runtime's \p Name. It is
/// added if there is none.
static Function *sharedFor(CallInst &Call, StringRef Name,
                           SmallVectorImpl<Function *> &Copies) {
  Function *New =
      Function::Create(Call.getFunctionType(), Function::InternalLinkage,
                       "polyloom." + Name, Call.getModule());
  inheritAttributes(*New, *Call.getFunction());
  for (Function *Old : Copies)
    if (Old->getAttributes() == New->getAttributes() &&
        Old->getSection() == New->getSection()) {
      New->eraseFromParent();
      return Old;
    }
  New->setCallingConv(Call.getCallingConv());
  CodeBuilder B(BasicBlock::Create(New->getContext(), "entry", New));
  Value *Result =
      callEmbedded(B, Name, Call.getType(),
                   SmallVector<Value *>(make_pointer_range(New->args())));
  Call.getType()->isVoidTy() ? B.CreateRetVoid() : B.CreateRet(Result);
  return Copies.emplace_back(New);
}

void linkSharedRuntime(Module &M) {
  for (Function &Declared : make_early_inc_range(M)) {
    StringRef Name = Declared.getName();
    if (!Name.consume_front(SharedPrefix))
      continue;
    SmallVector<Function *> Copies;
    for (User *U : to_vector(Declared.users())) {
      auto *Call = cast<CallInst>(U);
      Call->setCalledFunction(sharedFor(*Call, Name, Copies));
    }
    Declared.eraseFromParent();
  }
  linkEmbeddedRuntime(M);
}

} // namespace polyloom
