//! Runs regions on the thread pool of `rok_parallel`.
//!
//! Each region becomes a function of its own, which is handed to the runtime with an environment: a record of
//! the values that it reads from around it.

mod chunks;
pub(super) mod index;
mod loops;
mod outline;
mod record;
mod retype;
mod runtime;
pub(super) mod split;
mod tasks;

pub(super) use self::outline::{Outlined, outline, privatize_slots};
pub(super) use self::record::Record;

use super::gpu;
use super::lowering::Lowering;
use crate::ir::{Builder, Context, Failed, Op, Result};

/// Runs before bufferization, which would take a task for ended where its op ends.
pub(super) fn outline_tasks_and_kernels(lowering: &mut Lowering) -> Result {
    let has_gpu_space = retype::check_address_spaces(lowering)?;
    if !has_gpu_space && lowering.functions_with(|op| matches!(op.dialect(), "async" | "gpu")).is_empty() {
        return Ok(());
    }
    load_dialects(lowering.context());
    // One pass: the module is not valid again until every op with a changed type is gone.
    retype::erase_handles_and_address_spaces(lowering)?;
    tasks::lower(lowering)?;
    gpu::lower(lowering)?;
    lowering.report("rok-outline-tasks-and-kernels", &[lowering.module]);
    Ok(())
}

pub(super) fn share_loops(lowering: &mut Lowering) -> Result {
    lowering.run(&lowering.functions_with(|op| op.name() == "scf.forall"), &["scf-forall-to-parallel"])?;
    let functions = lowering.functions_with(|op| op.name() == "scf.parallel" || chunks::is_shared(op));
    if functions.is_empty() {
        return Ok(());
    }
    load_dialects(lowering.context());
    lowering.rewrite("rok-chunk-parallel-loops", &functions, |_, function| {
        // Inner loops go first, because a reduction's region is copied with whatever is in it.
        function.descendants_named("scf.parallel").into_iter().rev().try_for_each(loops::cut_into_chunks)
    })?;
    let shared =
        functions.iter().flat_map(|function| function.descendants()).filter(|op| chunks::is_shared(*op));
    for (number, shared) in shared.collect::<Vec<_>>().into_iter().enumerate() {
        hand_to_pool(lowering, shared, &format!("rok.loop.{number}"))?;
    }
    lowering.report("rok-share-loops", &[lowering.module]);
    Ok(())
}

fn hand_to_pool(lowering: &mut Lowering, shared: Op, symbol: &str) -> Result {
    let (builder, body) = (Builder::before(shared), shared.body().ok_or(Failed)?);
    let outlined = outline(lowering, symbol, body, &body.arguments().collect::<Vec<_>>())?;
    let arguments = [outlined.address(builder)?, outlined.environment_on_stack(builder), shared.operand(1)];
    lowering.perform(builder, "for", &arguments)?;
    shared.erase();
    Ok(())
}

fn load_dialects(context: Context) {
    for dialect in ["arith", "func", "memref", "scf"] {
        context.load_dialect(dialect);
    }
}

/// The ops of one dialect in every function, each before those inside it.
pub(super) fn ops_of(lowering: &Lowering, dialect: &str) -> Vec<Op> {
    lowering.functions().into_iter().flat_map(Op::descendants).filter(|op| op.dialect() == dialect).collect()
}
