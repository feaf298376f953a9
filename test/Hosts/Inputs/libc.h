// What the hazards use of the C library, for targets that have no headers here.

#pragma once
#include <stddef.h>

extern struct File *stdout;
int printf(const char *, ...), fflush(struct File *);
void *malloc(size_t), *calloc(size_t, size_t), free(void *);
_Noreturn void abort(void), exit(int);
void *memcpy(void *, const void *, size_t), *memset(void *, int, size_t);

extern int errno;
enum { EDOM = 33, ERANGE };
double sqrt(double), log(double), fabs(double);
#define isnan __builtin_isnan

enum { FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO };
enum { FE_OVERFLOW = 8, FE_ALL_EXCEPT = 63 };
int fesetround(int), feclearexcept(int), fetestexcept(int);

typedef long jmp_buf[64];
int setjmp(jmp_buf);
_Noreturn void longjmp(jmp_buf, int);

enum { PROT_NONE, PROT_READ, PROT_WRITE, MAP_PRIVATE = 2, MAP_ANONYMOUS = 32 };
enum { _SC_PAGESIZE = 30 };
#define MAP_FAILED ((void *)-1)
long sysconf(int);
void *mmap(void *, size_t, int, int, int, long);
int mprotect(void *, size_t, int), munmap(void *, size_t);
