// Slice checks become preconditions; a panic leaves the same partial results.
// REQUIRES: rustc
// RUN: %compare %s --edition=2021 --with=force --with=

use std::hint::black_box;
use std::panic::{catch_unwind, AssertUnwindSafe};

#[inline(never)]
fn product(n: usize, a: &[f64], b: &[f64], c: &mut [f64]) {
    // OPTIMIZED: register-tiled
    // FALLBACK: check
    for i in 0..n {
        for j in 0..n {
            for k in 0..n {
                c[i * n + j] += a[i * n + k] * b[k * n + j];
            }
        }
    }
}

fn main() {
    for (n, missing) in black_box([(0, 0), (1, 0), (17, 0), (250, 0), (250, 3)]) {
        let a: Vec<f64> = (0..n * n).map(|i| 1.0 / (i + 1) as f64).collect();
        let mut c = a.clone();
        let outcome = catch_unwind(AssertUnwindSafe(|| product(n, &a[missing..], &a, &mut c)));
        let message = outcome.err().map(|e| e.downcast_ref::<String>().cloned());
        let hash = c.iter().fold(0u64, |h, x| h.rotate_left(5) ^ x.to_bits());
        println!("{n} {message:?} {hash:x}");
    }
}
