#include "polyloom/Target/Machine.h"
#include "polyloom/Target/System.h"

#include "polyloom/Model/Placement.h"
#include "polyloom/Support/Versions.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polyloom {

/// LLVM's own figures are the same for very different processors.
static std::array<uint64_t, 3> cachesOf(StringRef Cpu) {
  struct Entry {
    const char *Prefix;
    uint64_t KiB[3];
  };
  static const Entry Table[] = {
      {"znver1", {32, 512, 8192}},
      {"znver2", {32, 512, 16384}},
      {"znver3", {32, 512, 32768}},
      {"znver4", {32, 1024, 32768}},
      {"znver", {48, 1024, 32768}},
      {"skylake-avx512", {32, 1024, 16384}},
      {"cascadelake", {32, 1024, 16384}},
      {"cooperlake", {32, 1024, 16384}},
      {"icelake-server", {48, 1280, 24576}},
      {"icelake", {48, 512, 8192}},
      {"tigerlake", {48, 1280, 12288}},
      {"alderlake", {48, 1280, 24576}},
      {"raptorlake", {48, 2048, 32768}},
      {"meteorlake", {48, 2048, 24576}},
      {"sapphirerapids", {48, 2048, 32768}},
      {"emeraldrapids", {48, 2048, 32768}},
      {"graniterapids", {48, 2048, 32768}},
      {"neoverse", {64, 1024, 16384}},
      {"apple", {128, 4096, 8192}},
      {"", {32, 256, 8192}},
  };
  const Entry *E =
      find_if(Table, [&](const Entry &E) { return Cpu.starts_with(E.Prefix); });
  return {E->KiB[0] << 10, E->KiB[1] << 10, E->KiB[2] << 10};
}

/// Whether there is an instruction for the high half of a 32-bit product.
static bool multipliesWide(const Function &F) {
  const Triple &Target = tripleOf(*F.getParent());
  if (Target.isRISCV())
    return !hasFeatureSetting(F, "-zmmul");
  if (Target.isARM() || Target.isThumb())
    return !(Target.isThumb() || hasFeatureSetting(F, "+thumb-mode")) ||
           !is_contained({Triple::ARMSubArch_v4t, Triple::ARMSubArch_v5,
                          Triple::ARMSubArch_v5te, Triple::ARMSubArch_v6,
                          Triple::ARMSubArch_v6k, Triple::ARMSubArch_v6m,
                          Triple::ARMSubArch_v8m_baseline},
                         Target.getSubArch());
  return !Target.isArch16Bit() &&
         !is_contained({Triple::lanai, Triple::m68k, Triple::xtensa},
                       Target.getArch());
}

StringRef Machine::unfitness(const Function &F) {
  const Triple &Target = tripleOf(*F.getParent());
  if (Target.isNVPTX() || Target.isAMDGPU() || Target.isSPIRV() ||
      Target.isSPIR() || Target.isDXIL())
    return "it is compiled for a GPU";
  if (Target.isBPF())
    return "BPF's limits on calls and on the stack leave no room for a second "
           "version";
  if (!multipliesWide(F))
    return "its target needs a library for 64-bit index arithmetic";
  if (any_of(F.getAttributes().getFnAttrs(), [](Attribute A) {
        return A.isStringAttribute() &&
               A.getKindAsString().starts_with("aarch64_");
      }))
    return "its function is in streaming mode or has SME state, which a call "
           "would have to switch";
  return "";
}

/// Whether a fused multiply-add is an instruction, and not a call.
static bool fusesInHardware(LLVMContext &Context,
                            const TargetTransformInfo &TTI) {
  Type *Real = Type::getDoubleTy(Context);
  return TTI.getIntrinsicInstrCost({Intrinsic::fma, Real, {Real, Real, Real}},
                                   TargetTransformInfo::TCK_RecipThroughput) <
         TargetTransformInfo::TCC_Expensive;
}

static bool isHosted(const Function &F) {
  return System::of(tripleOf(*F.getParent())) &&
         !F.hasFnAttribute("no-builtins");
}

