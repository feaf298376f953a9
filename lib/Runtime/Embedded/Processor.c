// Which vectors an x86 processor has, and its system saves.

#include "Basics.h"

// Emit/EmbeddedRuntime.cpp puts the instructions in place of these.
/// What CPUID leaves in EAX, EBX or ECX, which a constant from 0 to 2 names.
unsigned x86Cpuid(unsigned Leaf, unsigned Register);
/// The lower half of XCR0.
unsigned x86SavedState(void);

/// As InstructionSet has them.
enum { OwnSet, Avx2Set, Avx512Set };

static Bool hasAll(unsigned Bits, unsigned Wanted) {
  return (Bits & Wanted) == Wanted;
}

static int askProcessor(void) {
  // SSE3, SSSE3, SSE4.1, SSE4.2, POPCNT, OSXSAVE and AVX; then FMA and F16C.
  const unsigned UpToAvx = 0x18980201, WithAvx512 = 0x20001000;
  // AVX2; then AVX-512 F, DQ, BW and VL.
  const unsigned Avx2 = 0x20, Avx512 = 0xc0030000;
  const unsigned YmmState = 0x6, ZmmState = 0xe0, ExtendedLeaf = 7;
  unsigned Basic = x86Cpuid(1, 2);
  if (!hasAll(Basic, UpToAvx) || x86Cpuid(0, 0) < ExtendedLeaf)
    return OwnSet;
  unsigned Extended = x86Cpuid(ExtendedLeaf, 1), Saved = x86SavedState();
  if (!hasAll(Extended, Avx2) || !hasAll(Saved, YmmState))
    return OwnSet;
  return hasAll(Basic, WithAvx512) && hasAll(Extended, Avx512) &&
                 hasAll(Saved, ZmmState)
             ? Avx512Set
             : Avx2Set;
}

/// It asks only once, since a virtual machine takes microseconds to answer.
Int widestInstructionSet(void) {
  static int OneMore;
  int Known = __atomic_load_n(&OneMore, __ATOMIC_RELAXED);
  if (!Known)
    __atomic_store_n(&OneMore, Known = askProcessor() + 1, __ATOMIC_RELAXED);
  return Known - 1;
}
