//! Runs large tensor ops on the device.
//!
//! This works on buffers, and only on those of tensors: the user's own memrefs stay where the user put them. An op
//! that a device can run becomes a kernel, and a call that asks the runtime to start it. If the runtime declines, the
//! op runs on the host as it would have. Every other op that touches a tensor's buffer first asks for it, so the
//! choice of what to offload changes only the speed.

mod buffers;
mod candidate;
mod coherence;
mod kernels;
mod launcher;
mod lines;
mod loops;

use rustc_hash::FxHashSet;

use self::buffers::Tensors;
use self::candidate::Candidate;
use self::coherence::Requests;
use self::launcher::Launchers;
use super::launch::KERNEL;
use crate::ir::{Builder, Dialect, Op, OrBug, Result, Value, bufferization, linalg, memref, rok};
use crate::pipeline::lowering::Lowering;

/// In trips of an op's loops. With less, a launch takes longer than the op would on the host.
const DEFAULT_THRESHOLD: u32 = 1 << 16;

/// An op that is known to be smaller than this gets no kernel, unless it reads what another kernel has just written.
const MIN_FOR_A_KERNEL: i64 = 256;

/// On the mark of a buffer that the user may write, and so gets a copy of.
const IS_COPY: &str = "rok.is_copy";

/// Runs before bufferization, which makes the user's conversions between tensors and memrefs look like its own.
pub(in crate::pipeline) fn mark_user_buffers(lowering: &mut Lowering) -> Result {
    if !lowering.settings.has_gpu {
        return Ok(());
    }
    lowering.context().allow_unregistered_ops();
    let converts = |op: Op| matches!(op.name(), bufferization::TO_BUFFER | bufferization::TO_TENSOR);
    lowering.rewrite_each("rok-mark-user-buffers", converts, |lowering, op| {
        if op.is(bufferization::TO_TENSOR) {
            let builder = Builder::before(op);
            lowering.call_runtime(builder, "host_write", &[builder.base_pointer(op.operand(0))]);
        } else {
            let (buffer, uses) = (op.result(), op.result().uses());
            let mark = Builder::after(op).op(rok::USER_BUFFER, &[buffer], &[buffer.ty()]);
            mark.set_flag(IS_COPY, op.attribute("read_only").is_none());
            uses.into_iter().for_each(|operand| operand.set(mark.result()));
        }
        Ok(())
    })
}

/// Runs last before bufferization, after which a materialized tensor would look like any memref.
pub(in crate::pipeline) fn mark_tensor_buffers(lowering: &mut Lowering, functions: &[Op]) -> Result {
    if !lowering.settings.has_gpu {
        return Ok(());
    }
    lowering.rewrite("rok-mark-tensor-buffers", functions, |_, function| {
        for op in function.descendants_named(bufferization::TO_TENSOR) {
            let buffer = op.operand(0);
            op.set_operand(0, Builder::before(op).value(rok::TENSOR_BUFFER, &[buffer], buffer.ty()));
        }
        Ok(())
    })
}

/// Gives the buffers of each function's materialized tensors, and removes the marks that say so.
pub(in crate::pipeline) fn take_marks(functions: &[Op]) -> Vec<Vec<Value>> {
    let take = |function: &Op| {
        let mut materialized = Vec::new();
        for mark in function.descendants_named(rok::TENSOR_BUFFER) {
            materialized.push(mark.operand(0));
            mark.replace_with(&[mark.operand(0)]);
        }
        // What the user is given, or given a copy of, may never have been read as a tensor here.
        for mark in function.descendants_named(rok::USER_BUFFER) {
            let given = mark.operand(0).produced_by(memref::CAST).unwrap_or(mark).operand(0);
            let copies = given.uses().into_iter().filter(|it| it.op.is(memref::COPY) && it.index == 1);
            let originals =
                copies.map(|copy| copy.op.operand(0)).filter(|_| mark.attribute(IS_COPY).is_some());
            materialized.extend(originals.chain([given]));
        }
        materialized
    };
    functions.iter().map(take).collect()
}

pub(in crate::pipeline) fn offload(
    lowering: &mut Lowering,
    with_tensors: &[Op],
    materialized: &[Vec<Value>],
) -> Result {
    if !lowering.settings.has_gpu {
        return Ok(());
    }
    let threshold = lowering.settings.gpu_threshold.unwrap_or(DEFAULT_THRESHOLD).into();
    let (mut launchers, mut requests) = (Launchers::new(threshold), Requests::default());
    let mut materialized = materialized.iter();
    lowering.rewrite("rok-offload", with_tensors, |lowering, function| {
        let tensors = Tensors::of(function, materialized.next().or_bug()?);
        let is_kernel = function.symbol().is_some_and(|symbol| symbol.starts_with(KERNEL));
        let candidates = if is_kernel { Vec::new() } else { choose(function, &tensors, threshold) };
        let mut calls = Vec::new();
        for group in lines::groups(&candidates, &tensors) {
            calls.push(launchers.start_group(lowering, &group, &tensors)?);
        }
        for candidate in &candidates {
            calls.push(launchers.start(lowering, candidate, &tensors)?);
        }
        requests.insert(lowering, function, &tensors, &calls);
        function
            .descendants_named(rok::USER_BUFFER)
            .into_iter()
            .for_each(|mark| mark.replace_with(&[mark.operand(0)]));
        Ok(())
    })
}

/// In the order of the function.
fn choose(function: Op, tensors: &Tensors, threshold: i64) -> Vec<Candidate> {
    let (mut chosen, mut written) = (Vec::<Candidate>::new(), FxHashSet::<Value>::default());
    let may_be_offloaded = |op: &Op| op.dialect() == Dialect::LINALG || op.is(memref::COPY);
    for op in function.descendants().into_iter().filter(may_be_offloaded).collect::<Vec<_>>() {
        let op = if op.is(memref::COPY) { as_structured(op, tensors) } else { op };
        let Some(candidate) = Candidate::recognize(op, tensors) else { continue };
        let follows_kernel = candidate.buffers.iter().any(|buffer| written.contains(&buffer.root));
        let least = if follows_kernel { 1 } else { MIN_FOR_A_KERNEL.min(threshold).max(1) };
        if candidate.known_work().is_none_or(|work| work >= least) {
            written.extend(
                candidate.buffers.iter().filter(|buffer| buffer.is_written).map(|buffer| buffer.root),
            );
            chosen.push(candidate);
        }
    }
    let folded: FxHashSet<Op> = chosen.iter().flat_map(Candidate::fills).collect();
    chosen.retain(|candidate| !folded.contains(&candidate.op));
    chosen
}

/// Replaces a copy between tensors by the op that the kernels know.
fn as_structured(copy: Op, tensors: &Tensors) -> Op {
    if !copy.operands().into_iter().all(|buffer| tensors.has(buffer) && candidate::is_plain(buffer.ty())) {
        return copy;
    }
    let structured = linalg::copy(Builder::before(copy), &[], &[copy.operand(0)], &[copy.operand(1)]);
    structured.fill_named_body();
    copy.erase();
    *structured
}
