#include "Backend.h"

#include "Grid.h"
#include "Operations.h"
#include "Spirv.h"
#include "polyloom/Support/Isl.h"
#include "polyloom/Support/Versions.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace polyloom {

static const char *const DeviceTriple = "nvptx64-nvidia-cuda",
                         *const SpirvTriple = "spirv64v1.0-unknown-unknown";
/// Each takes up to 8 of the 4096 bytes that every device allows.
constexpr size_t MaxParameters = 512;

static const Target *findTarget(const char *Name = DeviceTriple) {
  std::string Unused;
  const Target *Found =
      TargetRegistry::lookupTarget(asArgument(Triple(Name)), Unused);
  return Found && Found->hasTargetMachine() ? Found : nullptr;
}

bool Backend::rejects(StringRef Arch) {
  const Target *Found = findTarget();
  return Found && !subtargetOf(*Found, Triple(DeviceTriple), "", "")
                       ->isCPUStringValid(Arch);
}

/// A letter after the number would tie the code to one generation of cards, for
/// instructions that no kernel uses.
static StringRef portableArch(const Options &Opts) {
  return StringRef(Opts.GpuArch).rtrim("af");
}

bool Backend::hasBackgroundCopies() const {
  constexpr unsigned First = 80;
  unsigned Number = 0;
  return !IsOpenCl &&
         !portableArch(Opts).split('_').second.getAsInteger(10, Number) &&
         Number >= First;
}

Backend::Backend(const Options &Opts)
    : Opts(Opts), IsOpenCl(Opts.Api == GpuApi::OpenCl) {
  const char *Name = IsOpenCl ? SpirvTriple : DeviceTriple;
  const Target *Found = findTarget(Name);
  if (!Found)
    throw Unsupported(std::string("this compiler has no ") +
                      (IsOpenCl ? "SPIR-V" : "NVPTX") + " back end");
  // Each multiplication and addition then names its rounding, which keeps
  // ptxas from fusing them.
  TargetOptions Exact;
  Exact.AllowFPOpFusion = FPOpFusion::Strict;
  Machine.reset(Found->createTargetMachine(
      asArgument(Triple(Name)), IsOpenCl ? "" : portableArch(Opts), "", Exact,
      std::nullopt, std::nullopt,
      IsOpenCl ? CodeGenOptLevel::None : CodeGenOptLevel::Aggressive));
}

std::unique_ptr<Module> Backend::createModule(LLVMContext &Context) const {
  auto M = std::make_unique<Module>("polyloom.kernels", Context);
  M->setTargetTriple(asArgument(Machine->getTargetTriple()));
  M->setDataLayout(Machine->createDataLayout());
  return M;
}

static bool isKernel(const Function &F) {
  return is_contained({CallingConv::PTX_Kernel, CallingConv::SPIR_KERNEL},
                      F.getCallingConv());
}

static bool isMissing(const Function &F) {
  return F.isDeclaration() && F.getName().starts_with("__nv_");
}

void Backend::linkLibdevice(Module &M) const {
  if (none_of(M, isMissing))
    return;
  auto Unusable = [&](const std::string &Why) {
    return Unsupported(Opts.Libdevice + " is of no use as libdevice: " + Why);
  };
  ErrorOr<std::unique_ptr<MemoryBuffer>> File =
      MemoryBuffer::getFile(Opts.Libdevice);
  if (!File)
    throw Unusable(File.getError().message());
  Expected<std::unique_ptr<Module>> Library =
      getOwningLazyBitcodeModule(std::move(*File), M.getContext());
  if (!Library)
    throw Unusable(llvm::toString(Library.takeError()));
  (*Library)->setTargetTriple(M.getTargetTriple());
  (*Library)->setDataLayout(M.getDataLayout());
  if (Linker::linkModules(M, std::move(*Library), Linker::LinkOnlyNeeded) ||
      any_of(M, isMissing))
    throw Unusable("it lacks a function");
  for (Function &F : M)
    if (!F.isDeclaration() && !isKernel(F)) {
      F.setLinkage(Function::InternalLinkage);
      F.removeFnAttr(Attribute::NoInline);
      F.addFnAttr(Attribute::AlwaysInline);
    }
}

void Backend::optimize(Module &M) const {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Calls;
  ModuleAnalysisManager Modules;
  PipelineTuningOptions Tuning;
  Tuning.LoopVectorization = Tuning.LoopInterleaving = false;
  PassBuilder Builder(Machine.get(), Tuning);
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(Calls);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, Calls, Modules);
  // An OpenCL driver optimizes for its own device. More passes here would make
  // types and control flow that SPIR-V cannot express.
  ModulePassManager Passes;
  if (IsOpenCl)
    cantFail(Builder.parsePassPipeline(
        Passes, "function(sroa,early-cse,simplifycfg,adce)"));
  else
    Passes = Builder.buildPerModuleDefaultPipeline(OptimizationLevel::O2);
  Passes.run(M, Modules);
}

