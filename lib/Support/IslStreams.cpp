// Distributions build libisl.a for executables: it refers to stderr and stdout
// with relocations that a shared object cannot have. The linker redirects
// those references to the hidden copies below.

#include <cstdio>

#ifdef __linux__
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
__attribute__((visibility("default"))) extern FILE *__real_stderr;
__attribute__((visibility("default"))) extern FILE *__real_stdout;
FILE *__wrap_stderr = __real_stderr;
FILE *__wrap_stdout = __real_stdout;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
#endif
