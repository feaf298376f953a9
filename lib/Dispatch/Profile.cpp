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

GlobalVariable *newCounters(CodeBuilder &B, size_t Count) {
  Type *Table = ArrayType::get(B.getInt64Ty(), Count);
  auto *New =
      new GlobalVariable(B.module(), Table, false, GlobalValue::PrivateLinkage,
                         Constant::getNullValue(Table), "polyloom.profile");
  New->setAlignment(Align(8));
  return New;
}

static Function *routineLike(Function &Parent, StringRef Name,
                             function_ref<void(CodeBuilder &)> Body) {
  LLVMContext &Context = Parent.getContext();
  Function *New =
      Function::Create(FunctionType::get(Type::getVoidTy(Context), false),
                       Function::InternalLinkage, Name, Parent.getParent());
  inheritAttributes(*New, Parent);
  CodeBuilder B(BasicBlock::Create(Context, "entry", New));
  Body(B);
  B.CreateRetVoid();
  return New;
}

void atExit(Function &Parent, function_ref<void(CodeBuilder &)> Report) {
  constexpr int Early = 101, Usual = 65535;
  constexpr StringLiteral Begin = "polyloom.begin";
  Module &M = *Parent.getParent();
  if (!M.getFunction(Begin)) {
    appendToGlobalCtors(M,
                        routineLike(Parent, Begin,
                                    [](CodeBuilder &B) {
                                      callEmbedded(B, "beginProfile", {});
                                    }),
                        Early);
    appendToGlobalDtors(
        M,
        routineLike(Parent, "polyloom.end",
                    [](CodeBuilder &B) { callEmbedded(B, "endProfile", {}); }),
        Usual);
  }
  appendToGlobalDtors(M, routineLike(Parent, "polyloom.report", Report), Usual);
}

/// Of the old loops, the new ones and each reason. The CPU's counters have the
/// runs that a GPU has passed on, if there are such counters.
static std::vector<std::string> labelsOf(const Dispatcher &D, bool ForGpu) {
  bool IsLast = !ForGpu || D.Reasons.empty();
  std::vector<std::string> Labels = {IsLast ? recordLabel("old") : "",
                                     recordLabel(ForGpu ? "gpu" : "new")};
  for (const std::string &Reason : ForGpu ? D.GpuReasons : D.Reasons)
    Labels.push_back(IsLast ? recordLabel("failed", Reason) : "");
  return Labels;
}

NestProfile::NestProfile(CodeBuilder &B, const Dispatcher &D, StringRef Place,
                         bool ForGpu)
    : B(B), Started(B.slot(B.getInt64Ty())) {
  IRBuilder<>(Started->getParent(), std::next(Started->getIterator()))
      .CreateStore(B.index(0), Started);
  ArrayRef<std::string> Reasons = ForGpu ? D.GpuReasons : D.Reasons;
  Counters = newCounters(B, FixedCounters + Reasons.size());
  std::vector<std::string> Variants;
  for (auto [Name, Plan] : zip(D.VariantNames, D.VariantPlans))
    Variants.push_back(recordLabel("variant", Name, Plan));
  atExit(B.function(), [&](CodeBuilder &R) {
    auto Listed = [&](ArrayRef<std::string> Texts) {
      return R.CreateGlobalString(join(Texts, StringRef("\0", 1)));
    };
    Value *File = callShared(R, "openProfile", R.getPtrTy(), {});
    auto Say = [&](StringRef Verb, SmallVector<Value *> Fixed,
                   ArrayRef<std::string> OfCounters,
                   ArrayRef<std::string> OfVariants) {
      auto With = [&](std::initializer_list<Value *> More) {
        return to_vector(concat<Value *const>(Fixed, More));
      };
      callShared(
          R, (Verb + "Counters").str(), R.getVoidTy(),
          With({Counters, Listed(OfCounters), R.getInt64(Reasons.size())}));
      if (D.Record && !ForGpu)
        callShared(R, (Verb + "Choices").str(), R.getVoidTy(),
                   With({D.Record, Listed(OfVariants)}));
    };
    R.branch(
        R.CreateIsNull(File),
        [&] {
          Say("print", {R.CreateGlobalString(Place)}, Reasons, D.VariantNames);
        },
        [&] {
          Say("write", {File, R.CreateGlobalString(D.Facts.text())},
              labelsOf(D, ForGpu), Variants);
          callShared(R, "closeProfile", R.getVoidTy(), File);
        });
  });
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
