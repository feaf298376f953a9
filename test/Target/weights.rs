// rustc's LLVM lays out its scheduling models in another way than Debian's, and
// must give the same weights.
// REQUIRES: rustc
// RUN: env POLYLOOM_OPTIONS=trace RUSTC_BOOTSTRAP=1 rustc -Zllvm-plugins=%plugin \
// RUN:   -Copt-level=3 -Ctarget-cpu=znver3 --crate-type=lib --emit=asm %s -o %t.s 2>&1 \
// RUN:   | FileCheck %s

// CHECK: "old loops",{{.*}}"DoubleDivide":[{{[^,]+}},5],{{.*}}"Load":[{{[^,]+}},0.5]

#[no_mangle]
pub fn divide(n: usize, a: &mut [f64], b: &[f64]) {
    for i in 0..n {
        for j in 0..n {
            a[i * n + j] /= b[j];
        }
    }
}
