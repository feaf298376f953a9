// The files that the plugin reads and writes beside a compilation.

#ifndef POLYLOOM_PLUGIN_FILES_H
#define POLYLOOM_PLUGIN_FILES_H

#include "polyloom/Model/Placement.h"
#include "polyloom/Model/Scop.h"
#include "polyloom/Support/Options.h"

#include "llvm/IR/PassManager.h"

namespace polyloom {

/// The name of \p F, as part of the name of a file.
std::string fileNameOf(const llvm::Function &F);

/// Names a nest by its first and last loop, counted in its function. That does
/// not depend on debug information or on which other Scops there are.
std::string loopsNameOf(const Placement &Where,
                        llvm::FunctionAnalysisManager &FAM);

/// Throws Unsupported if it cannot be read.
std::string readFile(const std::string &Path);

/// Writes a file whole or not at all; failing is an error of the compilation.
void writeFile(llvm::LLVMContext &Context, const std::string &Path,
               llvm::StringRef Text);

/// The JScop files of one function.
class JScopFiles {
public:
  JScopFiles(llvm::Function &F, const Options &Opts, IslContext &Isl)
      : F(F), Opts(Opts), Isl(Isl) {}

  /// Exports \p S, the nest \p Name, if the options say so. Returns the path of
  /// the file to import for it, if there is one.
  std::string exchange(const Scop &S, const std::string &Name);
  /// Warns of each file to import that is named for the function, but for none
  /// of its Scops.
  void warnOfUnused() const;

private:
  std::string pathOf(const llvm::Twine &Name) const;
  std::string importSuffix() const;
  /// Replaces only what an export has left there.
  void exportTo(const std::string &Path, llvm::StringRef Text) const;

  llvm::Function &F;
  const Options &Opts;
  IslContext &Isl;
  std::vector<std::string> Wanted;
};

} // namespace polyloom

#endif
