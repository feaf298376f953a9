// A program without a C library or a compiler's library. It ends with status 0
// if its nests give what the same loops give without the plugin.

enum { Side = 53, Cells = Side * Side };
static int a[Cells], b[Cells], c[2][Cells];
static volatile int side = Side;

#define NESTS(out)                                                             \
  for (int i = 0; i < n; i++)                                                  \
    for (int j = 0; j < n; j++)                                                \
      for (int k = 0; k < n; k++)                                              \
        out[i * n + j] += a[i * n + k] * b[k * n + j];                         \
  side = n;                                                                    \
  for (int j = 0; j < n; j++)                                                  \
    for (int i = 0; i < n; i++)                                                \
      out[i * n + j] ^= a[i / 7 * n + j] + b[(i + 2 * j) / 11];                \
  side = n;                                                                    \
  for (int j = 0; j < n; j++)                                                  \
    for (int i = 0; i < n; i++)                                                \
      sum += out[i * n + j];                                                   \
  return sum

__attribute__((noinline)) int optimized(int n, int *out) {
  unsigned sum = 0;
  NESTS(out);
}

// The plugin leaves volatile accesses alone.
__attribute__((noinline)) int reference(int n, volatile int *out) {
  unsigned sum = 0;
  NESTS(out);
}

int check(void) {
  int n = side;
  for (volatile int i = 0; i < Cells; i++) {
    a[i] = (i * 37) & 255;
    b[i] = (i * 91) & 127;
  }
  int differs = optimized(n, c[0]) != reference(n, c[1]);
  for (int i = 0; i < Cells; i++)
    differs |= c[0][i] != c[1][i];
  return differs;
}

#if defined(_WIN32)
int _fltused;
#elif defined(__x86_64__)
__attribute__((force_align_arg_pointer)) void _start(void) {
  __asm__ volatile("syscall" : : "a"(60), "D"(check()));
}
#elif defined(__i386__)
__attribute__((force_align_arg_pointer)) void _start(void) {
  __asm__ volatile("int $0x80" : : "a"(1), "b"(check()));
}
#elif defined(__arm__)
void _start(void) {
  __asm__ volatile("mov r0, %0; mov r7, #1; svc 0" : : "r"(check()));
}
#elif defined(__riscv)
void _start(void) {
  __asm__ volatile("mv a0, %0; li a7, 93; ecall" : : "r"(check()));
}
#endif
