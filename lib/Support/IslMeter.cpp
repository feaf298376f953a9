#include "IslMeter.h"

#include <gmp.h>
#include <isl/ctx.h>

namespace polyloom {

/// In comparisons, how long isl's average operation takes, and a product of two
/// words with the sums and reductions that go with it.
constexpr uint64_t PerOperation = 64, PerProduct = 16;

namespace {
struct Meter {
  isl_ctx *Ctx;
  uint64_t Count, Limit;
};
} // namespace

static thread_local Meter Current;

void startMetering(isl_ctx *Ctx, uint64_t Operations) {
  Current = {Ctx, 0, Operations * PerOperation};
}

uint64_t meteredOperations() { return Current.Count / PerOperation; }

void stopMetering() { Current = {}; }

#ifdef __ELF__
static void charge(uint64_t Comparisons) {
  Meter &M = Current;
  M.Count += Comparisons;
  if (M.Ctx && M.Count > M.Limit)
    isl_ctx_set_max_operations(M.Ctx, 1);
}
#endif

} // namespace polyloom

#ifdef __ELF__
// The linker sends isl's calls of mpz_mul and mpz_cmp here.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
__attribute__((visibility("default"))) decltype(mpz_mul) __real___gmpz_mul;
__attribute__((visibility("default"))) decltype(mpz_cmp) __real___gmpz_cmp;

void __wrap___gmpz_mul(mpz_ptr Product, mpz_srcptr A, mpz_srcptr B) {
  polyloom::charge(polyloom::PerProduct * (mpz_size(A) | 1) *
                   (mpz_size(B) | 1));
  __real___gmpz_mul(Product, A, B);
}

int __wrap___gmpz_cmp(mpz_srcptr A, mpz_srcptr B) {
  polyloom::charge(1);
  return __real___gmpz_cmp(A, B);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
#endif
