#include "Profile.h"

#include "polyloom/Dispatch/Dispatcher.h"
#include "polyloom/Emit/Attributes.h"

#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace polyloom {

constexpr int64_t FirstOutcome = 3;

NestProfile::NestProfile(CodeBuilder &B, StringRef Place,
                         ArrayRef<std::string> Reasons)
    : B(B), Started(B.slot(B.getInt64Ty())) {
  Module &M = B.module();
  Type *Int = B.getInt64Ty();
  IRBuilder<>(Started->getParent(), std::next(Started->getIterator()))
      .CreateStore(B.index(0), Started);
  Type *Table = ArrayType::get(Int, FirstOutcome + 1 + Reasons.size());
  Counters =
      new GlobalVariable(M, Table, false, GlobalValue::PrivateLinkage,
                         Constant::getNullValue(Table), "polyloom.profile");
  Counters->setAlignment(Align(8));

  Function *Report =
      Function::Create(FunctionType::get(B.getVoidTy(), false),
                       Function::InternalLinkage, "polyloom.report", M);
  inheritAttributes(*Report, B.function());
  CodeBuilder R(BasicBlock::Create(M.getContext(), "entry", Report));
  auto Get = [&](size_t Index) {
    return R.CreateLoad(Int, counter(R, R.index(int64_t(Index))));
  };
  auto Seconds = [&](size_t Index) {
    return R.CreateFMul(R.CreateSIToFP(Get(Index), R.getDoubleTy()),
                        ConstantFP::get(R.getDoubleTy(), 1e-9));
  };
  Value *Threaded = Get(FirstOutcome + Dispatcher::OnThreads);
  Value *Failures = R.index(0);
  for (size_t Index = 0; Index < Reasons.size(); ++Index)
    Failures = R.plus(Failures, Get(FirstOutcome + 1 + Index));
  R.print("polyloom: %s: optimized %lld runs %.6f s, original %lld runs %.6f s",
          {R.CreateGlobalString(Place), R.plus(Get(FirstOutcome), Threaded),
           Seconds(1), Failures, Seconds(0)});
  for (auto [Index, Reason] : enumerate(Reasons)) {
    Value *Count = Get(FirstOutcome + 1 + Index);
    R.branch(R.CreateIsNotNull(Count), [&, &Reason = Reason] {
      R.print("; failed: %s x%lld", {R.CreateGlobalString(Reason), Count});
    });
  }
  R.branch(R.CreateIsNotNull(Threaded),
           [&] { R.print("; on threads x%lld", Threaded); });
  R.print("\n", {});
  R.CreateRetVoid();
  appendToGlobalDtors(M, Report, 65535);
}

Value *NestProfile::counter(CodeBuilder &At, Value *Index) {
  return At.CreateGEP(At.getInt64Ty(), Counters, Index);
}

Value *NestProfile::now() {
  constexpr unsigned MonotonicClock = 1;
  Type *Long = B.getIntPtrTy(B.module().getDataLayout());
  Value *Time = B.slot(Long, 2);
  B.CreateCall(B.module().getOrInsertFunction("clock_gettime", B.getInt32Ty(),
                                              B.getInt32Ty(), B.getPtrTy()),
               {B.getInt32(MonotonicClock), Time});
  auto Part = [&](unsigned Index) {
    return B.CreateSExt(
        B.CreateLoad(Long, B.CreateConstGEP1_64(Long, Time, Index)),
        B.getInt64Ty());
  };
  Value *Whole = B.times(Part(0), 1000000000);
  return B.plus(Whole, Part(1));
}

void NestProfile::start() { B.CreateStore(now(), Started); }

void NestProfile::count(Value *Outcome) {
  Value *Index = B.plus(B.CreateSExt(Outcome, B.getInt64Ty()), FirstOutcome);
  B.CreateAtomicRMW(AtomicRMWInst::Add, counter(B, Index), B.index(1), Align(8),
                    AtomicOrdering::Monotonic);
}

void NestProfile::stop(bool Optimized) {
  Value *Since = B.CreateLoad(B.getInt64Ty(), Started);
  B.branch(B.CreateIsNotNull(Since), [&] {
    B.CreateAtomicRMW(AtomicRMWInst::Add, counter(B, B.index(Optimized)),
                      B.minus(now(), Since), Align(8),
                      AtomicOrdering::Monotonic);
    B.CreateStore(B.index(0), Started);
  });
}

} // namespace polyloom
