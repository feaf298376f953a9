// The row check and -polyloom-verify run on big-endian targets of both widths.
// REQUIRES: lld, qemu-aarch64
// DEFINE: %{target} =
// DEFINE: %{library} = clang %{target} -ffreestanding -c %S/Inputs/small-libc.c -o %t.o
// DEFINE: %{build} = %cc %{target} -O2 -mllvm -polyloom-force -mllvm -polyloom-verify \
// DEFINE:   -static -nostdlib -fuse-ld=lld -Wl,-e,__libc_start_main %s %t.o -o %t

// REDEFINE: %{target} = --target=mips-linux-gnu -fno-pic -mno-abicalls -G0
// RUN: %{library} && %{build} && qemu-mips %t
// REDEFINE: %{target} = --target=aarch64_be-linux-gnu
// RUN: %{library} && %{build} && qemu-aarch64_be %t

enum { Side = 19 };
extern int allocations, error;
static int cells[2][2 * Side][Side], *rows[2][2 * Side];

#define NEST                                                                   \
  for (int i = 0; i < n; i++)                                                  \
    for (int j = 0; j < n; j++)                                                \
  to[j][i] += from[j][i] ^ j

__attribute__((noinline)) void add(int n, int **to, int **from) { NEST; }

__attribute__((optnone)) static void reference(int n, int **to, int **from) {
  NEST;
}

// The row check allocates once. Only if it passes is a snapshot allocated too.
__attribute__((optnone)) static int goesWrong(int expected) {
  allocations = 0;
  error = 77;
  add(Side, rows[0], rows[0] + Side);
  reference(Side, rows[1], rows[1] + Side);
  int wrong = allocations != expected || error != 77;
  for (int i = 0; i < 2 * Side; i++)
    for (int j = 0; j < Side; j++)
      wrong |= cells[0][i][j] != cells[1][i][j];
  return wrong;
}

__attribute__((optnone)) int check(void) {
  for (int copy = 0; copy < 2; copy++)
    for (int i = 0; i < 2 * Side; i++) {
      rows[copy][i] = cells[copy][i * 7 % (2 * Side)];
      for (int j = 0; j < Side; j++)
        cells[copy][i][j] = i * 300 + j;
    }
  if (goesWrong(2))
    return 1;
  for (int copy = 0; copy < 2; copy++)
    rows[copy][Side + 5] = rows[copy][3];
  return goesWrong(1) ? 2 : 0;
}
