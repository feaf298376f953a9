; Arrays and statements keep their ids (#) as others come and go, while the
; names of statements (S) count them. New ones get ids that were never used.
; RUN: %opt -passes='print<polyloom-scops>' -polyloom-force -disable-output %s 2>&1 | FileCheck %s

; Statement 0 is dead.
; CHECK-LABEL: SCoP in 'removed'
; CHECK: #0 array a
; CHECK: #1 S0(j): a[j] = 2;
define void @removed(ptr %a, ptr %b) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.loop ]
  %cell = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 1, ptr %cell
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 100
  br i1 %i.more, label %i.loop, label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %again = getelementptr inbounds i64, ptr %a, i64 %j
  %other = getelementptr inbounds i64, ptr %b, i64 %j
  store i64 2, ptr %again
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 100
  br i1 %j.more, label %j.loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: SCoP in 'added'
; CHECK: #0 array a
; CHECK: #1 array row
; CHECK: #2 array b
; CHECK: #3 temporary row_private
; CHECK: #0 S0(i, j): row_private
; CHECK: #1 S1(i, k): b
; CHECK: #2 S2(i, e0): row[
define void @added(ptr %a, ptr %b, ptr %row) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %from = getelementptr inbounds [100 x i64], ptr %a, i64 %i, i64 %j
  %x = load i64, ptr %from
  %slot = getelementptr inbounds i64, ptr %row, i64 %j
  store i64 %x, ptr %slot
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 100
  br i1 %j.more, label %j.loop, label %k.loop
k.loop:
  %k = phi i64 [ 0, %j.loop ], [ %k.next, %k.loop ]
  %back = sub nsw i64 99, %k
  %held = getelementptr inbounds i64, ptr %row, i64 %back
  %y = load i64, ptr %held
  %to = getelementptr inbounds [100 x i64], ptr %b, i64 %i, i64 %k
  store i64 %y, ptr %to
  %k.next = add nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, 100
  br i1 %k.more, label %k.loop, label %latch
latch:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 100
  br i1 %i.more, label %i.loop, label %exit
exit:
  ret void
}

; The first part of a split statement keeps its id, and so does what follows.
; CHECK-LABEL: SCoP in 'split'
; CHECK: #0 S0(i, j): a[j] = a[j] + a[i];
; CHECK: #2 S1(i): a[i] = a[i] + a[i];
; CHECK: #3 S2(i, j): a[j] = a[j] + a[i];
; CHECK: #1 S3(i): b[i] = 1;
define void @split(ptr %a, ptr %b) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %cell = getelementptr inbounds i64, ptr %a, i64 %i
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %to = getelementptr inbounds i64, ptr %a, i64 %j
  %x = load i64, ptr %to
  %y = load i64, ptr %cell
  %new = add i64 %x, %y
  store i64 %new, ptr %to
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 100
  br i1 %j.more, label %j.loop, label %latch
latch:
  %mark = getelementptr inbounds i64, ptr %b, i64 %i
  store i64 1, ptr %mark
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 100
  br i1 %i.more, label %i.loop, label %exit
exit:
  ret void
}
