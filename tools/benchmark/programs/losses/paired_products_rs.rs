// The two projections of a gated feed-forward layer: two matrix-vector products on one input.
#[path = "../harness.rs"]
mod harness;

use harness::{random, report};
use std::hint::black_box;
use std::time::Instant;

fn project(out: &mut [f32], m: &[f32], v: &[f32], rows: usize, cols: usize) {
    for r in 0..rows {
        let mut s = 0.0;
        for c in 0..cols {
            s += m[r * cols + c] * v[c];
        }
        out[r] = s;
    }
}

#[no_mangle]
#[inline(never)]
pub fn kernel(gate: &[f32], up: &[f32], v: &[f32], g: &mut [f32], u: &mut [f32], rows: usize, cols: usize) {
    project(g, gate, v, rows, cols);
    project(u, up, v, rows, cols);
}

fn main() {
    let (rows, cols, repeats) = black_box((24000, 288, 40));
    let floats = |len, seed| -> Vec<f32> { random(len, seed).iter().map(|&x| x as f32).collect() };
    let (gate, up, v) = (floats(rows * cols, 1), floats(rows * cols, 2), floats(cols, 3));
    let (mut g, mut u) = (floats(rows, 4), floats(rows, 5));
    let start = Instant::now();
    for _ in 0..repeats {
        kernel(black_box(&gate), black_box(&up), black_box(&v), black_box(&mut g), black_box(&mut u), rows, cols);
    }
    let seconds = start.elapsed().as_secs_f64();
    report(seconds, &g.iter().chain(&u).map(|&x| f64::from(x)).collect::<Vec<_>>());
}
