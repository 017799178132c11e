//! Casts to and from `index`, and the ops of the `index` dialect.

use crate::ir::{Builder, Case, Op, OpName, OrBug, Result, Type, arith, index, vector};

const INDEX_BITS: u32 = 64;

pub fn is_narrowing_cast(op: Op) -> bool {
    let bits = |ty: Type| ty.element().bits().unwrap_or(INDEX_BITS);
    matches!(op.name(), arith::INDEX_CAST | arith::INDEX_CASTUI)
        && !op.result().ty().is_memref()
        && bits(op.result().ty()) < bits(op.operand(0).ty())
}

/// MLIR drops a cast and its inverse even where the first loses bits: llvm#90296 and llvm#90238. It leaves an
/// `arith.trunci` alone.
pub fn cast_through_i64(cast: Op) -> Result {
    let (builder, source, target) = (Builder::before(cast), cast.operand(0), cast.result().ty());
    let (indices, steps) = match target.element().bits() {
        Some(_) => (source.ty(), [cast.name(), arith::TRUNCI]),
        None => (target, [arith::TRUNCI, cast.name()]),
    };
    let words = indices.with_integers(INDEX_BITS);
    let halfway = builder.value(steps[0], &[source], words);
    cast.replace_with(&[builder.value(steps[1], &[halfway], target)]);
    Ok(())
}

/// The op of `arith` that means the same, for an op of `index` that MLIR gets wrong.
fn arith_equivalent(op: Op) -> Option<OpName> {
    match op.name() {
        // Negates the least index: llvm#223127.
        index::CEILDIVS => Some(arith::CEILDIVSI),
        // Its lowering traps on `(MIN + 1) / -1`.
        index::FLOORDIVS => Some(arith::FLOORDIVSI),
        // Compares `x` with `y` in place of `x - y` with zero, though the difference may wrap: llvm#216042.
        index::CMP => Some(arith::CMPI),
        _ => None,
    }
}

pub fn has_arith_equivalent(op: Op) -> bool {
    arith_equivalent(op).is_some()
}

pub fn use_arith(op: Op) -> Result {
    let (builder, left, right) = (Builder::before(op), op.operand(0), op.operand(1));
    let equivalent = match op.view::<index::Cmp>() {
        Some(comparison) => arith::cmpi(builder, left, right, comparison.pred().convert().or_bug()?),
        None => builder.value(arith_equivalent(op).or_bug()?, &[left, right], left.ty()),
    };
    op.replace_with(&[equivalent]);
    Ok(())
}

pub fn deinterleaves_indices(op: Op) -> bool {
    op.is(vector::DEINTERLEAVE) && op.result().ty().element().is_index()
}

/// MLIR's lowering forgets to convert the type of one operand.
pub fn deinterleave_as_i64(op: Op) -> Result {
    let (builder, half) = (Builder::before(op), op.result().ty());
    let as_words = |ty: Type| ty.with_integers(INDEX_BITS);
    let source = arith::index_cast(builder, as_words(op.operand(0).ty()), op.operand(0));
    let halves = builder.op(op.name(), &[source], &[as_words(half); 2]).results();
    op.replace_with(&halves.map(|words| arith::index_cast(builder, half, words)).collect::<Vec<_>>());
    Ok(())
}
