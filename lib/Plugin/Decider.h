// A Decider takes the nests of one function to their plans: it gathers the
// constraints from the options and from files, and runs the search.

#ifndef POLYLOOM_PLUGIN_DECIDER_H
#define POLYLOOM_PLUGIN_DECIDER_H

#include "Files.h"

#include "polyloom/Plan/PlanText.h"
#include "polyloom/Target/Fusing.h"
#include "polyloom/Target/Machine.h"

namespace polyloom {

/// The file of -polyloom-plan. A bad one is an error of the compilation.
PlanFile loadPlans(llvm::LLVMContext &Context, const Options &Opts);
/// Warns if \p Given is empty, or has plans for functions that \p M lacks.
void warnOfStrayPlans(const llvm::Module &M, const PlanFile &Given,
                      const Options &Opts);
/// Writes the file of -polyloom-export-plan, unless there is one.
void exportPlans(llvm::LLVMContext &Context, const Options &Opts,
                 llvm::StringRef Text);

class Decider {
public:
  Decider(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
          const Machine &Target, const Options &Opts, const PlanFile &Given,
          IslContext &Isl)
      : F(F), FAM(FAM), Target(Target), Opts(Opts), Given(Given), Isl(Isl) {}

  /// Whether nests that only stream would keep their loops, and nobody asks to
  /// see their models.
  bool leavesStreams() const;
  /// Decides what `contract` leaves open in \p Copy, before its nests are
  /// detected, if the clock, the processor or threads may choose among their
  /// variants.
  std::optional<Fusing> settleFusing(llvm::Function &Copy) const;
  /// Rewrites \p S. There is no Decision if it has no effect, or after an error
  /// of the compilation, which a file that does not fit is.
  std::optional<Decision>
  decide(Scop &S, const Placement &Where,
         llvm::function_ref<void(const Failure &)> Dropped);
  /// The plan for a GPU of the nest that was decided last, which competes with
  /// \p OnCpu. Throws a Failure if there is none.
  Plan mapToGpu(const Scop &S, const Decision &OnCpu);
  /// The document with the plans of that nest.
  std::string asText(const Scop &S, const Decision &Order,
                     const Plan *Gpu) const;
  /// For each variant of that nest, from the old loops on, a document that has
  /// it run at all sizes. That of a GPU is empty.
  std::vector<std::string> plansAsText(const Scop &S, const Decision &Order,
                                       bool HasGpu) const;
  /// Warns of plans and files that are for the function, but for no nest of it.
  void warnOfUnused();

private:
  bool isForThis(const PlanFile::Header &H) const;
  /// Imposes what Polly's files have for \p S, and gives the \p Path to blame.
  void importFromPolly(const Scop &S, const Decision &SoFar, Constraints &Rules,
                       std::string &Path);
  void refuse(const llvm::Twine &Path, const llvm::Twine &Why) const;

  llvm::Function &F;
  llvm::FunctionAnalysisManager &FAM;
  const Machine &Target;
  const Options &Opts;
  const PlanFile &Given;
  IslContext &Isl;
  JScopFiles Files{F, Opts, Isl};
  /// The names of the nests so far.
  std::vector<std::string> Nests;
  /// What the last one's plan for a GPU must be.
  std::optional<std::string> Mapping;
};

} // namespace polyloom

#endif
