// One run of a nest from begin to end, and what it says when it fails.

#include "Api.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static bool isSet(const char *Variable) {
  const char *Value = getenv(Variable);
  return Value && *Value && strcmp(Value, "0") != 0;
}

/// Whether a cause is new. A nest may run a million times. It takes no lock,
/// which a fork could leave held.
static bool isNews(const char *Cause) {
  enum { MaxCauses = 8, MaxLength = 64 };
  static _Atomic uint64_t Told[MaxCauses];
  // After a fault on the device, every call gives the same error.
  if (strstr(Cause, "CUDA_ERROR"))
    Cause = strstr(Cause, "CUDA_ERROR");
  uint64_t Hash = 1;
  for (int Index = 0; Index < MaxLength && Cause[Index]; ++Index)
    Hash = Hash * 131 + (unsigned char)Cause[Index];
  for (int Index = 0; Index < MaxCauses; ++Index) {
    uint64_t Held = 0;
    if (atomic_compare_exchange_strong(&Told[Index], &Held, Hash))
      return true;
    if (Held == Hash)
      break;
  }
  return false;
}

void polyloomFail(Run *R, const char *Format, ...) {
  if (R->Failed)
    return;
  char Cause[512];
  va_list Arguments;
  va_start(Arguments, Format);
  vsnprintf(Cause, sizeof Cause, Format, Arguments);
  va_end(Arguments);
  R->Failed = true;
  if (R->Committed || isSet("POLYLOOM_GPU_REQUIRED")) {
    fprintf(stderr, "polyloom: %s: %s: %s\n", R->Place,
            R->Committed
                ? "the GPU failed while its results overwrote the host's data"
                : "POLYLOOM_GPU_REQUIRED is set, but the GPU cannot be used",
            Cause);
    abort();
  }
  if (isNews(Cause) || R->Traces)
    fprintf(stderr, "polyloom: %s: running on the CPU: %s\n", R->Place, Cause);
}

void *polyloomZeroed(Run *R, size_t Bytes) {
  void *Memory = calloc(1, Bytes);
  if (!Memory)
    polyloomFail(R, "the host is out of memory");
  return Memory;
}

static double now(void) {
  struct timespec Time;
  clock_gettime(CLOCK_MONOTONIC, &Time);
  return (double)Time.tv_sec + 1e-9 * (double)Time.tv_nsec;
}

static void turnTo(Run *R, Phase Next) {
  if (R->Traces) {
    double Start = R->PhaseStart;
    R->PhaseStart = now();
    R->Seconds[R->Now] += R->PhaseStart - Start;
  }
  R->Now = Next;
}

void polyloomAdvance(Run *R, Phase Next) {
  if (R->Now == Next)
    return;
  polyloomFlush(R);
  if (R->Now < CopyingOut && Next >= CopyingOut) {
    turnTo(R, Computing);
    // A fault in a kernel shows here, before any result is taken.
    R->Through->Wait(R, ForKernels);
  }
  turnTo(R, Next);
}

/// Whether this thread's arithmetic is the device's: rounded to nearest, with
/// no traps and, if \p Exact, with subnormal numbers.
static bool computesLikeDevice(bool Exact) {
#if defined(__x86_64__)
  return (__builtin_ia32_stmxcsr() & (Exact ? 0xffc0 : 0x7f80)) == 0x1f80;
#elif defined(__aarch64__)
  uint64_t Control;
  __asm__ volatile("mrs %0, fpcr" : "=r"(Control));
  return (Control & (Exact ? 0x1c09f01 : 0xc09f00)) == 0;
#else
  return !Exact;
#endif
}

Run *polyloomBegin(Api *Through, Code Source, void **State, const char *Place,
                   bool Exact) {
  int Errno = errno;
  Run New = {.Place = Place,
             .Through = Through,
             .Source = Source,
             .Traces = isSet("POLYLOOM_GPU_TRACE")};
  Run *R = polyloomZeroed(&New, sizeof *R);
  if (!computesLikeDevice(Exact))
    polyloomFail(&New, "this thread has changed its floating-point mode");
  if (!New.Failed)
    polyloomOpen(&New, State);
  if (!R || New.Failed) {
    polyloomClose(&New);
    free(R);
    R = NULL;
  } else {
    *R = New;
  }
  if (R && R->Traces) {
    fprintf(stderr, "polyloom: %s: begin\n", Place);
    R->PhaseStart = now();
  }
  errno = Errno;
  return R;
}

uint64_t polyloom_gpu_find(Run *R, const char *Name, void *Host, int64_t Bytes,
                           int32_t Use) {
  if (R->Failed || Bytes <= 0 || !R->Through->Find)
    return 0;
  int Errno = errno;
  uint64_t Address = R->Through->Find(R, Host, Bytes, Use & ArrayIsReused);
  R->WritesInPlace |= Address && Use & ArrayIsWritten;
  if (Address && R->Traces)
    fprintf(stderr, "polyloom: in place %s: %zu bytes\n", Name, (size_t)Bytes);
  errno = Errno;
  return Address;
}

uint64_t polyloom_gpu_allocate(Run *R, const char *Name, int64_t Bytes,
                               int32_t Masked) {
  if (R->Failed || Bytes == 0)
    return 0;
  int Errno = errno;
  polyloomAddBlock(R, Masked ? 2 * Bytes : Bytes);
  Block *New = R->Blocks;
  if (!R->Failed) {
    New->Bytes = Bytes;
    New->Name = Name;
    New->Masked = Masked;
  }
  if (!R->Failed && Masked) {
    R->Through->ClearMask(R, New);
    R->Through->Wait(R, ForCopies);
  }
  errno = Errno;
  return R->Failed ? 0 : New->Address;
}

void polyloom_gpu_launch(Run *R, int32_t Kernel, const int64_t *Blocks,
                         int32_t Width, int32_t Height, uint64_t *Arguments,
                         int32_t Count) {
  Launch L = {R->Kernels[Kernel], Kernel, {0}, Width, Height, Arguments, Count};
  for (int Axis = 0; Axis < 3; ++Axis) {
    if (Blocks[Axis] <= 0)
      return;
    int Limit = R->On->GridLimits[Axis];
    L.Grid[Axis] = Blocks[Axis] < Limit ? Blocks[Axis] : Limit;
  }
  int Errno = errno;
  polyloomAdvance(R, Computing);
  if (!R->Failed)
    R->Through->Launch(R, &L);
  R->Committed |= !R->Failed && R->WritesInPlace;
  if (!R->Failed && R->Traces)
    fprintf(stderr,
            "polyloom: launch kernel%d: %u x %u x %u blocks of %d x %d\n",
            Kernel, L.Grid[0], L.Grid[1], L.Grid[2], Width, Height);
  errno = Errno;
}

int32_t polyloom_gpu_end(Run *R) {
  int Errno = errno;
  polyloomAdvance(R, Finished);
  bool Failed = R->Failed;
  if (!Failed && R->Traces)
    fprintf(stderr,
            "polyloom: %s: end: in %.6f s, kernels %.6f s, out %.6f s\n",
            R->Place, R->Seconds[CopyingIn], R->Seconds[Computing],
            R->Seconds[CopyingOut]);
  polyloomClose(R);
  free(R);
  errno = Errno;
  return Failed;
}
