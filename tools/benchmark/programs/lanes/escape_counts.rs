// The Mandelbrot set: each pixel iterates until it escapes, or up to a limit.
#[allow(dead_code)]
#[path = "../harness.rs"]
mod harness;

use harness::report;
use std::hint::black_box;
use std::time::Instant;

#[no_mangle]
#[inline(never)]
pub fn kernel(width: usize, height: usize, limit: u32, pitch: f64, counts: &mut [f64]) {
    for y in 0..height {
        for x in 0..width {
            let (re, im) = (x as f64 * pitch - 2.0, y as f64 * pitch - 1.2);
            let (mut a, mut b, mut count) = (0.0, 0.0, 0);
            while count < limit && a * a + b * b <= 4.0 {
                (a, b) = (a * a - b * b + re, 2.0 * a * b + im);
                count += 1;
            }
            counts[y * width + x] = count as f64;
        }
    }
}

fn main() {
    let (width, height) = black_box((900, 800));
    let mut counts = vec![1.0; width * height];
    let start = Instant::now();
    for _ in 0..black_box(3) {
        kernel(width, height, black_box(200), 0.003, black_box(&mut counts));
    }
    report(start.elapsed().as_secs_f64(), &counts);
}
