//! Makes each GEMM or transpose kernel when it is first called, with block sizes for the target.

use super::registers::Registers;
use super::unpacked_product::{self, Shape};
use crate::ir::{Attribute, Builder, Failed, Op, Result, Type, Value};
use crate::pipeline::buffers::BORROWS;
use crate::pipeline::lowering::Lowering;
use crate::pipeline::parallel::split::tile_product;

#[derive(Clone, Copy)]
pub(super) enum Kernel {
    /// Keeps long sums of `f32` accurate. See [`call_stage`].
    LongMatmul,
    /// Splits a large product across the pool.
    SharedMatmul,
    /// Cuts any product into blocks for the next two.
    Matmul,
    PackedPanel,
    /// For one shape, or for any.
    UnpackedMatmul(Option<Shape>),
    Transpose,
}

/// The most rows (KC) of a packed panel of B. The widest panel then takes 128 KiB of stack.
const MAX_DEPTH: i64 = 512;

/// The most steps that a sum of `f32` takes before it is carried into an `f64`.
pub(super) const LONGEST_RUN: i64 = 4096;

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
            Kernel::LongMatmul => "long_matmul".to_string(),
            Kernel::SharedMatmul => "shared_matmul".to_string(),
            Kernel::Matmul => "matmul".to_string(),
            Kernel::PackedPanel => "packed_panel".to_string(),
            Kernel::UnpackedMatmul(None) => "unpacked_matmul".to_string(),
            Kernel::UnpackedMatmul(Some([rows, columns, steps])) => {
                format!("matmul_{rows}x{columns}x{steps}")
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
                ("$LONGEST_RUN", LONGEST_RUN),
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
            Kernel::LongMatmul => {
                let text = fill_in(include_str!("long_matmul.mlir"))
                    .replace("$MATMUL", &Kernel::SharedMatmul.require(lowering, element)?);
                lowering.require(symbol, &text)
            }
            Kernel::SharedMatmul => share_product(lowering, &fill_in(SHARED_MATMUL)),
            Kernel::Matmul => {
                let text = fill_in(include_str!("matmul.mlir"))
                    .replace("$PACKED", &Kernel::PackedPanel.require(lowering, element)?)
                    .replace("$UNPACKED", &Kernel::UnpackedMatmul(None).require(lowering, element)?);
                lowering.require(symbol, &text)
            }
            Kernel::PackedPanel => run_schedule(lowering, &fill_in(include_str!("packed_panel.mlir"))),
            Kernel::UnpackedMatmul(shape) => {
                lowering.require(symbol, &unpacked_product::function(symbol, shape, element, registers)?)
            }
            Kernel::Transpose => run_schedule(lowering, &fill_in(include_str!("transpose.mlir"))),
        }
    }
}

/// A function with the parameters of `matmul.mlir`, and nothing in it yet.
const SHARED_MATMUL: &str = "
    !matrix = memref<?x?x$ELEMENT, strided<[?, 1], offset: ?>>
    !strided = memref<?x?x$ELEMENT, strided<[?, ?], offset: ?>>
    func.func private @$SYMBOL(%a: !strided, %b: !matrix, %c: !matrix, %overwrites: i1)
        attributes {llvm.linkage = #llvm.linkage<internal>} { return }";

fn share_product(lowering: &mut Lowering, text: &str) -> Result {
    let module = Op::parse_module(lowering.context(), text)?;
    let body = module.children().next().and_then(Op::body).ok_or(Failed)?;
    let [a, b, c, overwrites] = body.arguments().collect::<Vec<_>>()[..] else { return Err(Failed) };
    for (builder, [a, b, c]) in tile_product(Builder::at_end(body)?, [a, b, c])? {
        call(lowering, builder, Kernel::Matmul, &[a, b, c, overwrites])?;
    }
    lowering.adopt(module)
}

pub(super) fn has_kernels(element: Type) -> bool {
    matches!(element.to_string().as_str(), "f32" | "f64" | "i32" | "i64")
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
    let element = arguments.first().ok_or(Failed)?.ty().element();
    let symbol = kernel.require(lowering, element)? + suffix;
    builder.call(&symbol, arguments, &[]).set_attribute(BORROWS, Attribute::unit(builder.context()));
    Ok(())
}

/// The text holds the kernel as one structured op, then the module of its schedule.
fn run_schedule(lowering: &mut Lowering, text: &str) -> Result {
    let module = Op::parse_module(lowering.context(), text)?;
    let [kernel, schedule] = module.children().collect::<Vec<_>>()[..] else { return Err(Failed) };
    kernel.transform(schedule, "tile_and_vectorize")?;
    lowering.report("rok-vectorize-kernel", &[kernel]);
    lowering.transform(kernel, "lower_kernel_vectors")?;
    lowering.report("rok-schedule-kernel", &[kernel]);
    lowering.adopt(module)
}
