//! Copies whose two sides are contiguous along the same loop, as in padding, slicing and joining.

use crate::axes::Axes;
use crate::pool::{cut, part_of, share, threads_for};
use crate::request::{Loop, MAX_LOOPS, RESULT, Request};
use crate::scratch::Scratch;

/// The runs whose offsets are worked out at once.
const BAND: usize = 256;

/// Only now are the strides known that make one run of several loops.
pub unsafe fn copy(request: &Request) {
    let mut room = [Loop::default(); MAX_LOOPS];
    let mut loops = &*request.loops(&mut room);
    if loops.iter().any(|each| each.trips == 0) {
        return;
    }
    let (size, mut run) = (request.elements[RESULT].size(), request.elements[RESULT].size());
    while let Some((last, outer)) = loops.split_last()
        && [0, RESULT].iter().all(|operand| last.strides[*operand] == run as isize)
    {
        (run, loops) = (run * last.trips, outer);
    }
    let [sources, copies] = [0, RESULT].map(|operand| Axes::new(loops, operand, size));
    let threads = threads_for(request.pool, sources.count * (run / 16 + 8));
    share(request.pool, threads, &|part| {
        // Too few runs are each cut lengthwise.
        let (mut runs, mut span) = (0..sources.count, 0..run);
        let (shared, unit) = if runs.len() < 4 * threads { (&mut span, 64) } else { (&mut runs, 1) };
        *shared = part_of(shared, unit, threads, part);
        let [from, _, to] = request.operands.map(|operand| operand.wrapping_add(span.start));
        Scratch::with(|Scratch { tables: [first, second, _], .. }| {
            for band in cut(runs, 1, BAND) {
                for (source, copy) in
                    sources.offsets(band.clone(), first).iter().zip(copies.offsets(band, second))
                {
                    to.offset(*copy).copy_from(from.offset(*source), span.len());
                }
            }
        });
    });
}
