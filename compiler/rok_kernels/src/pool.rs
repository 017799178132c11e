//! Sharing work through the pool of `rok_parallel`, which only some programs link.

use std::ffi::c_void;
use std::ops::Range;

/// A part takes at least this many cycles, which is several times what handing it over does.
const MIN_CYCLES: usize = 20_000;

/// `rok_parallel` has the same definition.
#[repr(C)]
pub struct Pool {
    run: unsafe extern "C" fn(unsafe extern "C" fn(*mut c_void, usize), *mut c_void, usize),
    size: extern "C" fn() -> usize,
}

/// How many threads should share work that takes about this long.
pub fn threads_for(pool: Option<&Pool>, cycles: usize) -> usize {
    pool.filter(|_| cycles >= 2 * MIN_CYCLES).map_or(1, |pool| (pool.size)().min(cycles / MIN_CYCLES))
}

/// Calls `part` with each number below `count`, perhaps on several threads at once.
pub unsafe fn share(pool: Option<&Pool>, count: usize, mut part: &dyn Fn(usize)) {
    unsafe extern "C" fn call(part: *mut c_void, number: usize) {
        (*part.cast::<&dyn Fn(usize)>())(number);
    }
    match pool {
        Some(pool) if count > 1 => (pool.run)(call, (&raw mut part).cast(), count),
        _ => (0..count).for_each(part),
    }
}

/// One of `count` nearly equal parts of a range. Each begins a multiple of `unit` after the range does.
pub fn part_of(range: &Range<usize>, unit: usize, count: usize, number: usize) -> Range<usize> {
    if count == 1 {
        return range.clone();
    }
    let units = range.len().div_ceil(unit);
    let start = |number: usize| range.end.min(range.start + (units * number).div_ceil(count) * unit);
    start(number)..start(number + 1)
}

/// The fewest such parts that are no longer than `most`, which is a multiple of `unit`.
pub fn cut(range: Range<usize>, unit: usize, most: usize) -> impl Iterator<Item = Range<usize>> {
    let count = if range.len() <= most { range.len().min(1) } else { range.len().div_ceil(most) };
    (0..count).map(move |number| part_of(&range, unit, count, number))
}
