// What generated kernels use, and the tables that describe them to the driver.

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

#define KERNEL __attribute__((noinline)) void
#define CALLER __attribute__((noinline, optnone)) static void
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define SWAP(a, b)                                                             \
  do {                                                                         \
    void *old = a;                                                             \
    a = b;                                                                     \
    b = old;                                                                   \
  } while (0)

f64 sqrt(f64), exp(f64), fabs(f64);
f32 sqrtf(f32), expf(f32), fabsf(f32);
void *memset(void *, int, u64);
void *memcpy(void *, const void *, u64);
void *memmove(void *, const void *, u64);
_Noreturn void out_of_range(void);

// An allocation of `count` values of `size` bytes.
struct region {
  int size, floating;
  i64 count;
};

// An array that starts `offset` values into a region. Unless `rows` is
// negative, it is passed as a table of pointers `stride` values apart.
struct view {
  int region;
  i64 offset, rows, stride;
};

// COARSE data has few distinct values, so that comparisons meet ties.
enum data { POSITIVE, SIGNED, COARSE };

struct config {
  enum data data;
  int guard_after; // Regions end at an unmapped page, or else start at one.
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
