// The runtime's own declarations agree with NVIDIA's.
// REQUIRES: cuda-headers
// RUN: clang -std=c23 -Werror -I%cuda/include %s -o %t && %t
#if __has_include(<cuda.h>)
#include <assert.h>
#include <cuda.h>
#include <string.h>

#include "../../lib/Runtime/GPU/CudaDriver.h"

static_assert((int)ErrorOutOfMemory == CUDA_ERROR_OUT_OF_MEMORY);
static_assert((int)AttributeMaxGridX == CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
static_assert(AttributeMaxGridX + 1 == CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y);
static_assert(AttributeMaxGridX + 2 == CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z);
static_assert((int)ErrorInvalidValue == CUDA_ERROR_INVALID_VALUE);
static_assert((int)CaptureRelaxed == CU_STREAM_CAPTURE_MODE_RELAXED);
static_assert((int)PointerMemoryType == CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
static_assert((int)PointerOnDevice == CU_POINTER_ATTRIBUTE_DEVICE_POINTER);
static_assert((int)PointerIsManaged == CU_POINTER_ATTRIBUTE_IS_MANAGED);
static_assert((int)PointerOrdinal == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
static_assert((int)PointerRangeStart == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR);
static_assert((int)PointerRangeSize == CU_POINTER_ATTRIBUTE_RANGE_SIZE);
static_assert((int)MemoryOfHost == CU_MEMORYTYPE_HOST);
static_assert((int)StreamNonBlocking == CU_STREAM_NON_BLOCKING);
static_assert(__builtin_types_compatible_p(CUresult, unsigned));
static_assert(__builtin_types_compatible_p(CUdevice_attribute, unsigned));
static_assert(__builtin_types_compatible_p(CUdevice, int));
static_assert(__builtin_types_compatible_p(CUdeviceptr, unsigned long long));

#define QUOTED(Word) #Word
#define EXPANDED(Word) QUOTED(Word)

int main(void) {
  // cuda.h defines each name as its current symbol.
#define COMPARE(Name, Suffix, Parameters)                                      \
  static_assert(                                                               \
      __builtin_types_compatible_p(typeof(cu##Name), CUresult Parameters));    \
  assert(strcmp(EXPANDED(cu##Name), "cu" #Name #Suffix) == 0);
  POLYLOOM_DRIVER_CALLS(COMPARE)
}
#endif
