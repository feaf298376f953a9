// What the parts of the runtime share. None of it is visible to programs.

#ifndef POLYLOOM_RUNTIME_GPU_STATE_H
#define POLYLOOM_RUNTIME_GPU_STATE_H

#include "Interface.h"

#include <stdbool.h>
#include <stddef.h>

enum { StagingBytes = 4 << 20, MaxPieces = 32768, MaxDevices = 64 };

typedef struct Api Api;

/// The kernels of a nest, as the compiler has left them.
typedef struct {
  const void *Image;
  size_t Bytes;
  const char *Signatures;
  int Kernels, Needs;
} Code;

/// Device memory. A run uses Bytes of it, and as many again if Masked.
typedef struct Block {
  struct Block *Next;
  uint64_t Address;
  void *Handle;
  size_t Capacity, Bytes;
  const char *Name;
  bool Masked;
} Block;

/// Bytes that are adjacent both on the host and on the device.
typedef struct {
  char *Host;
  uint64_t Device;
  size_t Bytes;
  bool MayBeUnmapped;
} Piece;

typedef enum { CopyingIn, Computing, CopyingOut, Finished } Phase;
typedef enum { ForCopies, ForKernels } Queue;

/// What a run needs of its own, and the next run takes over.
typedef struct Channel {
  struct Channel *Next;
  /// They wait neither for each other nor for those of the program.
  void *Queues[2];
  /// StagingBytes for data, and as many for its mask.
  char *Staging;
  Piece Pieces[MaxPieces];
} Channel;

typedef struct {
  void *Context;
  /// It changes if the program resets the context, and all in it.
  unsigned long long Epoch;
  size_t TotalBytes;
  int GridLimits[3];
  Channel *IdleChannels;
  /// The most recently used comes first.
  Block *IdleBlocks;
} Device;

/// The kernels of a nest on one device.
typedef struct Module {
  struct Module *Next;
  const Device *On;
  unsigned long long Epoch;
  /// Whether another try would come to the same.
  bool IsSettled;
  /// Empty if they are loaded.
  char Failure[256];
  void *Kernels[];
} Module;

struct Run {
  const char *Place;
  Api *Through;
  Code Source;
  Device *On;
  unsigned long long Epoch;
  /// What the Api is to restore in the calling thread.
  unsigned ThreadMode;
  void *const *Kernels;
  Channel *Link;
  Block *Blocks;
  bool Failed, Traces, WritesInPlace;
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

// Device.c: what all runs share.

/// Gives \p R its device, its kernels and its channel.
void polyloomOpen(Run *R, void **State);
/// Puts the address of \p Symbol into \p Slot. The driver's \p Version has it.
void polyloomResolve(Run *R, void *Library, const char *Symbol, void *Slot,
                     const char *Version);
/// Which of \p Count devices POLYLOOM_GPU_DEVICE names.
int polyloomNamedDevice(Run *R, int Count);
/// Forgets what was kept for \p D, since its context is a new one.
void polyloomForget(Device *D);
/// Adds a block to the front of those of \p R, unless \p R fails.
void polyloomAddBlock(Run *R, size_t Bytes);
/// Takes back all that \p R was given. Its queues must be idle.
void polyloomClose(Run *R);

// Run.c: failures and phases.

/// Null if the nest is to run on the CPU.
Run *polyloomBegin(Api *Through, Code Source, void **State, const char *Place,
                   bool Exact);
/// Fails \p R and says why, or ends the program if the CPU cannot take over.
/// Only the first failure counts.
void polyloomFail(Run *R, const char *Format, ...)
    __attribute__((format(printf, 2, 3)));
void *polyloomZeroed(Run *R, size_t Bytes);
/// Completes as much as must precede the phase \p Next.
void polyloomAdvance(Run *R, Phase Next);

// Transfer.c

/// Makes the copies that are still waiting.
void polyloomFlush(Run *R);

#endif
