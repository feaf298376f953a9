// The Api for NVIDIA's driver. It works in a device's primary context.

#include "Api.h"
#include "CudaDriver.h"

#include <dlfcn.h>
#include <stdio.h>

static DriverCalls Cu;

/// By CUdevice, which is an ordinal.
static Device Devices[MaxDevices];
/// For threads that have no device of their own.
static CUdevice Default;

static const char *nameOf(CUresult Result) {
  const char *Name = NULL;
  return Cu.GetErrorName(Result, &Name) ? "an unknown error" : Name;
}

static bool check(Run *R, const char *Call, CUresult Result) {
  if (Result)
    polyloomFail(R, "%s gave %s", Call, nameOf(Result));
  return !Result;
}

/// Calls the driver unless R has failed, and tells whether all is well.
#define CUDA(R, Name, ...)                                                     \
  (!(R)->Failed && check(R, "cu" #Name, Cu.Name(__VA_ARGS__)))

static bool start(Run *R) {
  void *Library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!Library) {
    polyloomFail(R, "there is no CUDA driver (%s)", dlerror());
    return false;
  }
#define FIND(Name, Suffix, Parameters)                                         \
  polyloomResolve(R, Library, "cu" #Name #Suffix, (void *)&Cu.Name, "CUDA 12");
  POLYLOOM_DRIVER_CALLS(FIND)
#undef FIND
  int Count = 0;
  if (!CUDA(R, Init, 0) || !CUDA(R, DeviceGetCount, &Count))
    return false;
  int Ordinal = Count ? polyloomNamedDevice(R, Count) : 0;
  return CUDA(R, DeviceGet, &Default, Ordinal);
}

static bool measure(Run *R, Device *D, CUdevice Handle) {
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    if (!CUDA(R, DeviceGetAttribute, &D->GridLimits[Axis],
              AttributeMaxGridX + Axis, Handle))
      return false;
  return CUDA(R, DeviceTotalMem, &D->TotalBytes, Handle);
}

/// The program may have reset the primary context since the last run. That then
/// has another identity, or none.
static bool renew(Run *R, Device *D, CUdevice Handle) {
  unsigned long long Id = 0;
  if (D->Context && !Cu.CtxGetId(D->Context, &Id) && Id == D->Epoch)
    return true;
  CUcontext Primary = NULL;
  if (!measure(R, D, Handle) ||
      !CUDA(R, DevicePrimaryCtxRetain, &Primary, Handle) ||
      !CUDA(R, CtxGetId, Primary, &Id))
    return false;
  if (Id != D->Epoch)
    polyloomForget(D);
  D->Context = Primary;
  D->Epoch = Id;
  return true;
}

static Device *enter(Run *R) {
  CUcontext Current = NULL;
  CUdevice Handle = Default;
  // A context that was reset stays current, and has no device.
  if (CUDA(R, CtxGetCurrent, &Current) && Current && Cu.CtxGetDevice(&Handle))
    Handle = Default;
  if (Handle >= MaxDevices)
    polyloomFail(R, "only the first %d devices can be used", MaxDevices);
  if (R->Failed || !renew(R, &Devices[Handle], Handle) ||
      !CUDA(R, CtxPushCurrent, Devices[Handle].Context))
    return NULL;
  // Allocating and waiting would otherwise spoil any graph that the program is
  // capturing, though on another stream.
  R->ThreadMode = CaptureRelaxed;
  if (CUDA(R, ThreadExchangeStreamCaptureMode, &R->ThreadMode))
    return &Devices[Handle];
  Cu.CtxPopCurrent(&Current);
  return NULL;
}

static void leave(Run *R) {
  CUcontext Popped = NULL;
  Cu.ThreadExchangeStreamCaptureMode(&R->ThreadMode);
  Cu.CtxPopCurrent(&Popped);
}

static void load(Run *R, Module *M) {
  CUmodule Loaded = NULL;
  CUresult Result = Cu.ModuleLoadData(&Loaded, R->Source.Image);
  for (int Index = 0; Index < R->Source.Kernels && !Result; ++Index) {
    char Name[32];
    snprintf(Name, sizeof Name, "kernel%d", Index);
    CUfunction Kernel = NULL;
    Result = Cu.ModuleGetFunction(&Kernel, Loaded, Name);
    M->Kernels[Index] = Kernel;
  }
  M->IsSettled = Result != ErrorOutOfMemory;
  if (Result)
    snprintf(M->Failure, sizeof M->Failure, "loading the kernels gave %s",
             nameOf(Result));
}

static void connect(Run *R, Channel *C) {
  for (Queue Which = ForCopies; Which <= ForKernels; ++Which) {
    CUstream Stream = NULL;
    if (!C->Queues[Which] && CUDA(R, StreamCreate, &Stream, StreamNonBlocking))
      C->Queues[Which] = Stream;
  }
  void *Staging = NULL;
  if (!C->Staging && CUDA(R, MemAllocHost, &Staging, 2 * StagingBytes))
    C->Staging = Staging;
}

static bool allocate(Run *R, Block *B, bool MayRetry) {
  CUdeviceptr Address = 0;
  CUresult Result = Cu.MemAlloc(&Address, B->Capacity);
  B->Address = Address;
  return !(MayRetry && Result == ErrorOutOfMemory) &&
         check(R, "cuMemAlloc", Result);
}

static void release(const Block *B) { Cu.MemFree(B->Address); }

static void clearMask(Run *R, const Block *B) {
  (void)CUDA(R, MemsetD8Async, B->Address + B->Bytes, 0, B->Bytes,
             R->Link->Queues[ForCopies]);
}

static bool copy(Run *R, const Block *B, Piece P, bool MayRetry) {
  (void)B;
  CUstream Stream = R->Link->Queues[ForCopies];
  bool In = R->Now == CopyingIn;
  CUresult Result = In ? Cu.MemcpyHtoDAsync(P.Device, P.Host, P.Bytes, Stream)
                       : Cu.MemcpyDtoHAsync(P.Host, P.Device, P.Bytes, Stream);
  // It takes no range of which the program has pinned a part.
  return !(MayRetry && Result == ErrorInvalidValue) &&
         check(R, In ? "cuMemcpyHtoDAsync" : "cuMemcpyDtoHAsync", Result);
}

static void launch(Run *R, const Launch *L) {
  void *Parameters[L->Count + 1];
  for (int Index = 0; Index < L->Count; ++Index)
    Parameters[Index] = &L->Arguments[Index];
  Parameters[L->Count] = NULL;
  (void)CUDA(R, LaunchKernel, L->Kernel, L->Grid[0], L->Grid[1], L->Grid[2],
             L->Width, L->Height, 1, 0, R->Link->Queues[ForKernels], Parameters,
             NULL);
}

static void wait(Run *R, Queue Which) {
  check(R, "cuStreamSynchronize", Cu.StreamSynchronize(R->Link->Queues[Which]));
}

/// Each access to pinned memory crosses the bus, so a copy is better unless
/// there is only one.
static uint64_t findInPlace(Run *R, void *Host, size_t Bytes, bool IsReused) {
  unsigned Type = 0, IsManaged = 0;
  int Ordinal = 0;
  CUdeviceptr Address = 0, Start = 0, Wanted = (uintptr_t)Host;
  size_t Size = 0;
  CUpointer_attribute Asked[] = {PointerMemoryType, PointerIsManaged,
                                 PointerOrdinal,    PointerOnDevice,
                                 PointerRangeStart, PointerRangeSize};
  void *Answers[] = {&Type, &IsManaged, &Ordinal, &Address, &Start, &Size};
  if (!CUDA(R, PointerGetAttributes, sizeof Asked / sizeof *Asked, Asked,
            Answers, Wanted) ||
      !Type)
    return 0;
  bool IsWhole = Wanted >= Start && Wanted - Start + Bytes <= Size;
  if (IsManaged || Type == MemoryOfHost)
    return IsWhole && (IsManaged || !IsReused) ? Address : 0;
  if (IsWhole && Ordinal == R->On - Devices)
    return Address;
  polyloomFail(R, "an array is on another device, or in several allocations");
  return 0;
}

static Api Cuda = {.Start = start,
                   .Enter = enter,
                   .Load = load,
                   .Connect = connect,
                   .Allocate = allocate,
                   .Free = release,
                   .ClearMask = clearMask,
                   .Copy = copy,
                   .Launch = launch,
                   .Wait = wait,
                   .Find = findInPlace,
                   .Leave = leave};

Run *polyloom_gpu_begin(void **State, const char *Place, const char *Ptx,
                        int32_t Kernels, int32_t Exact, double Saving) {
  Code Source = {.Image = Ptx, .Kernels = Kernels};
  return polyloom_gpu_ready(Saving)
             ? polyloomBegin(&Cuda, Source, State, Place, Exact)
             : NULL;
}
