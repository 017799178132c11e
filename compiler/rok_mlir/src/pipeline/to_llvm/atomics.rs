//! Turns atomic updates that LLVM has no instruction for into loops that compare and exchange.
//!
//! MLIR's own loop takes neither floats nor a body with control flow.

use crate::ir::{Attribute, Builder, Failed, Op, Result, Type, Value};
use crate::pipeline::lowering::Lowering;

/// The values of `kind` that multiply, each with its op.
const PRODUCTS: &[(i64, &str)] = &[(12, "arith.mulf"), (13, "arith.muli")];
/// Holds the place of the update in the loop.
const UPDATE: &str = "llvm.freeze";

pub(super) fn lower(lowering: &mut Lowering) -> Result {
    let needs_loop = |op: Op| op.name() == "memref.generic_atomic_rmw" || product_of(op).is_some();
    lowering.rewrite_each("rok-expand-atomics", needs_loop, |_, op| expand(op))
}

fn product_of(op: Op) -> Option<&'static str> {
    let kind =
        op.attribute("kind").filter(|_| op.name() == "memref.atomic_rmw").and_then(Attribute::as_integer)?;
    PRODUCTS.iter().find(|(value, _)| *value == kind).map(|(_, name)| *name)
}

fn expand(op: Op) -> Result {
    let place = op.operands().split_off(usize::from(product_of(op).is_some()));
    let old = exchange_loop(op, address(op, &place)?)?;
    let update = old.producer().and_then(|repeat| repeat.descendants_named(UPDATE).pop()).ok_or(Failed)?;
    let seen = update.operand(0);
    let new = match product_of(op) {
        Some(name) => Builder::before(update).value(name, &[seen, op.operand(0)], seen.ty()),
        None => move_body(op, update)?,
    };
    update.replace_with(&[new]);
    op.replace_with(&[old]);
    Ok(())
}

/// `place` is a memref and its indices.
fn address(op: Op, place: &[Value]) -> Result<Value> {
    let (buffer, element) = (place[0].ty(), op.result().ty());
    let rank = buffer.extents().len();
    if place.len() != rank + 1 {
        return Err(op.refuse("it needs one index for each dimension"));
    }
    let step = |axis: usize| {
        let (index, stride) = (axis + 1, 2 + rank + axis);
        format!(
            "%step{axis} = arith.muli %{index}, %layout#{stride} : index\n%at{index} = arith.addi %at{axis}, %step{axis} : index\n"
        )
    };
    let (count, indices, steps) =
        (2 + 2 * rank, ", index".repeat(1 + 2 * rank), (0..rank).map(step).collect::<String>());
    let text = format!(
        "%layout:{count} = memref.extract_strided_metadata %0 : {buffer} -> memref<{element}>{indices}
         %zero = arith.constant 0 : index
         %at0 = arith.addi %layout#1, %zero : index
         {steps}
         %start = memref.extract_aligned_pointer_as_index %0 : {buffer} -> index
         %start_bits = arith.index_cast %start : index to i64
         %base = llvm.inttoptr %start_bits : i64 to !llvm.ptr
         %offset = arith.index_cast %at{rank} : index to i64
         %address = llvm.getelementptr %base[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, {element}
         return %address : !llvm.ptr"
    );
    let address = Builder::before(op).splice_one(place, Type::pointer(op.context()), &text);
    address.map_err(|_| op.refuse("its memref must be strided, and in the default memory space"))
}

/// Gives the value that was replaced.
fn exchange_loop(op: Op, address: Value) -> Result<Value> {
    let element = op.result().ty();
    let bits = element.bits().filter(|bits| [8, 16, 32, 64].contains(bits));
    let bits = bits.ok_or_else(|| op.refuse("an atomic element has 8, 16, 32 or 64 bits"))?;
    let text = format!(
        "%replaced = scf.while () : () -> {element} {{
           %seen_bits = llvm.load %0 atomic monotonic {{alignment = {} : i64}} : !llvm.ptr -> i{bits}
           %seen = llvm.bitcast %seen_bits : i{bits} to {element}
           %new = {UPDATE} %seen : {element}
           %new_bits = llvm.bitcast %new : {element} to i{bits}
           %outcome = llvm.cmpxchg %0, %seen_bits, %new_bits acq_rel monotonic : !llvm.ptr, i{bits}
           %found = llvm.extractvalue %outcome[0] : !llvm.struct<(i{bits}, i1)>
           %has_changed = arith.cmpi ne, %found, %seen_bits : i{bits}
           scf.condition(%has_changed) %seen : {element}
         }} do {{
         ^bb0(%stale: {element}):
           scf.yield
         }}
         return %replaced : {element}",
        bits / 8
    );
    Builder::before(op).splice_one(&[address], element, &text)
}

/// Gives what the body yields.
fn move_body(op: Op, update: Op) -> Result<Value> {
    let body = op.body().ok_or(Failed)?;
    let end = body.terminator().ok_or(Failed)?;
    body.arguments().for_each(|argument| argument.replace_with(update.operand(0)));
    Builder::before(update).take_body(body);
    Ok(end.operand(0))
}
