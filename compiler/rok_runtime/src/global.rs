//! Mutable statics for a program that has one thread.

use core::cell::Cell;

#[repr(transparent)]
pub struct Global<T>(Cell<T>);

// SAFETY: compiled programs have one thread.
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
