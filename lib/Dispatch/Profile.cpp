#include "Profile.h"

#include "polyloom/Emit/Attributes.h"
#include "polyloom/Emit/EmbeddedRuntime.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace polyloom {

/// Two times, and the runs on threads and without, precede those by reason.
constexpr size_t FixedCounters = 4;

NestProfile::NestProfile(CodeBuilder &B, StringRef Place,
                         ArrayRef<std::string> Reasons, Value *Record,
                         ArrayRef<std::string> Variants)
    : B(B), Started(B.slot(B.getInt64Ty())) {
  Module &M = B.module();
  IRBuilder<>(Started->getParent(), std::next(Started->getIterator()))
      .CreateStore(B.index(0), Started);
  Type *Table = ArrayType::get(B.getInt64Ty(), FixedCounters + Reasons.size());
  Counters =
      new GlobalVariable(M, Table, false, GlobalValue::PrivateLinkage,
                         Constant::getNullValue(Table), "polyloom.profile");
  Counters->setAlignment(Align(8));

  Function *Report =
      Function::Create(FunctionType::get(B.getVoidTy(), false),
                       Function::InternalLinkage, "polyloom.report", M);
  inheritAttributes(*Report, B.function());
  CodeBuilder R(BasicBlock::Create(M.getContext(), "entry", Report));
  Value *PlaceText = R.CreateGlobalString(Place);
  auto Listed = [&](ArrayRef<std::string> Texts) {
    return R.CreateGlobalString(join(Texts, StringRef("\0", 1)));
  };
  callEmbedded(
      R, "printCounters",
      {Counters, PlaceText, Listed(Reasons), R.getInt64(Reasons.size())});
  if (Record)
    callShared(R, "printChoices", R.getVoidTy(),
               {Record, PlaceText, Listed(Variants)});
  R.CreateRetVoid();
  appendToGlobalDtors(M, Report, 65535);
}

void NestProfile::start() { callEmbedded(B, "startClock", Started); }

void NestProfile::count(Value *Outcome) {
  callEmbedded(B, "countRun",
               {Counters, B.CreateSExt(Outcome, B.getInt64Ty())});
}

void NestProfile::stop(bool Optimized) {
  callEmbedded(B, "stopClock", {Counters, Started, B.getInt1(Optimized)});
}

} // namespace polyloom
