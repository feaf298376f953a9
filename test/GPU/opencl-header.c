// The runtime's own declarations agree with those of Khronos.
// REQUIRES: opencl
// RUN: clang -std=c23 -Werror -I%opencl/include %s -fsyntax-only
#if __has_include(<CL/cl.h>)
#define CL_TARGET_OPENCL_VERSION 210
#include <CL/cl.h>

#include "../../lib/Runtime/GPU/OpenClDriver.h"

static_assert(ClAllocationFailure == CL_MEM_OBJECT_ALLOCATION_FAILURE);
static_assert(ClOutOfResources == CL_OUT_OF_RESOURCES);
static_assert(ClAddressBits == CL_DEVICE_ADDRESS_BITS);
static_assert(ClFloatConfig == CL_DEVICE_SINGLE_FP_CONFIG);
static_assert(ClMemorySize == CL_DEVICE_GLOBAL_MEM_SIZE);
static_assert(ClDoubleConfig == CL_DEVICE_DOUBLE_FP_CONFIG);
static_assert(ClLanguages == CL_DEVICE_IL_VERSION);
static_assert(ClBuildLog == CL_PROGRAM_BUILD_LOG);
static_assert(ClTypeGpu == CL_DEVICE_TYPE_GPU);
static_assert(ClReadWrite == CL_MEM_READ_WRITE);
static_assert(ClSubnormals == CL_FP_DENORM);
static_assert(ClRoundedDivisionAndRoot == CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);

#define COMPARE(Result, Name, Parameters)                                      \
  static_assert(                                                               \
      __builtin_types_compatible_p(typeof(cl##Name), Result Parameters));
POLYLOOM_OPENCL_CALLS(COMPARE)
#endif
