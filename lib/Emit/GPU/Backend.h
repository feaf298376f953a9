// A Backend turns the IR of kernels into PTX, with the NVPTX back end of the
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
  std::string Ptx;
  /// For each kernel, which of its parameters are left. Integers of other
  /// widths than 32 bits have become 64 bits wide.
  llvm::StringMap<llvm::SmallVector<unsigned>> Parameters;
};

class Backend {
public:
  /// Throws Unsupported if the compiler has no NVPTX back end.
  explicit Backend(const Options &Opts);

  /// Whether the compiler has the back end, but that lacks \p Arch.
  static bool rejects(llvm::StringRef Arch);

  std::unique_ptr<llvm::Module> createModule(llvm::LLVMContext &Context) const;
  /// Also prints the IR and the PTX, if the options ask for that.
  DeviceCode compile(const llvm::Module &Kernels) const;

private:
  void linkLibdevice(llvm::Module &M) const;
  void optimize(llvm::Module &M) const;

  const Options &Opts;
  std::unique_ptr<llvm::TargetMachine> Machine;
};

} // namespace polyloom

#endif
