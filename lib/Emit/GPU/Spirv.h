// What SPIR-V for OpenCL asks of a kernel beyond what PTX does.

#ifndef POLYLOOM_EMIT_GPU_SPIRV_H
#define POLYLOOM_EMIT_GPU_SPIRV_H

#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"

namespace polyloom {

/// What \p Kernels need of a device, as the bits of
/// lib/Runtime/GPU/Interface.h.
unsigned needsOf(const llvm::Module &Kernels);

/// Gives each pointer its address space, and each operation a form that keeps
/// its bits in any driver.
void adaptToSpirv(llvm::Module &Kernels);

/// Calls \p Run with a pass manager in which the SPIR-V back end is safe to
/// use.
void withSpirvPasses(llvm::function_ref<void(llvm::legacy::PassManager &)> Run);

} // namespace polyloom

#endif
