// An Api is all that the runtime asks of CUDA or of OpenCL. A call that cannot
// do its work fails the run, unless it says otherwise.

#ifndef POLYLOOM_RUNTIME_GPU_API_H
#define POLYLOOM_RUNTIME_GPU_API_H

#include "State.h"

typedef struct {
  void *Kernel;
  int Index;
  unsigned Grid[3], Width, Height;
  uint64_t *Arguments;
  int Count;
} Launch;

struct Api {
  _Atomic enum { Untried, Starting, Missing, Started, Forked } Driver;

  // These are called under the lock of Device.c.

  /// Opens the library, once.
  bool (*Start)(Run *R);
  /// Chooses the device for the calling thread. Leave() must follow unless the
  /// result is null.
  Device *(*Enter)(Run *R);
  /// Fills \p M with the kernels, or with the reason why not. That fails no
  /// run.
  void (*Load)(Run *R, Module *M);
  /// Gives \p C whatever it lacks.
  void (*Connect)(Run *R, Channel *C);
  /// If \p MayRetry, a lack of memory does not fail the run.
  bool (*Allocate)(Run *R, Block *B, bool MayRetry);
  void (*Free)(const Block *B);

  // These only begin their work, on one of the run's queues.

  void (*ClearMask)(Run *R, const Block *B);
  /// False if nothing has begun. If \p MayRetry, it does not fail the run that
  /// the driver takes no such host memory.
  bool (*Copy)(Run *R, const Block *B, Piece P, bool MayRetry);
  void (*Launch)(Run *R, const Launch *L);

  /// It waits even if the run has failed.
  void (*Wait)(Run *R, Queue Which);
  /// These two may be null. Find is for polyloom_gpu_find.
  uint64_t (*Find)(Run *R, void *Host, size_t Bytes, bool IsReused);
  void (*Leave)(Run *R);
};

#endif
