// As much of a C library as the serial runtime uses, for big-endian targets.
// Its malloc counts its calls, and both it and free set errno.

int check(void);
int allocations, error;

static void leave(long status) {
#ifdef __mips__
  __asm__ volatile("move $4, %0; li $2, 4001; syscall" : : "r"(status));
#else
  __asm__ volatile("mov x0, %0; mov x8, 93; svc 0" : : "r"(status));
#endif
}

void __libc_start_main(void) { leave(check()); }
void abort(void) { leave(100); }
int dprintf(int file, const char *format, ...) { return 0; }
int *__errno_location(void) { return &error; }
void free(void *memory) { error = 1; }

void *malloc(unsigned long bytes) {
  static _Alignas(16) char heap[4][1 << 14];
  error = 2;
  return bytes <= sizeof heap[0] ? heap[allocations++ % 4] : 0;
}

void *memcpy(void *to, const void *from, unsigned long bytes) {
  while (bytes--)
    ((char *)to)[bytes] = ((const char *)from)[bytes];
  return to;
}
