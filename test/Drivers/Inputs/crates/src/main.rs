fn main() {
    let n = std::hint::black_box(1000);
    let b: Vec<f64> = (0..n * n).map(|i| (i % 97) as f64).collect();
    let mut a = b.clone();
    kernel::flip(n, &mut a, &b);
    println!("{}", a.iter().fold(0.0, |sum, x| x - sum * 0.999));
}
