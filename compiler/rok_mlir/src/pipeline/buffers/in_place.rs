//! Updates a tensor in place across blocks, so that a loop which changes elements costs only those.
//!
//! Bufferization copies a buffer from another block before it writes to it. The copy is needless if this function
//! allocated the buffer, has shown it to no one, and does not read it again. The first two depend on the path that
//! led here, so each value that joins paths gets a flag that says so at run time.

use rustc_hash::{FxHashMap, FxHashSet};

use super::placement::{is_view, only_accesses};
use crate::ir::{Block, Builder, Dialect, Op, OrBug, Result, Type, Use, Value, memref, scf};
use crate::marks::is_managed;

pub(super) fn update(function: Op) -> Result {
    let mut copies = function.descendants_named(memref::COPY);
    copies.retain(|copy| starts_update(*copy, function));
    if copies.is_empty() {
        return Ok(());
    }
    let mut owners = Owners::new(function);
    copies.retain(|copy| owners.is_last_use(Edge { op: *copy, operand: 0, target: None }));
    let flags: Vec<Value> = copies.iter().map(|copy| owners.flag(copy.operand(0))).collect();
    owners.set_flags();
    copies.into_iter().zip(flags).try_for_each(|(copy, is_owned)| skip_copy(copy, is_owned))
}

/// Whether it fills a new buffer with one that this function may own.
fn starts_update(copy: Op, function: Op) -> bool {
    let (source, target) = (copy.operand(0), copy.operand(1));
    let is_first_use = |other: &Use| {
        other.op == copy || other.op.ancestor_in(copy.block()).is_none_or(|user| copy.is_before(user))
    };
    is_allocation(target)
        && target.block() == copy.block()
        && target.ty() == source.ty()
        && target.uses().iter().all(is_first_use)
        && runs_once(copy.block(), function)
        && runs_once(source.block(), function)
        && (is_allocation(source) || is_join(source, function))
}

fn is_allocation(buffer: Value) -> bool {
    buffer.producer().and_then(Op::view).is_some_and(is_managed)
}

/// Whether it is the result of an `scf.if`, or an argument of a block that branches lead to.
fn is_join(buffer: Value, function: Op) -> bool {
    let is_inner_block = buffer.block().parent() == function && function.body() != Some(buffer.block());
    buffer.producer().map_or(is_inner_block, |op| op.is(scf::IF))
}

/// Whether no loop or task lies between the block and its function.
fn runs_once(block: Block, function: Op) -> bool {
    block.parent().ancestors().take_while(|op| *op != function).all(|op| op.is(scf::IF))
}

fn skip_copy(copy: Op, is_owned: Value) -> Result {
    let (source, target) = (copy.operand(0), copy.operand(1));
    let (uses, allocation) = (target.uses(), target.producer().or_bug()?);
    let copied = |builder: Builder| {
        [allocation, copy].into_iter().for_each(|op| builder.take(op));
        vec![target]
    };
    let builder = Builder::after(copy);
    let chosen = builder.choose(is_owned, &[target.ty()], |_| vec![source], copied)[0];
    uses.into_iter().filter(|other| other.op != copy).for_each(|other| other.set(chosen));
    Ok(())
}

/// One use of a buffer. That of a branch happens only on the way to its `target`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Edge {
    op: Op,
    operand: usize,
    target: Option<Block>,
}

struct Owners {
    function: Op,
    predecessors: FxHashMap<Block, Vec<Block>>,
    /// What each block's arguments are given, by argument.
    incoming: FxHashMap<Value, Vec<Edge>>,
    targets: FxHashMap<(Op, usize), Block>,
    flags: FxHashMap<Value, Value>,
    /// The joins whose flags are read but not yet written, with the place of each flag.
    unset: Vec<(Value, Value)>,
}

impl Owners {
    fn new(function: Op) -> Owners {
        let (predecessors, incoming, targets, flags) = Default::default();
        let mut owners = Owners { function, predecessors, incoming, targets, flags, unset: vec![] };
        for op in function.blocks().filter_map(Block::terminator) {
            // A branch ends with the arguments of each of its targets in turn.
            let forwarded: usize = op.successors().map(|target| target.arguments().count()).sum();
            let mut operands = op.operands().len().saturating_sub(forwarded)..;
            for target in op.successors() {
                owners.predecessors.entry(target).or_default().push(op.block());
                for (argument, operand) in target.arguments().zip(&mut operands) {
                    owners.incoming.entry(argument).or_default().push(Edge {
                        op,
                        operand,
                        target: Some(target),
                    });
                    owners.targets.insert((op, operand), target);
                }
            }
        }
        owners
    }

