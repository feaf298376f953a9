; A refusal, a limit and a bug each have their own remark, and leave the nest as
; it was. Only a bug aborts, and only where POLYLOOM_ABORT_ON_BUG is set.
; DEFINE: %{run} = %opt -S -pass-remarks-output=%t.yaml %s -o %t.ll
; DEFINE: %{remarks} = FileCheck %s --input-file=%t.yaml --check-prefixes
; RUN: opt -S %s -o %t.plain

; RUN: %{run} -passes='polyloom<force>'
; RUN: %{remarks}=REFUSAL,FINE
; RUN: not diff %t.plain %t.ll

; RUN: %{run} -passes='polyloom<force;budget=1000>'
; RUN: %{remarks}=REFUSAL,LIMIT
; RUN: diff %t.plain %t.ll

; RUN: env -u POLYLOOM_ABORT_ON_BUG %{run} -passes='polyloom<force;unsafe-skip-check=model>'
; RUN: %{remarks}=REFUSAL,BUG
; RUN: diff %t.plain %t.ll

; RUN: not --crash %{run} -passes='polyloom<force;unsafe-skip-check=model>' 2>&1 \
; RUN:   | FileCheck %s --check-prefix=ABORT

; REFUSAL: Name: {{.*}}Call
; FINE: !Passed
; LIMIT: Name: Limit
; LIMIT: needs more than 1000 operations; raise -polyloom-budget
; BUG: Name: InternalError
; BUG: internal error: its model is inconsistent
; ABORT: LLVM ERROR: Polyloom met an internal error: its model is inconsistent

target triple = "x86_64-unknown-linux-gnu"

declare void @unknown()

define void @calls(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  call void @unknown()
  %i.next = add nsw i64 %i, 1
  %more = icmp slt i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @columns(ptr %a, i64 %n) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
  %cell = getelementptr inbounds [1000 x i64], ptr %a, i64 %j, i64 %i
  store i64 %j, ptr %cell
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, %n
  br i1 %j.more, label %inner, label %latch
latch:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 1000
  br i1 %i.more, label %outer, label %exit
exit:
  ret void
}
