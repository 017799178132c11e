//! Bounds the queries that run within each other: inferred results, and constants that need other constants.
//!
//! A program has only so many definitions, so a chain of them needs no limit, just more stack. Its instances can be
//! endless, as when a function calls itself with ever larger arguments, and can double at each level. Only they
//! are counted, from zero within each definition that has no arguments.
//!
//! The counts measure the thread's stack of queries, which salsa does not show. As arguments of the queries they
//! would hide its cycles and defeat its cache. A query that passes a limit is never reused after an edit.

use std::cell::Cell;

use crate::Db;

pub const MAX_INSTANCES: u32 = 20_000;

/// More than one body needs, and how much to add when less is left.
const STACK_MARGIN: usize = 32 << 20;
const STACK_STEP: usize = 128 << 20;

#[derive(Clone, Copy, Default)]
struct Counts {
    depth: u32,
    /// How many the outermost instance has led to.
    instances: u32,
    /// The limit that it has passed, after which no more of them run.
    passed: Option<u32>,
}

thread_local! {
    static COUNTS: Cell<Counts> = Cell::default();
}

/// Puts the counts back, also when a cancelled query unwinds.
struct Restore(Counts);

impl Drop for Restore {
    fn drop(&mut self) {
        let is_within_instance = self.0.depth > 0 && COUNTS.get().depth > 0;
        COUNTS.set(if is_within_instance { Counts { depth: self.0.depth, ..COUNTS.get() } } else { self.0 });
    }
}

/// Runs `work`, or fails with the limit that is passed.
pub fn nested<T>(db: &dyn Db, is_instance: bool, max_depth: u32, work: impl FnOnce() -> T) -> Result<T, u32> {
    let outer = COUNTS.get();
    let _restore = Restore(outer);
    let mut counts = Counts::default();
    if is_instance {
        let (depth, instances) = (outer.depth + 1, outer.instances + 1);
        let passed =
            (depth > max_depth).then_some(max_depth).or((instances > MAX_INSTANCES).then_some(MAX_INSTANCES));
        counts = Counts { depth, instances, passed: outer.passed.or(passed) };
    }
    COUNTS.set(counts);
    if let Some(limit) = counts.passed {
        db.report_untracked_read();
        return Err(limit);
    }
    Ok(stacker::maybe_grow(STACK_MARGIN, STACK_STEP, work))
}
