// The modules, queues and memory that outlive a run.

#include "Api.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/// A guess at the time that the driver, a context and a first module take.
static const double StartSeconds = 0.3;
enum { MaxIdleBlocks = 32 };

/// Guards all that follows, and each Device and Module.
static pthread_mutex_t Lock = PTHREAD_MUTEX_INITIALIZER;
static double Forgone;
/// Those whose start has been tried: CUDA, OpenCL or both.
static Api *Tried[2];

/// The thread that held the lock is not in the child of a fork, and a driver
/// that the parent has started does not work there.
static void afterFork(void) {
  pthread_mutex_init(&Lock, NULL);
  for (int Index = 0; Index < 2 && Tried[Index]; ++Index)
    if (Tried[Index]->Driver != Missing)
      Tried[Index]->Driver = Forked;
}

__attribute__((constructor)) static void watchForks(void) {
  pthread_atfork(NULL, NULL, afterFork);
}

int32_t polyloom_gpu_ready(double Saving) {
  pthread_mutex_lock(&Lock);
  Forgone += Saving;
  bool IsReady = Forgone >= StartSeconds;
  pthread_mutex_unlock(&Lock);
  return IsReady;
}

void polyloomResolve(Run *R, void *Library, const char *Symbol, void *Slot,
                     const char *Version) {
  void *Address = dlsym(Library, Symbol);
  memcpy(Slot, (const void *)&Address, sizeof Address);
  if (!Address)
    polyloomFail(R, "the driver is older than %s: it lacks %s", Version,
                 Symbol);
}

int polyloomNamedDevice(Run *R, int Count) {
  const char *Text = getenv("POLYLOOM_GPU_DEVICE");
  if (!Text || !*Text)
    return 0;
  char *End = NULL;
  errno = 0;
  long Number = strtol(Text, &End, 10);
  if (!*End && !errno && Number >= 0)
    return (int)(Number % Count);
  polyloomFail(R, "POLYLOOM_GPU_DEVICE is '%s', not a number from 0 on", Text);
  return 0;
}

/// Forgets \p List, and frees its memory on the device \p Through an Api.
static void drop(Block *List, const Api *Through) {
  for (Block *Next; List; List = Next) {
    Next = List->Next;
    if (Through)
      Through->Free(List);
    free(List);
  }
}

void polyloomForget(Device *D) {
  drop(D->IdleBlocks, NULL);
  D->IdleBlocks = NULL;
  for (Channel *Next; D->IdleChannels; D->IdleChannels = Next) {
    Next = D->IdleChannels->Next;
    free(D->IdleChannels);
  }
}

static bool load(Run *R, void **State) {
  Module *M = *State;
  while (M && M->On != R->On)
    M = M->Next;
  if (!M) {
    M = polyloomZeroed(R, sizeof *M + R->Source.Kernels * sizeof(void *));
    if (!M)
      return false;
    M->Next = *State;
    M->On = R->On;
    *State = M;
  }
  if (!M->IsSettled || M->Epoch != R->Epoch) {
    M->IsSettled = true;
    M->Failure[0] = 0;
    M->Epoch = R->Epoch;
    R->Through->Load(R, M);
  }
  if (M->Failure[0])
    polyloomFail(R, "%s", M->Failure);
  R->Kernels = M->Kernels;
  return !R->Failed;
}

static void takeChannel(Run *R) {
  Device *D = R->On;
  R->Link =
      D->IdleChannels ? D->IdleChannels : polyloomZeroed(R, sizeof(Channel));
  if (!R->Link)
    return;
  D->IdleChannels = R->Link->Next;
  R->Through->Connect(R, R->Link);
}

void polyloomOpen(Run *R, void **State) {
  Api *Through = R->Through;
  pthread_mutex_lock(&Lock);
  if (Through->Driver == Untried) {
    Through->Driver = Starting;
    Tried[Tried[0] != NULL] = Through;
    Through->Driver = Through->Start(R) ? Started : Missing;
  }
  if (Through->Driver == Forked)
    polyloomFail(R, "the process was forked after its parent started the GPU");
  R->Failed = Through->Driver != Started;
  R->On = R->Failed ? NULL : Through->Enter(R);
  if (R->On)
    R->Epoch = R->On->Epoch;
  if (R->On && !R->Failed && load(R, State))
    takeChannel(R);
  pthread_mutex_unlock(&Lock);
}

static Block *takeIdle(Device *D, size_t Bytes) {
  Block **Best = NULL;
  for (Block **At = &D->IdleBlocks; *At; At = &(*At)->Next)
    if ((*At)->Capacity >= Bytes && (*At)->Capacity / 2 <= Bytes &&
        (!Best || (*At)->Capacity < (*Best)->Capacity))
      Best = At;
  Block *Found = Best ? *Best : NULL;
  if (Found)
    *Best = Found->Next;
  return Found;
}

static Block *allocate(Run *R, size_t Bytes) {
  Block *New = polyloomZeroed(R, sizeof *New);
  if (!New)
    return NULL;
  New->Capacity = Bytes;
  while (!R->Through->Allocate(R, New, R->On->IdleBlocks)) {
    if (R->Failed) {
      free(New);
      return NULL;
    }
    drop(R->On->IdleBlocks, R->Through);
    R->On->IdleBlocks = NULL;
  }
  return New;
}

void polyloomAddBlock(Run *R, size_t Bytes) {
  pthread_mutex_lock(&Lock);
  Block *Found = takeIdle(R->On, Bytes);
  if (!Found)
    Found = allocate(R, Bytes);
  pthread_mutex_unlock(&Lock);
  if (Found) {
    Found->Next = R->Blocks;
    R->Blocks = Found;
  }
}

/// Keeps the blocks of \p R for later runs, but leaves three quarters of the
/// device's memory to others.
static void keep(Run *R) {
  Device *D = R->On;
  Block **At = &R->Blocks;
  while (*At)
    At = &(*At)->Next;
  *At = D->IdleBlocks;
  D->IdleBlocks = R->Blocks;
  size_t Count = 0, Bytes = 0;
  for (At = &D->IdleBlocks; *At; At = &(*At)->Next) {
    Bytes += (*At)->Capacity;
    if (++Count > MaxIdleBlocks || Bytes > D->TotalBytes / 4)
      break;
  }
  drop(*At, R->Through);
  *At = NULL;
}

void polyloomClose(Run *R) {
  if (!R->On)
    return;
  pthread_mutex_lock(&Lock);
  if (R->Epoch != R->On->Epoch) {
    drop(R->Blocks, NULL);
    free(R->Link);
  } else if (R->Link) {
    keep(R);
    R->Link->Next = R->On->IdleChannels;
    R->On->IdleChannels = R->Link;
  }
  pthread_mutex_unlock(&Lock);
  if (R->Through->Leave)
    R->Through->Leave(R);
}
