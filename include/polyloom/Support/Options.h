// Options are everything that users can steer, and how they spell it.

#ifndef POLYLOOM_SUPPORT_OPTIONS_H
#define POLYLOOM_SUPPORT_OPTIONS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace polyloom {

/// The families of schedules that compete for a nest.
enum class Candidate {
  Best,
  Original,
  Distributed,
  Fused,
  Skewed,
  IslFused,
  IslDistributed
};
llvm::ArrayRef<llvm::StringRef> candidateNames();

/// A safety check that a test switches off to see that it is missed.
enum class Sabotage { None, Alias, Row, Wrap, Legality, Model };

enum class OpenMPInterface { Gnu, Llvm };
enum class OpenMPSchedule { Static, Dynamic, Guided, Runtime };

/// Where nests run: with Auto, wherever they are expected to be faster.
enum class Processor { Cpu, Gpu, Auto };
enum class GpuApi { Cuda, OpenCl };
enum class GpuDump { Schedule, Code, Ir, Ptx };

/// optionTable() describes each member.
struct Options {
  bool Enable = true;
  bool Force = false;
  bool Reschedule = true;
  bool Tiling = true;
  bool RegisterTiling = true;
  bool ShortLoops = true;
  bool Adapt = true;
  bool Dispatch = true;
  bool Heap = true;
  bool CodeGen = true;
  bool Profile = false;
  bool Verify = false;
  bool Explain = false;
  bool Trace = false;
  bool Dot = false;
  bool Export = false;
  bool Import = false;
  std::string JScopDirectory = ".", JScopPostfix, PlanPath, PlanExport,
              ProfilePath, FunctionOptions;
  Candidate Prefer = Candidate::Best;
  Sabotage Break = Sabotage::None;
  std::vector<uint64_t> TileSizes, CacheSizes;
  std::vector<std::string> OnlyFunctions, SkipFunctions;
  uint64_t VectorBits = 0;
  uint64_t VectorRegisters = 0;
  uint64_t MaxScratch = 14 << 20;
  uint64_t MaxDepth = 8;
  uint64_t MaxStatements = 48;
  uint64_t MaxParameters = 20;
  uint64_t Budget = 1500000;
  uint64_t FunctionBudget = 6000000;
  uint64_t BisectLimit = UINT64_MAX;

  bool Parallel = false;
  uint64_t NumThreads = 0;
  OpenMPInterface OmpBackend = OpenMPInterface::Gnu;
  OpenMPSchedule OmpSchedule = OpenMPSchedule::Static;
  uint64_t OmpChunk = 0;

  Processor RunOn = Processor::Cpu;
  GpuApi Api = GpuApi::Cuda;
  std::string GpuArch = "sm_75";
  std::string Libdevice = "/usr/local/cuda/nvvm/libdevice/libdevice.10.bc";
  std::vector<GpuDump> GpuDumps;

  /// No option: those of the loops that these are for, if they have their own.
  std::string OwnText;
  /// No option: whether the module will be optimized again when it is linked.
  bool BeforeLink = false;
  /// No option: whether fenceProducts() will run after the vectorizer.
  bool FencesFollow = false;

  /// Sets the option \p Name, given without the `polyloom-` prefix.
  llvm::Error set(llvm::StringRef Name, llvm::StringRef Value);
  /// Sets each `[-][polyloom-]NAME[=VALUE]` among splitOptions(Text).
  llvm::Error parse(llvm::StringRef Text);

  /// Whether the model must be that of version 1 of the JScop files, in which
  /// each loop and each guard of the IR is kept.
  bool keepsLoops() const { return Export || Import; }
  /// A single loop has nothing to be reordered with; only threads can help it.
  bool takesSingleLoops() const { return Force || Parallel; }
  bool offloads() const { return RunOn != Processor::Cpu; }
  /// Whether it may have the stages of pipelines.
  bool hasStages() const { return !keepsLoops() && !offloads(); }
  /// Whether nothing asks for nests that hardly run to be looked at.
  bool skipsColdCode() const {
    return !takesSingleLoops() && hasStages() && PlanPath.empty() &&
           OnlyFunctions.empty() && OwnText.empty();
  }
  /// Whether the function lists admit the function of this linkage name.
  bool admits(llvm::StringRef Function, bool IsFortran) const;
};

/// The words of \p Text, each as `NAME[=VALUE]`. White space and semicolons
/// separate them, except between double quotes; in there, `""` is a quote.
std::vector<std::string> splitOptions(llvm::StringRef Text);

/// What came of giving an option a value.
struct Setting {
  bool Accepted;
  /// The values that the option takes, and the one that it had, if any.
  std::string Expected, Before;
};

/// docs/options.md is made from these: `ninja -C build update-options`.
struct OptionInfo {
  const char *Name;
  const char *Help;
  Setting (*Set)(Options &, llvm::StringRef Value);
};
llvm::ArrayRef<OptionInfo> optionTable();

} // namespace polyloom

#endif
