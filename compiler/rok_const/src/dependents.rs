//! Limits chains of constants that need one another. A generic one can need other instances of itself without end.

use std::cell::Cell;

use rok_types::Instance;

pub const MAX_DEPTH: u32 = 4096;
pub const MAX_INSTANCES: u32 = 20_000;

thread_local! {
    static DEPTH: Cell<u32> = const { Cell::new(0) };
    /// How many generic constants the outermost has led to.
    static INSTANCES: Cell<u32> = const { Cell::new(0) };
}

/// Lives while one constant waits for another.
pub struct Dependent;

impl Dependent {
    /// Gives `None` once a limit is exceeded.
    pub fn enter(needed: Instance) -> Option<Dependent> {
        let earlier = if DEPTH.get() == 0 { 0 } else { INSTANCES.get() };
        INSTANCES.set(earlier.saturating_add(u32::from(!needed.args.is_empty())));
        (DEPTH.get() < MAX_DEPTH && INSTANCES.get() <= MAX_INSTANCES).then(|| {
            DEPTH.set(DEPTH.get() + 1);
            Dependent
        })
    }
}

impl Drop for Dependent {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
    }
}
