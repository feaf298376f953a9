// Inputs and the time/hash report shared by the Rust programs.

pub fn random(len: usize, mut seed: u32) -> Vec<f64> {
    (0..len)
        .map(|_| {
            seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
            f64::from((seed >> 8) + 1) / 16777259.0
        })
        .collect()
}

pub fn report(seconds: f64, out: &[f64]) {
    let mut hash: u64 = 0xcbf29ce484222325;
    for byte in out.iter().flat_map(|x| x.to_ne_bytes()) {
        hash = (hash ^ u64::from(byte)).wrapping_mul(0x100000001b3);
    }
    println!("time {seconds:.6}\nhash {hash:016x}");
}
