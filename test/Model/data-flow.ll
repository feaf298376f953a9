; A store stays for those instances whose value reaches a read or the caller.
; RUN: %opt -passes='print<polyloom-scops>' -polyloom-force -disable-output %s 2>&1 | FileCheck %s

; CHECK-LABEL: SCoP in 'replaced': 2 loops, 1 statements
; CHECK: a[j] = 2;
define void @replaced(ptr %a, ptr %b) {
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

; CHECK-LABEL: SCoP in 'reaches_caller'
; CHECK: a[i] = 1;
; CHECK-NEXT: where {{.*}}i <= 39
define void @reaches_caller(ptr %a, ptr %b) {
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
  %j = phi i64 [ 40, %i.loop ], [ %j.next, %j.loop ]
  %again = getelementptr inbounds i64, ptr %a, i64 %j
  %other = getelementptr inbounds i64, ptr %b, i64 %j
  store i64 2, ptr %again
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 100
  br i1 %j.more, label %j.loop, label %exit
exit:
  ret void
}

; The second loop reads a[99] before it gets there.
; CHECK-LABEL: SCoP in 'reaches_read'
; CHECK: a[i] = 1;
; CHECK-NEXT: where {{i == 99|99 == i}}
define void @reaches_read(ptr %a, ptr %b) {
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
  %end = getelementptr inbounds i64, ptr %a, i64 99
  %x = load i64, ptr %end
  store i64 %x, ptr %other
  store i64 2, ptr %again
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 100
  br i1 %j.more, label %j.loop, label %exit
exit:
  ret void
}

; A may-write replaces nothing.
; CHECK-LABEL: SCoP in 'may_write'
; CHECK: a[i] = 1;
; CHECK-NEXT: where {{.*}}i <= 99
; CHECK: if ({{.*}}) a[j] = 2;
define void @may_write(ptr %a, ptr %b) {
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
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %latch ]
  %other = getelementptr inbounds i64, ptr %b, i64 %j
  %x = load i64, ptr %other
  %set = icmp ne i64 %x, 0
  br i1 %set, label %write, label %latch
write:
  %again = getelementptr inbounds i64, ptr %a, i64 %j
  store i64 2, ptr %again
  br label %latch
latch:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 100
  br i1 %j.more, label %j.loop, label %exit
exit:
  ret void
}

; A temporary is born inside. It is dead afterwards unless it is a result.
; CHECK-LABEL: SCoP in 'result'
; CHECK: temporary sum, private to 0 loops{{$}}
; CHECK: temporary out0, private to 0 loops, live-out
define i64 @result(ptr %a, ptr %b) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.loop ]
  %sum = phi i64 [ 0, %entry ], [ %new, %i.loop ]
  %from = getelementptr inbounds i64, ptr %b, i64 %i
  %x = load i64, ptr %from
  %new = add i64 %sum, %x
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 100
  br i1 %i.more, label %i.loop, label %exit
exit:
  ret i64 %new
}
