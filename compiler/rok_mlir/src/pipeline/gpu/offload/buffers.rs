//! Which memrefs of a function are the buffers of tensors, and which of them share memory.

use rustc_hash::FxHashSet;

use crate::ir::{Block, Dialect, Op, Use, Value, arith, memref, scf};
use crate::marks::is_managed;

/// How bufferization names the global of a constant tensor.
const CONSTANT: &str = "__constant_";

pub(super) struct Tensors(FxHashSet<Value>);

impl Tensors {
    pub(super) fn of(function: Op, materialized: &[Value]) -> Tensors {
        let is_source = |op: &Op| {
            op.view().is_some_and(is_managed)
                || op.view::<memref::GetGlobal>().is_some_and(|global| {
                    global
                        .attribute("name")
                        .and_then(|name| name.as_symbol())
                        .is_some_and(|name| name.starts_with(CONSTANT))
                })
        };
        Tensors(aliases(
            function
                .descendants()
                .into_iter()
                .filter(is_source)
                .map(Op::result)
                .chain(materialized.iter().copied()),
        ))
    }

    pub(super) fn has(&self, value: Value) -> bool {
        self.0.contains(&value)
    }

    /// The buffer that this is a view of. Both have the same base pointer.
    pub(super) fn root(&self, mut buffer: Value) -> Value {
        while let Some(source) = buffer.producer().filter(|op| is_view(*op)).map(|op| op.operand(0))
            && self.has(source)
            && source.ty().is_memref()
        {
            buffer = source;
        }
        buffer
    }
}

/// The buffers, with each value that may come to share their memory while they are still tensors.
pub(super) fn aliases(buffers: impl IntoIterator<Item = Value>) -> FxHashSet<Value> {
    let (mut found, mut pending) = (FxHashSet::default(), Vec::from_iter(buffers));
    while let Some(buffer) = pending.pop() {
        if found.insert(buffer) {
            for operand in buffer.uses() {
                let is_viewed = is_view(operand.op) && operand.index == 0;
                pending.extend(if is_viewed { vec![operand.op.result()] } else { receivers(operand) });
            }
        }
    }
    found
}

/// Whether the op's first result is its first operand's memory.
pub(super) fn is_view(op: Op) -> bool {
    let is_buffer = |value: Value| !value.ty().is_scalar() && !value.ty().is_vector();
    let starts_with_buffers =
        op.operands().first().copied().is_some_and(is_buffer) && op.results().next().is_some_and(is_buffer);
    op.dialect() == Dialect::MEMREF && starts_with_buffers
}

/// The values that structured control flow passes the operand on to.
pub(super) fn receivers(Use { op, index }: Use) -> Vec<Value> {
    let argument = |block: Option<Block>, number: usize| block?.arguments().nth(number);
    let parent = op.parent().unwrap_or(op);
    let found = match (op.name(), parent.name()) {
        (arith::SELECT, _) => [Some(op.result()), None],
        (scf::FOR, _) if index >= 3 => [op.results().nth(index - 3), argument(op.body(), index - 2)],
        (scf::WHILE, _) => [argument(op.body(), index), None],
        (scf::CONDITION, _) if index >= 1 => {
            [parent.results().nth(index - 1), argument(parent.blocks().nth(1), index - 1)]
        }
        (scf::YIELD, scf::FOR) => [parent.results().nth(index), argument(parent.body(), index + 1)],
        (scf::YIELD, scf::WHILE) => [argument(parent.body(), index), None],
        (scf::YIELD, _) => [parent.results().nth(index), None],
        _ => [None, None],
    };
    found.into_iter().flatten().collect()
}

/// Whether the op takes only the buffer's layout, and neither touches its elements nor lets anything else.
pub(super) fn takes_only_layout(Use { op, index }: Use) -> bool {
    index == 0 && (is_view(op) || matches!(op.name(), memref::DIM | memref::RANK))
}

/// Whether the view has all the elements of an allocation, in their order.
pub(super) fn is_whole_allocation(view: Value) -> bool {
    view.producer().is_some_and(|op| match op.name() {
        memref::ALLOC => true,
        memref::CAST | memref::COLLAPSE_SHAPE | memref::EXPAND_SHAPE => is_whole_allocation(op.operand(0)),
        _ => false,
    })
}
