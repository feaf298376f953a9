// What the parts of the runtime share. None of it is visible to programs.

#ifndef POLYLOOM_RUNTIME_GPU_STATE_H
#define POLYLOOM_RUNTIME_GPU_STATE_H

#include "Driver.h"
#include "Interface.h"

#include <stdbool.h>

enum { StagingBytes = 4 << 20, MaxPieces = 32768 };

/// Device memory. A run uses Bytes of it, and as many again if Masked.
typedef struct Block {
  struct Block *Next;
  CUdeviceptr Address;
  size_t Capacity, Bytes;
  const char *Name;
  bool Masked;
} Block;

/// Bytes that are adjacent both on the host and on the device.
typedef struct {
  char *Host;
  CUdeviceptr Device;
  size_t Bytes;
} Piece;

typedef enum { CopyingIn, Computing, CopyingOut, Finished } Phase;

/// What a run needs of its own, and the next run takes over.
typedef struct Channel {
  struct Channel *Next;
  CUstream Stream;
  /// Pinned memory: StagingBytes for data, and as many for its mask.
  char *Staging;
  Piece Pieces[MaxPieces];
} Channel;

struct Run {
  const char *Place;
  /// The identity of the context that it runs in.
  unsigned long long Epoch;
  const CUfunction *Kernels;
  Channel *Link;
  Block *Blocks;
  bool Entered, Failed, Traces;
  /// Whether the host's data may have changed, so that there is no way back.
  bool Committed;
  Phase Now;
  double PhaseStart, Seconds[Finished];

  /// The piece that is still growing; and how many wait in Link, all of them
  /// in the block StagedIn.
  Piece Growing;
  size_t Staged;
  const Block *StagedIn;
};

/// These do not change once a run has been opened.
extern DriverCalls PolyloomCuda;
extern int PolyloomGridLimits[3];

// Device.c: what all runs share.

/// Whether runs that save \p Saving seconds have paid for starting the driver.
bool polyloomPaysToStart(double Saving);
/// Makes the context current, and gives \p R its kernels and its channel.
void polyloomOpen(Run *R, void **State, const char *Ptx, int Kernels);
/// Adds a block to the front of those of \p R, unless \p R fails.
void polyloomAddBlock(Run *R, size_t Bytes);
/// Takes back all that \p R was given. Its stream must be idle.
void polyloomClose(Run *R);

// Run.c: failures and phases.

/// Fails \p R and says why, or ends the program if the CPU cannot take over.
void polyloomFail(Run *R, const char *Format, ...)
    __attribute__((format(printf, 2, 3)));
/// Fails \p R unless \p Result is a success.
bool polyloomCheck(Run *R, const char *Call, CUresult Result);
/// Completes the phases before \p Next.
void polyloomAdvance(Run *R, Phase Next);

/// Calls the driver unless R has failed, and tells whether all is well.
#define CUDA(R, Name, ...)                                                     \
  (!(R)->Failed && polyloomCheck(R, "cu" #Name, PolyloomCuda.Name(__VA_ARGS__)))

// Transfer.c

/// Makes the copies that are still waiting.
void polyloomFlush(Run *R);

#endif
