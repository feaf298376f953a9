; The runtime leaves the module's flags alone, and takes no name of the user's
; for one of its own. Without a system, and in another address space, the nest
; stays.
; RUN: %opt -passes='polyloom<force;verify;profile>' -S %s \
; RUN:   | FileCheck %s --implicit-check-not='call {{.*}}@{{allocate|least}}' \
; RUN:     --implicit-check-not='{{wasm|bulk-memory|llvm.ident|target-cpu}}'
; CHECK: target triple = "powerpc64-unknown-linux-gnu"
; CHECK: @release = global i32 5
; CHECK: define i32 @allocate()
; CHECK: declare void @least()
; CHECK: declare i64 @malloc(i32)
; CHECK: define internal {{.*}}@rows.polyloom(
; CHECK: call ptr @malloc(i64
; CHECK: !llvm.module.flags = !{[[FLAG:![0-9]+]]}
; CHECK: [[FLAG]] = !{i32 1, !"wchar_size", i32 2}

; DEFINE: %{stays} = %opt -passes='polyloom<force>' -S -o %t.ll \
; DEFINE:   -pass-remarks-missed=polyloom
; RUN: %{stays} -mtriple=x86_64-unknown-none %s 2>&1 | FileCheck %s --check-prefix=HEAP
; RUN: not grep '@.*polyloom\|declare extern_weak' %t.ll
; HEAP: needs the C library's heap
; RUN: sed 's/ptr %%cell/ptr addrspace(1) %%cell/; s/ptr %%row/ptr addrspace(1) %%row/; s/load ptr/& addrspace(1)/' %s \
; RUN:   | %{stays} 2>&1 | FileCheck %s --check-prefix=SPACE
; RUN: not grep '@.*polyloom\|declare extern_weak' %t.ll
; SPACE: another address space

source_filename = "module"
target triple = "powerpc64-unknown-linux-gnu"

@release = global i32 5

define i32 @allocate() {
  ret i32 1
}

declare void @least()
declare i64 @malloc(i32)

define void @rows(ptr noalias %table) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
  %slot = getelementptr inbounds ptr, ptr %table, i64 %j
  %row = load ptr, ptr %slot
  %cell = getelementptr inbounds i32, ptr %row, i64 %i
  %old = load i32, ptr %cell
  %new = add i32 %old, 1
  store i32 %new, ptr %cell
  %j.next = add nuw nsw i64 %j, 1
  %j.more = icmp ult i64 %j.next, 500
  br i1 %j.more, label %inner, label %latch
latch:
  %i.next = add nuw nsw i64 %i, 1
  %i.more = icmp ult i64 %i.next, 500
  br i1 %i.more, label %outer, label %done
done:
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"wchar_size", i32 2}
