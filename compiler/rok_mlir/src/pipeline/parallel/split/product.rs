//! Splits a matrix product into tiles of its result. No sum is cut, so each element comes out the same.

use super::{MAX_CHUNKS, slice};
use crate::ir::arith::CmpIPredicate;
use crate::ir::{Builder, Number, Value};
use crate::pipeline::parallel::chunks::{bounds, shared_loop};

const MULTIPLICATIONS_PER_CHUNK: i64 = 1 << 21;
const MIN_SHARED: i64 = 2 * MULTIPLICATIONS_PER_CHUNK;

/// Multiples of the width and the height of every tile that the kernel has.
const COLUMN_UNIT: i64 = 64;
const ROW_UNIT: i64 = 24;

/// Each band of rows packs the right factor again. So there are bands only where the columns alone give fewer
/// chunks than this, and they are tall.
const ENOUGH_CHUNKS: i64 = 8;
const MIN_BAND: i64 = 240;

pub(in crate::pipeline) fn is_worth_sharing(multiplications: i64) -> bool {
    multiplications >= MIN_SHARED
}

/// Branches on the size of `c += a * b`. Gives a builder and operands for the whole of a small product, and the
/// same for one tile of a large one, inside a parallel loop.
pub(in crate::pipeline) fn tile_product(
    builder: Builder,
    [a, b, c]: [Value; 3],
) -> [(Builder, [Value; 3]); 2] {
    let [rows, columns, depth] =
        [(c, 0), (c, 1), (a, 1)].map(|(of, axis)| builder.number(builder.extent(of, axis)));
    let work = rows * columns * depth;
    let [alone, builder] = builder.branch(work.compare(CmpIPredicate::Slt, MIN_SHARED));
    let [rows, columns, work] = [rows, columns, work].map(|number| builder.number(number));
    let wanted = (work / MULTIPLICATIONS_PER_CHUNK).min(MAX_CHUNKS);
    let panels = wanted.min(columns.div_ceil(COLUMN_UNIT)).max(1);
    let bands = (wanted.min(ENOUGH_CHUNKS) / panels).min(rows / MIN_BAND).max(1);
    let (chunk, body) = shared_loop(builder, panels * bands);
    let cut = |extent: Number, unit: i64, count: Number, position: Number| {
        let (begin, end) = bounds(body, body.number(extent).div_ceil(unit), count, position);
        (begin * unit, (end * unit).min(extent))
    };
    let (band, panel) =
        (cut(rows, ROW_UNIT, bands, chunk / panels), cut(columns, COLUMN_UNIT, panels, chunk % panels));
    let tile = slice(body, slice(body, c, 0, band), 1, panel);
    [(alone, [a, b, c]), (body, [slice(body, a, 0, band), slice(body, b, 1, panel), tile])]
}
