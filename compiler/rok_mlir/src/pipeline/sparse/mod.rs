//! Lowers the ops on sparse tensors, with MLIR's sparsifier and no runtime library.
//!
//! The sparsifier bufferizes a whole module in its own way. So each such op is [outlined](outline) into a module of its
//! own, and comes back as a function on buffers. Everywhere else a sparse tensor is a pointer to a record of its buffers,
//! which the collector owns and nothing changes.

mod calls;
mod outline;
mod simplify;
mod support;

use rustc_hash::FxHashMap;

use self::outline::Outlined;
use super::buffers::place;
use super::lowering::Lowering;
use crate::ir::{
    Attribute, Case, Dialect, Failure, Linkage, Op, OrBug, Refusal, Rejection, Result, Type, func, memref,
};
use crate::marks::BUFFER_ALIGNMENT;
use crate::trial::survives;

/// Loops stay sequential: MLIR would also share those in which two iterations add to one element.
const PASSES: &str = "func.func(linalg-generalize-named-ops),sparsification-and-bufferization,\
    sparse-storage-specifier-to-llvm,func.func(expand-realloc{emit-deallocs=false})";

pub(super) fn lower(lowering: &mut Lowering) -> Result {
    if lowering.using(Dialect::SPARSE_TENSOR).is_empty()
        && lowering.functions_with_type(Type::is_sparse).is_empty()
    {
        return Ok(());
    }
    lowering.rewrite_module("rok-sparsify", |lowering| {
        lowering.ops_where(support::is_involved).into_iter().try_for_each(support::check)?;
        simplify::simplify(lowering)?;
        let mut signatures = FxHashMap::default();
        for mut outlined in outline::outline_all(lowering) {
            let signature = sparsify(&mut outlined)?;
            adopt(lowering, &outlined)?;
            signatures.insert(outlined.symbol, signature);
        }
        for call in lowering.module.op().find_all::<func::Call>() {
            if let Some(signature) = signatures.get(call.callee()) {
                calls::pass_buffers(lowering, call, *signature)?;
            }
        }
        lowering.retype(|ty| if ty.is_sparse() { Type::pointer(ty.context()) } else { ty });
        Ok(())
    })
}

/// Gives the type that the function has then.
fn sparsify(outlined: &mut Outlined) -> Result<Type> {
    let is_left = |op: Op| {
        op.dialect() == Dialect::SPARSE_TENSOR
            || op.results().chain(op.operands()).any(|value| value.ty().is_tensor())
    };
    let (op, location) = (outlined.op, outlined.location);
    let refuse = |said: Option<&str>| {
        let said = said.map_or(String::new(), |said| format!(" ({said})"));
        let reason = format!("MLIR's sparsifier has no code for it with these encodings and operands{said}");
        Err(Failure::Invalid(Refusal { op, location, reason }))
    };
    let mut run = || -> std::result::Result<(), Rejection> {
        outlined.module.run_passes(PASSES)?;
        // The module lacks the symbols of the program that a region may name, so each function is verified alone.
        outlined.module.op().children().try_for_each(Op::verify)
    };
    // It crashes on many a valid op, such as some sums of a sparse tensor and one that is broadcast.
    if !survives(|| _ = run()).map_err(|error| Failure::bug(format!("cannot try the sparsifier: {error}")))? {
        return refuse(None);
    }
    let (fault, root) = (run().err(), outlined.module.op());
    if fault.is_some() || root.descendants().into_iter().any(is_left) {
        return refuse(
            fault.as_ref().and_then(Rejection::reason).filter(|said| !said.starts_with("failed to legalize")),
        );
    }
    Ok(root.lookup(&outlined.symbol).and_then(Op::view::<func::Func>).or_bug()?.function_type())
}

/// Moves the functions over, but for the helpers that an earlier op has brought. Their buffers become the collector's.
fn adopt(lowering: &mut Lowering, outlined: &Outlined) -> Result {
    let context = lowering.context();
    for op in outlined.module.body().ops().collect::<Vec<_>>() {
        let Some(top) = op.symbol().and_then(|symbol| lowering.define(symbol)) else { continue };
        top.take(op);
        if op.is(func::FUNC) {
            op.set_attribute("sym_visibility", Attribute::string(context, "private"));
            op.set_attribute("llvm.linkage", Linkage::Internal.attribute(context));
            op.descendants_named(memref::DEALLOC).into_iter().for_each(Op::erase);
            op.find_all::<memref::Alloc>()
                .into_iter()
                .for_each(|each| _ = each.with_alignment(BUFFER_ALIGNMENT));
            place(lowering, op)?;
        }
    }
    Ok(())
}
