//! The loops that use vector instructions, and the choice among their instances.
//!
//! Only these are compiled for each level and type. Their callers count in bytes, and reach them through [`Routines`].

pub mod amx;
pub mod arithmetic;
mod formats;
pub mod microkernels;
pub mod moves;
pub mod winograd;

use self::arithmetic::{Arithmetic, F32, F64, I32, I64, Pairs, Quads};
use self::formats::{Bf16AsF32, Bf16Pairs, BytePairs, ByteQuads, F16AsF32, Format, I8AsF32, Plain};
use self::microkernels::{Dots, Tile, Windows, dots, tile, windows};
use self::moves::{Lines, Transposition, pack_across, pack_along, transpose, unpack};
use self::winograd::Winograd;
use crate::cpu::Level;
use crate::registers::{Avx2, Avx512, Registers, Sse2};
use crate::request::Element;

/// What one level has for a product of two types of element.
#[derive(Clone, Copy)]
pub struct Routines {
    /// The bytes of one sum, and the sums in a vector.
    pub lane: usize,
    pub lanes: usize,
    /// For each factor.
    pub readers: [Reader; 2],
    /// What the left factor's reader adds to each element.
    pub bias: u8,
    /// Zeros make the steps of a panel a multiple of this many lanes.
    pub depth_unit: usize,
    /// In vectors.
    pub tile_width: usize,
    /// Gives the microkernel for at least this height, and exactly this width.
    pub tile: fn(usize, usize) -> unsafe fn(&Tile),
    /// Absent if a factor must be converted.
    pub windows: Option<unsafe fn(&Windows)>,
    /// Only for `f32`.
    pub winograd: Option<Winograd>,
    pub transpose: unsafe fn(&Transposition),
    pub unpack: unsafe fn(&Lines, bool),
}

#[derive(Clone, Copy)]
pub struct Reader {
    /// The steps of the sum that one lane holds.
    pub steps: usize,
    pub is_plain: bool,
    pub pack_along: unsafe fn(&Lines),
    pub pack_across: unsafe fn(&Lines),
    /// Gives a microkernel for no more than this many rows, and how many it takes.
    pub dots: fn(usize) -> (DotKernel, usize),
}

type DotKernel = unsafe fn(&Dots);

/// A type of result.
pub trait Sum {
    /// The compiler sends only the pairs of factors that these have routines for.
    fn routines<R: Registers>(factors: [Element; 2]) -> Routines;

    fn for_level(level: Level, factors: [Element; 2]) -> Routines {
        match level {
            Level::Sse2 => Self::routines::<Sse2>(factors),
            Level::Avx2 => Self::routines::<Avx2>(factors),
            _ => Self::routines::<Avx512>(factors),
        }
    }

    /// Faster ones that serve only for tiles.
    fn for_tiles(_: Level, _: [Element; 2]) -> Option<Routines> {
        None
    }

    /// Those that pack for AMX.
    fn for_squares() -> Option<Routines> {
        None
    }
}

impl Sum for F32 {
    fn routines<R: Registers>(factors: [Element; 2]) -> Routines {
        if factors == [Element::F32; 2] {
            return Routines { winograd: Some(Winograd::new::<R>()), ..plain::<R, F32, 4>() };
        }
        let readers = factors.map(|element| match element {
            Element::Bf16 => reader::<R, F32, Bf16AsF32>(),
            Element::F16 => reader::<R, F32, F16AsF32>(),
            Element::I8 => reader::<R, F32, I8AsF32>(),
            _ => reader::<R, F32, Plain<4>>(),
        });
        converting::<R, F32, 4>(readers)
    }

    fn for_squares() -> Option<Routines> {
        let (pack_along, pack_across) = (pack_along::<Avx512, Bf16Pairs>, pack_across::<Avx512, Bf16Pairs>);
        let readers = [Reader { steps: 2, pack_along, pack_across, ..reader::<Avx512, F32, Bf16AsF32>() }; 2];
        Some(Routines { depth_unit: amx::SIDE, ..converting::<Avx512, F32, 4>(readers) })
    }
}

