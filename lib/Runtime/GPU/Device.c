// The driver, the context, and the modules and memory that outlive a run.

#include "State.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// A guess at the time that the driver, a context and a first module take.
static const double StartSeconds = 0.3;
enum { MaxIdleBlocks = 32 };

/// The kernels of a nest, or the error that loading them gave.
typedef struct {
  unsigned long long Epoch;
  bool Tried;
  CUresult Result;
  CUfunction Kernels[];
} Module;

DriverCalls PolyloomCuda;
int PolyloomGridLimits[3];

/// Guards all that follows, and each Module.
static pthread_mutex_t Lock = PTHREAD_MUTEX_INITIALIZER;
static double Forgone;
static _Atomic enum { Untried, Starting, Missing, Started, Forked } Driver;
static CUdevice Device;
static size_t TotalBytes;
static CUcontext Context;
static unsigned long long Epoch;
static Channel *IdleChannels;
/// The most recently used comes first.
static Block *IdleBlocks;

/// The thread that held the lock is not in the child of a fork, and a driver
/// that the parent has started does not work there.
static void afterFork(void) {
  pthread_mutex_init(&Lock, NULL);
  if (Driver == Starting || Driver == Started)
    Driver = Forked;
}

__attribute__((constructor)) static void watchForks(void) {
  pthread_atfork(NULL, NULL, afterFork);
}

bool polyloomPaysToStart(double Saving) {
  pthread_mutex_lock(&Lock);
  Forgone += Saving;
  bool Pays = Forgone >= StartSeconds;
  pthread_mutex_unlock(&Lock);
  return Pays;
}

static void find(Run *R, void *Library, const char *Symbol, void *Slot) {
  void *Address = dlsym(Library, Symbol);
  memcpy(Slot, (const void *)&Address, sizeof Address);
  if (!Address && !R->Failed)
    polyloomFail(R, "the driver is older than CUDA 12: it lacks %s", Symbol);
}

static bool start(Run *R) {
  void *Library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!Library) {
    polyloomFail(R, "there is no CUDA driver (%s)", dlerror());
    return false;
  }
#define FIND(Name, Suffix, Parameters)                                         \
  find(R, Library, "cu" #Name #Suffix, (void *)&PolyloomCuda.Name);
  POLYLOOM_DRIVER_CALLS(FIND)
#undef FIND
  if (!CUDA(R, Init, 0) || !CUDA(R, DeviceGet, &Device, 0))
    return false;
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    if (!CUDA(R, DeviceGetAttribute, &PolyloomGridLimits[Axis],
              AttributeMaxGridX + Axis, Device))
      return false;
  return CUDA(R, DeviceTotalMem, &TotalBytes, Device);
}

/// Forgets \p List, whose memory on the device is gone or is to go.
static void drop(Block *List, bool Frees) {
  for (Block *Next; List; List = Next) {
    Next = List->Next;
    if (Frees)
      PolyloomCuda.MemFree(List->Address);
    free(List);
  }
}

/// The program may have reset the primary context, and all in it, since the
/// last run. The context then has another identity, or none.
static bool enter(Run *R) {
  unsigned long long Id = 0;
  if (!Context || PolyloomCuda.CtxGetId(Context, &Id) || Id != Epoch) {
    CUcontext Primary = NULL;
    if (!CUDA(R, DevicePrimaryCtxRetain, &Primary, Device) ||
        !CUDA(R, CtxGetId, Primary, &Id))
      return false;
    if (Id != Epoch) {
      drop(IdleBlocks, false);
      IdleBlocks = NULL;
      for (Channel *Next; IdleChannels; IdleChannels = Next) {
        Next = IdleChannels->Next;
        free(IdleChannels);
      }
    }
    Context = Primary;
    Epoch = Id;
  }
  R->Epoch = Epoch;
  return R->Entered = CUDA(R, CtxPushCurrent, Context);
}

static void *zeroed(Run *R, size_t Bytes) {
  void *Memory = calloc(1, Bytes);
  if (!Memory)
    polyloomFail(R, "the host is out of memory");
  return Memory;
}

