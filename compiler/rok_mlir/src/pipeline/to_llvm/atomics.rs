//! Turns atomic updates that LLVM has no instruction for into loops that compare and exchange.
//!
//! MLIR's own loop takes neither floats nor a body with control flow.

use crate::ir::arith::CmpIPredicate;
use crate::ir::llvm::AtomicOrdering;
use crate::ir::memref::AtomicRMWKind;
use crate::ir::{Builder, Op, OrBug, Result, Type, Value, arith, llvm, memref, scf};
use crate::pipeline::lowering::Lowering;

pub(super) fn lower(lowering: &mut Lowering) -> Result {
    let needs_loop = |op: Op| op.is(memref::GENERIC_ATOMIC_RMW) || is_product(op);
    lowering.rewrite_each("rok-expand-atomics", needs_loop, |_, op| expand(op))
}

fn is_product(op: Op) -> bool {
    op.view::<memref::AtomicRmw>()
        .is_some_and(|op| matches!(op.kind(), AtomicRMWKind::Mulf | AtomicRMWKind::Muli))
}

fn expand(op: Op) -> Result {
    let (builder, element) = (Builder::before(op), op.result().ty());
    let address = address(op, &op.operands()[usize::from(is_product(op))..])?;
    let bits = element.bits().filter(|bits| [8, 16, 32, 64].contains(bits));
    let bits = bits.ok_or_else(|| op.beyond_limit("an atomic element has 8, 16, 32 or 64 bits"))?;
    let word = Type::integer(op.context(), bits);

    let retry = scf::while_(builder, &[element], &[]);
    let attempt = Builder::at_end(retry.add_block(0, &[]));
    let load = llvm::Load::create(attempt, word, address).with_ordering(AtomicOrdering::Monotonic);
    let seen_bits = load.with_alignment((bits / 8).into()).result();
    let seen = llvm::bitcast(attempt, element, seen_bits);
    let new_bits = llvm::bitcast(attempt, word, update(attempt, op, seen)?);
    let pair = Type::structure(op.context(), &[word, word.with_integers(1)], false);
    let outcome = llvm::cmpxchg(
        attempt,
        pair,
        address,
        seen_bits,
        new_bits,
        AtomicOrdering::AcqRel,
        AtomicOrdering::Monotonic,
    );
    let found = llvm::extractvalue(attempt, word, outcome, &[0]);
    scf::condition(attempt, arith::cmpi(attempt, found, seen_bits, CmpIPredicate::Ne), &[seen]);
    scf::yield_(Builder::at_end(retry.add_block(1, &[element])), &[]);
    op.replace_with(&[retry.result()]);
    Ok(())
}

/// `place` is a memref and its indices.
fn address(op: Op, place: &[Value]) -> Result<Value> {
    let (builder, (buffer, indices)) = (Builder::before(op), place.split_first().or_bug()?);
    if indices.len() != buffer.ty().rank() {
        return Err(op.invalid("it needs one index for each dimension"));
    }
    if !buffer.ty().is_in_default_space() || buffer.ty().strides().is_none() {
        return Err(op.invalid("its memref must be strided, and in the default memory space"));
    }
    let layout = builder.strided_metadata(*buffer);
    let steps = indices.iter().zip(layout.strides).map(|(index, stride)| builder.number(*index) * stride);
    let offset = steps.fold(builder.number(layout.offset), |offset, step| offset + step);
    let base = builder.base_pointer(*buffer);
    Ok(builder.element_address(base, op.result().ty(), builder.index_to_i64(offset.value)).result())
}

/// Computes the new value from the old one.
fn update(builder: Builder, op: Op, old: Value) -> Result<Value> {
    let Some(body) = op.body() else { return Ok((builder.number(old) * op.operand(0)).value) };
    body.arguments().for_each(|argument| argument.replace_with(old));
    builder.take_body(body);
    Ok(body.terminator().or_bug()?.operand(0))
}