static Type *passedAs(const Argument &A) {
  Type *Ty = A.getType(), *Word = Type::getInt64Ty(Ty->getContext());
  if (!isForOpenCl(*A.getParent()->getParent()))
    return Ty->isIntegerTy() && !Ty->isIntegerTy(32) ? Word : Ty;
  return A.hasNoAliasAttr() ? PointerType::get(Ty->getContext(), GlobalSpace)
                            : Word;
}

static Value *received(IRBuilder<> &B, Argument &A, Type *Ty) {
  if (A.getType()->isPointerTy())
    return B.CreateAddrSpaceCast(&A, Ty);
  if (Ty->isPointerTy() || Ty == A.getType())
    return B.CreateBitOrPointerCast(&A, Ty);
  return B.CreateBitCast(
      B.CreateTrunc(&A, B.getIntNTy(Ty->getScalarSizeInBits())), Ty);
}

/// Replaces \p Old by a kernel without the parameters that have fallen out of
/// use, and returns the indices of the others.
static SmallVector<unsigned> trimParameters(Function &Old) {
  LLVMContext &Context = Old.getContext();
  SmallVector<unsigned> Kept;
  SmallVector<Type *> Types;
  SmallVector<AttributeSet> Attributes;
  for (Argument &A : Old.args())
    if (!A.use_empty()) {
      Kept.push_back(A.getArgNo());
      Types.push_back(passedAs(A));
      Attributes.push_back(
          Types.back()->isPointerTy()
              ? A.getParent()->getAttributes().getParamAttrs(A.getArgNo())
              : AttributeSet());
    }
  if (Kept.size() > MaxParameters)
    throw LimitExceeded{"a kernel has too many parameters"};
  Function *New =
      Function::Create(FunctionType::get(Old.getReturnType(), Types, false),
                       Old.getLinkage(), "", Old.getParent());
  New->setCallingConv(Old.getCallingConv());
  New->setAttributes(AttributeList::get(
      Context, Old.getAttributes().getFnAttrs(), {}, Attributes));
  New->takeName(&Old);
  New->splice(New->end(), &Old);
  IRBuilder<> B(&New->front(), New->front().begin());
  for (auto [Index, A] : zip(Kept, New->args()))
    Old.getArg(Index)->replaceAllUsesWith(
        received(B, A, Old.getArg(Index)->getType()));
  Old.eraseFromParent();
  return Kept;
}

DeviceCode Backend::compile(const Module &Kernels) const {
  std::string Problem;
  if (raw_string_ostream OS(Problem); verifyModule(Kernels, &OS))
    bug("a kernel is malformed: " + Problem);
  // A context of its own keeps the remarks and types of these passes from the
  // host's.
  SmallString<0> Bitcode;
  raw_svector_ostream Writer(Bitcode);
  WriteBitcodeToFile(Kernels, Writer);
  LLVMContext Context;
  std::unique_ptr<Module> M =
      cantFail(parseBitcodeFile({Bitcode, Kernels.getName()}, Context));
  linkLibdevice(*M);
  optimize(*M);

  DeviceCode Code;
  for (Function *F : to_vector(make_pointer_range(*M)))
    if (isKernel(*F)) {
      SmallVector<unsigned> &Kept = Code.Parameters[F->getName()];
      keepChoices(*F);
      Kept = trimParameters(*F);
    }
  if (IsOpenCl) {
    for (Function &F : make_filter_range(*M, isKernel)) {
      for (const Argument &A : F.args())
        Code.Signatures += A.getType()->isPointerTy() ? 'm' : 'w';
      Code.Signatures += ' ';
    }
    Code.Needs = needsOf(*M);
    adaptToSpirv(*M);
    if (raw_string_ostream OS(Problem); verifyModule(*M, &OS))
      bug("a kernel for OpenCL is malformed: " + Problem);
  }
  if (is_contained(Opts.GpuDumps, GpuDump::Ir))
    errs() << *M;

  SmallString<0> Text;
  raw_svector_ostream Printer(Text);
  auto Write = [&](legacy::PassManager &Passes, CodeGenFileType Form) {
    if (Machine->addPassesToEmitFile(Passes, Printer, nullptr, Form))
      throw Unsupported("this compiler cannot write the code of kernels");
    Passes.run(*M);
  };
  if (IsOpenCl) {
    withSpirvPasses([&](legacy::PassManager &Passes) {
      Write(Passes, CodeGenFileType::ObjectFile);
    });
  } else {
    legacy::PassManager Passes;
    Write(Passes, CodeGenFileType::AssemblyFile);
  }
  Code.Image = Text.str();
  if (!IsOpenCl && is_contained(Opts.GpuDumps, GpuDump::Ptx))
    errs() << Code.Image;
  return Code;
}

} // namespace polyloom
