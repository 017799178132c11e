//! Keeps a loop's use of the stack from growing with its trip count.

use super::holding;
use crate::ir::{Block, Builder, Failed, Op, Result, Type, Value};
use crate::pipeline::lowering::Lowering;

/// Runs before the other stages, because MLIR can neither bufferize a scope nor convert its results.
pub fn inline_scopes(lowering: &mut Lowering) -> Result {
    let functions = holding(lowering, &["memref.alloca_scope"]);
    lowering.rewrite("rok-inline-alloca-scopes", &functions, |_, function| {
        function.descendants_named("memref.alloca_scope").into_iter().try_for_each(|scope| {
            let body = scope.body().ok_or(Failed)?;
            release_at_end(body)?;
            let end = body.terminator().ok_or(Failed)?;
            Builder::before(scope).take_body(body);
            scope.replace_with(&end.operands());
            Ok(())
        })
    })
}

pub(super) fn bound(lowering: &mut Lowering) -> Result {
    let functions = holding(lowering, &["memref.alloca", "llvm.alloca"]);
    lowering.rewrite("rok-bound-stack", &functions, |_, function| {
        let entry = function.body().ok_or(Failed)?;
        let mut blocks = Vec::new();
        for alloca in function.descendants().into_iter().filter(|op| is_alloca(*op) && op.block() != entry) {
            if !hoist(alloca, entry)? && !blocks.contains(&alloca.block()) {
                blocks.push(alloca.block());
            }
        }
        blocks.into_iter().filter(|block| can_release_at_end(*block)).try_for_each(release_at_end)
    })
}

fn is_alloca(op: Op) -> bool {
    matches!(op.name(), "memref.alloca" | "llvm.alloca")
}

/// Moves an alloca of a fixed size to the entry block. Gives whether it is one.
pub fn hoist(alloca: Op, entry: Block) -> Result<bool> {
    let constant =
        |size: Value| size.produced_by("arith.constant").or(size.produced_by("llvm.mlir.constant"));
    let sizes: Option<Vec<Op>> = alloca.operands().into_iter().map(constant).collect();
    let Some(sizes) = sizes else { return Ok(false) };
    alloca.move_before(entry.ops().next().ok_or(Failed)?);
    for (index, size) in sizes.into_iter().enumerate() {
        alloca.set_operand(index, Builder::before(alloca).copy(size).result());
    }
    Ok(true)
}

/// The body of a counted loop is the scope of its allocas. Elsewhere, none of them may outlive the block.
fn can_release_at_end(block: Block) -> bool {
    matches!(block.parent().name(), "scf.for" | "scf.parallel" | "scf.forall")
        || block
            .ops()
            .flat_map(|op| [vec![op], op.descendants()].concat())
            .filter(|op| is_alloca(*op))
            .all(|alloca| stays_in(alloca.result(), block))
}

fn stays_in(address: Value, block: Block) -> bool {
    address.uses().into_iter().all(|operand| {
        let user = operand.op;
        let is_stored = matches!(user.name(), "llvm.store" | "memref.store") && operand.index == 0;
        let may_keep = user.name().ends_with("call")
            || user.name().ends_with("ptrtoint")
            || user.name().ends_with("as_index");
        let mut aliases = user.results().filter(|result| result.ty().is_memref() || result.ty().is_pointer());
        user.ancestor_in(block).is_some()
            && user.block().terminator() != Some(user)
            && user.body().is_none()
            && !is_stored
            && !may_keep
            && aliases.all(|alias| stays_in(alias, block))
    })
}

fn release_at_end(block: Block) -> Result {
    let start = Builder::at_start(block)?;
    let saved = start.value("llvm.intr.stacksave", &[], Type::pointer(start.context()));
    Builder::at_end(block)?.op("llvm.intr.stackrestore", &[saved], &[], &[]);
    Ok(())
}
