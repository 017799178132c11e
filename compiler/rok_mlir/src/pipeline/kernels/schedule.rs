//! Makes each kernel, for the target's vector width, by running its transform schedule.

use std::iter::successors;

use crate::ir::{Attribute, Builder, Failed, Op, Result, Type, Value};
use crate::pipeline::buffers::BORROWS;
use crate::pipeline::lowering::Lowering;

#[derive(Clone, Copy)]
pub(super) enum Kernel {
    Matmul,
    /// One that `overwrites` ignores what its destination held.
    SmallMatmul {
        rows: i64,
        columns: i64,
        steps: i64,
        overwrites: bool,
    },
    Transpose,
}

/// The steps of the sum that one packed panel of B holds. The widest panel then takes 128 KiB of stack.
const DEPTH: i64 = 512;

/// The rows of A that one packed panel of B serves. A multiple of every tile's height.
const ROW_BLOCK: i64 = 1032;

impl Kernel {
    fn name(self) -> String {
        match self {
            Kernel::Matmul => "matmul".to_string(),
            Kernel::SmallMatmul { rows, columns, steps, overwrites } => {
                format!("matmul_{rows}x{columns}x{steps}{}", if overwrites { "_afresh" } else { "" })
            }
            Kernel::Transpose => "transpose".to_string(),
        }
    }

    /// The MLIR text, and the size that each of its placeholders stands for.
    fn template(self, registers: Registers) -> (&'static str, Vec<(&'static str, i64)>) {
        let lanes = registers.lanes;
        match self {
            Kernel::Matmul => {
                let wide = lanes * (registers.accumulators / 6);
                let blocks = [("$DEPTH", DEPTH), ("$ROW_BLOCK", ROW_BLOCK)];
                let widths = [("$LANES", lanes), ("$WIDE", wide), ("$HALF", wide / 2)];
                (include_str!("matmul.mlir"), [&blocks[..], &widths].concat())
            }
            Kernel::SmallMatmul { rows, columns, steps, .. } => {
                let tallest = (registers.accumulators / ((columns + lanes - 1) / lanes)).clamp(1, 8);
                let tile_rows = (1..=tallest).rfind(|height| rows % height == 0).unwrap_or(1);
                let sizes = vec![
                    ("$ROWS", rows),
                    ("$COLUMNS", columns),
                    ("$STEPS", steps),
                    ("$TILE_ROWS", tile_rows),
                ];
                (include_str!("small_matmul.mlir"), sizes)
            }
            Kernel::Transpose => (include_str!("transpose.mlir"), vec![("$LANES", lanes)]),
        }
    }
}

#[derive(Clone, Copy)]
struct Registers {
    lanes: i64,
    /// Those that may hold a tile of C. The rest hold a row of B and an element of A.
    accumulators: i64,
}

impl Registers {
    fn of(element: Type, vector_bits: u32) -> Registers {
        let lanes = (vector_bits / element.bits().unwrap_or(32)).into();
        Registers { lanes, accumulators: if vector_bits >= 512 { 24 } else { 12 } }
    }
}

pub(super) fn has_kernels(element: Type) -> bool {
    matches!(element.to_string().as_str(), "f32" | "f64" | "i32" | "i64")
}

/// Calls the kernel for the element type of the first argument.
pub(super) fn call(lowering: &mut Lowering, builder: Builder, kernel: Kernel, arguments: &[Value]) -> Result {
    let element = arguments.first().ok_or(Failed)?.ty().element();
    let symbol = format!("rok.{}.{element}", kernel.name());
    if !lowering.defines(&symbol) {
        let (template, sizes) = kernel.template(Registers::of(element, lowering.settings.vector_bits));
        let text = template.replace("$SYMBOL", &symbol).replace("$ELEMENT", &element.to_string());
        define(
            lowering,
            kernel,
            &sizes.iter().fold(text, |text, (name, size)| text.replace(name, &size.to_string())),
        )?;
    }
    builder.call(&symbol, arguments, &[]).set_attribute(BORROWS, Attribute::unit(builder.context()));
    Ok(())
}

/// The text holds the kernel as one structured op, then the module of its schedule.
fn define(lowering: &mut Lowering, kind: Kernel, text: &str) -> Result {
    let module = Op::parse_module(lowering.context(), text)?;
    let [kernel, schedule] = module.children().collect::<Vec<_>>()[..] else { return Err(Failed) };
    kernel.transform(schedule, "tile_and_vectorize")?;
    lowering.report("rok-vectorize-kernel", &[kernel]);
    drop_needless_masks(kernel)?;
    if let Kernel::SmallMatmul { overwrites: true, .. } = kind {
        start_from_zero(kernel)?;
    }
    lowering.transform(kernel, "lower_kernel_vectors")?;
    lowering.report("rok-schedule-kernel", &[kernel]);
    lowering.adopt(module)
}

/// A kernel's scratch buffers are padded to whole vectors, so only what touches the caller's memory needs its
/// mask. A tile can then live in registers, and what its padding holds is never stored.
fn drop_needless_masks(kernel: Op) -> Result {
    for mask in kernel.descendants_named("vector.mask") {
        let masked = mask.children().next().ok_or(Failed)?;
        let builder = Builder::before(mask);
        if masked.operands().into_iter().all(|operand| !operand.ty().is_memref() || is_scratch(operand)) {
            let ty = mask.operand(0).ty();
            let all = Attribute::splat(ty, Attribute::integer(ty.element(), 1));
            mask.set_operand(0, builder.constant(ty, all));
        }
    }
    Ok(())
}

/// Reads zeros in place of the last parameter's elements.
fn start_from_zero(kernel: Op) -> Result {
    let destination = kernel.body().and_then(|body| body.arguments().last()).ok_or(Failed)?;
    for read in kernel.descendants_named("vector.transfer_read") {
        if origin(read.operand(0)) == destination {
            let ty = read.result().ty();
            let zeros = Attribute::splat(ty, Attribute::zero(ty.element()));
            read.replace_with(&[Builder::before(read).constant(ty, zeros)]);
        }
    }
    Ok(())
}

fn is_scratch(buffer: Value) -> bool {
    origin(buffer).produced_by("memref.alloca").is_some()
}

/// The parameter or the allocation that a view looks into.
fn origin(view: Value) -> Value {
    successors(Some(view), |view| view.producer()?.operands().first().copied()).last().unwrap_or(view)
}
