// Sum of absolute differences against a patch, on structs that own a Vec.
#[path = "../harness.rs"]
mod harness;

use harness::{random, report};
use std::hint::black_box;
use std::time::Instant;

pub struct Image {
    width: usize,
    height: usize,
    pixels: Vec<f64>,
}

impl Image {
    fn noise(width: usize, height: usize, seed: u32) -> Self {
        Image {
            width,
            height,
            pixels: random(width * height, seed),
        }
    }

    fn get(&self, x: usize, y: usize) -> f64 {
        self.pixels[y * self.width + x]
    }
}

#[no_mangle]
#[inline(never)]
pub fn kernel(image: &Image, patch: &Image, scores: &mut [f64]) {
    let columns = image.width - patch.width + 1;
    for y in 0..=image.height - patch.height {
        for x in 0..columns {
            let mut sum = 0.0;
            for v in 0..patch.height {
                for u in 0..patch.width {
                    sum += (image.get(x + u, y + v) - patch.get(u, v)).abs();
                }
            }
            scores[y * columns + x] = sum;
        }
    }
}

fn main() {
    let (width, height, side) = black_box((900, 700, 21));
    let (image, patch) = (Image::noise(width, height, 1), Image::noise(side, side, 2));
    let mut scores = random((width - side + 1) * (height - side + 1), 3);
    let start = Instant::now();
    kernel(black_box(&image), black_box(&patch), black_box(&mut scores));
    report(start.elapsed().as_secs_f64(), &scores);
}
