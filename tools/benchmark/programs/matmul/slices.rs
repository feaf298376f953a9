// Matmul on bounds-checked slices.
#[path = "../harness.rs"]
mod harness;

use harness::{random, report};
use std::hint::black_box;
use std::time::Instant;

#[no_mangle]
#[inline(never)]
pub fn kernel(n: usize, a: &[f64], b: &[f64], c: &mut [f64]) {
    for i in 0..n {
        for j in 0..n {
            let mut sum = 0.0;
            for k in 0..n {
                sum += a[i * n + k] * b[k * n + j];
            }
            c[i * n + j] = sum;
        }
    }
}

fn main() {
    let n = black_box(850);
    let (a, b, mut c) = (random(n * n, 1), random(n * n, 2), random(n * n, 3));
    let start = Instant::now();
    kernel(n, black_box(&a), black_box(&b), black_box(&mut c));
    report(start.elapsed().as_secs_f64(), &c);
}
