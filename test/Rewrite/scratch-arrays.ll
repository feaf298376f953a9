; An array gets a copy for each outer iteration if none reads an earlier value.
; RUN: %opt -passes='print<polyloom-scops>' -polyloom-force -disable-output %s 2>&1 | FileCheck %s

; CHECK-LABEL: SCoP in 'filled'
; CHECK: temporary row_private
; CHECK: row[e0] = row_private
; CHECK-NEXT: where {{.*}}{{i == 99|99 == i}}
define void @filled(ptr %a, ptr %b, ptr %row) {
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

; CHECK-LABEL: SCoP in 'one_cell_exposed'
; CHECK-NOT: row_private
define void @one_cell_exposed(ptr %a, ptr %b, ptr %row) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 1, %i.loop ], [ %j.next, %j.loop ]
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
