// The new versions of an inline function are dropped with its other copies, and
// stay when a link-time optimizer inlines one of those.
// REQUIRES: lld
// DEFINE: %{build} = env POLYLOOM_OPTIONS=force %cc -O3 -c %s
// RUN: %{build} -o %t.main.o && %{build} -DOTHER -o %t.other.o
// RUN: clang++ %t.main.o %t.other.o -o %t && %t
// RUN: llvm-nm %t | grep 'flip.*polyloom' | count 1

// RUN: %{build} -flto=thin -o %t.main.bc && %{build} -flto=thin -DOTHER -o %t.other.bc
// RUN: clang++ -O3 -flto=thin -fuse-ld=lld %t.main.bc %t.other.bc -o %t && %t
// RUN: clang++ -O3 -flto=thin -fuse-ld=lld %t.main.o %t.other.bc -o %t && %t

// RUN: %{build} -emit-llvm -DOTHER -o - | opt -O3 -inline-threshold=10000 | llc -relocation-model=pic -filetype=obj -o %t.other.o
// RUN: clang++ %t.main.o %t.other.o -o %t && %t

constexpr int Side = 50;

__attribute__((noinline)) inline void flip(int n, int *to, const int *from) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      to[i * n + j] = from[j * n + i];
}

#ifdef OTHER
void flipElsewhere(int n, int *to, const int *from) { flip(n, to, from); }
#else
void flipElsewhere(int n, int *to, const int *from);

int main() {
  static int A[Side * Side], B[Side * Side], C[Side * Side];
  A[1] = 7;
  flip(Side, B, A);
  flipElsewhere(Side, C, B);
  return B[Side] == 7 && C[1] == 7 ? 0 : 1;
}
#endif
