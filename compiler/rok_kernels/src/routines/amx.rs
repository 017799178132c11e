//! The microkernels of AMX, whose registers are matrices. Rust has no stable intrinsics for it.

use std::arch::asm;

use crate::request::Element;

/// The rows of a register, and the 32-bit lanes in each.
pub const SIDE: usize = 16;

/// The bytes in a row of a square.
pub const SUMS_STRIDE: usize = 2 * SIDE * 4;

/// Two registers by two of the result.
pub struct Square {
    /// Twice `SIDE` packed rows.
    pub left: *const u8,
    pub left_stride: usize,
    /// Two packed panels of `SIDE` columns.
    pub right: [*const u8; 2],
    /// In lanes, and a multiple of `SIDE` other than zero.
    pub depth: usize,
    /// They are overwritten.
    pub sums: *mut u8,
}

/// Runs `work` with all eight registers at their full size.
pub unsafe fn with_registers(work: impl FnOnce()) {
    let mut configuration = [0u8; 64];
    configuration[0] = 1;
    for register in 0..8 {
        (configuration[16 + 2 * register], configuration[48 + register]) = (64, SIDE as u8);
    }
    asm!("ldtilecfg [{}]", in(reg) &raw const configuration, options(nostack, readonly));
    work();
    asm!("tilerelease", options(nostack, nomem));
}

macro_rules! microkernel {
    ($multiply:literal) => {
        |square: &Square| {
            let &Square { left, left_stride, right, depth, sums } = square;
            asm!(
                "tilezero tmm0",
                "tilezero tmm1",
                "tilezero tmm2",
                "tilezero tmm3",
                "3:",
                "tileloadd tmm4, [{upper} + {left_stride}]",
                "tileloaddt1 tmm6, [{first} + {right_stride}]",
                concat!($multiply, " tmm0, tmm4, tmm6"),
                "tileloaddt1 tmm7, [{second} + {right_stride}]",
                concat!($multiply, " tmm1, tmm4, tmm7"),
                "tileloadd tmm5, [{lower} + {left_stride}]",
                concat!($multiply, " tmm2, tmm5, tmm6"),
                concat!($multiply, " tmm3, tmm5, tmm7"),
                "add {upper}, 64",
                "add {lower}, 64",
                "add {first}, 1024",
                "add {second}, 1024",
                "sub {depth}, 16",
                "jnz 3b",
                "tilestored [{top} + {sums_stride}], tmm0",
                "tilestored [{top} + {sums_stride} + 64], tmm1",
                "tilestored [{bottom} + {sums_stride}], tmm2",
                "tilestored [{bottom} + {sums_stride} + 64], tmm3",
                top = in(reg) sums,
                bottom = in(reg) sums.add(SIDE * SUMS_STRIDE),
                sums_stride = in(reg) SUMS_STRIDE,
                upper = inout(reg) left => _,
                lower = inout(reg) left.add(SIDE * left_stride) => _,
                left_stride = in(reg) left_stride,
                first = inout(reg) right[0] => _,
                second = inout(reg) right[1] => _,
                right_stride = in(reg) 64usize,
                depth = inout(reg) depth => _,
                options(nostack),
            )
        }
    };
}

/// Absent for factors that AMX does not multiply.
pub unsafe fn microkernel(factors: [Element; 2]) -> Option<unsafe fn(&Square)> {
    Some(match factors {
        [Element::Bf16, Element::Bf16] => microkernel!("tdpbf16ps"),
        [Element::I8, Element::I8] => microkernel!("tdpbssd"),
        [Element::I8, Element::U8] => microkernel!("tdpbsud"),
        [Element::U8, Element::I8] => microkernel!("tdpbusd"),
        [Element::U8, Element::U8] => microkernel!("tdpbuud"),
        _ => return None,
    })
}
