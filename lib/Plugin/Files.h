// The files that the plugin reads and writes beside a compilation.

#ifndef POLYLOOM_PLUGIN_FILES_H
#define POLYLOOM_PLUGIN_FILES_H

#include "polyloom/Model/Dependences.h"
#include "polyloom/Model/Placement.h"
#include "polyloom/Plan/Plan.h"
#include "polyloom/Target/Machine.h"

#include "llvm/IR/PassManager.h"

namespace polyloom {

/// The name of \p F, as part of the name of a file.
std::string fileNameOf(const llvm::Function &F);

/// Writes a file whole or not at all; failing is an error of the compilation.
void writeFile(llvm::LLVMContext &Context, const std::string &Path,
               llvm::StringRef Text);

/// The JScop files of one function.
class JScopFiles {
public:
  JScopFiles(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
             const Options &Opts, IslContext &Isl)
      : F(F), FAM(FAM), Opts(Opts), Isl(Isl) {}

  /// Exports and imports \p S as the options say. Returns the schedule of its
  /// file, if it has one. A bad file is an error of the compilation.
  std::optional<Decision> exchange(const Scop &S, const Placement &Where,
                                   llvm::ArrayRef<Dependence> Deps,
                                   const Machine &Target);
  /// Warns of each file to import that is named for the function, but for none
  /// of its Scops.
  void warnOfUnused() const;

private:
  std::string pathOf(const llvm::Twine &Name) const;
  std::string importSuffix() const;
  /// Replaces only what an export has left there.
  void exportTo(const std::string &Path, llvm::StringRef Text) const;

  llvm::Function &F;
  llvm::FunctionAnalysisManager &FAM;
  const Options &Opts;
  IslContext &Isl;
  std::vector<std::string> Wanted;
};

} // namespace polyloom

#endif
