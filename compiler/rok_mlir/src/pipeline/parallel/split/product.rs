//! Splits a matrix product into tiles of its result. No sum is cut, so each element comes out the same.

use super::{MOST_CHUNKS, slice};
use crate::ir::{Builder, Result, Value};
use crate::pipeline::parallel::chunks::{bounds, shared_loop};
use crate::pipeline::parallel::index::Index;

const MULTIPLICATIONS_PER_CHUNK: i64 = 1 << 21;

/// Multiples of the width and the height of every tile that the kernel has.
const COLUMN_UNIT: i64 = 64;
const ROW_UNIT: i64 = 24;

/// Each band of rows packs the right factor again. So there are bands only where the columns alone give fewer
/// chunks than this, and they are tall.
const ENOUGH_CHUNKS: i64 = 8;
const LEAST_BAND: i64 = 240;

/// Given the operands of `c += a * b`, and its extents where they are known, gives where to compute one tile of
/// it and the operands for that.
pub(in crate::pipeline) fn tile_product(
    builder: Builder,
    [a, b, c]: [Value; 3],
    extents: [Option<i64>; 3],
) -> Result<(Builder, [Value; 3])> {
    let known_work = extents.into_iter().try_fold(1i64, |work, extent| Some(work.saturating_mul(extent?)));
    if known_work.is_some_and(|work| work < 2 * MULTIPLICATIONS_PER_CHUNK) {
        return Ok((builder, [a, b, c]));
    }
    let [rows, columns, depth] =
        [(c, 0), (c, 1), (a, 1)].map(|(of, axis)| builder.number(builder.extent(of, axis)));
    let wanted = (rows * columns * depth / MULTIPLICATIONS_PER_CHUNK).min(MOST_CHUNKS);
    let panels = wanted.min(columns.div_ceil(COLUMN_UNIT)).max(1);
    let bands = (wanted.min(ENOUGH_CHUNKS) / panels).min(rows / LEAST_BAND).max(1);
    let (chunk, body) = shared_loop(builder, panels * bands)?;
    let cut = |extent: Index, unit: i64, count: Index, position: Index| {
        let (begin, end) = bounds(body, body.number(extent).div_ceil(unit), count, position);
        (begin * unit, (end * unit).min(extent))
    };
    let (band, panel) =
        (cut(rows, ROW_UNIT, bands, chunk / panels), cut(columns, COLUMN_UNIT, panels, chunk % panels));
    let tile = slice(body, slice(body, c, 0, band)?, 1, panel)?;
    Ok((body, [slice(body, a, 0, band)?, slice(body, b, 1, panel)?, tile]))
}
