// Memory between unmapped pages, for regions and for tables of row pointers.

#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// The first three are also in placement.py and in the Limits of tree.py.
enum {
  MAX_ARRAYS = 32,
  MAX_BYTES = 4 << 20,
  MAX_ROWS = 2048,
  GUARD = 1 << 20, // Unmapped bytes between slots.
  SLOT = MAX_BYTES + (1 << 16),
  TABLE = 1 << 16,
  SPARE_ROWS = 8, // Holes after the last row.
};

static char *slots[MAX_ARRAYS];
static void **row_tables[MAX_ARRAYS];

// Applies to every page that has a byte of the range.
static void allow(char *start, struct range range, int access) {
  if (range.start >= range.end)
    return;
  char *first = start + range.start;
  first -= (u64)first % getpagesize();
  if (mprotect(first, start + range.end - first, access)) {
    perror("mprotect");
    exit(1);
  }
}

static void map_slots(void) {
  char *next = mmap(0, (u64)MAX_ARRAYS * (2 * GUARD + SLOT + TABLE) + GUARD,
                    PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int i = 0; i < MAX_ARRAYS; i++, next += 2 * GUARD + SLOT + TABLE) {
    slots[i] = next + GUARD;
    row_tables[i] = (void **)(slots[i] + SLOT + GUARD);
    allow(slots[i], (struct range){0, SLOT}, PROT_READ | PROT_WRITE);
    allow((char *)row_tables[i], (struct range){0, TABLE},
          PROT_READ | PROT_WRITE);
  }
}

static void protect(char *start, struct region region) {
  allow(start, (struct range){0, region.count * region.size}, PROT_NONE);
  allow(start, region.touched, PROT_READ);
  allow(start, region.written, PROT_READ | PROT_WRITE);
}

static void unprotect(char *start, struct region region) {
  allow(start, (struct range){0, region.count * region.size},
        PROT_READ | PROT_WRITE);
}

// The rows in use end at an unmapped page, unless holes follow them. Under
// NO_SLOTS and without `guard_after`, they start at one instead.
static void **row_table(int number, struct view view, char *start,
                        enum holes holes, int guard_after) {
  i64 first = holes == NO_SLOTS ? view.first_row : 0;
  i64 end = view.rows + (holes >= NULL_ROWS ? SPARE_ROWS : 0);
  void **table = holes == NO_SLOTS && !guard_after
                     ? row_tables[number] - first
                     : row_tables[number] + TABLE / sizeof(void *) - end;
  for (i64 row = first; row < end; row++) {
    if (holes == NO_HOLES || (view.first_row <= row && row < view.rows))
      table[row] = start + view.offset + row * view.stride;
    else if (holes == NULL_ROWS)
      table[row] = 0;
    else
      memset((void *)&table[row], 0xa0 + row % 64, sizeof(void *));
  }
  return table;
}
