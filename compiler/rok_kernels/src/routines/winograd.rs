//! The loops of Winograd's method F(2×2, 3×3), for `f32`. Every vector runs along channels.
//!
//! A patch of 4 by 4 pixels and a filter of 3 by 3 each become 16 points. Their products, point by point, give 2 by 2
//! pixels of the result. The points of one number lie in 16 planes.

use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};

use super::arithmetic::F32;
use super::microkernels::{TILE_HEIGHT, add_outer_product};
use super::moves::update;
use crate::registers::Registers;

pub const POINTS: usize = 16;
pub const SIZE: usize = size_of::<f32>();

/// A matrix for each point. Its rows are whole vectors.
#[derive(Clone, Copy)]
pub struct Planes {
    pub base: *mut u8,
    /// The bytes from one row to the next, and from one plane to the next.
    pub row: usize,
    pub plane: usize,
}

impl Planes {
    /// Without the first rows.
    pub unsafe fn below(self, rows: usize) -> Planes {
        Planes { base: self.base.add(rows * self.row), ..self }
    }

    #[inline(always)]
    unsafe fn at(&self, point: usize, row: usize, column: usize) -> *mut u8 {
        self.base.add(point * self.plane + row * self.row + column * SIZE)
    }
}

/// Two by two pixels of the result, and what they read.
#[derive(Clone, Copy)]
pub struct Patch {
    /// The start of each row in the image, and the offset of each column in a row.
    pub rows: [*const u8; 4],
    pub columns: [isize; 4],
    /// Null for a pixel past the edge. The row or column that only it would read repeats another.
    pub results: [*mut u8; 4],
}

/// Some input channels of a filter, and some output channels, which are contiguous.
#[derive(Clone, Copy)]
pub struct Filter {
    pub base: *const u8,
    /// The bytes to the next tap down, to the next across, and to the next input channel.
    pub strides: [isize; 3],
    pub inputs: usize,
    pub outputs: usize,
}

impl Filter {
    #[inline(always)]
    unsafe fn at(&self, down: usize, across: usize, input: usize, output: usize) -> *const u8 {
        let [a, b, c] = self.strides;
        self.base.offset(down as isize * a + across as isize * b + input as isize * c).add(output * SIZE)
    }
}

/// For each point, the product of patches by channels with channels by the few vectors of a tile.
pub struct Products<'t> {
    pub patches: Planes,
    pub filter: Planes,
    pub sums: Planes,
    /// What [`padded_height`] gives.
    pub height: usize,
    pub depth: usize,
    pub vectors: usize,
    /// Whether the sums go on from what they hold. So where they were interrupted changes no result.
    pub continues: bool,
    /// What is prefetched meanwhile, as offsets from `ahead`.
    pub hints: &'t [isize],
    pub ahead: *const u8,
}

pub struct Results<'t> {
    pub patches: &'t [Patch],
    pub sums: Planes,
    /// All its input channels, and the output channels of the sums. These start at `first`.
    pub filter: Filter,
    pub first: usize,
    pub overwrites: bool,
}

#[derive(Clone, Copy)]
pub struct Winograd {
    pub transform_patches: unsafe fn(&[Patch], usize, &Planes),
    pub transform_filter: unsafe fn(&Filter, &Planes),
    pub multiply: unsafe fn(&Products),
    pub store: unsafe fn(&Results),
}

impl Winograd {
    pub fn new<R: Registers>() -> Winograd {
        Winograd {
            transform_patches: transform_patches::<R>,
            transform_filter: transform_filter::<R>,
            multiply: multiply::<R>,
            store: store::<R>,
        }
    }
}

/// `scale * a + b`.
#[inline(always)]
unsafe fn add_scaled<R: Registers>(scale: f32, a: R::Vector, b: R::Vector) -> R::Vector {
    R::multiply_add_f32(R::splat((&raw const scale).cast(), SIZE), a, b)
}

#[inline(always)]
unsafe fn subtract<R: Registers>(a: R::Vector, b: R::Vector) -> R::Vector {
    add_scaled::<R>(-1.0, b, a)
}

#[inline(always)]
unsafe fn load<R: Registers>(from: *const u8, count: usize) -> R::Vector {
    if count >= R::BYTES / SIZE { R::load(from) } else { R::load_first(from, SIZE, count) }
}

