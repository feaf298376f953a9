// Power iteration written with chunks, zip and sum.
#[path = "../harness.rs"]
mod harness;

use harness::{random, report};
use std::hint::black_box;
use std::time::Instant;

#[no_mangle]
#[inline(never)]
pub fn kernel(matrix: &[f64], x: &mut [f64], y: &mut [f64], iterations: usize) {
    for _ in 0..iterations {
        for (out, row) in y.iter_mut().zip(matrix.chunks_exact(x.len())) {
            *out = row.iter().zip(x.iter()).map(|(a, b)| a * b).sum();
        }
        let norm = y.iter().map(|v| v * v).sum::<f64>().sqrt();
        for (old, new) in x.iter_mut().zip(y.iter()) {
            *old = new / norm;
        }
    }
}

fn main() {
    let (n, iterations) = black_box((1000, 280));
    let (matrix, mut x, mut y) = (random(n * n, 1), random(n, 2), random(n, 3));
    let start = Instant::now();
    kernel(
        black_box(&matrix),
        black_box(&mut x),
        black_box(&mut y),
        iterations,
    );
    report(start.elapsed().as_secs_f64(), &x);
}
