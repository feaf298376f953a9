// A new version is an ordinary function, whatever calls its parent. In a handler
// it uses neither the heap nor vectors.
// DEFINE: %{build} = %cc -O2 -mllvm -polyloom-force -S %s -o - -w
// RUN: %{build} --target=riscv32-none-elf -DENTRY=interrupt | FileCheck %s -DRETURN=mret
// RUN: %{build} --target=armv7a-none-eabi -mfpu=neon -mfloat-abi=softfp -DENTRY=interrupt | FileCheck %s -DRETURN='pc, lr'
// RUN: %{build} --target=aarch64-linux-gnu -fpatchable-function-entry=2 -DENTRY=used | FileCheck %s --check-prefix=PATCH
// RUN: %{build} --target=thumbv8m.main-none-eabi -mcmse -DENTRY=cmse_nonsecure_entry | FileCheck %s -DRETURN=bxns
// RUN: %{build} --target=x86_64-linux-gnu -mgeneral-regs-only -DENTRY=interrupt -DFRAME='void *frame' | FileCheck %s -DRETURN=iretq

// CHECK: {{^}}on_block:
// CHECK: on_block.polyloom
// CHECK: [[RETURN]]
// CHECK: {{^}}on_block.polyloom:
// CHECK-NOT: [[RETURN]]
// CHECK-NOT: {{malloc|vld1|__acle_se_on_block.polyloom}}

// PATCH: {{^}}on_block.polyloom:
// PATCH-NOT: __patchable_function_entries

#ifndef ENTRY
#define ENTRY used
#endif
#ifndef FRAME
#define FRAME void
#endif

enum { Side = 96 };
int taps[Side][Side], samples[Side][Side], filtered[Side][Side];

__attribute__((ENTRY)) void on_block(FRAME) {
  for (int i = 0; i < Side; i++)
    for (int j = 0; j < Side; j++)
      for (int k = 0; k < Side; k++)
        filtered[i][j] += taps[i][k] * samples[k][j];
}
