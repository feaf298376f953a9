// Calls each kernel on each of its configurations and prints what it left.
//
// Without an argument this is the reference, which says of some calls that
// they are not to be compared. The tested build is given a file with the
// reference's output, and leaves those calls out.

#include "data.h"
#include "pages.h"
#include "program.h"

#include <errno.h>
#include <fenv.h>
#include <sanitizer/asan_interface.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// <fenv.h> has these only under _GNU_SOURCE.
int feenableexcept(int), fedisableexcept(int);

enum { MARGIN = 256 }; // Bytes watched on a region's unguarded side.

enum Ending { RETURNED, OUT_OF_RANGE, TRAPPED };

// Also in reports.py.
static const char not_compared[] = "not compared";

static jmp_buf kernel_exit;
static FILE *reference;

void out_of_range(void) { longjmp(kernel_exit, OUT_OF_RANGE); }

static void on_trap(int number) {
  (void)number;
  longjmp(kernel_exit, TRAPPED);
}

// Only the reference survives a trap.
static void set_traps(int on) {
  // Without optimization, operations run that both real builds drop.
  if (__has_feature(address_sanitizer))
    return;
  // Traps keep a nest on the CPU, which this variable turns into an abort.
  if (getenv("POLYLOOM_GPU_REQUIRED"))
    return;
  struct sigaction action = {.sa_flags = SA_NODEFER};
  action.sa_handler = on && !reference ? on_trap : SIG_DFL;
  sigaction(SIGFPE, &action, 0);
  feclearexcept(FE_ALL_EXCEPT);
  (on ? feenableexcept
      : fedisableexcept)(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
}

static enum Ending call(const struct program *program, const i64 *params,
                        void **arrays) {
  switch (setjmp(kernel_exit)) {
  case OUT_OF_RANGE:
    return OUT_OF_RANGE;
  case TRAPPED:
    return TRAPPED;
  default:
    program->call(params, arrays);
    return RETURNED;
  }
}

static void *argument(const struct config *config, int number, char **starts) {
  struct view view = config->views[number];
  if (view.region < 0)
    return 0;
  if (view.rows < 0)
    return starts[view.region] + view.offset;
  return (void *)row_table(number, view, starts[view.region], config->holes,
                           config->flags & GUARD_AFTER);
}

static void run(const struct program *program, int number) {
  const struct config *config = &program->configs[number];
  char *starts[MAX_ARRAYS], *margins[MAX_ARRAYS];
  void *arrays[MAX_ARRAYS];
  int guard_after = config->flags & GUARD_AFTER;
  for (int i = 0; i < config->region_count; i++) {
    struct region region = config->regions[i];
    i64 bytes = region.count * region.size;
    starts[i] = guard_after ? slots[i] + SLOT - bytes : slots[i];
    margins[i] = guard_after ? starts[i] - MARGIN : starts[i] + bytes;
    fill(starts[i], region, config->data, mix(i, 1));
    if (region.gate != NO_GATE)
      close_gates(starts[i], region, config->data);
    memset(margins[i], 0x5a, MARGIN);
    ASAN_POISON_MEMORY_REGION(margins[i], MARGIN);
    if (config->flags & PROTECTED)
      protect(starts[i], region);
  }
  for (int i = 0; i < config->view_count; i++)
    arrays[i] = argument(config, i, starts);

  feclearexcept(FE_ALL_EXCEPT);
  if (config->flags & TRAPS)
    set_traps(1);
  errno = 0;
  enum Ending ending = call(program, config->params, arrays);
  int error = errno;
  // A NaN can be neither found nor compared among values of another type.
  int hides_nan = config->flags & RETYPED && fetestexcept(FE_INVALID);
  if (config->flags & TRAPS)
    set_traps(0);

  for (int i = 0; i < config->region_count; i++) {
    if (config->flags & PROTECTED)
      unprotect(starts[i], config->regions[i]);
    ASAN_UNPOISON_MEMORY_REGION(margins[i], MARGIN);
  }
  if (!reference && (ending == TRAPPED || hides_nan)) {
    puts(not_compared);
    return;
  }
  printf("%s, errno %d, memory",
         ending == RETURNED ? "returned" : "out of range", error);
  for (int i = 0; i < config->region_count; i++) {
    struct region region = config->regions[i];
    canonicalize_nans(starts[i], region);
    printf(" %016lx", hash_bytes(hash_bytes(0, margins[i], MARGIN), starts[i],
                                 region.count * region.size));
  }
  printf("\n");
}

// Reads the reference's line about the next call.
static int is_left_out(void) {
  char line[128 + 17 * MAX_ARRAYS];
  return reference && fgets(line, sizeof line, reference) &&
         strstr(line, not_compared);
}

int main(int argc, char **argv) {
  if (argc > 1) {
    reference = fopen(argv[1], "r");
    if (!reference) {
      perror(argv[1]);
      return 1;
    }
  }
  setvbuf(stdout, 0, _IOLBF, 0);
  map_slots();
  for (const struct program *program = programs; program->name; program++) {
    for (int number = 0; number < program->config_count; number++) {
      printf("%s config %d: ", program->name, number);
      if (is_left_out())
        puts(not_compared);
      else
        run(program, number);
    }
  }
}
