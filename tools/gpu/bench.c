// Times a float product and a stencil: as Polyloom compiles them for the CPU
// and the GPU, and as naive kernels, beside cuBLAS and a plain copy.

#include "../../lib/Runtime/GPU/CudaDriver.h"
#include "../benchmark/programs/harness.h"
#include "loops.h"

#include <dlfcn.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

/// The best of so many runs counts; the first warms up.
enum { Runs = 4 };

static DriverCalls cuda;
static CUstream stream;
static CUmodule naive;
static long n;
static size_t bytes;
static float *inputs[3], *host[3], *expected;
static CUdeviceptr device[3];

static void require(int holds, const char *otherwise) {
  if (!holds) {
    fprintf(stderr, "bench: %s\n", otherwise);
    exit(1);
  }
}
#define CUDA(name, ...) require(!cuda.name(__VA_ARGS__), "cu" #name " failed")

static void start_driver(const char *ptx_file) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  require(library != NULL, "there is no CUDA driver");
#define FIND(name, suffix, parameters)                                         \
  *(void **)&cuda.name = dlsym(library, "cu" #name #suffix);                   \
  require(cuda.name != NULL, "the driver lacks cu" #name);
  POLYLOOM_DRIVER_CALLS(FIND)
  CUdevice first = 0;
  CUcontext context = NULL;
  CUDA(Init, 0);
  CUDA(DeviceGet, &first, 0);
  CUDA(DevicePrimaryCtxRetain, &context, first);
  CUDA(CtxPushCurrent, context);
  CUDA(StreamCreate, &stream, StreamNonBlocking);

  FILE *file = fopen(ptx_file, "r");
  char *ptx = NULL;
  size_t room = 0;
  require(file && getdelim(&ptx, &room, 0, file) > 0, "cannot read the PTX");
  fclose(file);
  CUDA(ModuleLoadData, &naive, ptx);
  free(ptx);
}

/// A grid over n rows of \p columns, on so many of \p arrays.
static void launch(const char *name, long columns, int count,
                   CUdeviceptr *arrays) {
  CUfunction kernel = NULL;
  void *parameters[5] = {&n};
  for (int i = 0; i < count; i++)
    parameters[i + 1] = &arrays[i];
  CUDA(ModuleGetFunction, &kernel, naive, name);
  CUDA(LaunchKernel, kernel, (columns + 31) / 32, (n + 7) / 8, 1, 32, 8, 1, 0,
       stream, parameters, NULL);
}

static void sweeps(const char *name, long columns) {
  for (int step = 0; step < Sweeps; step++)
    launch(name, columns, 2,
           (CUdeviceptr[]){device[1 - step % 2], device[step % 2]});
}

static void naive_product(void) { launch("product", n, 3, device); }
static void naive_stencil(void) { sweeps("sweep", n); }
static void plain_copy(void) { sweeps("copy", n / 4); }

static void *blas;
static int (*sgemm)(void *, int, int, int, int, int, const float *, CUdeviceptr,
                    int, CUdeviceptr, int, const float *, CUdeviceptr, int);

/// In its default mode, cuBLAS multiplies floats without tensor cores.
static int start_blas(void) {
  void *library = dlopen("libcublas.so.13", RTLD_NOW);
  library = library ? library : dlopen("libcublas.so.12", RTLD_NOW);
  if (!library)
    return 0;
  int (*create)(void **) = dlsym(library, "cublasCreate_v2");
  int (*set_stream)(void *, CUstream) = dlsym(library, "cublasSetStream_v2");
  sgemm = dlsym(library, "cublasSgemm_v2");
  return !create(&blas) && !set_stream(blas, stream);
}

/// Its matrices are in columns, so the operands change places.
static void blas_product(void) {
  const float one = 1;
  require(!sgemm(blas, 0, 0, n, n, n, &one, device[2], n, device[1], n, &one,
                 device[0], n),
          "cublasSgemm failed");
}

typedef struct {
  double Whole, Kernels;
} Times;

static Times by_hand(void (*kernels)(void), int in, int out) {
  double start = now();
  for (int i = 0; i < in; i++)
    CUDA(MemcpyHtoDAsync, device[i], host[i], bytes, stream);
  CUDA(StreamSynchronize, stream);
  double loaded = now();
  kernels();
  CUDA(StreamSynchronize, stream);
  double computed = now();
  for (int i = 0; i < out; i++)
    CUDA(MemcpyDtoHAsync, host[i], device[i], bytes, stream);
  CUDA(StreamSynchronize, stream);
  return (Times){now() - start, computed - loaded};
}

/// The time of the kernels is in the runtime's trace, if they ran.
static Times by_polyloom(Loops *loops) {
  FILE *trace = tmpfile();
  int terminal = dup(STDERR_FILENO);
  require(trace && terminal >= 0 && dup2(fileno(trace), STDERR_FILENO) >= 0,
          "cannot keep the trace");
  double start = now();
  loops(n, host[0], host[1], host[2]);
  Times times = {now() - start, 0};
  dup2(terminal, STDERR_FILENO);
  close(terminal);
  require(fseek(trace, 0, SEEK_SET) == 0, "cannot read the trace");
  for (char line[1024]; fgets(line, sizeof line, trace);)
    if (strstr(line, "running on the CPU"))
      require(0, line);
    else if (strstr(line, ", kernels "))
      times.Kernels += strtod(strstr(line, ", kernels ") + 10, NULL);
  fclose(trace);
  return times;
}

typedef struct {
  const char *Name;
  Loops *Loops;
  void (*Kernels)(void);
  /// How far its results may be from those of the CPU, relatively.
  double Tolerance;
} Contender;

/// The first contender gives the results for the others to match.
static void race(const Contender *each, int in, int out, double work) {
  printf("  %-14s %14s %14s %14s\n", "", "with transfers", "kernels alone",
         "rate");
  for (int first = 1; each->Name; each++, first = 0) {
    Times best = {HUGE_VAL, HUGE_VAL};
    for (int run = 0; run < (first ? 1 : Runs); run++) {
      for (int i = 0; i < 3; i++)
        memcpy(host[i], inputs[i], bytes);
      Times times = each->Loops ? by_polyloom(each->Loops)
                                : by_hand(each->Kernels, in, out);
      require(first || times.Kernels > 0, "the loops were not offloaded");
      best.Whole = fmin(best.Whole, times.Whole);
      best.Kernels = fmin(best.Kernels, first ? times.Whole : times.Kernels);
    }
    if (first)
      memcpy(expected, host[0], bytes);
    for (long i = 0; i < n * n; i++)
      require(fabsf(host[0][i] - expected[i]) <= each->Tolerance * expected[i],
              "the results differ from those of the CPU");
    printf("  %-14s %12.6f s %12.6f s %14.1f\n", each->Name, best.Whole,
           best.Kernels, work / best.Kernels / 1e9);
  }
}

int main(int argc, char **argv) {
  n = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
  require(n >= 32 && n <= 32768 && n % 4 == 0,
          "usage: bench PTX SIZE (a multiple of 4 from 32 to 32768)");
  bytes = sizeof(float) * n * n;
  setenv("POLYLOOM_GPU_TRACE", "1", 1);
  unsetenv("POLYLOOM_GPU_REQUIRED");
  start_driver(argv[1]);
  expected = alloc(bytes);
  for (int i = 0; i < 3; i++) {
    inputs[i] = alloc(bytes);
    host[i] = alloc(bytes);
    CUDA(MemAlloc, &device[i], bytes);
    for (long j = 0; j < n * n; j++)
      inputs[i][j] = (float)unit();
  }

  int has_blas = start_blas();
  printf("Product of %ld x %ld floats; rate in GFLOP/s%s\n", n, n,
         has_blas ? "" : "; cuBLAS is not available");
  race((Contender[]){{"Polyloom, CPU", cpu_loops[Product], NULL, 0},
                     {"Polyloom, GPU", gpu_loops[Product], NULL, 0},
                     {"naive", NULL, naive_product, 1e-3},
                     {has_blas ? "cuBLAS" : NULL, NULL, blas_product, 1e-3},
                     {0}},
       3, 1, 2.0 * n * n * n);
  printf("%d sweeps of a 5-point stencil; rate in GB/s\n", Sweeps);
  race((Contender[]){{"Polyloom, CPU", cpu_loops[Stencil], NULL, 0},
                     {"Polyloom, GPU", gpu_loops[Stencil], NULL, 0},
                     {"naive", NULL, naive_stencil, 1e-3},
                     {"copy", NULL, plain_copy, HUGE_VAL},
                     {0}},
       2, 2, 2.0 * Sweeps * bytes);
}
