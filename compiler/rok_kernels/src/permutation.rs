//! Copies whose two sides are contiguous along different loops.

use crate::axes::Axes;
use crate::pool::{cut, part_of, share, threads_for};
use crate::request::{Loop, MAX_LOOPS, RESULT, Request};
use crate::routines::moves::Transposition;
use crate::routines::transposer;
use crate::scratch::Scratch;

/// The sides of a block whose lines stay in the cache, on both sides of the copy.
const BLOCK: usize = 64;
const UNIT: usize = 16;

/// The last loop of the request is contiguous in the source, and the one before it in the destination.
pub unsafe fn transpose<const SIZE: usize>(request: &Request) {
    let mut room = [Loop::default(); MAX_LOOPS];
    let mut loops = request.loops(&mut room);
    if loops.iter().any(|each| each.trips == 0) {
        return;
    }
    let [along_source, along_copy] = [0, RESULT].map(|operand| {
        let is_there = loops.last().is_some_and(|last| last.strides[operand] == SIZE as isize);
        // A loop of one trip has been left out.
        is_there
            .then(|| loops.split_off_last_mut())
            .flatten()
            .map_or(Loop { trips: 1, strides: [0; 3] }, |last| *last)
    });
    let [sources, copies] = [0, RESULT].map(|operand| Axes::new(loops, operand, SIZE));
    let lines = Axes::new(&[along_copy], 0, SIZE);
    let (strips, transpose) = (along_source.trips.div_ceil(BLOCK), transposer::<SIZE>(request.level()));
    let threads = threads_for(request.pool, sources.count * along_source.trips * along_copy.trips / 2);
    share(request.pool, threads, &|part| {
        Scratch::with(|scratch| {
            for number in part_of(&(0..sources.count * strips), 1, threads, part) {
                let (matrix, start) = (number / strips, number % strips * BLOCK);
                let to_stride = along_source.strides[RESULT];
                let to = request.operands[RESULT].offset(copies.offset(matrix) + start as isize * to_stride);
                for band in cut(0..lines.count, UNIT, 16 * BLOCK) {
                    transpose(&Transposition {
                        from: request.operands[0].offset(sources.offset(matrix)).add(start * SIZE),
                        length: BLOCK.min(along_source.trips - start),
                        to: to.add(band.start * SIZE),
                        offsets: lines.offsets(band, &mut scratch.tables[0]),
                        to_stride,
                        pads: false,
                    });
                }
            }
        });
    });
}
