// What regions hold before a call, and a digest of what they hold after it.

#include "program.h"

static u64 mix(u64 state, u64 value) {
  state = (state ^ value) * 0x9e3779b97f4a7c15;
  return state ^ state >> 29;
}

static void fill(char *start, struct region region, enum data data, u64 state) {
  for (i64 i = 0; i < region.count; i++) {
    u64 bits = mix(mix(state, i), 1);
    f64 real = (i64)(bits >> 11) * 0x1p-53;
    if (data == SIGNED)
      real = 2 * real - 1;
    if (data == NEAR_ONE)
      real += 0.5;
    if (data == ZEROS)
      real = bits & 256 ? 0.0 : -0.0;
    if (data == SPECIAL && !(bits & 63)) {
      const f64 odd[] = {0, 0, __builtin_inf(), __builtin_nan("")};
      real = bits & 256 ? odd[bits >> 6 & 3] : -odd[bits >> 6 & 3];
    }
    if (data == COARSE) {
      real = (bits >> 62) * (bits & 256 ? 0.25 : -0.25);
      bits = (bits >> 61) - 2;
    }
    if (region.floating && region.size == 4)
      ((f32 *)start)[i] = real;
    else if (region.floating)
      ((f64 *)start)[i] = real;
    else if (region.size == 8)
      ((u64 *)start)[i] = bits;
    else if (region.size == 4)
      ((u32 *)start)[i] = bits;
    else if (region.size == 2)
      ((u16 *)start)[i] = bits;
    else
      start[i] = bits;
  }
}

// Makes a mask of a filled region. COARSE masks are sparse.
static void close_gates(char *start, struct region region, enum data data) {
  for (i64 at = 0; at < region.count * region.size; at += region.size) {
    int open = region.open.start <= at && at < region.open.end &&
               mix(mix(at, 2), 3) >> 61 < (data == COARSE ? 1 : 6);
    u8 *sign = (u8 *)start + at + region.size - 1; // Little-endian.
    if (region.gate == CLOSED_BY_SIGN)
      *sign = (*sign & 0x7f) | open << 7;
    else if (!open)
      memset(start + at, 0, region.size);
  }
}

static u64 hash_bytes(u64 state, const char *start, i64 size) {
  i64 i = 0;
  for (u64 word; i + 8 <= size; i += 8) {
    memcpy(&word, start + i, 8);
    state = mix(state, word);
  }
  for (; i < size; i++)
    state = mix(state, start[i]);
  return state;
}

// LLVM leaves the sign and payload of a NaN open.
static void canonicalize_nans(char *start, struct region region) {
  for (i64 i = 0; region.floating && i < region.count; i++) {
    if (region.size == 4 && __builtin_isnan(((f32 *)start)[i]))
      ((f32 *)start)[i] = __builtin_nanf("");
    if (region.size == 8 && __builtin_isnan(((f64 *)start)[i]))
      ((f64 *)start)[i] = __builtin_nan("");
  }
}
