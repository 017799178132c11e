//! Casts to and from `index`, and the ops of the `index` dialect.

use crate::ir::{Attribute, Builder, Failed, Op, Result, Type};

const INDEX_BITS: u32 = 64;

pub fn is_narrowing_cast(op: Op) -> bool {
    let bits = |ty: Type| ty.element().bits().unwrap_or(INDEX_BITS);
    matches!(op.name(), "arith.index_cast" | "arith.index_castui")
        && !op.result().ty().is_memref()
        && bits(op.result().ty()) < bits(op.operand(0).ty())
}

/// MLIR drops a cast and its inverse even where the first loses bits: llvm#90296 and llvm#90238. It leaves an
/// `arith.trunci` alone.
pub fn cast_through_i64(cast: Op) -> Result {
    let (builder, source, target) = (Builder::before(cast), cast.operand(0), cast.result().ty());
    let (indices, steps) = match target.element().bits() {
        Some(_) => (source.ty(), [cast.name(), "arith.trunci"]),
        None => (target, ["arith.trunci", cast.name()]),
    };
    let words = Type::parse(cast.context(), &indices.to_string().replacen("index", "i64", 1))?;
    let halfway = builder.value(steps[0], &[source], words);
    cast.replace_with(&[builder.value(steps[1], &[halfway], target)]);
    Ok(())
}

/// The op of `arith` that means the same, for an op of `index` that MLIR gets wrong.
fn sound_twin(op: Op) -> Option<&'static str> {
    match op.name() {
        // Negates the least index: llvm#223127.
        "index.ceildivs" => Some("arith.ceildivsi"),
        // Its lowering traps on `(MIN + 1) / -1`.
        "index.floordivs" => Some("arith.floordivsi"),
        // Compares `x` with `y` in place of `x - y` with zero, though the difference may wrap: llvm#216042.
        "index.cmp" => Some("arith.cmpi"),
        _ => None,
    }
}

pub fn has_sound_twin(op: Op) -> bool {
    sound_twin(op).is_some()
}

/// In the order of their numbers in `arith.cmpi`.
const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

pub fn use_arith(op: Op) -> Result {
    let name = sound_twin(op).ok_or(Failed)?;
    let twin = Builder::before(op).op(name, &op.operands(), &[op.result().ty()], &[]);
    if let Some(case) = op.attribute("pred").map(Attribute::enum_case) {
        twin.set_attribute("predicate", predicate(op, &case)?);
    }
    op.replace_with(&[twin.result()]);
    Ok(())
}

fn predicate(op: Op, case: &str) -> Result<Attribute> {
    let number = PREDICATES.iter().position(|known| *known == case).ok_or(Failed)?;
    Ok(Attribute::integer(Type::integer(op.context(), 64), number as i64))
}

pub fn deinterleaves_indices(op: Op) -> bool {
    op.name() == "vector.deinterleave" && op.result().ty().element() == Type::index(op.context())
}

/// MLIR's lowering forgets to convert the type of one operand.
pub fn deinterleave_as_i64(op: Op) -> Result {
    let (builder, half) = (Builder::before(op), op.result().ty());
    let as_words = |ty: Type| ty.with_element(Type::integer(op.context(), INDEX_BITS));
    let source = builder.value("arith.index_cast", &op.operands(), as_words(op.operand(0).ty()));
    let halves = builder.op(op.name(), &[source], &[as_words(half); 2], &[]).results();
    op.replace_with(
        &halves.map(|words| builder.value("arith.index_cast", &[words], half)).collect::<Vec<_>>(),
    );
    Ok(())
}
