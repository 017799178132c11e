//! Runs regions on the thread pool of `rok_parallel`.
//!
//! Each region becomes a function of its own, which is handed to the runtime with an environment: a record of
//! the values that it reads from around it.

mod chunks;
mod loops;
mod outline;
mod record;
mod retype;
mod runtime;
pub(super) mod split;
mod tasks;

pub(super) use self::outline::{outline, privatize_slots};
pub(super) use self::record::Record;
pub(super) use self::retype::{check_address_spaces, erase_handles_and_address_spaces};
pub(super) use self::tasks::lower_tasks;
use super::lowering::Lowering;
use crate::ir::{Builder, Op, OrBug, Result, scf};
use crate::marks::KERNEL;

pub(super) fn share_loops(lowering: &mut Lowering) -> Result {
    lowering.run("scf-forall-to-parallel", &lowering.holding(&[scf::FORALL]))?;
    let functions = lowering.functions_with(|op| op.is(scf::PARALLEL) || chunks::is_shared(op));
    if functions.is_empty() {
        return Ok(());
    }
    lowering.rewrite("rok-chunk-parallel-loops", &functions, |_, function| {
        // Inner loops go first, because a reduction's region is copied with whatever is in it.
        function.descendants_named(scf::PARALLEL).into_iter().rev().try_for_each(loops::cut_into_chunks)
    })?;
    lowering.rewrite_module("rok-share-loops", |lowering| {
        let mut shared = lowering.ops_where(chunks::is_shared).into_iter().enumerate();
        shared.try_for_each(|(number, shared)| hand_to_pool(lowering, shared, &format!("rok.loop.{number}")))
    })
}

fn hand_to_pool(lowering: &mut Lowering, shared: Op, symbol: &str) -> Result {
    let (builder, body) = (Builder::before(shared), shared.body().or_bug()?);
    let is_in_kernel = shared.ancestors().any(|outer| outer.attribute(KERNEL).is_some());
    let outlined = outline(lowering, symbol, body, &body.arguments().collect::<Vec<_>>())?;
    outlined.function.set_flag(KERNEL, is_in_kernel);
    let arguments = [outlined.address(builder), outlined.environment_on_stack(builder), shared.operand(1)];
    lowering.call_runtime(builder, "for", &arguments);
    shared.erase();
    Ok(())
}
