//! Mutable statics that only one thread uses, or that do not change once there are more.

use core::cell::Cell;

#[repr(transparent)]
pub struct Global<T>(Cell<T>);

// SAFETY: each is set before other threads can read it, or under a lock.
unsafe impl<T> Sync for Global<T> {}

impl<T: Copy> Global<T> {
    pub const fn new(value: T) -> Self {
        Self(Cell::new(value))
    }

    pub fn get(&self) -> T {
        self.0.get()
    }

    pub fn set(&self, value: T) {
        self.0.set(value);
    }
}