static Machine describe(const Function &F, const TargetTransformInfo &TTI,
                        InstructionSet Set, const Options &Opts) {
  Machine M;
  M.Set = Set;
  M.VectorBits =
      TTI.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector)
          .getFixedValue();
  if (M.VectorBits < 128 || F.hasFnAttribute(Attribute::NoImplicitFloat) ||
      isInterruptHandler(F))
    M.VectorBits = 0;
  M.Registers =
      std::max(8U, TTI.getNumberOfRegisters(TTI.getRegisterClassForType(true)));
  const Triple &Target = tripleOf(*F.getParent());
  M.HasFma = !Target.isX86() || (Set == InstructionSet::Own &&
                                 fusesInHardware(F.getContext(), TTI));
  M.RoundsProductsAlike = Set != InstructionSet::Avx512 || Opts.FencesFollow;
  M.HasMasks = hasMasked(
      TTI, Instruction::Load,
      FixedVectorType::get(Type::getFloatTy(F.getContext()), 4), Align(4));
  bool Hosted = isHosted(F);
  System Library = System::of(Target).value_or(System());
  // Whether the module leaves these names to the libraries.
  auto MayCall = [&](std::initializer_list<StringRef> Names) {
    return Hosted && !isInterruptHandler(F) &&
           all_of(Names, [&](StringRef Name) {
             const GlobalValue *Own = F.getParent()->getNamedValue(Name);
             return (!Own || (isa<Function>(Own) && Own->isDeclaration())) &&
                    !F.hasFnAttribute(("no-builtin-" + Name).str());
           });
  };
  M.HasHeap = Opts.Heap && !isRealtime(F) &&
              MayCall({"malloc", "free", Library.Errno, Library.Sign});
  M.CanReport =
      Library.IsLinux &&
      MayCall({"dprintf", "clock_gettime", "abort", "getenv", "getpid", "fopen",
               "setvbuf", "fprintf", "fflush", "ferror", "fclose"});
  M.HasClock = M.VectorBits &&
               (Target.getArch() == Triple::x86_64 || Target.isAArch64()) &&
               F.getDataLayout().getPointerSizeInBits() == 64 &&
               MayCall({"getenv", Library.Sign});
  M.IsThreadPlatform =
      Hosted && M.VectorBits && (Target.isX86() || Target.isAArch64());
  M.HasThreads = M.IsThreadPlatform && M.HasHeap &&
                 MayCall({"fopen", "fscanf", "fclose", "getenv", "getpid",
                          "omp_in_parallel", "omp_get_max_threads"});
  StringRef Cpu = F.getFnAttribute("tune-cpu").getValueAsString();
  if (Cpu.empty() || Cpu == "generic")
    Cpu = F.getFnAttribute("target-cpu").getValueAsString();
  M.Costs = Weights(F, TTI, Cpu, M.VectorBits, M.HasFma);
  M.Caches = cachesOf(Cpu);
  if (Set == InstructionSet::Avx512)
    M.Caches = std::max(M.Caches, cachesOf("skylake-avx512"));

  copy(Opts.CacheSizes, M.Caches.begin());
  if (Opts.VectorBits)
    M.VectorBits = bit_floor(Opts.VectorBits);
  if (Opts.VectorRegisters)
    M.Registers = Opts.VectorRegisters;
  return M;
}

Machine Machine::of(Function &F, FunctionAnalysisManager &FAM,
                    const Options &Opts) {
  Machine Own = describe(F, FAM.getResult<TargetIRAnalysis>(F),
                         InstructionSet::Own, Opts);
  // Masks come with AVX. A freestanding program may not save the wide state.
  if (!Opts.Dispatch || Opts.VectorBits || !Own.VectorBits || Own.HasMasks ||
      tripleOf(*F.getParent()).getArch() != Triple::x86_64 || !isHosted(F))
    return Own;
  for (InstructionSet Set : {InstructionSet::Avx2, InstructionSet::Avx512}) {
    if (!mayWiden(F, Set))
      break;
    Function *Like = Function::Create(
        F.getFunctionType(), Function::ExternalLinkage, "", F.getParent());
    Like->setAttributes(F.getAttributes());
    widen(*Like, Set);
    Own.Wider.push_back(
        describe(*Like, FAM.getResult<TargetIRAnalysis>(*Like), Set, Opts));
    FAM.clear(*Like, "");
    Like->eraseFromParent();
  }
  return Own;
}

} // namespace polyloom
