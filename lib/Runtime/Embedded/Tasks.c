// Deals out the numbers of tasks among the threads of a team.

#include "Libc.h"
#include "OpenMP.h"

/// The static schedule: what \p Thread of \p Count gets in a round. Every other
/// round is dealt backwards, which evens out a rising load.
Int taskOfRound(Int Round, Int Thread, Int Count) {
  return Round * Count + (Round & 1 ? Count - 1 - Thread : Thread);
}

/// The tasks that the OpenMP runtime has given to a thread. Team.cpp knows the
/// layout.
typedef struct {
  Int First, Last;
} Chunk;

static Bool askGnu(Int Schedule, Bool Starts, long Tasks, Chunk *Own) {
  long First = 0, End = 0, Got;
  if (Schedule == DynamicSchedule)
    Got = Starts ? GOMP_loop_dynamic_start(0, Tasks, 1, 1, &First, &End)
                 : GOMP_loop_dynamic_next(&First, &End);
  else if (Schedule == GuidedSchedule)
    Got = Starts ? GOMP_loop_guided_start(0, Tasks, 1, 1, &First, &End)
                 : GOMP_loop_guided_next(&First, &End);
  else
    Got = Starts ? GOMP_loop_runtime_start(0, Tasks, 1, &First, &End)
                 : GOMP_loop_runtime_next(&First, &End);
  Own->First = First;
  Own->Last = End - 1;
  if (!Got)
    GOMP_loop_end_nowait();
  return Got;
}

static Bool askLlvm(Int Schedule, Bool Starts, Int Tasks, Chunk *Own) {
  int Thread = globalThread(), IsLast;
  if (Starts)
    __kmpc_dispatch_init_8(&Nowhere, Thread, LlvmSchedules + (int)Schedule, 0,
                           Tasks - 1, 1, 1);
  Int Step;
  return __kmpc_dispatch_next_8(&Nowhere, Thread, &IsLast, &Own->First,
                                &Own->Last, &Step);
}

/// The other schedules: whether this thread of \p Count gets another chunk of
/// \p Tasks. It asks until it gets none, and the first time \p Starts.
Bool takeChunk(Bool Gnu, Int Schedule, Bool Starts, Int Tasks, Int Count,
               Chunk *Own) {
  Own->First = 0;
  Own->Last = Tasks - 1;
  if (Count <= 1)
    return Starts;
  int Errno = getErrno();
  Bool Got = Gnu ? askGnu(Schedule, Starts, (long)Tasks, Own)
                 : askLlvm(Schedule, Starts, Tasks, Own);
  setErrno(Errno);
  return Got;
}
