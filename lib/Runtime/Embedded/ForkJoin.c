// Starting a team, and what each of its threads does around the nest. An errno
// that the nest sets reaches the caller, and none that OpenMP sets does.

#include "Libc.h"
#include "OpenMP.h"

/// Runs \p Entry on \p Count threads, or as many as there are. Each passes
/// \p Error, which is zero at first, to leaveTeam().
void runTeam(Bool Gnu, void *Entry, void *Context, int *Error, Int Count) {
  int Errno = getErrno();
  if (Gnu) {
    GOMP_parallel(Entry, Context, Count, 0);
  } else {
    __kmpc_push_num_threads(&Nowhere, globalThread(), (int)Count);
    __kmpc_fork_call(&Nowhere, 1, Entry, Context);
  }
  int Raised = __atomic_load_n(Error, __ATOMIC_RELAXED);
  setErrno(Raised ? Raised : Errno);
}

/// GNU's interface has no query for the number of a thread or the size of its
/// team, but a thread's share of a very long static loop tells both.
static void deduceThread(Int *Thread, Int *Count) {
  Word Whole = ~(Word)0 / 4 + 1;
  long First = 0, End = 0;
  GOMP_loop_static_start(0, (long)Whole, 1, 0, &First, &End);
  Word Share = End - First;
  *Thread = (Int)((First + Share / 2) / Share);
  *Count = (Int)((Whole + Share / 2) / Share);
  GOMP_loop_static_next(&First, &End);
  GOMP_loop_end_nowait();
}

/// Gets the number of this thread and the size of its team from the runtime
/// that has started it. The result is for leaveTeam().
Int enterTeam(Bool Gnu, Int *Thread, Int *Count) {
  int OwnErrno = getErrno();
  if (Gnu) {
    deduceThread(Thread, Count);
  } else {
    *Thread = __kmpc_bound_thread_num(&Nowhere);
    *Count = __kmpc_bound_num_threads(&Nowhere);
  }
  setErrno(0);
  return OwnErrno;
}

void leaveTeam(int *Error, Int OwnErrno) {
  int Raised = getErrno();
  if (Raised)
    __atomic_store_n(Error, Raised, __ATOMIC_RELAXED);
  setErrno((int)OwnErrno);
}

/// A barrier for a team of \p Count.
void awaitTeam(Bool Gnu, Int Count) {
  if (Count <= 1)
    return;
  int Errno = getErrno();
  if (Gnu)
    GOMP_barrier();
  else
    __kmpc_barrier(&Nowhere, globalThread());
  setErrno(Errno);
}
