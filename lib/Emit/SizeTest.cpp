#include "polyloom/Emit/SizeTest.h"

#include "polyloom/Emit/Outline.h"

#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace polyloom {

Value *emitVolume(Values &V, const SizeTest &Test) {
  CodeBuilder &B = V.B;
  Value *Volume = B.index(1), *Cap = B.index(INT32_MAX);
  for (const SizeTest::Extent &E : Test.Extents)
    if (E.CountsToVolume) {
      Value *Count = B.least(V.function(E.Count), Cap);
      Volume = B.times(Count, B.least(Volume, Cap));
    }
  return Volume;
}

static int64_t leastVolume(const SizeTest &Test) {
  return std::clamp<int64_t>(Test.LeastVolume, 1, INT32_MAX);
}

Value *emitSizeTest(Values &V, ArrayRef<SizeTest> Tests) {
  CodeBuilder &B = V.B;
  // Tiny nests are the ones that feel the test, so one comparison turns them
  // away: some factor of the volume must reach its root.
  Value *Bits = B.index(0);
  int64_t Root = INT64_MAX;
  for (const SizeTest &Test : Tests) {
    unsigned Factors = 0;
    int64_t Rest = leastVolume(Test);
    for (const SizeTest::Extent &E : Test.Extents) {
      // This also has the parameters computed outside of any branch.
      Value *Count = V.function(E.Count);
      if (auto *Fixed = dyn_cast<ConstantInt>(Count);
          Fixed && E.CountsToVolume) {
        Rest /= std::max<int64_t>(Fixed->getSExtValue(), 1);
      } else if (E.CountsToVolume) {
        Bits = B.CreateOr(Count, Bits);
        ++Factors;
      }
    }
    Root = std::min(
        Root, Factors && Rest ? int64_t(1) << Log2_64(Rest) / Factors : 0);
  }
  auto InFull = [&] {
    Value *Any = B.getFalse();
    for (const SizeTest &Test : Tests) {
      Value *Volume = emitVolume(V, Test);
      Value *Enough = B.atMost(B.index(leastVolume(Test)), Volume);
      if (Test.MostVolume)
        Enough = B.both(Enough, B.atMost(Volume, B.index(Test.MostVolume)));
      for (const SizeTest::Extent &E : Test.Extents)
        Enough =
            B.both(Enough, B.atMost(B.index(E.Least), V.function(E.Count)));
      Any = B.either(Any, Enough);
    }
    return Any;
  };
  return B.chooseValue(
      B.CreateICmpUGE(Bits, B.index(Root)), InFull,
      [&] { return B.getFalse(); }, /*Rarely=*/true);
}

unsigned stageOf(const Scop &S, ArrayRef<SizeTest> Tests) {
  unsigned Stage = 0;
  for (const SizeTest &Test : Tests)
    for (const SizeTest::Extent &E : Test.Extents)
      Stage = std::max(Stage, S.stageOf(parametersOf(E.Count)));
  return Stage;
}

InlineTest outlineTest(const Scop &S, Function &Parent,
                       function_ref<Value *(Values &)> Emit) {
  Outline Body(Parent, "polyloom.test", Type::getInt1Ty(Parent.getContext()),
               S.Loc);
  Values V(S, Body.builder(), Body.bindings());
  V.B.CreateRet(Emit(V));
  InlineTest Test;
  Test.Body = Body.finish(Test.Inputs);
  return Test;
}

void inlineTest(CallInst &Call) {
  Function *Body = Call.getCalledFunction();
  InlineFunctionInfo Info;
  InlineFunction(Call, Info);
  Body->eraseFromParent();
}

} // namespace polyloom
