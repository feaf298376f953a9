// Stages from Rust's allocator.
// REQUIRES: llvm-20
// REQUIRES: rustc
// RUN: %compare %s

use std::hint::black_box;

#[inline(never)]
fn sharpen(h: usize, w: usize, input: &[f32], out: &mut [f32]) {
    // OPTIMIZED: inlined
    let mut slope = vec![0.0f32; h * w];
    for y in 0..h {
        for x in 1..w - 1 {
            slope[y * w + x] = input[y * w + x + 1] - input[y * w + x - 1];
        }
    }
    for y in 1..h - 1 {
        for x in 0..w {
            out[y * w + x] = slope[(y - 1) * w + x] / 3.0 + slope[(y + 1) * w + x];
        }
    }
}

fn main() {
    for h in 1..9 {
        for w in [1, 2, 3, 9, 40] {
            let input: Vec<f32> = (0..h * w).map(|i| (i * 7 % 11) as f32 / 3.0).collect();
            let mut out = vec![1.0; h * w];
            sharpen(black_box(h), black_box(w), &input, &mut out);
            println!("{out:?}");
        }
    }
}
