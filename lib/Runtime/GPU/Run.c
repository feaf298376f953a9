// One run of a nest from begin to end, and what it says when it fails.

#include "State.h"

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

bool polyloomCheck(Run *R, const char *Call, CUresult Result) {
  const char *Name = NULL;
  if (Result && !PolyloomCuda.GetErrorName(Result, &Name))
    polyloomFail(R, "%s gave %s", Call, Name);
  else if (Result)
    polyloomFail(R, "%s gave error %u", Call, Result);
  return !Result;
}

static double now(void) {
  struct timespec Time;
  clock_gettime(CLOCK_MONOTONIC, &Time);
  return (double)Time.tv_sec + 1e-9 * (double)Time.tv_nsec;
}

void polyloomAdvance(Run *R, Phase Next) {
  for (; R->Now < Next; ++R->Now) {
    // A fault in a kernel shows here, before any result is taken.
    if (R->Now == Computing)
      (void)CUDA(R, StreamSynchronize, R->Link->Stream);
    else
      polyloomFlush(R);
    if (R->Traces) {
      double Start = R->PhaseStart;
      R->PhaseStart = now();
      R->Seconds[R->Now] = R->PhaseStart - Start;
    }
  }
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

static Run *begin(void **State, const char *Place, const char *Ptx, int Kernels,
                  bool Exact) {
  Run New = {.Place = Place, .Traces = isSet("POLYLOOM_GPU_TRACE")};
  Run *R = malloc(sizeof *R);
  if (!R)
    polyloomFail(&New, "the host is out of memory");
  else if (!computesLikeDevice(Exact))
    polyloomFail(&New, "this thread has changed its floating-point mode");
  else
    polyloomOpen(&New, State, Ptx, Kernels);
  if (!R || New.Failed) {
    polyloomClose(&New);
    free(R);
    return NULL;
  }
  *R = New;
  if (R->Traces) {
    fprintf(stderr, "polyloom: %s: begin\n", Place);
    R->PhaseStart = now();
  }
  return R;
}

Run *polyloom_gpu_begin(void **State, const char *Place, const char *Ptx,
                        int32_t Kernels, int32_t Exact, double Saving) {
  int Errno = errno;
  Run *R = polyloomPaysToStart(Saving)
               ? begin(State, Place, Ptx, Kernels, Exact)
               : NULL;
  errno = Errno;
  return R;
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
  if (Masked)
    (void)CUDA(R, MemsetD8Async, New->Address + Bytes, 0, Bytes,
               R->Link->Stream);
  errno = Errno;
  return R->Failed ? 0 : New->Address;
}

void polyloom_gpu_launch(Run *R, int32_t Kernel, const int64_t *Blocks,
                         int32_t Width, int32_t Height, uint64_t *Arguments,
                         int32_t Count) {
  unsigned Grid[3];
  for (int Axis = 0; Axis < 3; ++Axis) {
    if (Blocks[Axis] <= 0)
      return;
    int Limit = PolyloomGridLimits[Axis];
    Grid[Axis] = Blocks[Axis] < Limit ? Blocks[Axis] : Limit;
  }
  int Errno = errno;
  polyloomAdvance(R, Computing);
  void *Parameters[Count + 1];
  for (int Index = 0; Index < Count; ++Index)
    Parameters[Index] = &Arguments[Index];
  Parameters[Count] = NULL;
  if (CUDA(R, LaunchKernel, R->Kernels[Kernel], Grid[0], Grid[1], Grid[2],
           Width, Height, 1, 0, R->Link->Stream, Parameters, NULL) &&
      R->Traces)
    fprintf(stderr,
            "polyloom: launch kernel%d: %u x %u x %u blocks of %d x %d\n",
            Kernel, Grid[0], Grid[1], Grid[2], Width, Height);
  errno = Errno;
}

int32_t polyloom_gpu_end(Run *R) {
  int Errno = errno;
  polyloomAdvance(R, Finished);
  bool Failed = R->Failed;
  // Kernels may still be at work on the memory that the next run will get.
  if (Failed)
    PolyloomCuda.StreamSynchronize(R->Link->Stream);
  else if (R->Traces)
    fprintf(stderr,
            "polyloom: %s: end: in %.6f s, kernels %.6f s, out %.6f s\n",
            R->Place, R->Seconds[CopyingIn], R->Seconds[Computing],
            R->Seconds[CopyingOut]);
  polyloomClose(R);
  free(R);
  errno = Errno;
  return Failed;
}