    /// Whether nothing else holds the buffer, just after it is defined.
    fn flag(&mut self, buffer: Value) -> Value {
        let (entry, bit) =
            (self.function.body().unwrap_or(buffer.block()), Type::integer(buffer.ty().context(), 1));
        if !runs_once(buffer.block(), self.function) || !is_join(buffer, self.function) {
            let is_owned = is_allocation(buffer) && runs_once(buffer.block(), self.function);
            return Builder::at_start(entry).integer(bit, is_owned.into());
        }
        *self.flags.entry(buffer).or_insert_with(|| {
            let slot = Builder::at_start(entry).allocate_on_stack(Type::memref(&[], bit));
            self.unset.push((buffer, slot));
            memref::load(Builder::after_definition(buffer), slot, &[])
        })
    }

    fn set_flags(&mut self) {
        while let Some((join, slot)) = self.unset.pop() {
            for edge in self.edges_into(join) {
                let builder = Builder::before(edge.op);
                // Two ways from one branch to one block would share the flag.
                let ways = edge.op.successors().filter(|target| Some(*target) == edge.target).count();
                let is_owned = match ways <= 1 && self.is_last_use(edge) {
                    true => self.flag(edge.op.operand(edge.operand)),
                    false => builder.integer(slot.ty().element(), 0),
                };
                memref::store(builder, is_owned, slot, &[]);
            }
        }
    }

    fn edges_into(&self, join: Value) -> Vec<Edge> {
        let Some(branch) = join.producer() else {
            return self.incoming.get(&join).cloned().unwrap_or_default();
        };
        let operand = branch.results().take_while(|result| *result != join).count();
        branch.blocks().filter_map(Block::terminator).map(|op| Edge { op, operand, target: None }).collect()
    }

    /// Whether the buffer has been handed to nothing before this use, and is not used after it.
    fn is_last_use(&self, edge: Edge) -> bool {
        let buffer = edge.op.operand(edge.operand);
        let (home, here) = (self.top_block(buffer.block()), self.top_block(edge.op.block()));
        let exits =
            |block: Block| block.terminator().into_iter().flat_map(Op::successors).collect::<Vec<_>>();
        // A path through the buffer's own block defines it anew.
        let later = reach(edge.target.map_or_else(|| exits(here), |target| vec![target]), home, exits);
        if later.contains(&here) {
            return false;
        }
        let entries = |block: Block| self.predecessors.get(&block).cloned().unwrap_or_default();
        let leads_here = reach(vec![here], home, entries);
        self.uses(buffer).into_iter().filter(|(other, _)| *other != edge).all(|(other, escapes)| {
            let block = self.top_block(other.op.block());
            let (is_after, is_before) = match other.target {
                _ if other.op == edge.op => (other.target == edge.target, false),
                Some(_) => (block == here, false),
                None => (precedes(edge.op, other.op), precedes(other.op, edge.op)),
            };
            let ways_on = other.target.map_or_else(|| exits(block), |target| vec![target]);
            let is_earlier = is_before || ways_on.iter().any(|next| leads_here.contains(next));
            !(is_after || later.contains(&block) || (escapes && is_earlier))
        })
    }

    /// The uses of a buffer and of its views, each with whether it may hold on to the buffer.
    fn uses(&self, buffer: Value) -> Vec<(Edge, bool)> {
        let (mut aliases, mut found) = (vec![buffer], Vec::new());
        while let Some(alias) = aliases.pop() {
            for Use { op, index, .. } in alias.uses() {
                aliases.extend(is_view(op).then(|| op.result()));
                let is_in_task = op.ancestors().any(|outer| outer.dialect() == Dialect::ASYNC);
                let escapes = is_in_task || !(is_view(op) || only_accesses(op, index));
                found.push((
                    Edge { op, operand: index, target: self.targets.get(&(op, index)).copied() },
                    escapes,
                ));
            }
        }
        found
    }

    fn top_block(&self, block: Block) -> Block {
        let outermost = block.parent().ancestors().take_while(|op| *op != self.function).last();
        outermost.map_or(block, Op::block)
    }
}

/// The blocks that `next` leads to from `start` on, without going through `stop`.
fn reach(mut waiting: Vec<Block>, stop: Block, next: impl Fn(Block) -> Vec<Block>) -> FxHashSet<Block> {
    let mut found = FxHashSet::default();
    while let Some(block) = waiting.pop() {
        if block != stop && found.insert(block) {
            waiting.extend(next(block));
        }
    }
    found
}

/// Whether `first` runs before `second` in one run of a block. The two arms of an `scf.if` have no order.
fn precedes(first: Op, second: Op) -> bool {
    let pair = |outer: Op| Some((outer, second.ancestor_in(outer.block())?));
    let siblings = first.ancestors().take_while(|op| op.symbol().is_none()).find_map(pair);
    siblings.is_some_and(|(first, second)| first != second && first.is_before(second))
}
