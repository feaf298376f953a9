// A meter on isl's arithmetic. isl counts an allocation or a pivot as one
// operation, however large the tableau and its numbers are, and both can grow
// until a few operations take minutes. It counts nothing on systems without
// ELF, or with a shared isl, whose calls the linker cannot redirect.

#ifndef POLYLOOM_SUPPORT_ISLMETER_H
#define POLYLOOM_SUPPORT_ISLMETER_H

#include <cstdint>

struct isl_ctx;

namespace polyloom {

/// Counts the products and comparisons that isl makes on this thread from now
/// on. Past \p Operations' worth of them, the operations of \p Ctx fail.
void startMetering(isl_ctx *Ctx, uint64_t Operations);
/// The count, as a number of operations.
uint64_t meteredOperations();
void stopMetering();

} // namespace polyloom

#endif
