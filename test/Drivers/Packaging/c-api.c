// UNSUPPORTED: conda
// REQUIRES: llvm-22
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %ir %S/../Inputs/project/flip.c > flip.ll
// RUN: llvm-config --cflags --ldflags --libs > llvm.rsp
// RUN: clang %s -I%prefix/include -L%prefix/lib -lPolyloomC @llvm.rsp -o api
// RUN: echo '{}' > flip___loop0---loop1.jscop
// RUN: env LD_LIBRARY_PATH=%prefix/lib POLYLOOM_OPTIONS=unheard ./api | FileCheck %s

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <polyloom-c/Polyloom.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static LLVMModuleRef load(void) {
  LLVMMemoryBufferRef text;
  LLVMModuleRef module;
  char *problem;
  if (LLVMCreateMemoryBufferWithContentsOfFile("flip.ll", &text, &problem) ||
      LLVMParseIRInContext2(LLVMContextCreate(), text, &module, &problem))
    abort();
  return module;
}

static void print(const PolyloomRemark *r, void *prefix) {
  if (r->Kind != PolyloomRemarkAnalysis)
    printf("%s%d %s %s %s:%u:%u %s\n", (const char *)prefix, r->Kind, r->Name,
           r->Function, r->File, r->Line, r->Column, r->Message);
}

static void optimize(LLVMModuleRef module, LLVMTargetMachineRef machine,
                     const char *options) {
  LLVMErrorRef error =
      PolyloomOptimizeModule(module, machine, options, print, "remark ");
  printf("result: %s\n", error ? LLVMGetErrorMessage(error) : "success");
}

static void ownHandler(LLVMDiagnosticInfoRef info, void *data) {
  (void)info, (void)data;
}

// Returns the new version, if there is one.
static void *work(void *options) {
  LLVMModuleRef module = load();
  if (PolyloomOptimizeModule(module, NULL, options, NULL, NULL))
    abort();
  return LLVMGetNamedFunction(module, "flip.polyloom");
}

int main(void) {
  // CHECK: version 0.
  printf("version %s\n", PolyloomGetVersion());

  // Options last for one call.
  // CHECK-NEXT: remark 1 Inactive flip {{.*}}flip.c:2:3 loop nest not optimized
  // CHECK-NEXT: result: success
  optimize(load(), NULL, "skip-func=flip");
  // CHECK-NEXT: remark 0 Optimized flip {{.*}}flip.c:2:3 optimized loop nest
  // CHECK-NEXT: result: success
  LLVMTargetMachineRef host;
  if (PolyloomCreateHostTargetMachine(&host))
    abort();
  optimize(load(), host, NULL);

  // CHECK-NEXT: result: unknown option -polyloom-tilling
  optimize(load(), host, "tilling");
  // CHECK-NEXT: result: the module is null
  optimize(NULL, host, "");
  // CHECK-NEXT: result: the module is for riscv32, but the target machine for
  LLVMModuleRef module = load();
  LLVMSetTarget(module, "riscv32");
  optimize(module, host, "");
  // CHECK-NEXT: result: the module is invalid: {{.*}}does not have terminator
  module = load();
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMAppendBasicBlockInContext(context, LLVMGetFirstFunction(module), "open");
  optimize(module, host, "");

  // An error in the pass is a value too, and the caller keeps its handler.
  // CHECK: result: polyloom: ./flip___loop0---loop1.jscop: statements: it is
  // CHECK-NEXT: valid 1, handler 1
  module = load();
  context = LLVMGetModuleContext(module);
  LLVMContextSetDiagnosticHandler(context, ownHandler, NULL);
  optimize(module, host, "import");
  printf("valid %d, handler %d\n",
         !LLVMVerifyModule(module, LLVMReturnStatusAction, NULL),
         LLVMContextGetDiagnosticHandler(context) == ownHandler);

  // CHECK-NEXT: threads: 1 0 1 0
  pthread_t threads[4];
  for (int i = 0; i < 4; i++)
    pthread_create(&threads[i], NULL, work, i % 2 ? "enable=false" : "force");
  printf("threads:");
  for (int i = 0; i < 4; i++) {
    void *version;
    pthread_join(threads[i], &version);
    printf(" %d", version != NULL);
  }
  puts("");
}
