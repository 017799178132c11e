//! Statics that start afresh in the child of a `fork`.

use std::ptr::null_mut;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

use crate::runtime::rok_fork_depth;

/// The parent's value counts threads that the child lacks, and one of them may have held its lock.
pub struct PerProcess<T>(AtomicPtr<(usize, T)>);

impl<T: Default + Sync> PerProcess<T> {
    pub const fn new() -> Self {
        Self(AtomicPtr::new(null_mut()))
    }

    pub fn get(&self) -> &'static T {
        loop {
            let current = self.0.load(Acquire);
            // SAFETY: it is null, or a value that is never freed.
            match unsafe { current.as_ref() } {
                Some((depth, value)) if *depth == rok_fork_depth() => return value,
                _ => {
                    let fresh = Box::into_raw(Box::new((rok_fork_depth(), T::default())));
                    _ = self.0.compare_exchange(current, fresh, AcqRel, Acquire);
                }
            }
        }
    }
}
