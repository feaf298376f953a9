// An OpenMP runtime that runs its threads in turn on one core, and counts the
// basic blocks that each of them executes while the program's clock runs.
//
// For each stretch between two barriers it prints "phase HEAVIEST TOTAL", and
// for each dynamic loop "tasks COUNT". What runs outside of any team is one
// more phase of the first thread.

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <ucontext.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker and the compiler call
// these by name.

enum { StackBytes = 1 << 20 };

static long blocks, serial_blocks;
static bool timing;
static int thread, team = 1;
static ucontext_t scheduler, *threads;
static void (*entry)(void *);
static void *context;
static bool ended;

// As in a program that has run long enough to start its threads.
int __polyloom_teams[4] = {0, 0, 1 << 20};

void __sanitizer_cov_trace_pc(void) { blocks++; }

static void toggle(void) {
  if (timing)
    fprintf(stderr, "phase %ld %ld\n", serial_blocks + blocks,
            serial_blocks + blocks);
  timing = !timing;
  serial_blocks = blocks = 0;
}

int __real_clock_gettime(clockid_t clock, struct timespec *time);
int __wrap_clock_gettime(clockid_t clock, struct timespec *time) {
  toggle();
  return __real_clock_gettime(clock, time);
}

int __real_gettimeofday(struct timeval *time, void *zone);
int __wrap_gettimeofday(struct timeval *time, void *zone) {
  toggle();
  return __real_gettimeofday(time, zone);
}

// NOLINTEND(bugprone-reserved-identifier)

int omp_in_parallel(void) { return team > 1; }

int omp_get_max_threads(void) {
  const char *count = getenv("OMP_NUM_THREADS");
  return count ? (int)strtol(count, NULL, 10) : 1;
}

static void start(void) {
  entry(context);
  ended = true;
}

void GOMP_barrier(void) { swapcontext(&threads[thread], &scheduler); }

void GOMP_parallel(void (*function)(void *), void *data, unsigned count,
                   unsigned flags) {
  (void)flags;
  serial_blocks += blocks;
  entry = function;
  context = data;
  team = (int)count;
  threads = calloc(count, sizeof *threads);
  char *stacks = malloc((size_t)count * StackBytes);
  if (!threads || !stacks)
    abort();
  for (size_t each = 0; each < count; each++) {
    getcontext(&threads[each]);
    threads[each].uc_stack.ss_sp = stacks + each * StackBytes;
    threads[each].uc_stack.ss_size = StackBytes;
    threads[each].uc_link = &scheduler;
    makecontext(&threads[each], start, 0);
  }
  for (ended = false; !ended;) {
    long heaviest = 0, total = 0;
    for (thread = 0; thread < team; thread++) {
      blocks = 0;
      swapcontext(&scheduler, &threads[thread]);
      heaviest = blocks > heaviest ? blocks : heaviest;
      total += blocks;
    }
    if (timing)
      fprintf(stderr, "phase %ld %ld\n", heaviest, total);
  }
  free(stacks);
  free(threads);
  blocks = thread = 0;
  team = 1;
}

// The first thread takes all tasks; only their number is of interest.
bool GOMP_loop_dynamic_start(long first, long end, long step, long chunk,
                             long *own_first, long *own_end) {
  (void)step;
  (void)chunk;
  if (thread == 0 && timing)
    fprintf(stderr, "tasks %ld\n", end - first);
  *own_first = first;
  *own_end = end;
  return thread == 0;
}

bool GOMP_loop_dynamic_next(const long *own_first, const long *own_end) {
  (void)own_first;
  (void)own_end;
  return false;
}

bool GOMP_loop_static_start(long first, long end, long step, long chunk,
                            long *own_first, long *own_end) {
  (void)step;
  (void)chunk;
  long share = (end - first) / team;
  *own_first = first + thread * share;
  *own_end = thread + 1 < team ? *own_first + share : end;
  return true;
}

bool GOMP_loop_static_next(const long *own_first, const long *own_end) {
  return GOMP_loop_dynamic_next(own_first, own_end);
}

void GOMP_loop_end_nowait(void) {}
