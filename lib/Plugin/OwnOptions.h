// OwnOptions are those of single functions, from annotations and from the file
// of -polyloom-function-options. They travel on the functions' loops, through
// the inliner.

#ifndef POLYLOOM_PLUGIN_OWNOPTIONS_H
#define POLYLOOM_PLUGIN_OWNOPTIONS_H

#include "polyloom/Support/Options.h"

#include "llvm/IR/PassManager.h"

namespace polyloom {

/// Gives the loops of such functions their options, unless they have some. Bad
/// options are an error of the compilation if \p Reports. Returns whether it
/// has changed \p M.
bool tagLoops(llvm::Module &M, const Options &Opts, bool Reports);

/// Whether \p M may have loops with options of their own.
bool hasOwnOptions(const llvm::Module &M, const Options &Opts);

/// Each set of options that some loop of \p F has, or else \p Opts. If there
/// are several, the loops without any get a tag that says so.
std::vector<Options> optionsIn(llvm::Function &F,
                               llvm::FunctionAnalysisManager &FAM,
                               const Options &Opts);

} // namespace polyloom

#endif
