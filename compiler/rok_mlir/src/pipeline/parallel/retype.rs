//! Replaces the types of the `async` and `gpu` dialects.
//!
//! A token, a value or a group becomes a pointer. A buffer loses its GPU address space: a plain pointer reaches
//! every space, and LLVM infers which it is again where that matters.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Attribute, Block, Failed, Op, Result, Type};
use crate::pipeline::lowering::Lowering;

const GPU_SPACE: &str = ", #gpu.address_space<";
/// LLVM gives the numbers from here on other meanings on x86, such as a segment or a pointer of 32 bits.
const SPECIAL_SPACES: u32 = 256;

/// Whether a buffer is in a `#gpu.address_space`. A space that is neither that nor a plain number is an error.
pub(super) fn check_address_spaces(lowering: &Lowering) -> Result<bool> {
    let (mut seen, mut has_gpu_space) = (FxHashSet::default(), false);
    for op in lowering.functions().into_iter().flat_map(Op::descendants) {
        for ty in op.results().map(|result| result.ty()) {
            if !ty.is_memref() || ty.is_in_default_space() || !seen.insert(ty) {
                continue;
            }
            let text = ty.to_string();
            let last = text.rsplit_once(", ").and_then(|(_, last)| last.split([' ', '>']).next());
            if text.contains(GPU_SPACE) {
                has_gpu_space = true;
            } else if last.and_then(|it| it.parse::<u32>().ok()).is_none_or(|it| it >= SPECIAL_SPACES) {
                return Err(op.refuse(&format!(
                    "the memory space of `{ty}` must be a `#gpu.address_space` or a number below {SPECIAL_SPACES}"
                )));
            }
        }
    }
    Ok(has_gpu_space)
}

pub(super) fn erase_handles_and_address_spaces(lowering: &Lowering) -> Result {
    let mut known = FxHashMap::default();
    for function in lowering.functions() {
        let signature = function.attribute("function_type").and_then(Attribute::as_type).ok_or(Failed)?;
        function.set_attribute("function_type", Attribute::of_type(erased(signature, &mut known)?));
        for op in function.descendants().into_iter().chain([function]) {
            for value in op.results().chain(op.blocks().flat_map(Block::arguments)) {
                value.set_type(erased(value.ty(), &mut known)?);
            }
        }
    }
    Ok(())
}

fn erased(ty: Type, known: &mut FxHashMap<Type, Type>) -> Result<Type> {
    if let Some(found) = known.get(&ty) {
        return Ok(*found);
    }
    let (context, text) = (ty.context(), ty.to_string());
    let replacement = if let Some((inputs, results)) = ty.signature() {
        let mut all =
            |types: Vec<Type>| types.into_iter().map(|ty| erased(ty, known)).collect::<Result<Vec<_>>>();
        Type::function(context, &all(inputs)?, &all(results)?)
    } else if text.starts_with("!async.") || text == "!gpu.async.token" {
        Type::pointer(context)
    } else if let Some((plain, _)) = text.rsplit_once(GPU_SPACE).filter(|_| ty.is_memref()) {
        Type::parse(context, &format!("{plain}>"))?
    } else {
        ty
    };
    known.insert(ty, replacement);
    Ok(replacement)
}
