#include "Timing.h"

#include "polyloom/Emit/EmbeddedRuntime.h"
#include "polyloom/Support/Versions.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"

#include <cmath>

using namespace llvm;

namespace polyloom {

/// As in Choice.c: the sizes of Choices and of a Stopwatch, the loops that a
/// key has room for, and the unit of a pace.
constexpr unsigned RecordWords = 1537, WatchWords = 5, KeyedLoops = 6;
constexpr int PaceBits = 20;
constexpr double MaxPace = 1e17;

static GlobalVariable *privateData(Module &M, Constant *Contents, bool IsFixed,
                                   StringRef Name) {
  auto *Data = new GlobalVariable(M, Contents->getType(), IsFixed,
                                  GlobalValue::PrivateLinkage, Contents, Name);
  Data->setAlignment(Align(8));
  return Data;
}

static GlobalVariable *forecastFor(Module &M, const Trials &How,
                                   ArrayRef<Variant> List) {
  auto Pace = [&](double Gain) -> uint64_t {
    return std::llround(
        std::min(std::ldexp(How.OldCycles / Gain, PaceBits), MaxPace));
  };
  SmallVector<uint64_t> Words = {
      uint64_t(std::max<int64_t>(How.Sizes.LeastVolume, 1)), 0, Pace(1)};
  for (auto [Index, Each] : enumerate(List)) {
    Words[1] |= uint64_t(Each.K == Variant::Team) << (Index + 1);
    // A GPU's gain is that over the CPU's best.
    bool IsRelative = Each.K == Variant::Gpu && List.size() > 1;
    Words.push_back(
        Pace(Each.From->Gain * (IsRelative ? List[1].From->Gain : 1)));
  }
  return privateData(M, ConstantDataArray::get(M.getContext(), Words), true,
                     "polyloom.forecast");
}

Value *emitChoice(Values &V, Dispatcher &D, const Trials &How,
                  ArrayRef<Variant> List, const Outlook &Call,
                  ArrayRef<Value *> Timer, const Options &Opts) {
  CodeBuilder &B = V.B;
  Type *Int = B.getInt64Ty();
  D.Record = privateData(
      B.module(), Constant::getNullValue(ArrayType::get(Int, RecordWords)),
      false, "polyloom.choices");
  D.Forecast = forecastFor(B.module(), How, List);
  D.VariantNames = {"original"};
  for (const Variant &Each : List)
    D.VariantNames.push_back(Each.From->description());

  Value *Sizes = B.index(0);
  for (const SizeTest::Extent &E :
       ArrayRef(How.Sizes.Extents).take_front(KeyedLoops))
    Sizes = callEmbedded(B, "addSize", Int, {Sizes, V.function(E.Count)});
  Value *Key = callEmbedded(B, "makeKey", Int,
                            {Sizes, Call.Able, Call.Model, Call.Threads});
  return callShared(
      B, Opts.Profile ? "chooseAndCount" : "chooseVariant", Int,
      {Timer[0], Timer[1], Timer[2], Key, emitVolume(V, How.Sizes)});
}

Value *makeWatch(CodeBuilder &B) {
  AllocaInst *Watch = B.slot(B.getInt64Ty(), WatchWords);
  IRBuilder<>(Watch->getParent(), std::next(Watch->getIterator()))
      .CreateStore(ConstantPointerNull::get(B.getPtrTy()), Watch);
  return Watch;
}

void stopWatch(CodeBuilder &B, Value *Watch, const Options &Opts) {
  BasicBlock *Timed = B.newBlock("polyloom.timed"), *Done = B.newBlock("done");
  B.CreateCondBr(B.CreateIsNotNull(B.CreateLoad(B.getPtrTy(), Watch)), Timed,
                 Done, MDBuilder(B.getContext()).createUnlikelyBranchWeights());
  B.SetInsertPoint(Timed);
  CallInst *Stop = callShared(B, Opts.Profile ? "stopAndCount" : "stopWatch",
                              B.getVoidTy(), Watch);
  // Calls that are not timed then keep their registers.
  if (tripleOf(B.module()).isOSLinux())
    Stop->setCallingConv(CallingConv::PreserveMost);
  B.CreateBr(Done);
  B.SetInsertPoint(Done);
}

} // namespace polyloom
