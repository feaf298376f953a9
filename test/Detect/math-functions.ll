; TargetLibraryInfo says which calls are to the C library. Calls that can set
; errno to only one value may run in any order.
; REQUIRES: llvm-21
; RUN: %opt -passes='print<polyloom-deps>' -polyloom-force -disable-output %s 2>&1 | FileCheck %s

target triple = "x86_64-unknown-linux-gnu"

declare double @sqrt(double) nounwind willreturn memory(errnomem: write)
declare double @exp(double) nounwind willreturn memory(errnomem: write)

; CHECK-LABEL: SCoP in 'one_error'
; CHECK-NOT: errno
; CHECK: loop i: parallel
define void @one_error(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %cell = getelementptr inbounds double, ptr %a, i64 %i
  %x = load double, ptr %cell
  %y = call double @sqrt(double %x)
  %z = call double @sqrt(double %y)
  store double %z, ptr %cell
  %i.next = add nsw i64 %i, 1
  %more = icmp slt i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: SCoP in 'two_errors'
; CHECK: output on errno
; CHECK: loop i: serial
define void @two_errors(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %cell = getelementptr inbounds double, ptr %a, i64 %i
  %x = load double, ptr %cell
  %y = call double @sqrt(double %x)
  %z = call double @exp(double %y)
  store double %z, ptr %cell
  %i.next = add nsw i64 %i, 1
  %more = icmp slt i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: SCoP in 'own_function'
; CHECK: output on errno
; CHECK: loop i: serial
define void @own_function(ptr %a, i64 %n) "no-builtin-sqrt" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %cell = getelementptr inbounds double, ptr %a, i64 %i
  %x = load double, ptr %cell
  %y = call double @sqrt(double %x)
  %z = call double @sqrt(double %y)
  store double %z, ptr %cell
  %i.next = add nsw i64 %i, 1
  %more = icmp slt i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
