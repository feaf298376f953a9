; No C type is stored with bits to spare.
; RUN: %opt -passes='print<polyloom-detect>' -disable-output %s 2>&1 | FileCheck %s
; CHECK: Refused in 'bits' at bits.c:4: UnsupportedType: it accesses memory as 'i3'

define void @bits(ptr %a) !dbg !3 {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
  %cell = getelementptr [100 x i8], ptr %a, i64 %j, i64 %i
  store i3 1, ptr %cell, !dbg !4
  %j.next = add i64 %j, 1
  %j.done = icmp eq i64 %j.next, 100
  br i1 %j.done, label %latch, label %inner
latch:
  %i.next = add i64 %i, 1
  %i.done = icmp eq i64 %i.next, 100
  br i1 %i.done, label %exit, label %outer
exit:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "bits.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "bits", file: !1, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 4, scope: !3)
!5 = !DISubroutineType(types: !{})
