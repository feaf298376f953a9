// The guard checks the entries of a table against the lengths of slices. If one
// is too large, the old loops run, and panic where they would have.
// REQUIRES: rustc
// RUN: %compare %s --edition=2021

use std::hint::black_box;
use std::panic::{catch_unwind, set_hook, AssertUnwindSafe};

#[inline(never)]
fn gather(n: usize, rows: &[usize], from: &[f32], to: &mut [f32]) {
    // OPTIMIZED
    // FALLBACK: a check in the nest may fail
    for f in 0..n {
        for e in 0..rows.len() {
            to[e * n + f] += from[rows[e] * n + f];
        }
    }
}

fn main() {
    set_hook(Box::new(|_| {}));
    let n = black_box(19);
    let from: Vec<f32> = (0..7 * n).map(|i| 1.0 / (i + 1) as f32).collect();
    for last in 5..9 {
        let rows = black_box(vec![3, 0, 6, last, 3]);
        let mut to = vec![0.5; rows.len() * n];
        let ended = catch_unwind(AssertUnwindSafe(|| gather(n, &rows, &from, &mut to)));
        println!("{} {:?}", ended.is_ok(), to);
    }
}
