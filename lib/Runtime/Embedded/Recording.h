// The file that POLYLOOM_PROFILE names. Support/RunProfile.cpp reads it, and
// writes the strings that say what a record is about.

#ifndef POLYLOOM_RUNTIME_EMBEDDED_RECORDING_H
#define POLYLOOM_RUNTIME_EMBEDDED_RECORDING_H

#include "Libc.h"

static inline void beginRecord(void *File, const char *Nest,
                               const char *Label) {
  fprintf(File, "{\"profile\":1,%s,%s,", Nest, Label);
}

/// Each record is one write, so those of several processes do not mix.
static inline void endRecord(void *File, Int Runs, Int Nanoseconds) {
  fprintf(File, "\"runs\":%lld,\"ns\":%lld}\n", Runs, Nanoseconds);
  fflush(File);
}

/// The string after \p Text, in a list of them.
static inline const char *nextString(const char *Text) {
  while (*Text++)
    ;
  return Text;
}

#endif
