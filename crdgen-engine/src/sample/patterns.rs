//! Varied strings that a pattern matches, from seeded choices.

use crdgen_core::server::regex::{Choices, Plain, Texts};
use fastrand::Rng;

const RANDOM_STRINGS: u64 = 16;
/// How far past its least count a repetition goes when it has no greatest, and when it has one.
const OPEN_REPEATS: u32 = 3;
const BOUNDED_REPEATS: u32 = 64;

/// Strings for a pattern in Go's syntax, a short one first. The caller checks each.
pub fn matching(pattern: &str) -> Vec<String> {
    let Some(maker) = Texts::of(pattern) else { return Vec::new() };
    let least = maker.make(&mut Plain { extra_repeats: 0 });
    let mut texts = vec![least.clone()];
    texts.extend((0..RANDOM_STRINGS).map(|seed| maker.make(&mut Random(Rng::with_seed(seed)))));
    texts.sort_by_key(String::len);
    // A pattern matches anywhere in a string, unless it is anchored.
    texts.extend([maker.make(&mut Most), format!("{least}?"), format!("?{least}")]);
    texts
}

/// Takes the most repeats, the last branch and the last character of each class.
struct Most;

impl Choices for Most {
    fn repeats(&mut self, least: u32, most: Option<u32>) -> u32 {
        most.map_or(least + OPEN_REPEATS, |most| most.min(least + BOUNDED_REPEATS))
    }

    fn position(&mut self, count: usize) -> usize {
        count - 1
    }
}

struct Random(Rng);

impl Choices for Random {
    fn repeats(&mut self, least: u32, most: Option<u32>) -> u32 {
        self.0.u32(least..=most.unwrap_or(u32::MAX).min(least + OPEN_REPEATS))
    }

    fn position(&mut self, count: usize) -> usize {
        self.0.usize(..count)
    }
}
