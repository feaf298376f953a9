#include "polyloom/Support/Failure.h"

#include "llvm/Support/ErrorHandling.h"

#include <cstdlib>

using namespace llvm;

namespace polyloom {

InternalError internalError(const Twine &What) {
  if (std::getenv("POLYLOOM_ABORT_ON_BUG"))
    report_fatal_error("Polyloom met an internal error: " + What);
  return {What.str()};
}

void bug(const Twine &What) { throw internalError(What); }

} // namespace polyloom
