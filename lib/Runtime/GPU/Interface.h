// What the code that Polyloom emits calls. Object files depend on it, so it
// only ever grows.
//
// One run of a nest is: begin, allocations, copies in and launches, copies out,
// end. After a failure the calls do nothing, so that only the result of the
// last needs a test. Each thread may have a run of its own. None of the calls
// changes errno.

#ifndef POLYLOOM_RUNTIME_GPU_INTERFACE_H
#define POLYLOOM_RUNTIME_GPU_INTERFACE_H

#include <stdint.h>

#pragma GCC visibility push(default)

typedef struct Run Run;

/// Adds \p Saving to the seconds that a GPU would have saved so far. Returns
/// whether those pay for starting the driver.
int32_t polyloom_gpu_ready(double Saving);

/// Null if the nest is to run on the CPU.
///
/// \p State is a variable of the nest's own, at first null. \p Ptx defines
/// kernel0 and so on. If \p Exact, subnormal numbers must be treated as the
/// calling thread treats them. \p Saving is as above.
Run *polyloom_gpu_begin(void **State, const char *Place, const char *Ptx,
                        int32_t Kernels, int32_t Exact, double Saving);

/// What the kernels of a nest need of an OpenCL device, as bits.
enum { NeedsDoubles = 1, NeedsSubnormalFloats = 2, NeedsRoundedFloats = 4 };

/// The same for a module of SPIR-V. \p Signatures has a word for each kernel,
/// and a space after it. Its letters are the parameters: `m` for an address
/// from polyloom_gpu_allocate, and `w` for any other 64 bits.
Run *polyloom_opencl_begin(void **State, const char *Place, const void *Module,
                           int64_t Bytes, const char *Signatures,
                           int32_t Kernels, int32_t Exact, int32_t Needs);

/// How kernels use an array, as bits.
enum { ArrayIsWritten = 1, ArrayIsReused = 2 };

/// The address at which kernels can use these bytes where they are, or zero.
/// Once such kernels may have written them, a failure ends the program.
uint64_t polyloom_gpu_find(Run *R, const char *Name, void *Host, int64_t Bytes,
                           int32_t Use);

/// The address of device memory that lasts until the end of the run. If
/// \p Masked, as many bytes of zeros follow it.
uint64_t polyloom_gpu_allocate(Run *R, const char *Name, int64_t Bytes,
                               int32_t Masked);

/// The copies for one allocation come by rising device address. Copying in
/// may spoil the device's bytes between them. Kernels that were launched
/// before go on meanwhile, and so must not use that allocation.
void polyloom_gpu_copy_in(Run *R, void *Host, uint64_t Device, int64_t Bytes);
/// The same, but passes over the pages that the program could not read either.
void polyloom_gpu_copy_in_mapped(Run *R, void *Host, uint64_t Device,
                                 int64_t Bytes);
/// Of a masked allocation, only the bytes whose mask is set reach the host.
void polyloom_gpu_copy_out(Run *R, void *Host, uint64_t Device, int64_t Bytes);

/// \p Blocks has three counts, which are cut down to the device's limits. Each
/// parameter lies at the start of one of the \p Arguments.
void polyloom_gpu_launch(Run *R, int32_t Kernel, const int64_t *Blocks,
                         int32_t Width, int32_t Height, uint64_t *Arguments,
                         int32_t Count);

/// Zero if all results have reached the host. Otherwise none has.
int32_t polyloom_gpu_end(Run *R);

#pragma GCC visibility pop

#endif
