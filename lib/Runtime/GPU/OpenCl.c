// The Api for OpenCL drivers that take SPIR-V. A buffer has no address there,
// so each block is given one that only names it.

#include "Api.h"
#include "OpenClDriver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MaxPlatforms = 16, GridLimit = 65535 };

static struct {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define MEMBER(Result, Name, Parameters) Result(*Name) Parameters;
  POLYLOOM_OPENCL_CALLS(MEMBER)
#undef MEMBER
} Cl;

static cl_device_id Handle;
static Device Chosen = {.GridLimits = {GridLimit, GridLimit, GridLimit}};
/// The needs of Interface.h that it meets.
static int Abilities;

static bool check(Run *R, const char *Call, int Result) {
  if (Result)
    polyloomFail(R, "%s gave OpenCL's error %d", Call, Result);
  return !Result;
}

/// Calls the driver unless R has failed, and tells whether all is well.
#define OPENCL(R, Name, ...)                                                   \
  (!(R)->Failed && check(R, "cl" #Name, Cl.Name(__VA_ARGS__)))

/// A number of up to 64 bits, or zero if the device does not know of it.
static uint64_t property(cl_device_id Of, unsigned Name) {
  uint64_t Value = 0;
  return Cl.GetDeviceInfo(Of, Name, sizeof Value, &Value, NULL) ? 0 : Value;
}

static bool takesKernels(cl_device_id Each) {
  char Languages[1024] = "";
  return !Cl.GetDeviceInfo(Each, ClLanguages, sizeof Languages - 1, Languages,
                           NULL) &&
         strstr(Languages, "SPIR-V") && property(Each, ClAddressBits) == 64;
}

/// Adds the devices of \p Types that take the kernels, and returns their
/// number.
static int listDevices(const cl_platform_id *Platforms, unsigned Count,
                       uint64_t Types, cl_device_id *List) {
  int Length = 0;
  for (unsigned Platform = 0; Platform < Count; ++Platform) {
    cl_device_id Own[MaxDevices];
    unsigned Found = 0;
    if (Cl.GetDeviceIDs(Platforms[Platform], Types, MaxDevices, Own, &Found))
      continue;
    for (unsigned Index = 0; Index < Found && Index < MaxDevices; ++Index)
      if (Length < MaxDevices && takesKernels(Own[Index]))
        List[Length++] = Own[Index];
  }
  return Length;
}

static bool chooseDevice(Run *R) {
  cl_platform_id Platforms[MaxPlatforms];
  unsigned Count = 0;
  if (Cl.GetPlatformIDs(MaxPlatforms, Platforms, &Count) || !Count) {
    polyloomFail(R, "there is no OpenCL platform");
    return false;
  }
  Count = Count < MaxPlatforms ? Count : MaxPlatforms;
  cl_device_id List[MaxDevices];
  int Length = listDevices(Platforms, Count, ClTypeGpu, List);
  if (!Length)
    Length = listDevices(Platforms, Count, UINT32_MAX, List);
  if (Length)
    Handle = List[polyloomNamedDevice(R, Length)];
  else
    polyloomFail(R, "no OpenCL device takes 64-bit SPIR-V");
  return !R->Failed;
}

static bool start(Run *R) {
  void *Library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!Library) {
    polyloomFail(R, "there is no OpenCL library (%s)", dlerror());
    return false;
  }
#define FIND(Result, Name, Parameters)                                         \
  polyloomResolve(R, Library, "cl" #Name, (void *)&Cl.Name, "OpenCL 2.1");
  POLYLOOM_OPENCL_CALLS(FIND)
#undef FIND
  if (R->Failed || !chooseDevice(R))
    return false;
  uint64_t Floats = property(Handle, ClFloatConfig);
  Abilities = (property(Handle, ClDoubleConfig) ? NeedsDoubles : 0) |
              (Floats & ClSubnormals ? NeedsSubnormalFloats : 0) |
              (Floats & ClRoundedDivisionAndRoot ? NeedsRoundedFloats : 0);
  Chosen.TotalBytes = property(Handle, ClMemorySize);
  int Result = 0;
  Chosen.Context = Cl.CreateContext(NULL, 1, &Handle, NULL, NULL, &Result);
  return check(R, "clCreateContext", Result);
}

static Device *enter(Run *R) {
  int Lacking = R->Source.Needs & ~Abilities;
  if (Lacking)
    polyloomFail(R, "the OpenCL device lacks %s",
                 Lacking & NeedsDoubles ? "doubles"
                 : Lacking & NeedsSubnormalFloats
                     ? "subnormal floats"
                     : "correctly rounded division and square root");
  return &Chosen;
}

static void describeBuild(cl_program Program, int Result, Module *M) {
  size_t Bytes = 0;
  if (Program)
    Cl.GetProgramBuildInfo(Program, Handle, ClBuildLog, 0, NULL, &Bytes);
  char *Log = calloc(1, Bytes + 1);
  if (Log && Bytes)
    Cl.GetProgramBuildInfo(Program, Handle, ClBuildLog, Bytes, Log, NULL);
  const char *Line = Log ? Log + strspn(Log, "\r\n") : "";
  snprintf(M->Failure, sizeof M->Failure,
           "building the kernels gave OpenCL's error %d%s%.*s", Result,
           *Line ? ": " : "", (int)strcspn(Line, "\r\n"), Line);
  free(Log);
}

static void load(Run *R, Module *M) {
  const Code *Source = &R->Source;
  int Result = 0;
  cl_program Program = Cl.CreateProgramWithIL(Chosen.Context, Source->Image,
                                              Source->Bytes, &Result);
  if (!Result)
    Result = Cl.BuildProgram(Program, 1, &Handle,
                             Source->Needs & NeedsRoundedFloats
                                 ? "-cl-fp32-correctly-rounded-divide-sqrt"
                                 : "",
                             NULL, NULL);
  for (int Index = 0; Index < Source->Kernels && !Result; ++Index) {
    char Name[32];
    snprintf(Name, sizeof Name, "kernel%d", Index);
    M->Kernels[Index] = Cl.CreateKernel(Program, Name, &Result);
  }
  if (Result)
    describeBuild(Program, Result, M);
}

static void connect(Run *R, Channel *C) {
  int Result = 0;
  for (Queue Which = ForCopies; Which <= ForKernels && !Result; ++Which)
    if (!C->Queues[Which])
      C->Queues[Which] = Cl.CreateCommandQueueWithProperties(
          Chosen.Context, Handle, NULL, &Result);
  if (check(R, "clCreateCommandQueue", Result) && !C->Staging)
    C->Staging = polyloomZeroed(R, 2 * StagingBytes);
}

static bool allocate(Run *R, Block *B, bool MayRetry) {
  static uint64_t Next = 1;
  int Result = 0;
  B->Handle =
      Cl.CreateBuffer(Chosen.Context, ClReadWrite, B->Capacity, NULL, &Result);
  B->Address = Next;
  Next += Result ? 0 : B->Capacity;
  return !(MayRetry &&
           (Result == ClAllocationFailure || Result == ClOutOfResources)) &&
         check(R, "clCreateBuffer", Result);
}

static void release(const Block *B) { Cl.ReleaseMemObject(B->Handle); }

static void clearMask(Run *R, const Block *B) {
  (void)OPENCL(R, EnqueueFillBuffer, R->Link->Queues[ForCopies], B->Handle, "",
               1, B->Bytes, B->Bytes, 0, NULL, NULL);
}

static bool copy(Run *R, const Block *B, Piece P, bool MayRetry) {
  (void)MayRetry;
  cl_command_queue Copies = R->Link->Queues[ForCopies];
  size_t Offset = P.Device - B->Address;
  if (R->Now == CopyingIn)
    return OPENCL(R, EnqueueWriteBuffer, Copies, B->Handle, false, Offset,
                  P.Bytes, P.Host, 0, NULL, NULL);
  return OPENCL(R, EnqueueReadBuffer, Copies, B->Handle, false, Offset, P.Bytes,
                P.Host, 0, NULL, NULL);
}

static void *bufferAt(const Run *R, uint64_t Address) {
  const Block *B = R->Blocks;
  while (B && B->Address != Address)
    B = B->Next;
  return B ? B->Handle : NULL;
}

static void launch(Run *R, const Launch *L) {
  // The arguments are part of a kernel, which all threads share.
  static pthread_mutex_t Lock = PTHREAD_MUTEX_INITIALIZER;
  const char *Kinds = R->Source.Signatures;
  for (int Index = 0; Index < L->Index; ++Index)
    Kinds = strchr(Kinds, ' ') + 1;
  size_t Local[] = {L->Width, L->Height, 1}, Global[3];
  for (int Axis = 0; Axis < 3; ++Axis)
    Global[Axis] = Local[Axis] * L->Grid[Axis];
  cl_command_queue Kernels = R->Link->Queues[ForKernels];
  pthread_mutex_lock(&Lock);
  for (int Index = 0; Index < L->Count; ++Index) {
    uint64_t Word = L->Arguments[Index];
    if (Kinds[Index] == 'm')
      Word = (uintptr_t)bufferAt(R, Word);
    (void)OPENCL(R, SetKernelArg, L->Kernel, Index, sizeof Word, &Word);
  }
  (void)OPENCL(R, EnqueueNDRangeKernel, Kernels, L->Kernel, 3, NULL, Global,
               Local, 0, NULL, NULL);
  pthread_mutex_unlock(&Lock);
  (void)OPENCL(R, Flush, Kernels);
}

static void wait(Run *R, Queue Which) {
  check(R, "clFinish", Cl.Finish(R->Link->Queues[Which]));
}

static Api OpenCl = {.Start = start,
                     .Enter = enter,
                     .Load = load,
                     .Connect = connect,
                     .Allocate = allocate,
                     .Free = release,
                     .ClearMask = clearMask,
                     .Copy = copy,
                     .Launch = launch,
                     .Wait = wait};

Run *polyloom_opencl_begin(void **State, const char *Place, const void *Module,
                           int64_t Bytes, const char *Signatures,
                           int32_t Kernels, int32_t Exact, int32_t Needs) {
  Code Source = {Module, Bytes, Signatures, Kernels, Needs};
  return polyloomBegin(&OpenCl, Source, State, Place, Exact);
}
