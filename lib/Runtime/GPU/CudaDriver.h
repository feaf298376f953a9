// The part of the CUDA driver's interface that the runtime uses, as of CUDA 12.

#ifndef POLYLOOM_RUNTIME_GPU_CUDADRIVER_H
#define POLYLOOM_RUNTIME_GPU_CUDADRIVER_H

#include <stddef.h>

// A test defines these as the types of cuda.h, to compare the prototypes.
#ifndef CUDA_VERSION
typedef unsigned CUresult, CUdevice_attribute, CUpointer_attribute,
    CUstreamCaptureMode;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
#endif

enum {
  ErrorInvalidValue = 1,
  ErrorOutOfMemory = 2,
  /// Those for y and z follow.
  AttributeMaxGridX = 5,
  StreamNonBlocking = 1,
  CaptureRelaxed = 2,
  PointerMemoryType = 2,
  PointerOnDevice = 3,
  PointerIsManaged = 8,
  PointerOrdinal = 9,
  PointerRangeStart = 11,
  PointerRangeSize = 12,
  MemoryOfHost = 1
};

/// Calls X with each function's name, the suffix of its symbol, and its
/// parameters. Without the suffix, the symbols have 32-bit sizes or older
/// rules.
#define POLYLOOM_DRIVER_CALLS(X)                                               \
  X(GetErrorName, , (CUresult, const char **))                                 \
  X(Init, , (unsigned))                                                        \
  X(DeviceGetCount, , (int *))                                                 \
  X(DeviceGet, , (CUdevice *, int))                                            \
  X(DeviceGetAttribute, , (int *, CUdevice_attribute, CUdevice))               \
  X(DeviceTotalMem, _v2, (size_t *, CUdevice))                                 \
  X(DevicePrimaryCtxRetain, , (CUcontext *, CUdevice))                         \
  X(CtxGetCurrent, , (CUcontext *))                                            \
  X(CtxGetDevice, , (CUdevice *))                                              \
  X(ThreadExchangeStreamCaptureMode, , (CUstreamCaptureMode *))                \
  X(PointerGetAttributes, ,                                                    \
    (unsigned, CUpointer_attribute *, void **, CUdeviceptr))                   \
  X(CtxGetId, , (CUcontext, unsigned long long *))                             \
  X(CtxPushCurrent, _v2, (CUcontext))                                          \
  X(CtxPopCurrent, _v2, (CUcontext *))                                         \
  X(ModuleLoadData, , (CUmodule *, const void *))                              \
  X(ModuleGetFunction, , (CUfunction *, CUmodule, const char *))               \
  X(StreamCreate, , (CUstream *, unsigned))                                    \
  X(StreamSynchronize, , (CUstream))                                           \
  X(MemAlloc, _v2, (CUdeviceptr *, size_t))                                    \
  X(MemFree, _v2, (CUdeviceptr))                                               \
  X(MemAllocHost, _v2, (void **, size_t))                                      \
  X(MemsetD8Async, , (CUdeviceptr, unsigned char, size_t, CUstream))           \
  X(MemcpyHtoDAsync, _v2, (CUdeviceptr, const void *, size_t, CUstream))       \
  X(MemcpyDtoHAsync, _v2, (void *, CUdeviceptr, size_t, CUstream))             \
  X(LaunchKernel, ,                                                            \
    (CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,   \
     unsigned, CUstream, void **, void **))

typedef struct {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define MEMBER(Name, Suffix, Parameters) CUresult(*Name) Parameters;
  POLYLOOM_DRIVER_CALLS(MEMBER)
#undef MEMBER
} DriverCalls;

#endif
