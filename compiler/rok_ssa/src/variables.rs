//! Turns assignments to variables into block parameters.
//!
//! A read with no write before it in its block gets a placeholder. Once the graph is complete, each
//! placeholder is replaced by the nearest dominating write, or by a parameter of a block in the writes'
//! iterated dominance frontier. Only the parameters that a read reaches are made.

use std::cell::LazyCell;

use rok_ir::{Block, BlockId, Type, Value, Values};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Dominators, ValueTable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(pub u32);

#[derive(Default)]
pub struct Variables {
    histories: FxHashMap<Variable, History>,
}

#[derive(Default)]
struct History {
    /// The last value written in each block.
    writes: Vec<(BlockId, Value)>,
    placeholders: Vec<(BlockId, Value)>,
}

impl Variables {
    pub fn write(&mut self, variable: Variable, block: BlockId, value: Value) {
        let writes = &mut self.histories.entry(variable).or_default().writes;
        writes.pop_if(|(last, _)| *last == block);
        writes.push((block, value));
    }

    pub fn read(&mut self, variable: Variable, block: BlockId, placeholder: impl FnOnce() -> Value) -> Value {
        let history = self.histories.entry(variable).or_default();
        let mut latest = history.writes.last().into_iter().chain(history.placeholders.last());
        if let Some((_, value)) = latest.find(|(place, _)| *place == block) {
            return *value;
        }
        let value = placeholder();
        history.placeholders.push((block, value));
        value
    }

    /// Gives a value for each variable that is read as it was on entry, which the caller must define.
    pub fn resolve(self, blocks: &mut [Block], values: &mut ValueTable) -> Vec<(Variable, Value)> {
        let mut histories: Vec<_> = self.histories.into_iter().collect();
        histories.retain(|(_, history)| !history.placeholders.is_empty());
        if histories.is_empty() {
            return vec![];
        }
        histories.sort_by_key(|(variable, _)| *variable);
        let tree = Dominators::of(blocks);
        let frontiers = LazyCell::new(|| tree.frontiers());
        let mut edges = FxHashMap::default();
        let mut initial = vec![];
        for (variable, mut history) in histories {
            let ty = values.type_of(history.placeholders[0].1);
            history.writes.retain(|(block, _)| tree.is_reachable(*block));
            history.placeholders.retain(|(block, _)| tree.is_reachable(*block));
            if let Some(only) = history.dominating_write(&tree) {
                history.placeholders.iter().for_each(|(_, placeholder)| values.replace(*placeholder, only));
                continue;
            }
            let mut resolver = Resolver::new(&history, ty, &tree, &frontiers);
            resolver.resolve(&history, blocks, values, &mut edges);
            initial.extend(resolver.initial.map(|value| (variable, value)));
        }
        pass_arguments(blocks, &edges);
        initial
    }
}

impl History {
    fn dominating_write(&self, tree: &Dominators) -> Option<Value> {
        let [(writer, value)] = self.writes[..] else { return None };
        let dominates = |(reader, _): &(BlockId, Value)| *reader != writer && tree.dominates(writer, *reader);
        self.placeholders.iter().all(dominates).then_some(value)
    }
}

/// The arguments to add, by the source and the target of an edge.
type EdgeArguments = FxHashMap<(BlockId, BlockId), Values>;

fn pass_arguments(blocks: &mut [Block], edges: &EdgeArguments) {
    for (source, block) in (0..).map(BlockId).zip(blocks) {
        for edge in block.terminator.edges_mut() {
            edge.arguments.extend(edges.get(&(source, edge.target)).into_iter().flatten().copied());
        }
    }
}

/// Resolves the reads of one variable.
struct Resolver<'a> {
    tree: &'a Dominators,
    ty: Type,
    writes: FxHashMap<BlockId, Value>,
    /// The blocks where writes meet, each with its parameter once that is needed.
    joins: FxHashMap<BlockId, Option<Value>>,
    /// From each preorder number on, the innermost dominating block that writes or is a join.
    segments: Vec<(u32, Option<BlockId>)>,
    /// The joins with a parameter whose arguments are still to be found.
    unfinished: Vec<(BlockId, Value)>,
    initial: Option<Value>,
}

impl<'a> Resolver<'a> {
    fn new(history: &History, ty: Type, tree: &'a Dominators, frontiers: &[impl AsRef<[BlockId]>]) -> Self {
        let mut definers: Vec<_> = history.writes.iter().map(|(block, _)| *block).collect();
        let mut joins = FxHashMap::default();
        let mut next = 0;
        while let Some(&definer) = definers.get(next) {
            let frontier = frontiers[definer.index()].as_ref().iter();
            definers.extend(frontier.filter(|join| joins.insert(**join, None).is_none()));
            next += 1;
        }
        let writes = history.writes.iter().copied().collect();
        let segments = segments_of(definers, tree);
        Resolver { tree, ty, writes, joins, segments, unfinished: vec![], initial: None }
    }

    fn resolve(
        &mut self,
        history: &History,
        blocks: &mut [Block],
        values: &mut ValueTable,
        edges: &mut EdgeArguments,
    ) {
        for &(block, placeholder) in &history.placeholders {
            let value = self.on_entry(block, values);
            values.replace(placeholder, value);
        }
        while let Some((join, param)) = self.unfinished.pop() {
            blocks[join.index()].params.push(param);
            let mut seen = FxHashSet::default();
            for &source in self.tree.predecessors[join.index()].iter().filter(|each| seen.insert(**each)) {
                let argument = self.on_exit(source, values);
                edges.entry((source, join)).or_default().push(argument);
            }
        }
    }

    fn on_exit(&mut self, block: BlockId, values: &mut ValueTable) -> Value {
        self.writes.get(&block).copied().unwrap_or_else(|| self.on_entry(block, values))
    }

    fn on_entry(&mut self, block: BlockId, values: &mut ValueTable) -> Value {
        if let Some(param) = self.joins.get_mut(&block) {
            return *param.get_or_insert_with(|| {
                let param = values.fresh(self.ty);
                self.unfinished.push((block, param));
                param
            });
        }
        match self.definer_above(block) {
            Some(definer) => self.on_exit(definer, values),
            None => *self.initial.get_or_insert_with(|| values.fresh(self.ty)),
        }
    }

    fn definer_above(&self, block: BlockId) -> Option<BlockId> {
        let number = self.tree.extent(self.tree.parent(block)?).0;
        self.segments[self.segments.partition_point(|(start, _)| *start <= number) - 1].1
    }
}

fn segments_of(mut definers: Vec<BlockId>, tree: &Dominators) -> Vec<(u32, Option<BlockId>)> {
    definers.sort_by_key(|block| tree.extent(*block).0);
    definers.dedup();
    let mut segments = vec![(0, None)];
    let mut open: Vec<BlockId> = vec![];
    for next in definers.into_iter().map(Some).chain([None]) {
        let start = next.map_or(u32::MAX, |block| tree.extent(block).0);
        while let Some(closed) = open.pop_if(|block| tree.extent(*block).1 <= start) {
            segments.push((tree.extent(closed).1, open.last().copied()));
        }
        open.extend(next);
        segments.push((start, next));
    }
    segments
}
