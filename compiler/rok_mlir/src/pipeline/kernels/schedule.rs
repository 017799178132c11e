//! Makes each GEMM or transpose kernel when it is first called, with block sizes for the target.

use super::microkernel::{self, Shape};
use super::nest::Layout;
use super::registers::Registers;
use crate::ir::{Builder, Float, Module, OrBug, Result, Type, Value, func};
use crate::marks::BORROWS;
use crate::pipeline::lowering::Lowering;
use crate::pipeline::parallel::split::tile_product;

#[derive(Clone, Copy)]
pub(super) enum Kernel {
    /// Keeps long sums of `f32` accurate. See [`call_stage`].
    LongGemm,
    /// Splits a large product across the pool.
    ParallelGemm,
    /// Cuts any product into cache blocks for the two microkernels.
    Gemm,
    /// The microkernel that packs a panel of B.
    PackedPanel,
    /// The microkernel that packs nothing, for one shape or for any.
    Microkernel(Option<Shape>),
    Transpose,
}

/// The most rows (KC) of a packed panel of B. The widest panel then takes 128 KiB of stack.
const MAX_DEPTH: i64 = 512;

/// The most steps that a sum of `f32` takes before it is carried into an `f64`.
pub(super) const MAX_RUN: i64 = 4096;

/// The rows of A (MC) that one packed panel of B serves. A multiple of every tile's height.
const ROW_BLOCK: i64 = 1032;

/// A B that fits in the first-level cache is not worth packing. The sizes were tuned with a cache of this many
/// bytes, and are not lowered for a smaller one.
const TUNED_L1: u64 = 48 << 10;

/// Up to this many rows of A fit one tile, so B is read only once.
const FEW_ROWS: i64 = 6;

/// The rows of an unpacked B that the prefetcher can follow at once.
const STREAMS: i64 = 8;

impl Kernel {
    fn name(self) -> String {
        match self {
            Kernel::LongGemm => "long_gemm".to_string(),
            Kernel::ParallelGemm => "parallel_gemm".to_string(),
            Kernel::Gemm => "gemm".to_string(),
            Kernel::PackedPanel => "packed_panel".to_string(),
            Kernel::Microkernel(None) => "microkernel".to_string(),
            Kernel::Microkernel(Some([rows, columns, steps])) => {
                format!("microkernel_{rows}x{columns}x{steps}")
            }
            Kernel::Transpose => "transpose".to_string(),
        }
    }

    /// Gives its symbol.
    fn require(self, lowering: &mut Lowering, element: Type) -> Result<String> {
        let symbol = format!("rok.{}.{element}", self.name());
        if !lowering.defines(&symbol) {
            self.define(lowering, &symbol, element)?;
        }
        Ok(symbol)
    }

    fn define(self, lowering: &mut Lowering, symbol: &str, element: Type) -> Result {
        let target = lowering.settings.target;
        let (registers, bytes) =
            (Registers::of(element, target), i64::from(element.bits().unwrap_or(32) / 8));
        // A packed panel may take half of the second-level cache.
        let fitting_rows = target.caches.l2 as i64 / 2 / (registers.widest_tile() * bytes);
        let depth = 1 << fitting_rows.clamp(STREAMS, MAX_DEPTH).ilog2();
        let fill_in = |template: &str| {
            let sizes = [
                ("$LANES", registers.lanes),
                ("$WIDE", registers.widest_tile()),
                ("$DEPTH", depth),
                ("$MAX_RUN", MAX_RUN),
                ("$ROW_BLOCK", ROW_BLOCK),
                ("$CACHED", target.caches.l1.max(TUNED_L1) as i64 / bytes),
                ("$FEW_ROWS", FEW_ROWS),
                ("$STREAMS", STREAMS),
            ];
            let text = (template.replace("$SYMBOL", symbol))
                .replace("$ELEMENT", &element.to_string())
                .replace("$ZERO", if element.is_float() { "0.0" } else { "0" });
            sizes.iter().fold(text, |text, (name, size)| text.replace(name, &size.to_string()))
        };
        match self {
            Kernel::LongGemm => {
                let text = fill_in(include_str!("long_gemm.mlir"))
                    .replace("$GEMM", &Kernel::ParallelGemm.require(lowering, element)?);
                lowering.require(symbol, &text)
            }
            Kernel::ParallelGemm => define_parallel_gemm(lowering, symbol, element),
            Kernel::Gemm => {
                let text = fill_in(include_str!("gemm.mlir"))
                    .replace("$PACKED", &Kernel::PackedPanel.require(lowering, element)?)
                    .replace("$UNPACKED", &Kernel::Microkernel(None).require(lowering, element)?);
                lowering.require(symbol, &text)
            }
            Kernel::PackedPanel => run_schedule(lowering, &fill_in(include_str!("packed_panel.mlir"))),
            Kernel::Microkernel(shape) => {
                let (body, parameters) = define_gemm(lowering, symbol, element)?;
                microkernel::build(body, parameters, shape, registers);
                Ok(())
            }
            Kernel::Transpose => run_schedule(lowering, &fill_in(include_str!("transpose.mlir"))),
        }
    }
}

