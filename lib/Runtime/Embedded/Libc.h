// What the embedded runtime uses of Linux's C libraries. Machine::of lists
// these names, and keeps a module that defines one from the code that calls it.
// Emit/Libraries.cpp fits serial code and threads to other systems.

#ifndef POLYLOOM_RUNTIME_EMBEDDED_LIBC_H
#define POLYLOOM_RUNTIME_EMBEDDED_LIBC_H

#include "Basics.h"

// Serial code calls these. They are null in a link without the C library, since
// -nostdlib leaves no mark in the IR.
// NOLINTBEGIN(bugprone-reserved-identifier)
__attribute__((weak)) void *malloc(Word Bytes);
__attribute__((weak)) void free(void *Memory);
__attribute__((weak)) char *getenv(const char *Name);
__attribute__((weak)) int __libc_start_main(void);
/// A static link has it only if the program uses errno.
__attribute__((weak, const)) int *__errno_location(void);
// NOLINTEND(bugprone-reserved-identifier)

void abort(void);
int clock_gettime(int Clock, long *Time);
int dprintf(int File, const char *Format, ...);
int fclose(void *File);
int ferror(void *File);
int fflush(void *File);
int fprintf(void *File, const char *Format, ...);
int setvbuf(void *File, char *Buffer, int Mode, Word Bytes);
void *fopen(const char *Path, const char *Mode);
int fscanf(void *File, const char *Format, ...);
int getpid(void);

/// A constant takes its place.
Bool systemIsLinux(void);

/// Null if \p Bytes cannot be had, as in a link without the C library.
void *allocate(Unsigned Bytes);

enum { StandardError = 2 };
enum { MonotonicClock = 1 };

// LLVM believes that most calls leave errno alone, and would drop an access
// that is not volatile.
static inline volatile int *findErrno(void) {
  return __errno_location ? __errno_location() : 0;
}

static inline int getErrno(void) {
  volatile int *Errno = findErrno();
  return Errno ? *Errno : 0;
}

static inline void setErrno(int New) {
  volatile int *Errno = findErrno();
  if (Errno)
    *Errno = New;
}

/// In nanoseconds.
static inline Int readClock(void) {
  // A timespec is two longs, or four on x32 and RV32, where the second is zero
  // and the third has the nanoseconds.
  long Time[4];
  Time[0] = Time[1] = Time[2] = 0;
  clock_gettime(MonotonicClock, Time);
  return Time[0] * 1000000000LL + Time[1] + Time[2];
}

#endif