#[inline(always)]
unsafe fn points_of_pixels<R: Registers>([a, b, c, d]: [R::Vector; 4]) -> [R::Vector; 4] {
    [subtract::<R>(a, c), R::add_f32(b, c), subtract::<R>(c, b), subtract::<R>(b, d)]
}

/// The middle two are twice what the method needs, which [`pixels_of_points`] makes up for.
#[inline(always)]
unsafe fn points_of_taps<R: Registers>([a, b, c]: [R::Vector; 3]) -> [R::Vector; 4] {
    let ends = R::add_f32(a, c);
    [a, R::add_f32(ends, b), subtract::<R>(ends, b), c]
}

#[inline(always)]
unsafe fn pixels_of_points<R: Registers>([a, b, c, d]: [R::Vector; 4]) -> [R::Vector; 2] {
    let first = add_scaled::<R>(0.5, R::add_f32(b, c), a);
    [first, add_scaled::<R>(0.5, subtract::<R>(b, c), subtract::<R>(R::zero(), d))]
}

/// Stores one column of the 4 by 4 points.
#[inline(always)]
unsafe fn store_column<R: Registers>(points: [R::Vector; 4], to: *mut u8, across: usize, plane: usize) {
    for down in 0..4 {
        R::store(to.add((4 * down + across) * plane), points[down]);
    }
}

unsafe fn transform_patches<R: Registers>(patches: &[Patch], channels: usize, planes: &Planes) {
    R::enter(
        #[inline(always)]
        || {
            let planes = *planes;
            for (number, &Patch { rows, columns, .. }) in patches.iter().enumerate() {
                for first in (0..channels).step_by(R::BYTES / SIZE) {
                    let mut lines = [[R::zero(); 4]; 4];
                    for down in 0..4 {
                        for across in 0..4 {
                            let from = rows[down].offset(columns[across]).add(first * SIZE);
                            lines[down][across] = load::<R>(from, channels - first);
                        }
                        lines[down] = points_of_pixels::<R>(lines[down]);
                    }
                    for across in 0..4 {
                        let [a, b, c, d] = &lines;
                        let points = points_of_pixels::<R>([a[across], b[across], c[across], d[across]]);
                        store_column::<R>(points, planes.at(0, number, first), across, planes.plane);
                    }
                }
            }
        },
    );
}

unsafe fn transform_filter<R: Registers>(filter: &Filter, planes: &Planes) {
    R::enter(
        #[inline(always)]
        || {
            let (filter, planes) = (*filter, *planes);
            for input in 0..filter.inputs {
                for first in (0..filter.outputs).step_by(R::BYTES / SIZE) {
                    let mut lines = [[R::zero(); 4]; 3];
                    for down in 0..3 {
                        let mut taps = [R::zero(); 3];
                        for across in 0..3 {
                            taps[across] =
                                load::<R>(filter.at(down, across, input, first), filter.outputs - first);
                        }
                        lines[down] = points_of_taps::<R>(taps);
                    }
                    for across in 0..4 {
                        let [a, b, c] = &lines;
                        let points = points_of_taps::<R>([a[across], b[across], c[across]]);
                        store_column::<R>(points, planes.at(0, input, first), across, planes.plane);
                    }
                }
            }
        },
    );
}

unsafe fn multiply<R: Registers>(products: &Products) {
    // The constant conditions keep the tiles that a level has no registers for from being compiled.
    if const { R::TILE_WIDTH >= 4 } && products.vectors >= 3 {
        if products.vectors == 4 {
            multiply_tiles::<R, 4>(products)
        } else {
            multiply_tiles::<R, 3>(products)
        }
    } else if const { R::TILE_WIDTH >= 2 } && products.vectors == 2 {
        multiply_tiles::<R, 2>(products);
    } else {
        multiply_tiles::<R, 1>(products);
    }
}

/// The rows that are read and written for this many patches. Tiles of 6 and of 4 rows add up to it.
pub fn padded_height(patches: usize) -> usize {
    patches.next_multiple_of(2).max(4)
}

unsafe fn multiply_tiles<R: Registers, const WIDTH: usize>(products: &Products) {
    R::enter(
        #[inline(always)]
        || {
            let height = products.height;
            let tiles = POINTS * height.div_ceil(TILE_HEIGHT);
            let mut hints = products.hints.chunks(products.hints.len().div_ceil(tiles).max(1));
            for point in 0..POINTS {
                let mut top = 0;
                while top < height {
                    let hints = hints.next().unwrap_or_default();
                    top += match height - top {
                        4 | 8 => multiply_tile::<R, 4, WIDTH>(products, point, top, hints),
                        _ => multiply_tile::<R, TILE_HEIGHT, WIDTH>(products, point, top, hints),
                    };
                }
            }
        },
    );
}

