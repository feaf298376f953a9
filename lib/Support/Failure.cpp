#include "polyloom/Support/Failure.h"

#include "llvm/Support/ErrorHandling.h"

#include <cassert>
#include <cstdlib>

using namespace llvm;

namespace polyloom {

void bug(const Twine &What) {
  if (std::getenv("POLYLOOM_ABORT_ON_BUG"))
    report_fatal_error("Polyloom met an internal error: " + What);
  assert(false && "Polyloom met an internal error");
  throw InternalError{What.str()};
}

} // namespace polyloom
