//! Finds the functions that may run on a GPU, which has neither the library of kernels nor the pool.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::Op;
use crate::pipeline::gpu::is_device_kernel;
use crate::pipeline::lowering::Lowering;

pub(super) fn device_functions(lowering: &Lowering) -> FxHashSet<Op> {
    let mut pending: Vec<Op> = lowering.module.body().ops().filter(|op| is_device_kernel(*op)).collect();
    let mut reached: FxHashSet<Op> = pending.iter().copied().collect();
    let symbols: FxHashMap<&str, Op> =
        lowering.module.body().ops().filter_map(|op| Some((op.symbol()?, op))).collect();
    while let Some(function) = pending.pop() {
        let names = |op: Op| ["callee", "global_name", "value"].map(|name| op.attribute(name)?.as_symbol());
        let named = function.descendants().into_iter().flat_map(names).filter_map(|name| symbols.get(name?));
        pending.extend(named.filter(|function| reached.insert(**function)));
    }
    reached
}
