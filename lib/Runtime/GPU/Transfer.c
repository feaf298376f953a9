// Turns the many short runs of an exact set into few transfers.
//
// Adjacent runs join into pieces. A large piece is one transfer. Small ones
// that lie close on the device travel together, with their gaps, through a
// buffer that mirrors that range; only the pieces touch the program's memory.

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)

#include "Api.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

/// A gap costs less than another transfer up to about this size.
enum { MaxGap = 32 << 10, LargePiece = 1 << 20 };

static bool contains(const Block *B, uint64_t Address) {
  return Address - B->Address < B->Bytes;
}

/// Returns once the copy is complete, or false if it has failed or could not
/// begin. If \p IsDirect, it is to or from the program's own memory.
static bool transfer(Run *R, const Block *B, Piece P, bool IsDirect) {
  bool In = R->Now == CopyingIn;
  if (R->Failed || !R->Through->Copy(R, B, P, /*MayRetry=*/IsDirect))
    return false;
  R->Committed |= IsDirect && !In;
  R->Through->Wait(R, ForCopies);
  if (R->Traces && !R->Failed)
    fprintf(stderr, "polyloom: copy %s %s%s: %zu bytes\n", In ? "in" : "out",
            B->Name, contains(B, P.Device) ? "" : "'s mask", P.Bytes);
  return !R->Failed;
}

/// Has the system make the copy, which gives an error in place of a fault.
static bool tryToRead(Run *R, char *To, char *From, size_t Bytes) {
  struct iovec Target = {To, Bytes}, Source = {From, Bytes};
  ssize_t Done = process_vm_readv(getpid(), &Target, 1, &Source, 1, 0);
  if (Done < 0 && errno != EFAULT)
    polyloomFail(R, "process_vm_readv failed: %s", strerror(errno));
  return Done == (ssize_t)Bytes;
}

static void readMapped(Run *R, char *To, Piece P) {
  if (tryToRead(R, To, P.Host, P.Bytes))
    return;
  size_t Page = sysconf(_SC_PAGESIZE);
  for (size_t Done = 0, Step; Done < P.Bytes && !R->Failed; Done += Step) {
    Step = Page - (uintptr_t)(P.Host + Done) % Page;
    tryToRead(R, To + Done, P.Host + Done,
              Step < P.Bytes - Done ? Step : P.Bytes - Done);
  }
}

static void sendStaged(Run *R) {
  const Piece *First = R->Link->Pieces, *End = First + R->Staged;
  const Block *B = R->StagedIn;
  R->Staged = 0;
  if (First == End || R->Failed)
    return;
  Piece All = {R->Link->Staging, First->Device,
               End[-1].Device + End[-1].Bytes - First->Device, false};
  if (R->Now == CopyingIn) {
    for (const Piece *P = First; P != End; ++P)
      if (P->MayBeUnmapped)
        readMapped(R, All.Host + (P->Device - All.Device), *P);
      else
        memcpy(All.Host + (P->Device - All.Device), P->Host, P->Bytes);
    transfer(R, B, All, false);
    return;
  }
  Piece Mask = {All.Host + StagingBytes, All.Device + B->Bytes, All.Bytes,
                false};
  if (!transfer(R, B, All, false) ||
      (B->Masked && !transfer(R, B, Mask, false)))
    return;
  R->Committed = true;
  for (const Piece *P = First; P != End; ++P) {
    const char *From = All.Host + (P->Device - All.Device);
    if (!B->Masked)
      memcpy(P->Host, From, P->Bytes);
    else
      for (size_t Byte = 0; Byte < P->Bytes; ++Byte)
        if (From[StagingBytes + Byte])
          P->Host[Byte] = From[Byte];
  }
}

static void stage(Run *R, const Block *B, Piece P) {
  Piece *Pieces = R->Link->Pieces;
  if (R->Staged) {
    const Piece *Last = &Pieces[R->Staged - 1];
    if (B != R->StagedIn || R->Staged == MaxPieces ||
        P.Device - (Last->Device + Last->Bytes) > MaxGap ||
        P.Device + P.Bytes - Pieces->Device > StagingBytes)
      sendStaged(R);
  }
  R->StagedIn = B;
  Pieces[R->Staged++] = P;
}

/// The block of \p Address, which is most often that of the last piece.
static const Block *blockOf(const Run *R, uint64_t Address) {
  if (R->StagedIn && contains(R->StagedIn, Address))
    return R->StagedIn;
  const Block *B = R->Blocks;
  while (!contains(B, Address))
    B = B->Next;
  return B;
}

static void finishPiece(Run *R) {
  Piece P = R->Growing;
  R->Growing.Bytes = 0;
  if (!P.Bytes || R->Failed)
    return;
  const Block *B = blockOf(R, P.Device);
  bool Out = R->Now == CopyingOut;
  if (P.Bytes >= LargePiece && !P.MayBeUnmapped && !(Out && B->Masked)) {
    sendStaged(R);
    if (transfer(R, B, P, true) || R->Failed)
      return;
  }
  for (size_t Done = 0; Done < P.Bytes; Done += StagingBytes) {
    size_t Left = P.Bytes - Done;
    stage(R, B,
          (Piece){P.Host + Done, P.Device + Done,
                  Left < StagingBytes ? Left : StagingBytes, P.MayBeUnmapped});
  }
}

void polyloomFlush(Run *R) {
  finishPiece(R);
  sendStaged(R);
}

static void copy(Run *R, Phase When, Piece P) {
  int Errno = errno;
  polyloomAdvance(R, When);
  Piece *Last = &R->Growing;
  // Two blocks may happen to be neighbours, as their arrays may.
  if (!R->Failed && Last->Bytes && Last->Host + Last->Bytes == P.Host &&
      Last->Device + Last->Bytes == P.Device &&
      contains(blockOf(R, Last->Device), P.Device)) {
    Last->Bytes += P.Bytes;
  } else {
    finishPiece(R);
    *Last = P;
  }
  errno = Errno;
}

void polyloom_gpu_copy_in(Run *R, void *Host, uint64_t Device, int64_t Bytes) {
  copy(R, CopyingIn, (Piece){Host, Device, Bytes > 0 ? Bytes : 0, false});
}

void polyloom_gpu_copy_in_mapped(Run *R, void *Host, uint64_t Device,
                                 int64_t Bytes) {
  copy(R, CopyingIn, (Piece){Host, Device, Bytes > 0 ? Bytes : 0, true});
}

void polyloom_gpu_copy_out(Run *R, void *Host, uint64_t Device, int64_t Bytes) {
  copy(R, CopyingOut, (Piece){Host, Device, Bytes > 0 ? Bytes : 0, false});
}
