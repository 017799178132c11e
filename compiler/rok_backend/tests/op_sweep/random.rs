//! Seeded choices for the sweep.

use fastrand::Rng;

pub struct Random(Rng);

impl Random {
    /// Each name gets its own sequence, so sweeping one op repeats what the whole sweep did to it.
    pub fn new(seed: u64, name: &str) -> Self {
        let mix = |mut rng: Rng, byte| Rng::with_seed(rng.u64(..) ^ u64::from(byte));
        Self(name.bytes().fold(Rng::with_seed(seed), mix))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.usize(..limit)
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}
