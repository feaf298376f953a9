// The two interfaces of OpenMP runtimes: GNU's, which libgomp and libomp have,
// and LLVM's. A parameter Gnu chooses between them. Any call may change errno.

#ifndef POLYLOOM_RUNTIME_EMBEDDED_OPENMP_H
#define POLYLOOM_RUNTIME_EMBEDDED_OPENMP_H

#include "Basics.h"

/// OpenMPSchedule of Options.h.
enum { StaticSchedule, DynamicSchedule, GuidedSchedule, RuntimeSchedule };

// These may be the user's stubs or another runtime's, so no result must depend
// on them.
int omp_in_parallel(void);
int omp_get_max_threads(void);

void GOMP_parallel(void *Entry, void *Context, unsigned Count, unsigned Flags);
void GOMP_barrier(void);
// These say whether the thread has got the numbers from *First up to *End. The
// runtime is not instrumented, so for MemorySanitizer both need a value before.
typedef unsigned char GnuStart(long Low, long High, long Step, long Chunk,
                               long *First, long *End);
typedef unsigned char GnuNext(long *First, long *End);
GnuStart GOMP_loop_static_start, GOMP_loop_dynamic_start,
    GOMP_loop_guided_start;
unsigned char GOMP_loop_runtime_start(long Low, long High, long Step,
                                      long *First, long *End);
GnuNext GOMP_loop_static_next, GOMP_loop_dynamic_next, GOMP_loop_guided_next,
    GOMP_loop_runtime_next;
void GOMP_loop_end_nowait(void);

/// libomp's ident_t.
typedef struct {
  int Reserved, Flags, Unused[2];
  const char *Source;
} Location;

enum { FromCompiler = 2 };
static const Location Nowhere = {
    0, FromCompiler, {0, 0}, ";unknown;unknown;0;0;;"};

/// With a schedule added, it is kmp_sch_dynamic_chunked, kmp_sch_guided_chunked
/// or kmp_sch_runtime.
enum { LlvmSchedules = 34 };

// NOLINTBEGIN(bugprone-reserved-identifier)
int __kmpc_global_thread_num(const Location *);
int __kmpc_bound_thread_num(const Location *);
int __kmpc_bound_num_threads(const Location *);
void __kmpc_push_num_threads(const Location *, int Thread, int Count);
void __kmpc_fork_call(const Location *, int Arguments, void *Entry, ...);
void __kmpc_barrier(const Location *, int Thread);
void __kmpc_dispatch_init_8(const Location *, int Thread, int Schedule,
                            Int First, Int Last, Int Step, Int Chunk);
int __kmpc_dispatch_next_8(const Location *, int Thread, int *IsLast,
                           Int *First, Int *Last, Int *Step);
// NOLINTEND(bugprone-reserved-identifier)

static inline int globalThread(void) {
  return __kmpc_global_thread_num(&Nowhere);
}

#endif
