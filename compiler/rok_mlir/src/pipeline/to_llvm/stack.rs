//! Keeps a loop's use of the stack from growing with its trip count.

use crate::ir::{Block, Builder, Op, OrBug, Result, Type, Value, func, llvm, memref, scf};
use crate::pipeline::lowering::Lowering;

/// Runs before the other stages, because MLIR can neither bufferize a scope nor convert its results.
pub fn inline_scopes(lowering: &mut Lowering) -> Result {
    let functions = lowering.holding(&[memref::ALLOCA_SCOPE]);
    lowering.rewrite("rok-inline-alloca-scopes", &functions, |_, function| {
        function.descendants_named(memref::ALLOCA_SCOPE).into_iter().try_for_each(|scope| {
            let body = scope.body().or_bug()?;
            release_at_end(body);
            let end = body.terminator().or_bug()?;
            Builder::before(scope).take_body(body);
            scope.replace_with(&end.operands());
            Ok(())
        })
    })
}

/// Hoists each alloca of a fixed size to the entry block, and releases the others at the end of their block.
pub(super) fn bound(lowering: &mut Lowering) -> Result {
    let functions = lowering.holding(&[memref::ALLOCA, llvm::ALLOCA]);
    lowering.rewrite("rok-bound-stack", &functions, |_, function| {
        let entry = function.body().or_bug()?;
        let mut blocks = Vec::new();
        for alloca in function.descendants().into_iter().filter(|op| is_alloca(*op) && op.block() != entry) {
            if !alloca.hoist_alloca(entry) && !blocks.contains(&alloca.block()) {
                blocks.push(alloca.block());
            }
        }
        blocks.into_iter().filter(|block| can_release_at_end(*block)).for_each(release_at_end);
        Ok(())
    })
}

fn is_alloca(op: Op) -> bool {
    matches!(op.name(), memref::ALLOCA | llvm::ALLOCA)
}

/// The body of a counted loop is the scope of its allocas. Elsewhere, none of them may outlive the block.
fn can_release_at_end(block: Block) -> bool {
    matches!(block.parent().name(), scf::FOR | scf::PARALLEL | scf::FORALL)
        || block
            .ops()
            .flat_map(|op| [vec![op], op.descendants()].concat())
            .filter(|op| is_alloca(*op))
            .all(|alloca| stays_in(alloca.result(), block))
}

fn stays_in(address: Value, block: Block) -> bool {
    address.uses().into_iter().all(|operand| {
        let user = operand.op;
        let is_stored = matches!(user.name(), llvm::STORE | memref::STORE) && operand.index == 0;
        let may_keep = matches!(
            user.name(),
            func::CALL
                | func::CALL_INDIRECT
                | llvm::CALL
                | llvm::PTRTOINT
                | memref::EXTRACT_ALIGNED_POINTER_AS_INDEX
        );
        let mut aliases = user.results().filter(|result| result.ty().is_memref() || result.ty().is_pointer());
        user.ancestor_in(block).is_some()
            && user.block().terminator() != Some(user)
            && user.body().is_none()
            && !is_stored
            && !may_keep
            && aliases.all(|alias| stays_in(alias, block))
    })
}

fn release_at_end(block: Block) {
    let saved = llvm::intr_stacksave(Builder::at_start(block), Type::pointer(block.parent().context()));
    llvm::intr_stackrestore(Builder::at_end(block), saved);
}
