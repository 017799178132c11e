//! Replaces the types of the `async` and `gpu` dialects.
//!
//! A token, a value or a group becomes a pointer. A buffer loses its GPU address space: a plain pointer reaches
//! every space, and LLVM infers which it is again where that matters.

use crate::ir::{Attribute, Dialect, Op, Result, Type, Value};
use crate::pipeline::lowering::Lowering;

/// LLVM gives the numbers from here on other meanings on x86, such as a segment or a pointer of 32 bits.
const SPECIAL_SPACES: i64 = 256;

/// Whether a buffer is in a `#gpu.address_space`. A space that is neither that nor a plain number is an error.
pub(in crate::pipeline) fn check_address_spaces(lowering: &Lowering) -> Result<bool> {
    let mut has_gpu_space = false;
    for op in lowering.functions().into_iter().flat_map(Op::descendants) {
        for ty in op.results().map(Value::ty) {
            let Some(space) = ty.memory_space() else { continue };
            if is_gpu_space(space) {
                has_gpu_space = true;
            } else if space.as_integer().is_none_or(|number| !(0..SPECIAL_SPACES).contains(&number)) {
                return Err(op.beyond_limit(format!(
                    "the memory space of `{ty}` must be a `#gpu.address_space` or a number below {SPECIAL_SPACES}"
                )));
            }
        }
    }
    Ok(has_gpu_space)
}

fn is_gpu_space(space: Attribute) -> bool {
    space.to_string().starts_with("#gpu.address_space<")
}

pub(in crate::pipeline) fn erase_handles_and_address_spaces(lowering: &Lowering) {
    lowering.retype(erased);
}

fn erased(ty: Type) -> Type {
    if ty.dialect() == Dialect::ASYNC || ty.is_gpu_token() {
        Type::pointer(ty.context())
    } else if ty.memory_space().is_some_and(is_gpu_space) {
        ty.without_memory_space()
    } else {
        ty
    }
}
