//! Bounds the bodies that are inferred within each other. A function that calls itself with ever larger untyped
//! arguments would make them endless, and one with two such calls would double them at each level.
//!
//! These counters measure the thread's stack of queries, which salsa does not show. As arguments of the queries
//! they would hide its cycles and defeat its cache. A query that passes a limit is never reused after an edit.

use std::cell::Cell;

use crate::Db;

const MAX_DEPTH: u32 = 1024;
const MAX_INSTANCES: u32 = 20_000;

thread_local! {
    static DEPTH: Cell<u32> = const { Cell::new(0) };
    /// How many instances one call in the outermost body has led to.
    static INSTANCES: Cell<u32> = const { Cell::new(0) };
    /// The limit that this call has passed, after which no more of its instances are checked.
    static PASSED: Cell<Option<u32>> = const { Cell::new(None) };
}

/// Lives while one body is checked.
pub(super) struct Nesting;

impl Nesting {
    /// Fails with the limit that is passed.
    pub fn enter(db: &dyn Db, is_instance: bool) -> Result<Nesting, u32> {
        if DEPTH.get() <= 1 {
            INSTANCES.set(0);
            PASSED.set(None);
        }
        INSTANCES.set(INSTANCES.get() + u32::from(is_instance));
        let is_too_deep = DEPTH.get() == MAX_DEPTH;
        let is_too_many = INSTANCES.get() > MAX_INSTANCES;
        PASSED
            .set(PASSED.get().or(is_too_deep.then_some(MAX_DEPTH)).or(is_too_many.then_some(MAX_INSTANCES)));
        if let Some(limit) = PASSED.get().filter(|_| is_instance || is_too_deep) {
            db.report_untracked_read();
            return Err(limit);
        }
        DEPTH.set(DEPTH.get() + 1);
        Ok(Nesting)
    }
}

impl Drop for Nesting {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
    }
}