static bool load(Run *R, void **State, const char *Ptx, int Kernels) {
  if (!*State)
    *State = zeroed(R, sizeof(Module) + Kernels * sizeof(CUfunction));
  Module *M = *State;
  if (!M)
    return false;
  if (!M->Tried || M->Epoch != Epoch) {
    CUmodule Loaded = NULL;
    M->Result = PolyloomCuda.ModuleLoadData(&Loaded, Ptx);
    for (int Index = 0; Index < Kernels && !M->Result; ++Index) {
      char Name[32];
      snprintf(Name, sizeof Name, "kernel%d", Index);
      M->Result =
          PolyloomCuda.ModuleGetFunction(&M->Kernels[Index], Loaded, Name);
    }
    // Any other error would only come again, after as long a compilation.
    M->Tried = M->Result != ErrorOutOfMemory;
    M->Epoch = Epoch;
  }
  R->Kernels = M->Kernels;
  return polyloomCheck(R, "loading the kernels", M->Result);
}

/// The stream does not wait for those of the program, nor they for it.
static void takeChannel(Run *R) {
  Channel *C = IdleChannels ? IdleChannels : zeroed(R, sizeof *C);
  if (!C)
    return;
  IdleChannels = C->Next;
  R->Link = C;
  CUstream Stream = NULL;
  void *Staging = NULL;
  if (!C->Stream && CUDA(R, StreamCreate, &Stream, StreamNonBlocking))
    C->Stream = Stream;
  if (!C->Staging && CUDA(R, MemAllocHost, &Staging, 2 * StagingBytes))
    C->Staging = Staging;
}

void polyloomOpen(Run *R, void **State, const char *Ptx, int Kernels) {
  pthread_mutex_lock(&Lock);
  if (Driver == Untried) {
    Driver = Starting;
    Driver = start(R) ? Started : Missing;
  }
  if (Driver == Forked)
    polyloomFail(R, "the process was forked after its parent started the GPU");
  R->Failed = Driver != Started;
  if (!R->Failed && enter(R) && load(R, State, Ptx, Kernels))
    takeChannel(R);
  pthread_mutex_unlock(&Lock);
}

static Block *takeIdle(size_t Bytes) {
  Block **Best = NULL;
  for (Block **At = &IdleBlocks; *At; At = &(*At)->Next)
    if ((*At)->Capacity >= Bytes && (*At)->Capacity / 2 <= Bytes &&
        (!Best || (*At)->Capacity < (*Best)->Capacity))
      Best = At;
  Block *Found = Best ? *Best : NULL;
  if (Found)
    *Best = Found->Next;
  return Found;
}

static Block *allocate(Run *R, size_t Bytes) {
  Block *New = zeroed(R, sizeof *New);
  if (!New)
    return NULL;
  New->Capacity = Bytes;
  CUresult Result = PolyloomCuda.MemAlloc(&New->Address, Bytes);
  if (Result == ErrorOutOfMemory && IdleBlocks) {
    drop(IdleBlocks, true);
    IdleBlocks = NULL;
    Result = PolyloomCuda.MemAlloc(&New->Address, Bytes);
  }
  if (polyloomCheck(R, "cuMemAlloc", Result))
    return New;
  free(New);
  return NULL;
}

void polyloomAddBlock(Run *R, size_t Bytes) {
  pthread_mutex_lock(&Lock);
  Block *Found = takeIdle(Bytes);
  if (!Found)
    Found = allocate(R, Bytes);
  pthread_mutex_unlock(&Lock);
  if (Found) {
    Found->Next = R->Blocks;
    R->Blocks = Found;
  }
}

/// Keeps \p List for later runs, but leaves three quarters of the device's
/// memory to others.
static void keep(Block *List) {
  Block **At = &List;
  while (*At)
    At = &(*At)->Next;
  *At = IdleBlocks;
  IdleBlocks = List;
  size_t Count = 0, Bytes = 0;
  for (At = &IdleBlocks; *At; At = &(*At)->Next) {
    Bytes += (*At)->Capacity;
    if (++Count > MaxIdleBlocks || Bytes > TotalBytes / 4)
      break;
  }
  drop(*At, true);
  *At = NULL;
}

void polyloomClose(Run *R) {
  if (!R->Entered)
    return;
  pthread_mutex_lock(&Lock);
  if (R->Epoch != Epoch) {
    drop(R->Blocks, false);
    free(R->Link);
  } else if (R->Link) {
    keep(R->Blocks);
    R->Link->Next = IdleChannels;
    IdleChannels = R->Link;
  }
  pthread_mutex_unlock(&Lock);
  CUcontext Popped = NULL;
  PolyloomCuda.CtxPopCurrent(&Popped);
}
