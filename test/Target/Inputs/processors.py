"""Prints a module with one nest for each processor of an architecture."""

import re
import subprocess
import sys

FUNCTION = """
define void @"{cpu}"(ptr noalias %a) "tune-cpu"="{cpu}" {{
entry:
  br label %row
row:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %cell
cell:
  %j = phi i64 [ 0, %row ], [ %j.next, %cell ]
  %at = getelementptr inbounds [500 x double], ptr %a, i64 %i, i64 %j
  %old = load double, ptr %at
  %new = fdiv double 1.0, %old
  store double %new, ptr %at
  %j.next = add nsw i64 %j, 1
  %more = icmp slt i64 %j.next, 500
  br i1 %more, label %cell, label %latch
latch:
  %i.next = add nsw i64 %i, 1
  %again = icmp slt i64 %i.next, 500
  br i1 %again, label %row, label %exit
exit:
  ret void
}}"""

triple = f"{sys.argv[1]}-unknown-linux-gnu"
listing = subprocess.run(["llc", f"-mtriple={triple}", "-mcpu=help"], text=True,
                         stdin=subprocess.DEVNULL, capture_output=True).stderr
print(f'target triple = "{triple}"')
for cpu in re.findall(r"Select the (\S+) processor", listing):
    print(FUNCTION.format(cpu=cpu))
