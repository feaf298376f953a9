// Transport along rows. The sign of the wind picks the cell that a face takes from.
#[path = "../harness.rs"]
mod harness;

use harness::{random, report};
use std::hint::black_box;
use std::time::Instant;

#[no_mangle]
#[inline(never)]
pub fn kernel(rows: usize, cols: usize, wind: &[f64], q: &[f64], flux: &mut [f64]) {
    for y in 0..rows {
        for x in 1..cols {
            let at = y * cols + x;
            let speed = wind[at] - 0.5;
            let donor = if speed > 0.0 { at - 1 } else { at };
            // SAFETY: both cells are in the row.
            let value = unsafe { *q.get_unchecked(donor) };
            flux[at] = speed * value / (1.0 + value * value);
        }
    }
}

fn main() {
    let (rows, cols) = black_box((100, 300));
    let (wind, q, mut flux) = (
        random(rows * cols, 1),
        random(rows * cols, 2),
        random(rows * cols, 3),
    );
    let start = Instant::now();
    for _ in 0..black_box(5000) {
        kernel(
            rows,
            cols,
            black_box(&wind),
            black_box(&q),
            black_box(&mut flux),
        );
    }
    report(start.elapsed().as_secs_f64(), &flux);
}