/// Adds a function that does nothing yet, with the parameters of `gemm.mlir`: A, B, C and whether to overwrite C.
fn define_gemm(lowering: &mut Lowering, symbol: &str, element: Type) -> Result<(Builder, [Value; 4])> {
    let (matrix, flag) = (Layout::ContiguousRows.matrix_of(element), element.with_integers(1));
    let types = [Layout::Strided.matrix_of(element), matrix, matrix, flag];
    let (body, parameters) = lowering.define(symbol).or_bug()?.define_function(symbol, &types, &[]);
    Ok((Builder::before(*func::return_(body, &[])), parameters.try_into().ok().or_bug()?))
}

fn define_parallel_gemm(lowering: &mut Lowering, symbol: &str, element: Type) -> Result {
    Kernel::Gemm.require(lowering, element)?;
    let (body, [a, b, c, overwrites]) = define_gemm(lowering, symbol, element)?;
    let mut parts = tile_product(body, [a, b, c]).into_iter();
    parts.try_for_each(|(builder, [a, b, c])| call(lowering, builder, Kernel::Gemm, &[a, b, c, overwrites]))
}

pub(super) fn has_kernels(element: Type) -> bool {
    element.is_one_of(&[Float::F32, Float::F64])
        || [32, 64].map(|bits| Type::integer(element.context(), bits)).contains(&element)
}

/// Calls the kernel for the element type of the first argument.
pub(super) fn call(lowering: &mut Lowering, builder: Builder, kernel: Kernel, arguments: &[Value]) -> Result {
    call_stage(lowering, builder, kernel, "", arguments)
}

/// Calls a function that comes with the kernel, whose name is the kernel's and then `suffix`.
pub(super) fn call_stage(
    lowering: &mut Lowering,
    builder: Builder,
    kernel: Kernel,
    suffix: &str,
    arguments: &[Value],
) -> Result {
    let element = arguments.first().or_bug()?.ty().element();
    let symbol = kernel.require(lowering, element)? + suffix;
    builder.call(&symbol, arguments, &[]).set_flag(BORROWS, true);
    Ok(())
}

/// The text holds the kernel as one structured op, then the module of its schedule.
fn run_schedule(lowering: &mut Lowering, text: &str) -> Result {
    let module = Module::parse(lowering.context(), text)?;
    let [kernel, schedule] = module.body().ops().collect::<Vec<_>>().try_into().ok().or_bug()?;
    let sequence = schedule.lookup("tile_and_vectorize").or_bug()?;
    lowering.rewrite("rok-vectorize-kernel", &[kernel], |_, kernel| Ok(kernel.transform(sequence)?))?;
    lowering.rewrite("rok-schedule-kernel", &[kernel], |lowering, kernel| {
        lowering.transform(kernel, "lower_kernel_vectors")
    })?;
    lowering.adopt(module);
    Ok(())
}