impl Sum for F64 {
    fn routines<R: Registers>(_: [Element; 2]) -> Routines {
        plain::<R, F64, 8>()
    }
}

impl Sum for I32 {
    fn routines<R: Registers>(factors: [Element; 2]) -> Routines {
        if factors == [Element::I32; 2] {
            return plain::<R, I32, 4>();
        }
        converting::<R, Pairs, 4>(factors.map(|element| match element {
            Element::I8 => reader::<R, Pairs, BytePairs<true>>(),
            _ => reader::<R, Pairs, BytePairs<false>>(),
        }))
    }

    fn for_tiles(level: Level, factors: [Element; 2]) -> Option<Routines> {
        let (same, biased) =
            (reader::<Avx512, Quads, ByteQuads<0>>(), reader::<Avx512, Quads, ByteQuads<128>>());
        match factors {
            _ if level < Level::Vnni => None,
            [Element::U8, Element::I8] => Some(converting::<Avx512, Quads, 4>([same; 2])),
            [Element::I8, Element::I8] => {
                Some(Routines { bias: 128, ..converting::<Avx512, Quads, 4>([biased, same]) })
            }
            _ => None,
        }
    }

    fn for_squares() -> Option<Routines> {
        let unbiased = Self::for_tiles(Level::Amx, [Element::U8, Element::I8])?;
        Some(Routines { depth_unit: amx::SIDE, ..unbiased })
    }
}

impl Sum for I64 {
    fn routines<R: Registers>(_: [Element; 2]) -> Routines {
        plain::<R, I64, 8>()
    }
}

pub fn transposer<const SIZE: usize>(level: Level) -> unsafe fn(&Transposition) {
    match level {
        Level::Sse2 => transpose::<Sse2, SIZE>,
        Level::Avx2 => transpose::<Avx2, SIZE>,
        _ => transpose::<Avx512, SIZE>,
    }
}

fn plain<R: Registers, A: Arithmetic<R>, const LANE: usize>() -> Routines {
    let readers = [reader::<R, A, Plain<LANE>>(); 2];
    Routines { windows: Some(windows::<R, A, Plain<LANE>>), ..converting::<R, A, LANE>(readers) }
}

fn converting<R: Registers, A: Arithmetic<R>, const LANE: usize>(readers: [Reader; 2]) -> Routines {
    Routines {
        lane: LANE,
        lanes: R::BYTES / LANE,
        readers,
        bias: 0,
        depth_unit: 1,
        tile_width: R::TILE_WIDTH,
        tile: |height, width| match height {
            1 => tile_of_width::<R, A, 1>(width),
            2 | 3 => tile_of_width::<R, A, 3>(width),
            _ => tile_of_width::<R, A, 6>(width),
        },
        windows: None,
        winograd: None,
        transpose: transpose::<R, LANE>,
        unpack: unpack::<R, A>,
    }
}

/// The constant conditions keep the tiles that a level has no registers for from being compiled.
fn tile_of_width<R: Registers, A: Arithmetic<R>, const HEIGHT: usize>(width: usize) -> unsafe fn(&Tile) {
    if const { R::TILE_WIDTH >= 4 } && width >= 3 {
        if width == 4 { tile::<R, A, HEIGHT, 4> } else { tile::<R, A, HEIGHT, 3> }
    } else if const { R::TILE_WIDTH >= 2 } && width == 2 {
        tile::<R, A, HEIGHT, 2>
    } else {
        tile::<R, A, HEIGHT, 1>
    }
}

fn reader<R: Registers, A: Arithmetic<R>, F: Format<R>>() -> Reader {
    Reader {
        steps: F::STEPS,
        is_plain: F::IS_PLAIN,
        pack_along: pack_along::<R, F>,
        pack_across: pack_across::<R, F>,
        dots: |rows| {
            if const { R::TILE_WIDTH >= 4 } && rows >= 4 {
                (dots::<R, A, F, 4>, 4)
            } else if const { R::TILE_WIDTH >= 2 } && rows >= 2 {
                (dots::<R, A, F, 2>, 2)
            } else {
                (dots::<R, A, F, 1>, 1)
            }
        },
    }
}
