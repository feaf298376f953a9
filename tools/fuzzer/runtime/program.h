// What generated kernels use, and the tables that describe them to the driver.

#ifndef FUZZER_PROGRAM_H
#define FUZZER_PROGRAM_H

// TYPEx2 and TYPEx3 are the elements of arrays of structs.
#define DEFINE_TYPE(name, type)                                                \
  typedef type name;                                                           \
  typedef struct {                                                             \
    type m0, m1;                                                               \
  } name##x2;                                                                  \
  typedef struct {                                                             \
    type m0, m1, m2;                                                           \
  } name##x3
DEFINE_TYPE(i8, signed char);
DEFINE_TYPE(u8, unsigned char);
DEFINE_TYPE(i16, short);
DEFINE_TYPE(u16, unsigned short);
DEFINE_TYPE(i32, int);
DEFINE_TYPE(u32, unsigned);
DEFINE_TYPE(i64, long);
DEFINE_TYPE(u64, unsigned long);
DEFINE_TYPE(f32, float);
DEFINE_TYPE(f64, double);

// TYPEvN is a vector of N bytes, which may start wherever a TYPE may.
#define DEFINE_VECTOR(type, bytes)                                             \
  typedef type type##v##bytes                                                  \
      __attribute__((vector_size(bytes), aligned(sizeof(type))))
#define DEFINE_VECTORS(type)                                                   \
  DEFINE_VECTOR(type, 16);                                                     \
  DEFINE_VECTOR(type, 32);                                                     \
  DEFINE_VECTOR(type, 64)
DEFINE_VECTORS(u16);
DEFINE_VECTORS(u32);
DEFINE_VECTORS(u64);
DEFINE_VECTORS(f32);
DEFINE_VECTORS(f64);

#define KERNEL __attribute__((noinline)) void
#define CALLER __attribute__((noinline, optnone)) static void
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define SPLAT(vector, value) ((value) - (vector){0})
#define SWAP(a, b)                                                             \
  do {                                                                         \
    void *old = a;                                                             \
    a = b;                                                                     \
    b = old;                                                                   \
  } while (0)

f64 sqrt(f64), exp(f64), log(f64), fabs(f64), fmin(f64, f64), fmax(f64, f64);
f32 sqrtf(f32), expf(f32), logf(f32), fabsf(f32), fminf(f32, f32),
    fmaxf(f32, f32);
void *memset(void *, int, u64);
void *memcpy(void *, const void *, u64);
void *memmove(void *, const void *, u64);
void *malloc(u64), *calloc(u64, u64), free(void *);
_Noreturn void out_of_range(void);

// A call that is known only by its effects, since its loop ends on data.
__attribute__((noinline, unused)) static int peek(const void *cell,
                                                  u64 *state) {
  for (u8 bits = *(const u8 *)cell; bits; bits &= bits - 1)
    *state = *state * 31 + bits;
  return *state % 5;
}

// Between these two, the threads of a team run one after the other.
#ifdef _OPENMP
// NOLINTNEXTLINE(bugprone-reserved-identifier)
int omp_get_thread_num(void), usleep(unsigned), *__errno_location(void);
#define PRAGMA(words) _Pragma(#words)
#define BEGIN_TEAM(count)                                                      \
  {                                                                            \
    int turn = 0, error = *__errno_location();                                 \
    PRAGMA(omp parallel num_threads(count)) {                                  \
      while (__atomic_load_n(&turn, __ATOMIC_ACQUIRE) != omp_get_thread_num()) \
        usleep(1);
#define END_TEAM                                                               \
  __atomic_fetch_add(&turn, 1, __ATOMIC_RELEASE);                              \
  }                                                                            \
  *__errno_location() = error;                                                 \
  }
// LLVM's runtime sets errno as it starts, which may be before BEGIN_TEAM.
#define START_RUNTIME                                                          \
  __attribute__((constructor)) static void start_runtime(void) {               \
    PRAGMA(omp parallel num_threads(2)) usleep(1);                             \
  }
#else
#define START_RUNTIME
#define BEGIN_TEAM(count)
#define END_TEAM
#endif

// Bytes of a region, from `start` up to but without `end`.
struct range {
  i64 start, end;
};

// How a mask is kept from passing its test: it is 0, or it is not negative.
enum gate { NO_GATE, CLOSED_BY_ZERO, CLOSED_BY_SIGN };

// An allocation of `count` values of `size` bytes. A mask is closed outside
// `open`, and at random inside.
struct region {
  int size, floating;
  i64 count;
  struct range touched, written;
  enum gate gate;
  struct range open;
};

// An array that starts `offset` bytes into a region; without a region it is
// null. Unless `rows` is negative, it is passed as a table of pointers `stride`
// bytes apart, of which those from `first_row` on are used.
struct view {
  int region;
  i64 offset, rows, stride, first_row;
};

// COARSE data has few distinct values, so that comparisons meet ties. NEAR_ONE
// rarely raises an exception, and ZEROS have both signs. SPECIAL data has a
// few of those, of infinities and of NaNs.
enum data { POSITIVE, SIGNED, COARSE, NEAR_ONE, ZEROS, SPECIAL };

// What a row table has before its first row that is used, and after the last.
enum holes { NO_HOLES, NO_SLOTS, NULL_ROWS, WILD_ROWS };

enum flag {
  GUARD_AFTER = 1, // Regions end at an unmapped page, or else start at one.
  PROTECTED = 2,   // Pages allow no more than `touched` and `written` need.
  TRAPS = 4,       // Invalid operations, division by zero and overflow trap.
  RETYPED = 8,     // A region ends with values of more than one type.
};

struct config {
  enum data data;
  enum holes holes;
  int flags;
  const i64 *params;
  int region_count;
  const struct region *regions;
  int view_count;
  const struct view *views;
};

struct program {
  const char *name;
  void (*call)(const i64 *params, void **arrays);
  int config_count;
  const struct config *configs;
};

// Ends with an entry that has no name.
extern const struct program programs[];

#endif
