//! Makes each kernel, for the target's vector width, when it is first called.

use std::iter::successors;

use super::registers::Registers;
use super::small_product::SmallProduct;
use crate::ir::{Attribute, Builder, Failed, Op, Result, Type, Value};
use crate::pipeline::buffers::BORROWS;
use crate::pipeline::lowering::Lowering;

#[derive(Clone, Copy)]
pub(super) enum Kernel {
    Matmul,
    SmallMatmul(SmallProduct),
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
            Kernel::SmallMatmul(product) => product.name(),
            Kernel::Transpose => "transpose".to_string(),
        }
    }

    fn define(self, lowering: &mut Lowering, symbol: &str, element: Type) -> Result {
        let registers = Registers::of(element, lowering.settings.vector_bits);
        let (lanes, wide) = (registers.lanes, registers.widest_tile());
        let (template, sizes) = match self {
            Kernel::Matmul => {
                let blocks = [("$DEPTH", DEPTH), ("$ROW_BLOCK", ROW_BLOCK)];
                let widths = [("$LANES", lanes), ("$WIDE", wide), ("$HALF", wide / 2)];
                (include_str!("matmul.mlir"), [&blocks[..], &widths].concat())
            }
            Kernel::SmallMatmul(product) => {
                return lowering.require(symbol, &product.function(symbol, element, registers)?);
            }
            Kernel::Transpose => (include_str!("transpose.mlir"), vec![("$LANES", lanes)]),
        };
        let text = template.replace("$SYMBOL", symbol).replace("$ELEMENT", &element.to_string());
        run_schedule(
            lowering,
            &sizes.iter().fold(text, |text, (name, size)| text.replace(name, &size.to_string())),
        )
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
        kernel.define(lowering, &symbol, element)?;
    }
    builder.call(&symbol, arguments, &[]).set_attribute(BORROWS, Attribute::unit(builder.context()));
    Ok(())
}

/// The text holds the kernel as one structured op, then the module of its schedule.
fn run_schedule(lowering: &mut Lowering, text: &str) -> Result {
    let module = Op::parse_module(lowering.context(), text)?;
    let [kernel, schedule] = module.children().collect::<Vec<_>>()[..] else { return Err(Failed) };
    kernel.transform(schedule, "tile_and_vectorize")?;
    lowering.report("rok-vectorize-kernel", &[kernel]);
    drop_needless_masks(kernel)?;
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

fn is_scratch(buffer: Value) -> bool {
    origin(buffer).produced_by("memref.alloca").is_some()
}

/// The parameter or the allocation that a view looks into.
fn origin(view: Value) -> Value {
    successors(Some(view), |view| view.producer()?.operands().first().copied()).last().unwrap_or(view)
}
