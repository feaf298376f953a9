// A libOpenCL.so.1 whose one device has the flaw that the variable FLAW names.
#include "../../../lib/Runtime/GPU/OpenClDriver.h"

#include <stdlib.h>
#include <string.h>

static int has(const char *flaw) { return !strcmp(getenv("FLAW"), flaw); }

int clGetPlatformIDs(unsigned room, void **platforms, unsigned *count) {
  *count = !has("platform");
  return 0;
}

int clGetDeviceIDs(void *platform, uint64_t types, unsigned room,
                   void **devices, unsigned *count) {
  *count = 1;
  return 0;
}

int clGetDeviceInfo(void *device, unsigned name, size_t room, void *value,
                    size_t *size) {
  if (name == ClLanguages)
    strcpy(value, has("spirv") ? "" : "SPIR-V_1.2");
  else
    *(uint64_t *)value = name == ClAddressBits    ? 64
                         : name == ClDoubleConfig ? !has("doubles")
                         : name == ClFloatConfig  ? !has("subnormals")
                                                  : 1 << 30;
  return 0;
}

void *clCreateContext() { return "context"; }
void *clCreateProgramWithIL() { return "program"; }
int clBuildProgram() { return -11; }

int clGetProgramBuildInfo(void *program, void *device, unsigned name,
                          size_t room, void *value, size_t *size) {
  static const char log[] = "\nout of registers\nand more\n";
  if (size)
    *size = sizeof log;
  else
    strcpy(value, log);
  return 0;
}

#define UNREACHED(name)                                                        \
  void cl##name(void) { abort(); }
UNREACHED(CreateCommandQueueWithProperties)
UNREACHED(CreateKernel)
UNREACHED(SetKernelArg)
UNREACHED(CreateBuffer)
UNREACHED(ReleaseMemObject)
UNREACHED(EnqueueFillBuffer)
UNREACHED(EnqueueWriteBuffer)
UNREACHED(EnqueueReadBuffer)
UNREACHED(EnqueueNDRangeKernel)
UNREACHED(Flush)
UNREACHED(Finish)
