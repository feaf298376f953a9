; A nest with every kind of variant has one guard, in one function, and tries
; the variants in order. The guard is known by its bound on the parameter.
; DEFINE: %{opt} = %opt -S %s -o %t.ll -passes
; DEFINE: %{paths} = %python %S/Inputs/paths.py
; DEFINE: %{new} = %{paths} add.polyloom guard=1099511627776 \
; DEFINE:   gpu='call.*@add.polyloom.gpu' \
; DEFINE:   team='call.*@(GOMP_parallel|add.polyloom.worker)' serial=fadd
; DEFINE: %{check} = FileCheck %s --match-full-lines --check-prefix

; RUN: %{opt}='polyloom<parallel;target=gpu>'
; RUN: FileCheck %s --check-prefix=ONCE --input-file=%t.ll \
; RUN:   --implicit-check-not=1099511627776 \
; RUN:   --implicit-check-not='call {{.*}}@add.polyloom('
; ONCE: define void @add(
; ONCE: call {{.*}}@add.polyloom(
; ONCE: define internal {{.*}}@add.polyloom(
; ONCE: 1099511627776

; Each passes on to those after it, and none runs after a team has.
; RUN: %{new} < %t.ll | %{check}=SIZED
; SIZED:      entry -> guard
; SIZED-NEXT: guard -> gpu team serial return
; SIZED-NEXT: gpu -> team serial return
; SIZED-NEXT: team -> return
; SIZED-NEXT: serial -> return

; Small sizes make no call. The copy for short loops and the old loops come
; last, and exclude each other.
; RUN: %{paths} add call=@add.polyloom short='short.* = fadd' old='sum = fadd' \
; RUN:   < %t.ll | %{check}=CALLER
; CALLER:      entry -> call short old return
; CALLER-NEXT: call -> short old return
; CALLER-NEXT: short -> return
; CALLER-NEXT: old -> return

; Without tests of the sizes, no variant is passed over: the threads are counted
; after the GPU has failed, and before the serial variant runs.
; RUN: %{opt}='polyloom<force;parallel;target=gpu>'
; RUN: %{new} count='call.*@omp_in_parallel' < %t.ll | %{check}=FORCED
; FORCED:      entry -> guard
; FORCED-NEXT: guard -> gpu return
; FORCED-NEXT: gpu -> count return
; FORCED-NEXT: team -> return
; FORCED-NEXT: serial -> return
; FORCED-NEXT: count -> team serial return

; By default the only new variant is the serial one, and traps are looked for first.
; RUN: %{opt}='polyloom'
; RUN: %{new} < %t.ll | %{check}=SERIAL
; SERIAL:      entry -> guard return
; SERIAL-NEXT: guard -> serial return
; SERIAL-NEXT: gpu ->
; SERIAL-NEXT: team ->
; SERIAL-NEXT: serial -> return

target triple = "x86_64-unknown-linux-gnu"

define void @add(i64 %n, ptr %a, ptr %b) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %outer, label %exit
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
  %row = mul nsw i64 %j, %n
  %index = add nsw i64 %row, %i
  %from = getelementptr inbounds double, ptr %b, i64 %index
  %to = getelementptr inbounds double, ptr %a, i64 %index
  %x = load double, ptr %from
  %y = load double, ptr %to
  %sum = fadd double %x, %y
  store double %sum, ptr %to
  %j.next = add nuw nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, %n
  br i1 %j.more, label %inner, label %latch
latch:
  %i.next = add nuw nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %outer, label %exit
exit:
  ret void
}
