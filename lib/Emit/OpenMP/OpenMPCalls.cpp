#include "OpenMPCalls.h"

#include "polyloom/Emit/Heap.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace polyloom {

Value *OpenMPRuntime::call(const Twine &Name, Type *Result,
                           ArrayRef<Value *> Arguments) {
  SmallVector<Type *> Types(map_range(Arguments, std::mem_fn(&Value::getType)));
  CallInst *Call = nullptr;
  keepingErrno(B, [&] {
    Call =
        B.CreateCall(B.module().getOrInsertFunction(
                         Name.str(), FunctionType::get(Result, Types, false)),
                     Arguments);
  });
  Call->setDoesNotThrow();
  return Call;
}

/// An ident_t that names no place.
Value *OpenMPRuntime::place() {
  constexpr unsigned FromCompiler = 2;
  Module &M = B.module();
  if (GlobalVariable *Known = M.getNamedGlobal("polyloom.place"))
    return Known;
  Constant *Fields = ConstantStruct::getAnon(
      {B.getInt32(0), B.getInt32(FromCompiler), B.getInt32(0), B.getInt32(0),
       B.CreateGlobalString(";unknown;unknown;0;0;;")});
  return new GlobalVariable(M, Fields->getType(), true,
                            GlobalValue::PrivateLinkage, Fields,
                            "polyloom.place");
}

Value *OpenMPRuntime::callFromHere(const Twine &Name, Type *Result,
                                   ArrayRef<Value *> Arguments) {
  SmallVector<Value *> All = {
      place(), call("__kmpc_global_thread_num", B.getInt32Ty(), place())};
  append_range(All, Arguments);
  return call(Name, Result, All);
}

Value *OpenMPRuntime::ask(StringRef Name) {
  return B.CreateSExt(call(Name, B.getInt32Ty(), {}), B.getInt64Ty());
}

std::pair<Value *, Value *> OpenMPRuntime::seat() {
  Type *Int = B.getInt64Ty();
  if (!isGnu()) {
    auto Bound = [&](StringRef Name) {
      return B.CreateSExt(call(Name, B.getInt32Ty(), place()), Int);
    };
    Value *Thread = Bound("__kmpc_bound_thread_num");
    return {Thread, Bound("__kmpc_bound_num_threads")};
  }
  // GNU's interface has no such query, but a thread's share of a very long
  // static loop tells both.
  Value *Whole = B.index(
      int64_t(1) << (B.module().getDataLayout().getPointerSizeInBits() - 2));
  Value *Ends = B.slot(Int, 2);
  gnuChunk(OpenMPSchedule::Static, "start",
           {B.index(0), Whole, B.index(1), B.index(0)}, Ends);
  Value *First = B.CreateLoad(Int, Ends);
  Value *Last = B.CreateLoad(Int, B.CreateConstGEP1_64(Int, Ends, 1));
  gnuChunk(OpenMPSchedule::Static, "next", {}, Ends);
  Value *Share = B.plus(B.minus(Last, First), 1);
  auto InShares = [&](Value *Length) {
    return B.CreateUDiv(B.plus(Length, B.floorDiv(Share, 2)), Share);
  };
  Value *Thread = InShares(First);
  return {Thread, InShares(Whole)};
}

unsigned OpenMPRuntime::entryParameters() const { return isGnu() ? 0 : 2; }

void OpenMPRuntime::fork(Function *Entry, Value *Context, Value *Count) {
  Count = B.CreateTrunc(Count, B.getInt32Ty());
  if (isGnu()) {
    call("GOMP_parallel", B.getVoidTy(),
         {Entry, Context, Count, B.getInt32(0)});
    return;
  }
  callFromHere("__kmpc_push_num_threads", B.getVoidTy(), Count);
  FunctionType *Variadic = FunctionType::get(
      B.getVoidTy(), {B.getPtrTy(), B.getInt32Ty(), B.getPtrTy()}, true);
  keepingErrno(B, [&] {
    B.CreateCall(B.module().getOrInsertFunction("__kmpc_fork_call", Variadic),
                 {place(), B.getInt32(1), Entry, Context})
        ->setDoesNotThrow();
  });
}

void OpenMPRuntime::barrier() {
  if (isGnu())
    call("GOMP_barrier", B.getVoidTy(), {});
  else
    callFromHere("__kmpc_barrier", B.getVoidTy(), {});
}

Value *OpenMPRuntime::gnuChunk(OpenMPSchedule Kind, StringRef Step,
                               ArrayRef<Value *> Arguments, Value *Ends) {
  static const char *const Kinds[] = {"static", "dynamic", "guided", "runtime"};
  Type *Long = B.getIntPtrTy(B.module().getDataLayout());
  SmallVector<Value *> All;
  for (Value *Argument : Arguments)
    All.push_back(B.CreateTrunc(Argument, Long));
  Value *First = B.slot(Long), *End = B.slot(Long);
  All.append({First, End});
  // The runtime is not instrumented, so MemorySanitizer misses its stores.
  for (Value *Slot : {First, End})
    B.CreateStore(Constant::getNullValue(Long), Slot);
  Value *Got = B.CreateTrunc(
      call(Twine("GOMP_loop_") + Kinds[unsigned(Kind)] + "_" + Step,
           B.getInt8Ty(), All),
      B.getInt1Ty());
  auto Read = [&](Value *Slot) {
    return B.CreateSExt(B.CreateLoad(Long, Slot), B.getInt64Ty());
  };
  B.CreateStore(Read(First), Ends);
  B.CreateStore(B.plus(Read(End), -1),
                B.CreateConstGEP1_64(B.getInt64Ty(), Ends, 1));
  B.branch(B.CreateNot(Got),
           [&] { call("GOMP_loop_end_nowait", B.getVoidTy(), {}); });
  return Got;
}

Value *OpenMPRuntime::firstChunk(Value *Count, Value *Ends) {
  if (isGnu()) {
    SmallVector<Value *> Arguments = {B.index(0), Count, B.index(1)};
    if (Opts.OmpSchedule != OpenMPSchedule::Runtime)
      Arguments.push_back(B.index(1));
    return gnuChunk(Opts.OmpSchedule, "start", Arguments, Ends);
  }
  // kmp_sch_dynamic_chunked, kmp_sch_guided_chunked and kmp_sch_runtime.
  unsigned Kind = 34 + unsigned(Opts.OmpSchedule);
  callFromHere("__kmpc_dispatch_init_8", B.getVoidTy(),
               {B.getInt32(Kind), B.index(0), B.plus(Count, -1), B.index(1),
                B.index(1)});
  return nextChunk(Ends);
}

Value *OpenMPRuntime::nextChunk(Value *Ends) {
  if (isGnu())
    return gnuChunk(Opts.OmpSchedule, "next", {}, Ends);
  Type *Int = B.getInt64Ty();
  return B.CreateIsNotNull(
      callFromHere("__kmpc_dispatch_next_8", B.getInt32Ty(),
                   {B.slot(B.getInt32Ty()), Ends,
                    B.CreateConstGEP1_64(Int, Ends, 1), B.slot(Int)}));
}

} // namespace polyloom
