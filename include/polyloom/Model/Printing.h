// isl objects as C text, in the user's names.

#ifndef POLYLOOM_MODEL_PRINTING_H
#define POLYLOOM_MODEL_PRINTING_H

#include "polyloom/Model/Scop.h"

namespace polyloom {

/// \p Text, in parentheses unless it is a single word.
std::string parenthesized(const std::string &Text);

/// The user's name for the isl parameter \p Name; other names stay.
std::string parameterText(const Scop &S, llvm::StringRef Name);

std::string textOf(const Scop &S, const isl::pw_aff &F,
                   llvm::ArrayRef<std::string> Iterators = {});
std::string textOf(const Scop &S, const isl::set &Set,
                   llvm::ArrayRef<std::string> Iterators = {});

} // namespace polyloom

#endif
