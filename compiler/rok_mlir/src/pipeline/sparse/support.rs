//! Says which ops the sparsifier gets, and refuses what it would crash on or silently change.

use crate::ir::{
    Attribute, Dialect, Float, LevelFormat, Op, OrBug, Result, Type, Value, arith, bufferization, complex,
    func, llvm, scf, sparse_tensor, tensor, ub,
};
use crate::pipeline::structured::Structured;

/// The words of an encoding for which MLIR has only a part of the lowering.
const UNFINISHED: [&str; 4] = ["slice(", "implicitVal", "explicitVal", "map = ["];

fn sparse_types(op: Op) -> impl Iterator<Item = Type> {
    op.results().chain(op.operands()).map(Value::ty).filter(|ty| ty.is_sparse())
}

pub(super) fn is_involved(op: Op) -> bool {
    op.dialect() == Dialect::SPARSE_TENSOR || sparse_types(op).next().is_some()
}

/// Whether the op only passes a sparse tensor on, and so does the same with a pointer.
fn passes_on(op: Op) -> bool {
    match op.name() {
        arith::SELECT => op.operand(0).ty().is_scalar(),
        scf::FOR | scf::IF | scf::WHILE | scf::INDEX_SWITCH | scf::EXECUTE_REGION => true,
        scf::CONDITION | scf::YIELD | ub::POISON => true,
        _ => matches!(op.dialect(), Dialect::FUNC | Dialect::CF | Dialect::BUILTIN),
    }
}

/// Whether the op says what the `linalg` op around it does where an entry is present, and where it is absent.
fn is_semiring(op: Op) -> bool {
    matches!(
        op.name(),
        sparse_tensor::UNARY | sparse_tensor::BINARY | sparse_tensor::REDUCE | sparse_tensor::SELECT
    )
}

pub(super) fn needs_sparsifier(op: Op) -> bool {
    is_involved(op) && !passes_on(op) && !is_semiring(op) && !op.is(sparse_tensor::YIELD)
}

pub(super) fn check(op: Op) -> Result {
    sparse_types(op).try_for_each(|ty| check_type(op, ty))?;
    if is_semiring(op) {
        let is_placed = op.parent().and_then(Structured::new).is_some_and(|outer| is_involved(outer.op));
        let reason = "it belongs directly in the body of a `linalg` op that has a sparse operand";
        return if is_placed { Ok(()) } else { Err(op.invalid(reason)) };
    }
    if let Some(structured) = Structured::new(op) {
        return [check_body, check_operands, check_destinations]
            .iter()
            .try_for_each(|check| check(structured));
    }
    match op.name() {
        sparse_tensor::POSITIONS => check_level(op, &[LevelFormat::Compressed])?,
        sparse_tensor::COORDINATES => check_level(op, &[LevelFormat::Compressed, LevelFormat::Singleton])?,
        sparse_tensor::FOREACH if op.operand(0).ty().rank() == 0 => {
            return Err(op.invalid("the tensor has no axes"));
        }
        _ => {}
    }
    let is_known =
        matches!(op.name(), tensor::EMPTY | tensor::DIM | tensor::CAST | bufferization::DEALLOC_TENSOR);
    let is_ranked = |value: Value| !value.ty().is_tensor() || value.ty().is_ranked();
    if (is_known || passes_on(op) || op.dialect() == Dialect::SPARSE_TENSOR)
        && op.results().chain(op.operands()).all(is_ranked)
    {
        return Ok(());
    }
    Err(op.unsupported("giving it a sparse tensor, and not what `sparse_tensor.convert` makes of that,"))
}

fn check_level(op: Op, formats: &[LevelFormat]) -> Result {
    let level = op.attribute("level").and_then(Attribute::as_integer).or_bug()?;
    let levels = op.operand(0).ty().sparse_levels().or_bug()?;
    match levels.get(level as usize) {
        Some(format) if formats.contains(format) => Ok(()),
        _ => Err(op.invalid(format!("level {level} of this encoding stores no {}", op.name().mnemonic()))),
    }
}

