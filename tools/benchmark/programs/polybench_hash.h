// Forced into a PolyBench/C program to turn its array dump, which rounds to two
// decimals, into a hash of the exact values, printed at exit.
#ifndef POLYLOOM_BENCHMARK_POLYBENCH_HASH_H
#define POLYLOOM_BENCHMARK_POLYBENCH_HASH_H

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint64_t dump_digest = 0xcbf29ce484222325u;
static int dump_seen;

/// Hashes the number that a "%d " or "%0.2f " would print; passes on messages.
static inline void hash_dump(FILE *stream, const char *format, ...) {
  va_list args;
  va_start(args, format);
  if (format[0] == '%' && (format[1] == 'd' || format[1] == '0')) {
    double value = format[1] == 'd' ? va_arg(args, int) : va_arg(args, double);
    unsigned char bytes[sizeof value];
    memcpy(bytes, &value, sizeof value);
    for (size_t i = 0; i < sizeof value; i++)
      dump_digest = (dump_digest ^ bytes[i]) * 0x100000001b3u;
    dump_seen = 1;
  } else if (strcmp(format, "\n") != 0) {
    vfprintf(stream, format, args);
  }
  va_end(args);
}

// Every translation unit has a copy; only the one that dumped arrays speaks.
__attribute__((destructor)) static void print_dump_hash(void) {
  if (dump_seen)
    printf("hash %016llx\n", (unsigned long long)dump_digest);
}

#define fprintf hash_dump

#endif
