// The part of OpenCL's interface that the runtime uses, as of version 2.1.

#ifndef POLYLOOM_RUNTIME_GPU_OPENCLDRIVER_H
#define POLYLOOM_RUNTIME_GPU_OPENCLDRIVER_H

#include <stddef.h>
#include <stdint.h>

// A test defines these as the types of cl.h, to compare the prototypes.
#ifndef CL_VERSION_2_1
typedef struct ClPlatform *cl_platform_id;
typedef struct ClDevice *cl_device_id;
typedef struct ClContext *cl_context;
typedef struct ClQueue *cl_command_queue;
typedef struct ClMemory *cl_mem;
typedef struct ClProgram *cl_program;
typedef struct ClKernel *cl_kernel;
typedef struct ClEvent *cl_event;
#endif

enum {
  ClAllocationFailure = -4,
  ClOutOfResources = -5,
  ClAddressBits = 0x100D,
  ClFloatConfig = 0x101B,
  ClMemorySize = 0x101F,
  ClDoubleConfig = 0x1032,
  ClLanguages = 0x105B,
  ClBuildLog = 0x1183,
  ClTypeGpu = 4,
  ClReadWrite = 1,
  ClSubnormals = 1,
  ClRoundedDivisionAndRoot = 128
};

/// Calls X with each function's result, name and parameters.
#define POLYLOOM_OPENCL_CALLS(X)                                               \
  X(int, GetPlatformIDs, (unsigned, cl_platform_id *, unsigned *))             \
  X(int, GetDeviceIDs,                                                         \
    (cl_platform_id, uint64_t, unsigned, cl_device_id *, unsigned *))          \
  X(int, GetDeviceInfo, (cl_device_id, unsigned, size_t, void *, size_t *))    \
  X(cl_context, CreateContext,                                                 \
    (const intptr_t *, unsigned, const cl_device_id *,                         \
     void (*)(const char *, const void *, size_t, void *), void *, int *))     \
  X(cl_command_queue, CreateCommandQueueWithProperties,                        \
    (cl_context, cl_device_id, const uint64_t *, int *))                       \
  X(cl_program, CreateProgramWithIL,                                           \
    (cl_context, const void *, size_t, int *))                                 \
  X(int, BuildProgram,                                                         \
    (cl_program, unsigned, const cl_device_id *, const char *,                 \
     void (*)(cl_program, void *), void *))                                    \
  X(int, GetProgramBuildInfo,                                                  \
    (cl_program, cl_device_id, unsigned, size_t, void *, size_t *))            \
  X(cl_kernel, CreateKernel, (cl_program, const char *, int *))                \
  X(int, SetKernelArg, (cl_kernel, unsigned, size_t, const void *))            \
  X(cl_mem, CreateBuffer, (cl_context, uint64_t, size_t, void *, int *))       \
  X(int, ReleaseMemObject, (cl_mem))                                           \
  X(int, EnqueueFillBuffer,                                                    \
    (cl_command_queue, cl_mem, const void *, size_t, size_t, size_t, unsigned, \
     const cl_event *, cl_event *))                                            \
  X(int, EnqueueWriteBuffer,                                                   \
    (cl_command_queue, cl_mem, unsigned, size_t, size_t, const void *,         \
     unsigned, const cl_event *, cl_event *))                                  \
  X(int, EnqueueReadBuffer,                                                    \
    (cl_command_queue, cl_mem, unsigned, size_t, size_t, void *, unsigned,     \
     const cl_event *, cl_event *))                                            \
  X(int, EnqueueNDRangeKernel,                                                 \
    (cl_command_queue, cl_kernel, unsigned, const size_t *, const size_t *,    \
     const size_t *, unsigned, const cl_event *, cl_event *))                  \
  X(int, Flush, (cl_command_queue))                                            \
  X(int, Finish, (cl_command_queue))

#endif
