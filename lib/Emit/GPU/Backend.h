// A Backend turns the IR of kernels into PTX or SPIR-V, with a back end of the
// host compiler.
//
// The back end is only ever looked up by name, since a host may lack it.

#ifndef POLYLOOM_EMIT_GPU_BACKEND_H
#define POLYLOOM_EMIT_GPU_BACKEND_H

#include "polyloom/Support/Options.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace polyloom {

struct DeviceCode {
  std::string Image;
  /// For OpenCL, as polyloom_opencl_begin takes them.
  std::string Signatures;
  unsigned Needs = 0;
  /// For each kernel, which of its parameters are left. Each is passed at the
  /// start of 64 bits, to which integers are extended.
  llvm::StringMap<llvm::SmallVector<unsigned>> Parameters;
};

class Backend {
public:
  /// Throws Unsupported if the compiler lacks the back end.
  explicit Backend(const Options &Opts);

  /// Whether the compiler has the back end, but that lacks \p Arch.
  static bool rejects(llvm::StringRef Arch);

  bool hasBackgroundCopies() const;

  std::unique_ptr<llvm::Module> createModule(llvm::LLVMContext &Context) const;
  /// Also prints the IR and the PTX, if the options ask for that.
  DeviceCode compile(const llvm::Module &Kernels) const;

private:
  void linkLibdevice(llvm::Module &M) const;
  void optimize(llvm::Module &M) const;

  const Options &Opts;
  bool IsOpenCl;
  std::unique_ptr<llvm::TargetMachine> Machine;
};

} // namespace polyloom

#endif
