// The files that the plugin reads and writes beside a compilation.

#ifndef POLYLOOM_PLUGIN_FILES_H
#define POLYLOOM_PLUGIN_FILES_H

#include "polyloom/Model/Placement.h"
#include "polyloom/Model/Scop.h"
#include "polyloom/Plan/PollyFile.h"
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
  /// the file to import for it, if there is one that is not Polly's.
  std::string exchange(const Scop &S, const std::string &Name);
  /// Whether only Polly's files can have a schedule for the nest \p Name.
  bool isLeftToPolly(const std::string &Name);
  /// Those of the function's files that Polly has exported. A bad one is an
  /// error of the compilation.
  std::list<PollyFile> &ofPolly();
  /// Warns of each file to import that is named for the function, but for none
  /// of its Scops. For one of Polly's, that is an error.
  void warnOfUnused();

private:
  std::string pathOf(const llvm::Twine &Name) const;
  std::string importSuffix() const;
  /// The names of the files to import, in the order of their numbers.
  std::vector<std::string> namesToImport() const;
  bool isPollys(llvm::StringRef Name) const;
  /// Makes an error of the compilation of what \p Work throws.
  void blame(const std::string &Path, llvm::function_ref<void()> Work) const;
  /// Replaces only what an export has left there.
  void exportTo(const std::string &Path, llvm::StringRef Text) const;

  llvm::Function &F;
  const Options &Opts;
  IslContext &Isl;
  std::vector<std::string> Wanted;
  std::optional<std::list<PollyFile>> FromPolly;
};

} // namespace polyloom

#endif
