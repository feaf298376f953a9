// The embedded runtime: C that is compiled to bitcode when Polyloom is built,
// and inlined into the code that calls it (Emit/EmbeddedRuntime.h).
//
// The bitcode of one pointer width serves every target of that width. So this C
// includes no system header, tests no macro of the target, and has no struct
// with padding. It passes only pointers, Int and Bool to its callers, does not
// recurse, and takes the address of none of its functions. A variable that is
// not static is one for the whole program, and so part of the ABI.
//
// A constant argument removes the branches that it rules out, with the symbols
// that they need. What serial code calls divides no Int, copies no memory and
// has no atomic operation, since a target may need a library for those. What
// only x86-64 and AArch64 call may load and store atomically, and divide.

#ifndef POLYLOOM_RUNTIME_EMBEDDED_BASICS_H
#define POLYLOOM_RUNTIME_EMBEDDED_BASICS_H

typedef _Bool Bool;
typedef long long Int;
typedef unsigned long long Unsigned;
/// As wide as a pointer.
typedef unsigned long Word;

static inline Int least(Int A, Int B) { return A < B ? A : B; }
static inline Int most(Int A, Int B) { return A > B ? A : B; }

/// A hash of so many \p Bits.
static inline Unsigned scatter(Int Number, Int Bits) {
  return (Unsigned)Number * 0x9e3779b97f4a7c15ULL >> (64 - Bits);
}

#endif
