//! Splits a matrix product into tiles of its result. No sum is cut, so each element comes out the same.

use super::{MOST_CHUNKS, slice};
use crate::ir::{Builder, Result, Value};
use crate::pipeline::parallel::chunks::{bounds, shared_loop};
use crate::pipeline::parallel::index::Index;

const MULTIPLICATIONS_PER_CHUNK: i64 = 1 << 21;
const LEAST_SHARED: i64 = 2 * MULTIPLICATIONS_PER_CHUNK;

/// Multiples of the width and the height of every tile that the kernel has.
const COLUMN_UNIT: i64 = 64;
const ROW_UNIT: i64 = 24;

/// Each band of rows packs the right factor again. So there are bands only where the columns alone give fewer
/// chunks than this, and they are tall.
const ENOUGH_CHUNKS: i64 = 8;
const LEAST_BAND: i64 = 240;

pub(in crate::pipeline) fn is_worth_sharing(multiplications: i64) -> bool {
    multiplications >= LEAST_SHARED
}

/// Given the operands of `c += a * b`, gives where to compute all of it if it is small, and otherwise one tile,
/// each with the operands for that.
pub(in crate::pipeline) fn tile_product(
    builder: Builder,
    [a, b, c]: [Value; 3],
) -> Result<[(Builder, [Value; 3]); 2]> {
    let [rows, columns, depth] =
        [(c, 0), (c, 1), (a, 1)].map(|(of, axis)| builder.number(builder.extent(of, axis)));
    let work = rows * columns * depth;
    let [alone, builder] = builder.branch(work.compare("slt", LEAST_SHARED)?)?;
    let [rows, columns, work] = [rows, columns, work].map(|number| builder.number(number));
    let wanted = (work / MULTIPLICATIONS_PER_CHUNK).min(MOST_CHUNKS);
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
    Ok([(alone, [a, b, c]), (body, [slice(body, a, 0, band)?, slice(body, b, 1, panel)?, tile])])
}
