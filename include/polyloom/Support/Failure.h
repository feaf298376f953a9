// A Failure is an expected reason to give up on a nest or on one of its plans.
// An InternalError is a bug of Polyloom's. Both are thrown, and are caught
// before they reach LLVM.

#ifndef POLYLOOM_SUPPORT_FAILURE_H
#define POLYLOOM_SUPPORT_FAILURE_H

#include "llvm/ADT/Twine.h"

#include <string>

namespace polyloom {

struct Failure {
  /// The cause, for users.
  std::string What;
  /// The option that raises the limit, if there is one.
  std::string Option;

  std::string str() const {
    return Option.empty() ? What : What + "; raise -polyloom-" + Option;
  }
};

/// A refusal: the step does not apply to this nest, whatever the budget.
struct Unsupported : Failure {
  explicit Unsupported(std::string What) : Failure{std::move(What), ""} {}
};

/// A stated limit or budget was reached.
struct LimitExceeded : Failure {
  LimitExceeded(std::string What, std::string Option = "")
      : Failure{std::move(What), std::move(Option)} {}
};

struct InternalError {
  std::string What;
};

/// Reports a broken invariant. It aborts where POLYLOOM_ABORT_ON_BUG is set, as
/// it is in the tests and the fuzzer. Otherwise it throws InternalError, and
/// the nest stays as it was.
[[noreturn]] void bug(const llvm::Twine &What);
/// The same, but returns the error, for a handler of a stray exception.
InternalError internalError(const llvm::Twine &What);

} // namespace polyloom

#endif
