// Memory from malloc, without a trace in errno.

#include "Libc.h"

void *allocate(Unsigned Bytes) {
  // Without the C library's start-up code, the other two are the program's own.
  if (!__libc_start_main || !malloc || !free)
    return 0;
  int Errno = getErrno();
  void *Memory = malloc((Word)Bytes == Bytes ? (Word)Bytes : ~(Word)0);
  setErrno(Errno);
  return Memory;
}

void release(void *Memory) {
  int Errno = getErrno();
  free(Memory);
  setErrno(Errno);
}
