; A temporary moves into its cell unless a read would then get another value.
; RUN: %opt -passes='print<polyloom-scops>' -polyloom-force -disable-output %s 2>&1 | FileCheck %s

; CHECK-LABEL: SCoP in 'mapped'
; CHECK-NOT: temporary
; CHECK: S0(i): a[i] = 0;
; CHECK: S1(i, j): a[i] = a[i] + b[j][i];
define void @mapped(ptr %a, ptr %b) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %cell = getelementptr inbounds i64, ptr %a, i64 %i
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %sum = phi i64 [ 0, %i.loop ], [ %new, %j.loop ]
  %from = getelementptr inbounds [100 x i64], ptr %b, i64 %j, i64 %i
  %x = load i64, ptr %from
  %new = add i64 %sum, %x
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 100
  br i1 %j.more, label %j.loop, label %latch
latch:
  store i64 %new, ptr %cell
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 100
  br i1 %i.more, label %i.loop, label %exit
exit:
  ret void
}

; The inner loop reads what the cell held before.
; CHECK-LABEL: SCoP in 'read_inside'
; CHECK: temporary sum
define void @read_inside(ptr %a, ptr %b) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %cell = getelementptr inbounds i64, ptr %a, i64 %i
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %sum = phi i64 [ 0, %i.loop ], [ %new, %j.loop ]
  %from = getelementptr inbounds i64, ptr %a, i64 %j
  %x = load i64, ptr %from
  %new = add i64 %sum, %x
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 100
  br i1 %j.more, label %j.loop, label %latch
latch:
  store i64 %new, ptr %cell
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 100
  br i1 %i.more, label %i.loop, label %exit
exit:
  ret void
}

; So does a statement between the loop and the store.
; CHECK-LABEL: SCoP in 'read_after'
; CHECK: temporary sum
define void @read_after(ptr %a, ptr %b, ptr %c) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %cell = getelementptr inbounds i64, ptr %a, i64 %i
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %sum = phi i64 [ 0, %i.loop ], [ %new, %j.loop ]
  %from = getelementptr inbounds [100 x i64], ptr %b, i64 %j, i64 %i
  %x = load i64, ptr %from
  %new = add i64 %sum, %x
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 100
  br i1 %j.more, label %j.loop, label %latch
latch:
  %old = load i64, ptr %cell
  %copy = getelementptr inbounds i64, ptr %c, i64 %i
  store i64 %old, ptr %copy
  store i64 %new, ptr %cell
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 100
  br i1 %i.more, label %i.loop, label %exit
exit:
  ret void
}

; In one iteration, the store to a[7] comes between the sum and its use.
; CHECK-LABEL: SCoP in 'written_between'
; CHECK: temporary sum
define void @written_between(ptr %a, ptr %b) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %cell = getelementptr inbounds i64, ptr %a, i64 %i
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %sum = phi i64 [ 0, %i.loop ], [ %new, %j.loop ]
  %from = getelementptr inbounds [100 x i64], ptr %b, i64 %j, i64 %i
  %x = load i64, ptr %from
  %new = add i64 %sum, %x
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 100
  br i1 %j.more, label %j.loop, label %latch
latch:
  %other = getelementptr inbounds i64, ptr %a, i64 7
  store i64 1, ptr %other
  store i64 %new, ptr %cell
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 100
  br i1 %i.more, label %i.loop, label %exit
exit:
  ret void
}

; Half of the cells keep their old contents.
; CHECK-LABEL: SCoP in 'not_always_stored'
; CHECK: temporary sum
define void @not_always_stored(ptr %a, ptr %b) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %cell = getelementptr inbounds i64, ptr %a, i64 %i
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %sum = phi i64 [ 0, %i.loop ], [ %new, %j.loop ]
  %from = getelementptr inbounds [100 x i64], ptr %b, i64 %j, i64 %i
  %x = load i64, ptr %from
  %new = add i64 %sum, %x
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 100
  br i1 %j.more, label %j.loop, label %test
test:
  %low = icmp slt i64 %i, 50
  br i1 %low, label %keep, label %latch
keep:
  store i64 %new, ptr %cell
  br label %latch
latch:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 100
  br i1 %i.more, label %i.loop, label %exit
exit:
  ret void
}

; The cell always has the sum here, but JScop 1 files name the temporary.
; CHECK-LABEL: SCoP in 'stored_inside'
; CHECK: temporary sum
define void @stored_inside(ptr %a, ptr %b) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %cell = getelementptr inbounds i64, ptr %a, i64 %i
  %start = load i64, ptr %cell
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %sum = phi i64 [ %start, %i.loop ], [ %new, %j.loop ]
  %from = getelementptr inbounds i64, ptr %a, i64 %j
  %x = load i64, ptr %from
  %new = xor i64 %sum, %x
  store i64 %new, ptr %cell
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
