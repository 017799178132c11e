//! Makes the use of a freed op, block or value a panic.
//!
//! Each handle holds the time at which it was made. Whatever may free IR first advances the clock and records the
//! addresses at risk. A handle that is older than the record of its address is stale, even if MLIR has reused the
//! memory. Handles cannot leave their thread, so each thread has its own clock.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::Op;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Time(u64);

thread_local! {
    static NOW: Cell<Time> = const { Cell::new(Time(0)) };
    /// Every older handle is stale.
    static LAST_RESET: Cell<Time> = const { Cell::new(Time(0)) };
    static FREED_AT: RefCell<FxHashMap<usize, Time>> = RefCell::default();
}

pub fn now() -> Time {
    NOW.get()
}

#[inline]
pub fn check(address: usize, made: Time) {
    if made != now() {
        check_older(address, made);
    }
}

fn check_older(address: usize, made: Time) {
    let freed = FREED_AT.with_borrow(|freed| freed.get(&address).copied()).unwrap_or(LAST_RESET.get());
    assert!(freed <= made, "an MLIR handle was used after an erasure or a pass may have freed what it names");
}

fn advance() -> Time {
    NOW.set(Time(now().0 + 1));
    now()
}

/// Makes every handle stale, which is cheaper than walking a whole module.
pub fn invalidate_all() {
    LAST_RESET.set(advance());
    FREED_AT.with_borrow_mut(FxHashMap::clear);
}

/// Makes stale the handles to all that is inside `op`.
pub fn invalidate_inside(op: Op) {
    let mut addresses = Vec::new();
    gather_inside(op, &mut addresses);
    record(addresses);
}

/// The same, and those to `op` and its results.
pub fn invalidate(op: Op) {
    let mut addresses = Vec::new();
    gather(op, &mut addresses);
    record(addresses);
}

fn record(addresses: Vec<usize>) {
    let time = advance();
    FREED_AT.with_borrow_mut(|freed| freed.extend(addresses.into_iter().map(|address| (address, time))));
}

fn gather(op: Op, addresses: &mut Vec<usize>) {
    addresses.push(op.raw().ptr.addr());
    addresses.extend(op.results().map(|result| result.raw().ptr.addr()));
    gather_inside(op, addresses);
}

fn gather_inside(op: Op, addresses: &mut Vec<usize>) {
    for block in op.blocks() {
        addresses.push(block.raw().ptr.addr());
        addresses.extend(block.arguments().map(|argument| argument.raw().ptr.addr()));
        block.ops().for_each(|inner| gather(inner, addresses));
    }
}
