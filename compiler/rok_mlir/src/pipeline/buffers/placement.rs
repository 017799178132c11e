//! Decides where the buffer of each tensor lives.
//!
//! One that never leaves its block goes on the stack if it is small, and is otherwise freed after its last use,
//! so that the next one finds the memory in the cache. Any other is left to the collector.

use rustc_hash::FxHashSet;

use crate::ir::{Builder, Dialect, Op, Result, Type, Value, affine, func, linalg, memref, scf, vector};
use crate::marks::{BORROWS, ON_HEAP, is_managed};
use crate::pipeline::lowering::Lowering;

/// Bytes of stack for all the tensors of a function, and for one of them.
const STACK_BUDGET: i64 = 4096;
const MAX_ON_STACK: i64 = 1024;

const ALLOCATE: &str = "rok.tensor.allocate";
const FREE: &str = "rok.tensor.free";

pub(in crate::pipeline) fn place(lowering: &mut Lowering, function: Op) -> Result {
    lowering.require(ALLOCATE, include_str!("memory.mlir"))?;
    let mut stack_left = STACK_BUDGET;
    for allocation in function.find_all::<memref::Alloc>().into_iter().filter(|op| is_managed(*op)) {
        place_one(*allocation, function, &mut stack_left)?;
    }
    Ok(())
}

fn place_one(allocation: Op, function: Op, stack_left: &mut i64) -> Result {
    let (builder, buffer) = (Builder::before(allocation), allocation.result());
    let fixed_size = fixed_size(allocation)?;
    let last_use = last_local_use(allocation);
    let is_small = allocation.operands().is_empty() && fixed_size <= MAX_ON_STACK.min(*stack_left);
    let may_be_on_stack = last_use.is_some() && allocation.attribute(ON_HEAP).is_none();
    if may_be_on_stack && is_small && runs_on_one_thread(allocation, function) {
        *stack_left -= fixed_size;
        allocation.replace_with(&[builder.allocate_on_stack(buffer.ty())]);
        return Ok(());
    }
    let bytes_type = Type::memref(&[None], Type::integer(builder.context(), 8));
    let bytes =
        builder.call(ALLOCATE, &[size(builder, fixed_size, &allocation.operands())], &[bytes_type]).result();
    if let Some(last_use) = last_use {
        Builder::after(last_use).call(FREE, &[bytes], &[]);
    }
    allocation.replace_with(&[memref::view(
        builder,
        buffer.ty(),
        bytes,
        builder.index(0),
        &allocation.operands(),
    )]);
    Ok(())
}

/// The bytes that the static extents account for.
fn fixed_size(allocation: Op) -> Result<i64> {
    let ty = allocation.result().ty();
    let element = element_size(ty.element())
        .ok_or_else(|| allocation.invalid(format!("no buffer can hold a `{ty}`")))?;
    Ok(ty.static_size().saturating_mul(element))
}

/// LLVM rounds the size of a scalar or of a vector's last axis up to a power of two, or less.
fn element_size(element: Type) -> Option<i64> {
    if let Some(part) = element.complex_part() {
        return element_size(part).map(|size| 2 * size);
    }
    let scalar = element.element();
    let bits = scalar.bits().or((scalar.is_index() || scalar.is_pointer()).then_some(64))?;
    let mut extents: Vec<i64> = element.extents().into_iter().flatten().collect();
    let row =
        (u64::from(bits.div_ceil(8)) * extents.pop().unwrap_or(1) as u64).checked_next_power_of_two()?;
    Some(extents.into_iter().fold(row as i64, i64::saturating_mul))
}

/// Saturates, so that a negative or absurd extent asks for more memory than there is.
fn size(builder: Builder, fixed_size: i64, dynamic_extents: &[Value]) -> Value {
    let index = Type::index(builder.context());
    dynamic_extents.iter().fold(builder.index(fixed_size), |size, extent| {
        builder.call("rok.tensor.multiply", &[size, *extent], &[index]).result()
    })
}

/// The last op in the allocation's block that touches the buffer, unless something may hold on to it.
fn last_local_use(allocation: Op) -> Option<Op> {
    let mut last = allocation;
    let (mut aliases, mut seen) = (vec![allocation.result()], FxHashSet::default());
    while let Some(alias) = aliases.pop() {
        for operand in alias.uses() {
            if is_view(operand.op) {
                aliases.push(operand.op.result());
            } else if let Some(choice) =
                operand.op.parent().filter(|it| it.is(scf::IF) && operand.op.is(scf::YIELD))
            {
                aliases.extend(choice.results().nth(operand.index).filter(|result| seen.insert(*result)));
            } else if !only_accesses(operand.op, operand.index) {
                return None;
            }
            let user = operand.op.ancestor_in(allocation.block())?;
            if last.is_before(user) {
                last = user;
            }
        }
    }
    Some(last)
}

pub(in crate::pipeline) fn is_view(op: Op) -> bool {
    matches!(
        op.name(),
        memref::CAST
            | memref::SUBVIEW
            | memref::COLLAPSE_SHAPE
            | memref::EXPAND_SHAPE
            | memref::RESHAPE
            | memref::REINTERPRET_CAST
            | memref::TRANSPOSE
            | memref::EXTRACT_STRIDED_METADATA
    )
}

pub(super) fn only_accesses(op: Op, operand: usize) -> bool {
    match op.name() {
        memref::STORE => operand == 1,
        memref::LOAD | memref::COPY | memref::DIM => true,
        func::CALL => op.attribute(BORROWS).is_some(),
        linalg::YIELD | vector::TYPE_CAST => false,
        _ => matches!(op.dialect(), Dialect::LINALG | Dialect::VECTOR),
    }
}

/// A stack slot is shared by every iteration of the loops around it.
fn runs_on_one_thread(op: Op, function: Op) -> bool {
    let is_sequential = |op: Op| matches!(op.name(), scf::FOR | scf::IF | scf::WHILE | affine::FOR);
    op.ancestors().skip(1).take_while(|outer| *outer != function).all(is_sequential)
}
