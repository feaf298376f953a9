// A vector that lives for one iteration.
// REQUIRES: llvm-20
// REQUIRES: rustc
// RUN: %compare %s

#[inline(never)]
fn product(n: usize, a: &[f32], b: &[f32], c: &mut [f32]) {
    // OPTIMIZED
    for i in 0..n {
        let mut row = vec![0f32; n];
        for k in 0..n {
            for j in 0..n {
                row[j] += a[i * n + k] * b[k * n + j];
            }
        }
        c[i * n..(i + 1) * n].copy_from_slice(&row);
    }
}

fn main() {
    for n in (0..40).step_by(3).map(std::hint::black_box) {
        let a: Vec<f32> = (0..n * n).map(|i| 1.0 / (i + 1) as f32).collect();
        let mut c = vec![0f32; n * n];
        product(n, &a, &a, &mut c);
        println!("{c:?}");
    }
}
