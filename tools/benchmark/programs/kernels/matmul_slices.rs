// Naive f64 matmul on bounds-checked slices with a scalar accumulator.
#[path = "../harness.rs"]
mod harness;

use harness::{random, report};
use std::hint::black_box;
use std::time::Instant;

#[no_mangle]
#[inline(never)]
pub fn kernel(a: &[f64], b: &[f64], c: &mut [f64], m: usize, n: usize, p: usize) {
    for i in 0..m {
        for j in 0..n {
            let mut s = 0.0;
            for k in 0..p {
                s += a[i * p + k] * b[k * n + j];
            }
            c[i * n + j] = s;
        }
    }
}

fn main() {
    let (m, n, p) = black_box((800, 900, 850));
    let (a, b, mut c) = (random(m * p, 1), random(p * n, 2), random(m * n, 3));
    let start = Instant::now();
    kernel(black_box(&a), black_box(&b), black_box(&mut c), m, n, p);
    report(start.elapsed().as_secs_f64(), &c);
}
