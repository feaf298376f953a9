// Sites are the places in a region where its statements run, in their order.

#ifndef POLYLOOM_DETECT_SITES_H
#define POLYLOOM_DETECT_SITES_H

#include "Variables.h"

namespace polyloom {

/// The most operations of one statement.
constexpr unsigned MaxNodes = 600;

struct Site {
  enum Kind {
    Store,    ///< The store, memset or memcpy I.
    Define,   ///< I is computed into its variable.
    Preserve, ///< I is put into a temporary of its own.
    Pass,     ///< Incoming is put into the variable of the PHI I.
    Export,   ///< I is handed to the code after the region.
    Run       ///< The loop whose header ends in I learns whether it goes on.
  };
  Kind K;
  llvm::Instruction *I;
  /// Control has come through From and goes on through To.
  const llvm::BasicBlock *From, *To;
  const llvm::Loop *L;
  const Execution *When;
  llvm::Value *Incoming = nullptr;
};

/// The values in \p Preserved get a temporary of their own. \p SiteAfter gets
/// the first site after the definition of each instruction.
std::vector<Site>
planSites(const Region &R, Domains &Doms, const Variables &Vars,
          const llvm::DenseSet<const llvm::Value *> &Preserved,
          llvm::DenseMap<const llvm::Instruction *, unsigned> &SiteAfter);

/// Where LLVM has merged a long body into few stores, their expressions are too
/// large for statements, and where many stores share the parts of theirs, each
/// would repeat those. Then the larger of the parts get temporaries.
llvm::DenseSet<const llvm::Value *> largeParts(const Region &R,
                                               const Variables &Vars);

} // namespace polyloom

#endif
