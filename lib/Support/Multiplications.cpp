#include "Multiplications.h"

#include <gmp.h>
#include <isl/ctx.h>

namespace polyloom {

/// About so many take as long as isl's average operation.
constexpr uint64_t ProductsPerOperation = 4;

namespace {
struct Meter {
  isl_ctx *Ctx;
  uint64_t Count, Limit;
};
} // namespace

static thread_local Meter Current;

void startMetering(isl_ctx *Ctx, uint64_t Operations) {
  Current = {Ctx, 0, Operations * ProductsPerOperation};
}

uint64_t meteredOperations() { return Current.Count / ProductsPerOperation; }

void stopMetering() { Current = {}; }

} // namespace polyloom

// The linker sends isl's calls of mpz_mul here.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
__attribute__((visibility("default"))) decltype(mpz_mul) __real___gmpz_mul;

void __wrap___gmpz_mul(mpz_ptr Product, mpz_srcptr A, mpz_srcptr B) {
  polyloom::Meter &M = polyloom::Current;
  M.Count += (mpz_size(A) | 1) * (mpz_size(B) | 1);
  if (M.Ctx && M.Count > M.Limit)
    isl_ctx_set_max_operations(M.Ctx, 1);
  __real___gmpz_mul(Product, A, B);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
