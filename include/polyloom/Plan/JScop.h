// A Scop as a JScop file: Polly's JSON schema, with isl's notation inside.

#ifndef POLYLOOM_PLAN_JSCOP_H
#define POLYLOOM_PLAN_JSCOP_H

#include "polyloom/Model/Scop.h"
#include "polyloom/Support/Text.h"

namespace polyloom {

/// Thrown for a file that cannot be used.
struct JScopError {
  /// Such as "statements[1].schedule"; empty if the whole file is to blame.
  std::string Field;
  std::string Cause;
  /// Where several files are read at once, the one that it is about.
  std::string Path;

  std::string str() const {
    return Field.empty() ? Cause : Field + ": " + Cause;
  }
};

/// When a file wants the instances of one statement to run.
struct Timing {
  /// Gives each instance one time. Times are compared lexicographically, and
  /// have the same length for all statements. Its tuples are anonymous.
  isl::map Times;
  /// Where the file says so.
  std::string Field;
  /// What the file calls the statement.
  std::string Name;
  /// Whether instances with one time keep the order of the source even if they
  /// depend on each other, as the parts of one of Polly's statements do.
  bool MayTie = false;
  /// For JScopError::Path.
  std::string Path;

  [[noreturn]] void refuse(std::string Cause) const {
    throw JScopError{Field, std::move(Cause), Path};
  }
};

/// For each statement, its time in the order of the source.
std::vector<isl::multi_aff> sourceTimes(const Scop &S);

/// \p S with the schedule of the source.
std::string writeJScop(const Scop &S, llvm::StringRef Name);

/// The isl::set or isl::map that all of \p Text is, if any.
template <typename T>
std::optional<T> parseIsl(isl::ctx Ctx, const std::string &Text) {
  try {
    // isl would stop reading at the first closing brace.
    if (llvm::StringRef(Text).split('}').second.trim().empty() &&
        !nestsTooDeeply(Text))
      return T(Ctx, Text);
  } catch (const isl::exception_quota &) {
    throw;
  } catch (const isl::exception &) {
    return std::nullopt;
  }
  return std::nullopt;
}

/// Whether writeJScop made \p Text, for any Scop, and nobody has changed it.
bool isUneditedExport(llvm::StringRef Text);

/// The schedule of each statement of \p S. Whatever else \p Text has must agree
/// with \p S.
std::vector<Timing> readJScop(const Scop &S, llvm::StringRef Text);

} // namespace polyloom

#endif