/// Gives its height.
#[inline(always)]
unsafe fn multiply_tile<R: Registers, const HEIGHT: usize, const WIDTH: usize>(
    products: &Products,
    point: usize,
    top: usize,
    hints: &[isize],
) -> usize {
    let &Products { patches, filter, sums: stored, depth, continues, ahead, .. } = products;
    let (mut sums, lanes) = ([[R::zero(); WIDTH]; HEIGHT], R::BYTES / SIZE);
    if continues {
        for row in 0..HEIGHT {
            for column in 0..WIDTH {
                sums[row][column] = R::load(stored.at(point, top + row, column * lanes));
            }
        }
    }
    let left: [_; TILE_HEIGHT] = std::array::from_fn(
        #[inline(always)]
        |row| patches.at(point, top + row.min(HEIGHT - 1), 0).cast_const(),
    );
    let hinted = hints.len().min(depth);
    for step in 0..hinted {
        _mm_prefetch::<_MM_HINT_T1>(ahead.wrapping_offset(hints[step]).cast());
        add_outer_product::<R, F32, HEIGHT, WIDTH>(
            &mut sums,
            &left,
            (step * SIZE) as isize,
            filter.at(point, step, 0),
        );
    }
    for step in hinted..depth {
        add_outer_product::<R, F32, HEIGHT, WIDTH>(
            &mut sums,
            &left,
            (step * SIZE) as isize,
            filter.at(point, step, 0),
        );
    }
    for row in 0..HEIGHT {
        for column in 0..WIDTH {
            R::store(stored.at(point, top + row, column * lanes), sums[row][column]);
        }
    }
    HEIGHT
}

unsafe fn store<R: Registers>(results: &Results) {
    R::enter(
        #[inline(always)]
        || {
            let &Results { patches, sums, ref filter, first, overwrites } = results;
            let lanes = R::BYTES / SIZE;
            for (number, patch) in patches.iter().enumerate() {
                for output in (0..filter.outputs).step_by(lanes) {
                    let mut lines = [[R::zero(); 2]; 4];
                    for down in 0..4 {
                        let mut points = [R::zero(); 4];
                        for across in 0..4 {
                            points[across] = R::load(sums.at(4 * down + across, number, output));
                        }
                        lines[down] = pixels_of_points::<R>(points);
                    }
                    let [a, b, c, d] = lines;
                    let left = pixels_of_points::<R>([a[0], b[0], c[0], d[0]]);
                    let right = pixels_of_points::<R>([a[1], b[1], c[1], d[1]]);
                    let mut pixels = [left[0], right[0], left[1], right[1]];
                    let total = R::add_f32(R::add_f32(left[0], right[0]), R::add_f32(left[1], right[1]));
                    if !R::are_finite_f32(total) {
                        pixels = sum_directly::<R>(patch, filter, output);
                    }
                    let count = lanes.min(filter.outputs - output);
                    for pixel in 0..4 {
                        let to = patch.results[pixel];
                        if !to.is_null() {
                            update::<R, F32>(
                                to.add((first + output) * SIZE),
                                count,
                                pixels[pixel],
                                overwrites,
                            );
                        }
                    }
                }
            }
        },
    );
}

/// The transforms subtract, so they would turn an infinity into a NaN. But no pixel that one reaches comes out finite,
/// which is how it is known that this is needed.
#[inline(always)]
unsafe fn sum_directly<R: Registers>(patch: &Patch, filter: &Filter, output: usize) -> [R::Vector; 4] {
    let mut totals = [R::zero(); 4];
    for tap in 0..9 {
        let (down, across, mut sums) = (tap / 3, tap % 3, [R::zero(); 4]);
        for input in 0..filter.inputs {
            let weights = load::<R>(filter.at(down, across, input, output), filter.outputs - output);
            for pixel in 0..4 {
                let from = patch.rows[down + pixel / 2].offset(patch.columns[across + pixel % 2]);
                sums[pixel] =
                    R::multiply_add_f32(R::splat(from.add(input * SIZE), SIZE), weights, sums[pixel]);
            }
        }
        for pixel in 0..4 {
            totals[pixel] = R::add_f32(totals[pixel], sums[pixel]);
        }
    }
    totals
}
