; A value that is carried to the next iteration is loaded again, if it is still
; in memory.
; RUN: %opt -passes='print<polyloom-scops>' -polyloom-force -disable-output %s 2>&1 | FileCheck %s

; CHECK-LABEL: SCoP in 'reloaded': 2 loops, 1 statements
; CHECK: b[i][j] = a[i][j + 1] - a[i][j];
define void @reloaded(ptr %a, ptr %b) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %first = getelementptr inbounds [101 x i64], ptr %a, i64 %i, i64 0
  %start = load i64, ptr %first
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %before = phi i64 [ %start, %i.loop ], [ %here, %j.loop ]
  %right = add nsw i64 %j, 1
  %from = getelementptr inbounds [101 x i64], ptr %a, i64 %i, i64 %right
  %here = load i64, ptr %from
  %step = sub i64 %here, %before
  %to = getelementptr inbounds [100 x i64], ptr %b, i64 %i, i64 %j
  store i64 %step, ptr %to
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 100
  br i1 %j.more, label %j.loop, label %latch
latch:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 100
  br i1 %i.more, label %i.loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: SCoP in 'overwritten'
; CHECK: temporary before
; CHECK: b[i][j] = {{.*}} - before
define void @overwritten(ptr %a, ptr %b) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %first = getelementptr inbounds [101 x i64], ptr %a, i64 %i, i64 0
  %start = load i64, ptr %first
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %before = phi i64 [ %start, %i.loop ], [ %here, %j.loop ]
  %right = add nsw i64 %j, 1
  %from = getelementptr inbounds [101 x i64], ptr %a, i64 %i, i64 %right
  %here = load i64, ptr %from
  %step = sub i64 %here, %before
  %to = getelementptr inbounds [100 x i64], ptr %b, i64 %i, i64 %j
  store i64 %step, ptr %to
  store i64 0, ptr %from
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 100
  br i1 %j.more, label %j.loop, label %latch
latch:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 100
  br i1 %i.more, label %i.loop, label %exit
exit:
  ret void
}
