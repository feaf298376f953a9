// Times some calls of the first kernel on its first configuration, each on the
// same data, and prints `time` and `hash` as the benchmark's programs do.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// The plugin leaves alone what is compiled for size.
#pragma clang attribute push(__attribute__((minsize)), apply_to = function)

#include "data.h"
#include "program.h"

extern const int timed_calls;

// The configuration passes every check.
void out_of_range(void) { abort(); }

static void *allocate(i64 bytes) {
  void *memory = calloc(bytes + 1, 1);
  if (!memory) {
    perror("calloc");
    exit(1);
  }
  return memory;
}

static f64 now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

static i64 bytes_of(struct region region) { return region.count * region.size; }

static void *argument(struct view view, char **starts) {
  char *start = starts[view.region] + view.offset;
  if (view.rows < 0)
    return start;
  char **table = (char **)allocate(view.rows * sizeof *table);
  for (i64 row = 0; row < view.rows; row++)
    table[row] = start + row * view.stride;
  return (void *)table;
}

int main(void) {
  const struct config *config = programs->configs;
  const struct region *regions = config->regions;
  char *inputs[config->region_count], *starts[config->region_count];
  void *arrays[config->view_count];
  for (int i = 0; i < config->region_count; i++) {
    inputs[i] = allocate(bytes_of(regions[i]));
    starts[i] = allocate(bytes_of(regions[i]));
    fill(inputs[i], regions[i], config->data, mix(i, 1));
  }
  for (int i = 0; i < config->view_count; i++)
    arrays[i] = argument(config->views[i], starts);

  f64 seconds = 0;
  for (int call = 0; call < timed_calls; call++) {
    for (int i = 0; i < config->region_count; i++)
      memcpy(starts[i], inputs[i], bytes_of(regions[i]));
    f64 start = now();
    programs->call(config->params, arrays);
    seconds += now() - start;
  }

  u64 hash = 0;
  for (int i = 0; i < config->region_count; i++) {
    canonicalize_nans(starts[i], regions[i]);
    hash = hash_bytes(hash, starts[i], bytes_of(regions[i]));
  }
  printf("time %.6f\nhash %016lx\n", seconds, hash);
}

#pragma clang attribute pop