fn check_type(op: Op, ty: Type) -> Result {
    let (element, text) = (ty.element(), ty.to_string());
    let is_integer = [8, 16, 32, 64].into_iter().any(|bits| element == Type::integer(op.context(), bits));
    let floats = [Float::F16, Float::BF16, Float::F32, Float::F64];
    if !is_integer && !element.complex_part().unwrap_or(element).is_one_of(&floats) {
        return Err(op.unsupported(format!("a sparse tensor of `{element}`")));
    }
    if ty.sparse_levels().or_bug()?.contains(&LevelFormat::Other) {
        return Err(op.unsupported("a level that is not `dense`, `compressed` or `singleton`"));
    }
    if UNFINISHED.iter().any(|word| text.contains(word)) {
        return Err(op.unsupported("an encoding with slices, symbols or fixed values"));
    }
    Ok(())
}

/// The sparsifier rebuilds the body from what it yields, and so would drop any effect.
fn check_body(op: Structured) -> Result {
    let has_effects = |inner: &Op| {
        let is_call = matches!(inner.name(), func::CALL | func::CALL_INDIRECT | llvm::CALL);
        *inner != op.end && (is_call || inner.results().next().is_none())
    };
    if op.body.ops().any(|inner| has_effects(&inner)) {
        return Err(op.op.invalid(
            "with a sparse operand, its body cannot call a function or check for a panic; \
             use `arith` ops, or do that in a region of `sparse_tensor.unary` or `sparse_tensor.binary`",
        ));
    }
    let mut read = op.op.descendants().into_iter().flat_map(|inner| inner.results().chain(inner.operands()));
    if read.any(|value| value.ty().is_tensor()) {
        return Err(op.op.unsupported("a tensor in the body of an op that has a sparse operand"));
    }
    Ok(())
}

fn check_operands(op: Structured) -> Result {
    let sparse = op.op.operands().into_iter().zip(op.maps()).filter(|(operand, _)| operand.ty().is_sparse());
    for (operand, map) in sparse {
        if !map.is_projection() {
            return Err(op.op.unsupported("an axis of a sparse operand that is not one loop of its own"));
        }
        if is_unordered(operand.ty()) {
            return Err(op.op.invalid(
                "it walks its operands in order; `sparse_tensor.convert` sorts a `nonordered` one",
            ));
        }
    }
    Ok(())
}

pub(super) fn is_unordered(ty: Type) -> bool {
    ty.is_sparse() && ty.to_string().contains("nonordered")
}

/// The sparsifier leaves an element of a destination as it is wherever an operand has no entry. In a sparse one that
/// has entries already, it changes only those.
fn check_destinations(op: Structured) -> Result {
    let old_values = op.body.arguments().skip(op.inputs().len());
    for ((destination, old), new) in op.destinations().into_iter().zip(old_values).zip(op.end.operands()) {
        let reads_tensors = op.inputs().iter().any(|input| input.ty().is_tensor());
        if destination.ty().is_sparse() && destination.produced_by(tensor::EMPTY).is_none() && reads_tensors {
            return Err(op.op.invalid(
                "its sparse destination must be left out, or be a `tensor.empty` of this function",
            ));
        }
        let is_step = |step: Op| match step.name() {
            arith::ADDF | arith::ADDI | arith::ORI | arith::XORI | complex::ADD | sparse_tensor::REDUCE => {
                true
            }
            arith::SUBF | arith::SUBI | complex::SUB => step.operand(0) == old,
            _ => false,
        };
        let accumulates =
            matches!(old.uses()[..], [only] if Some(only.op) == new.producer() && is_step(only.op));
        if reads_tensors && !accumulates && (op.is_reduction() || !old.uses().is_empty()) {
            return Err(op.op.invalid(
                "with a sparse operand, its body can only add to the destination, or use `sparse_tensor.reduce`",
            ));
        }
    }
    Ok(())
}
