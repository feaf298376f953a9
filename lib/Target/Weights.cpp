#include "polyloom/Target/Weights.h"
#include "polyloom/Support/Versions.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"

#include <numeric>

using namespace llvm;

namespace polyloom {

/// The reorder buffer where none is known, and the shares of that and of the
/// issue width that a loop gets to use.
constexpr double UsualBuffer = 256, BufferShare = 120.0 / 256,
                 IssueShare = 0.75;
/// Additions and multiplications partly run in different pipes.
constexpr double FloatPipeShare = 0.8;
/// Some models leave the divider out, as if it were fully pipelined.
constexpr double MaxDividesInFlight = 3;
/// Without FMA, a multiply-add takes as long as so many additions.
constexpr double UnfusedOps = 1.75;

Weights::Weights() : Window(UsualBuffer * BufferShare) {
#define WEIGHT(Name, Value) Cycles[Feature::Name] = Value;
#define MODELLED WEIGHT
#define LATENCY(Name, Value) Latency[Feature::Name] = Value;
#include "polyloom/Target/Weights.def"
}

namespace {

/// The instructions that stand for a feature in the scheduling models. AVX-512
/// is priced as AVX, since LLVM gives Zen 5 the halved pipes of Zen 4.
struct Representative {
  Feature For;
  StringLiteral Sse, Avx, Neon;
};

} // namespace

constexpr Representative Representatives[] = {
    {Feature::FloatOp, "ADDPDrr", "VADDPDYrr", "FADDv2f64"},
    {Feature::FusedOp, "VFMADD231PDr", "VFMADD231PDYr", "FMLAv2f64"},
    {Feature::FloatDivide, "DIVPSrr", "VDIVPSYrr", "FDIVv4f32"},
    {Feature::DoubleDivide, "DIVPDrr", "VDIVPDYrr", "FDIVv2f64"},
    {Feature::FloatRoot, "SQRTPSr", "VSQRTPSYr", "FSQRTv4f32"},
    {Feature::DoubleRoot, "SQRTPDr", "VSQRTPDYr", "FSQRTv2f64"},
    {Feature::Load, "MOVUPDrm", "VMOVUPDYrm", "LDRQui"},
    {Feature::Store, "MOVUPDmr", "VMOVUPDYmr", "STRQui"}};

/// Nothing for a name that stands for a whole family of processors.
static std::unique_ptr<MCSubtargetInfo>
processorNamed(StringRef Cpu, const Target &Backend, const Triple &Platform) {
  auto Create = [&](StringRef Name) {
    return subtargetOf(Backend, Platform, Name, "");
  };
  if (Cpu.starts_with("generic") || Cpu.starts_with("x86-64") ||
      !Create("")->isCPUStringValid(Cpu))
    return nullptr;
  return Create(Cpu);
}

static void readSchedulingModel(Weights &W, const Triple &Platform,
                                StringRef Cpu, unsigned VectorBits) {
  std::string Problem;
  const Target *Backend =
      Platform.isX86() || Platform.isAArch64()
          ? TargetRegistry::lookupTarget(asArgument(Platform), Problem)
          : nullptr;
  std::unique_ptr<MCSubtargetInfo> Processor =
      Backend ? processorNamed(Cpu, *Backend, Platform) : nullptr;
  if (!Processor || !Processor->getSchedModel().hasInstrSchedModel())
    return;
  const MCSchedModel &Model = Processor->getSchedModel();
  W.Cycles[Feature::Instruction] = 1 / (IssueShare * Model.IssueWidth);
  W.Window = BufferShare * std::max(Model.MicroOpBufferSize, Model.IssueWidth);

  auto Column = Platform.isAArch64() ? &Representative::Neon
                : VectorBits > 128   ? &Representative::Avx
                                     : &Representative::Sse;
  std::unique_ptr<MCInstrInfo> Opcodes(Backend->createMCInstrInfo());
  for (unsigned Opcode = 0; Opcode < Opcodes->getNumOpcodes(); ++Opcode) {
    StringRef Name = Opcodes->getName(Opcode);
    for (const Representative &R : Representatives) {
      if (Name != R.*Column)
        continue;
      // The layout of MCSchedClassDesc differs between builds of LLVM, so only
      // the host's code may read it. None of these classes depends on operands.
      MCInst Sample;
      Sample.setOpcode(Opcode);
      int Latency = Model.computeInstrLatency(
          *Processor, Opcodes->get(Opcode).getSchedClass());
      if (Latency <= 0)
        continue;
      W.Latency[R.For] = Latency;
      W.Cycles[R.For] =
          Model.getReciprocalThroughput(*Processor, *Opcodes, Sample) *
          (R.For == Feature::FloatOp ? FloatPipeShare : 1);
    }
  }
  for (Feature F : {Feature::FloatDivide, Feature::DoubleDivide,
                    Feature::FloatRoot, Feature::DoubleRoot})
    W.Cycles[F] = std::max(W.Cycles[F], W.Latency[F] / MaxDividesInFlight);
}

Weights::Weights(const Function &F, const TargetTransformInfo &TTI,
                 StringRef Cpu, unsigned VectorBits, bool HasFma)
    : Weights() {
  readSchedulingModel(*this, tripleOf(*F.getParent()), Cpu, VectorBits);
  if (!HasFma) {
    Cycles[Feature::FusedOp] = UnfusedOps * Cycles[Feature::FloatOp];
    Latency[Feature::FusedOp] = Latency[Feature::FloatOp];
  }
  if (!VectorBits)
    return;
  // Most vector units build a 64-bit product from several instructions.
  Type *Longs =
      FixedVectorType::get(Type::getInt64Ty(F.getContext()), VectorBits / 64);
  if (InstructionCost Parts =
          TTI.getArithmeticInstrCost(Instruction::Mul, Longs);
      Parts.isValid())
    Cycles[Feature::WideMultiply] = std::max(
        Cycles[Feature::Multiply], valueOf(Parts) * Cycles[Feature::IntegerOp]);
  // A mask register makes a store no slower, but a mask in a vector does.
  if (InstructionCost Stores = maskedStoreCost(TTI, Longs);
      Stores.isValid() && hasMasked(TTI, Instruction::Store, Longs, Align(1)))
    Cycles[Feature::MaskedStore] = valueOf(Stores) * Cycles[Feature::Store];
}

double Weights::price(const Features &Counted) const {
  return std::inner_product(Counted.Counts.begin(), Counted.Counts.end(),
                            Cycles.Counts.begin(), 0.0);
}

json::Object toJSON(const Features &Counted, const Weights &Costs) {
  json::Object All;
  auto Add = [&](StringRef Name, Feature F) {
    if (Counted[F] != 0)
      All[Name] = json::Array{Counted[F], Costs.Cycles[F]};
  };
#define WEIGHT(Name, Value) Add(#Name, Feature::Name);
#define MODELLED WEIGHT
#define LATENCY(Name, Value)
#include "polyloom/Target/Weights.def"
  return All;
}

} // namespace polyloom
