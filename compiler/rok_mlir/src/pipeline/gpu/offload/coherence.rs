//! Has the host ask for a tensor's buffer before it touches it, since the newest contents may be on the device.

use rustc_hash::{FxHashMap, FxHashSet};

use super::buffers::{Tensors, aliases, receivers, takes_only_layout};
use crate::ir::{Builder, Dialect, Op, Type, Use, Value, builtin, func, linalg, memref, rok, scf, vector};
use crate::marks::{BORROWS, ON_HEAP};
use crate::pipeline::lowering::Lowering;
use crate::pipeline::structured::Structured;

/// The function that asks for a buffer of each type, to read it or to write it.
#[derive(Default)]
pub(super) struct Requests(FxHashMap<(Type, bool), String>);

impl Requests {
    /// `launches` are the calls that start the function's kernels.
    pub(super) fn insert(
        &mut self,
        lowering: &mut Lowering,
        function: Op,
        tensors: &Tensors,
        launches: &[Op],
    ) {
        let on_device: FxHashSet<Value> = launches.iter().flat_map(|launch| launch.operands()).collect();
        let around_launches: FxHashSet<Op> = launches.iter().flat_map(|launch| launch.ancestors()).collect();
        // Another function can send an allocation to the device only once it is materialized, and so never written.
        let mut private = FxHashSet::default();
        for allocation in function.descendants_named(memref::ALLOC) {
            if aliases([allocation.result()]).is_disjoint(&on_device) {
                private.insert(allocation.result());
            } else {
                allocation.set_flag(ON_HEAP, true);
            }
        }
        let mut made = FxHashSet::default();
        for op in function.descendants() {
            for (index, buffer) in
                op.operands().into_iter().enumerate().filter(|(_, value)| tensors.has(*value))
            {
                let operand = Use { op, index };
                if takes_only_layout(operand) || !receivers(operand).is_empty() || materializes(op) {
                    continue;
                }
                let root = tensors.root(buffer);
                let request = (earliest_place(op, root, &around_launches), root, !only_reads(operand));
                if !private.contains(&root) && made.insert(request) {
                    self.ask(lowering, request);
                }
            }
        }
    }

    /// The address is taken in a function of its own, so that the buffer does not seem to escape.
    fn ask(&mut self, lowering: &mut Lowering, (before, buffer, is_write): (Op, Value, bool)) {
        let symbol = self.0.entry((buffer.ty(), is_write)).or_insert_with(|| {
            let name = if is_write { "host_write" } else { "host_read" };
            let symbol = lowering.fresh_symbol(&format!("rok.{name}."));
            if let Some(top) = lowering.define(&symbol) {
                let (body, parameters) = top.define_function(&symbol, &[buffer.ty()], &[]);
                lowering.call_runtime(body, name, &[body.base_pointer(parameters[0])]);
                func::return_(body, &[]);
            }
            symbol
        });
        Builder::before(before).call(symbol, &[buffer], &[]).set_flag(BORROWS, true);
    }
}

/// Whether the op only passes a tensor on: to a launch, or to code that will ask for it itself.
fn materializes(op: Op) -> bool {
    matches!(op.dialect(), Dialect::FUNC | Dialect::CF) || op.is(builtin::UNREALIZED_CONVERSION_CAST)
}

/// An op that is not listed may write.
fn only_reads(Use { op, index }: Use) -> bool {
    match op.name() {
        memref::LOAD | memref::RESHAPE | vector::TRANSFER_READ | vector::LOAD | rok::USER_BUFFER => true,
        memref::COPY | linalg::SOFTMAX => index == 0,
        _ => Structured::new(op).is_some_and(|op| index < op.inputs().len()),
    }
}

/// The outermost loop around the op in which the buffer stays where it is, or else the op itself.
fn earliest_place(op: Op, buffer: Value, around_launches: &FxHashSet<Op>) -> Op {
    let is_outside = |outer: &Op| {
        !outer.is(func::FUNC)
            && !around_launches.contains(outer)
            && !buffer.block().parent().ancestors().any(|inner| inner == *outer)
    };
    op.ancestors().skip(1).take_while(is_outside).filter(|outer| !outer.is(scf::IF)).last().unwrap_or(op)
}
