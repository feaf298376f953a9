// Cheapest order of a matrix chain: an interval recurrence on Vec<Vec<u64>>.
#[path = "../harness.rs"]
mod harness;

use harness::{random, report};
use std::hint::black_box;
use std::time::Instant;

#[no_mangle]
#[inline(never)]
pub fn kernel(dims: &[u64], cost: &mut [Vec<u64>]) {
    let n = dims.len() - 1;
    for len in 2..=n {
        for i in 0..=n - len {
            let j = i + len - 1;
            let mut best = u64::MAX;
            for k in i..j {
                best = best.min(cost[i][k] + cost[k + 1][j] + dims[i] * dims[k + 1] * dims[j + 1]);
            }
            cost[i][j] = best;
        }
    }
}

fn main() {
    let n = black_box(950);
    let dims: Vec<u64> = random(n + 1, 1)
        .iter()
        .map(|x| 2 + (x * 100.0) as u64)
        .collect();
    let mut cost = vec![vec![0; n]; n];
    let start = Instant::now();
    kernel(black_box(&dims), black_box(&mut cost));
    let seconds = start.elapsed().as_secs_f64();
    let out: Vec<f64> = cost.iter().flatten().map(|&c| c as f64).collect();
    report(seconds, &out);
}
