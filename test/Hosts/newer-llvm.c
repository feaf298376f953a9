// Where the loader finds every symbol, the plugin itself checks the version.
// This library makes the host claim another one.
// UNSUPPORTED: sanitized
// RUN: clang -shared -fPIC %s -o %t.so
// RUN: env LD_PRELOAD=%t.so not %cc -O3 -c %inputs/two-nests.c -o %t.o 2>&1 | \
// RUN:   FileCheck %s --match-full-lines --implicit-check-not='{{.+}}'
// CHECK: error: Polyloom needs LLVM {{[0-9]+}}, but this compiler has LLVM 23

void LLVMGetVersion(unsigned *major, unsigned *minor, unsigned *patch) {
  *major = 23;
  *minor = 1;
  *patch = 0;
}
