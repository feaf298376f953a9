/// ```
/// let n = std::hint::black_box(100);
/// let mut a = vec![1.0; n * n];
/// kernel::flip(n, &mut a, &vec![6.0; n * n]);
/// assert!(a.iter().all(|&x| x == 3.0));
/// ```
#[inline(never)]
pub fn flip(n: usize, a: &mut [f64], b: &[f64]) {
    for i in 0..n {
        for j in 0..n {
            a[j * n + i] += b[j * n + i] / 3.0;
        }
    }
}
