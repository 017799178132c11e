//! Replaces the types of the `async` and `gpu` dialects.
//!
//! A token, a value or a group becomes a pointer. A buffer loses its GPU address space: a plain pointer reaches
//! every space, and LLVM infers which it is again where that matters.

use rustc_hash::FxHashMap;

use crate::ir::{Attribute, Block, Failed, Result, Type};
use crate::pipeline::lowering::Lowering;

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
    } else if let Some((plain, _)) = text.rsplit_once(", #gpu.address_space<").filter(|_| ty.is_memref()) {
        Type::parse(context, &format!("{plain}>"))?
    } else {
        ty
    };
    known.insert(ty, replacement);
    Ok(replacement)
}
