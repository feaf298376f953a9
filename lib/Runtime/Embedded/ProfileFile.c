// -polyloom-profile with POLYLOOM_PROFILE set: the time of the whole process,
// and that of the loops that were left alone.

#include "Recording.h"

// Each program and each shared library has these, whichever release compiled
// it.
#pragma GCC visibility push(hidden)
Int __polyloom_started; // NOLINT(bugprone-reserved-identifier)
/// Null unless a file is wanted.
const char *__polyloom_profile; // NOLINT(bugprone-reserved-identifier)
#pragma GCC visibility pop

void beginProfile(void) {
  if (__polyloom_started)
    return;
  __polyloom_started = readClock();
  const char *Path = getenv ? getenv("POLYLOOM_PROFILE") : 0;
  __polyloom_profile = Path && *Path ? Path : 0;
}

/// Null if the counts are to be printed instead.
void *openProfile(void) {
  enum { FullyBuffered = 0 };
  static char Buffer[1 << 16];
  if (!__polyloom_profile)
    return 0;
  void *File = fopen(__polyloom_profile, "ae");
  if (File) {
    setvbuf(File, Buffer, FullyBuffered, sizeof Buffer);
    return File;
  }
  dprintf(StandardError, "polyloom: cannot write the profile %s: %m\n",
          __polyloom_profile);
  __polyloom_profile = 0;
  return 0;
}

void closeProfile(void *File) {
  if (ferror(File) | fclose(File))
    dprintf(StandardError, "polyloom: the profile %s is incomplete: %m\n",
            __polyloom_profile);
}

void endProfile(void) {
  void *File = openProfile();
  if (!File)
    return;
  fprintf(File,
          "{\"profile\":1,\"what\":\"process\",\"text\":\"%d\",\"start\":%lld,",
          getpid(), __polyloom_started);
  endRecord(File, 1, readClock() - __polyloom_started);
  closeProfile(File);
}

/// Threads race on Runs, which then misses some.
typedef struct {
  Int Runs, Nanoseconds;
} Samples;

/// After the first runs of a loop that is brief, one in so many is timed.
enum { AllTimed = 256, BriefNanoseconds = 2000, SampleBits = 6 };

/// Zero, or the time with one more bit, which says that the run stands for
/// others.
Int enterLoop(Samples *Loop) {
  if (!__polyloom_profile)
    return 0;
  Int Runs = __atomic_load_n(&Loop->Runs, __ATOMIC_RELAXED);
  __atomic_store_n(&Loop->Runs, Runs + 1, __ATOMIC_RELAXED);
  Bool IsSample = Runs >= AllTimed &&
                  __atomic_load_n(&Loop->Nanoseconds, __ATOMIC_RELAXED) <
                      Runs * BriefNanoseconds;
  if (IsSample && scatter(Runs, SampleBits))
    return 0;
  // The clock takes as long between these two as it adds to the loop.
  Int First = readClock(), Second = readClock();
  return (2 * Second - First) << 1 | IsSample;
}

void leaveLoop(Samples *Loop, Int Entered) {
  if (Entered)
    __atomic_fetch_add(&Loop->Nanoseconds,
                       (readClock() - (Entered >> 1)) *
                           (Entered & 1 ? 1 << SampleBits : 1),
                       __ATOMIC_RELAXED);
}

void writeSamples(const Samples *Loop, const char *Nest, const char *Label) {
  void *File = openProfile();
  if (!File)
    return;
  beginRecord(File, Nest, Label);
  endRecord(File, Loop->Runs, Loop->Nanoseconds);
  closeProfile(File);
}
