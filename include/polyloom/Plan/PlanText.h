// A PlanFile has plans as text: one YAML document for each nest, in the form
// that docs/plans.md describes. Whatever is wrong with it is thrown as
// Unsupported, with the line.

#ifndef POLYLOOM_PLAN_PLANTEXT_H
#define POLYLOOM_PLAN_PLANTEXT_H

#include "polyloom/Plan/Constraints.h"

namespace polyloom {

class PlanFile {
public:
  /// What can be read of a document before there is a Scop.
  struct Header {
    std::string Function, Nest;
    std::optional<std::vector<std::string>> Rewrites;
    /// If not empty, it is only for the source file of this name.
    std::string Unit;

    bool isFor(llvm::StringRef File) const {
      return Unit.empty() || Unit == File;
    }
  };

  PlanFile() = default;
  explicit PlanFile(llvm::StringRef Contents);

  llvm::ArrayRef<Header> headers() const { return Headers; }
  /// Adds the plans of the document of \p Which to \p Rules. \p S has had its
  /// rewrites.
  void impose(const Header &Which, const Scop &S, Constraints &Rules) const;

private:
  std::string Text;
  std::vector<Header> Headers;
};

/// The document for the nest \p Nest of \p Function. \p Gpu may be null.
std::string writePlans(llvm::StringRef Function, llvm::StringRef Nest,
                       const Scop &S, const Decision &Order, const Plan *Gpu,
                       llvm::StringRef Unit = "");
/// The part of that document which is about \p Gpu.
std::string writeMapping(const Scop &S, const Plan &Gpu);

} // namespace polyloom

#endif
