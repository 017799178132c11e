//! Spreads taints through one body until nothing changes. The order of its instructions does not matter.

use rok_diagnostics::Span;
use rok_ir::{Body, Terminator, Type, Value};
use rustc_hash::FxHashSet;

use super::memory::{Contents, Graph, Node, Taint};
use super::{Analysis, Facts, Key, Summary, returning_blocks};
use crate::closures::{KnownValues, used_values};
use crate::copier::Place;
use crate::types::Types;

pub(super) struct Transfer<'t, 'c, 'a> {
    pub analysis: &'t mut Analysis<'c, 'a>,
    pub types: &'a Types<'a>,
    pub body: &'t Body,
    pub known: &'t KnownValues,
    pub used: FxHashSet<Value>,
    pub facts: Facts,
    pub graph: Graph,
    /// By value, for the pointers and for the integers that are made from them.
    nodes: Vec<Option<Node>>,
    pub statics: Node,
    results: Vec<(Taint, Option<Node>)>,
    /// The outermost instruction that is being looked at, and the user's code that led to it.
    pub place: Place,
    pub blamed: Span,
    pub is_nested: bool,
}

impl<'t, 'c, 'a> Transfer<'t, 'c, 'a> {
    pub fn run(
        analysis: &'t mut Analysis<'c, 'a>,
        body: &'t Body,
        key: &Key,
        known: &'t KnownValues,
        blamed: Span,
    ) -> (Facts, Summary) {
        let (mut graph, count, types) = (Graph::default(), body.value_types.len(), analysis.context.types);
        let (mut nodes, mut taints) = (vec![None; count], vec![Taint::default(); count]);
        let params = &body.blocks[0].params;
        for (param, (taint, levels)) in params.iter().zip(&key.params) {
            taints[param.index()] = *taint;
            nodes[param.index()] =
                types.is_address(body.value_types[param.index()]).then(|| graph.with_levels(levels));
        }
        let statics = graph.with_levels(&key.params[params.len()].1);
        if key.is_root {
            // Nothing is known of how the memory that was there before is linked.
            graph.collapse(statics);
            nodes[params[0].index()] = Some(statics);
        }
        let result = |ty: &Type| (Taint::default(), types.is_address(*ty).then(|| graph.fresh()));
        let results =
            analysis.context.program.functions[key.function.index()].results.iter().map(result).collect();
        let facts = Facts { taints, ..Facts::default() };
        let (place, is_nested, used) = ((0, 0), false, used_values(body));
        let mut this = Transfer {
            analysis,
            types,
            body,
            known,
            used,
            facts,
            graph,
            nodes,
            statics,
            results,
            place,
            blamed,
            is_nested,
        };
        let returns = returning_blocks(body);
        this.graph.has_changed = true;
        while std::mem::take(&mut this.graph.has_changed) {
            (0..body.blocks.len())
                .filter(|index| returns[*index])
                .for_each(|index| this.block(index, blamed));
        }
        this.finish()
    }

    fn finish(mut self) -> (Facts, Summary) {
        let params = self.body.blocks[0].params.iter().map(|param| self.nodes[param.index()]);
        let ports: Vec<_> =
            params.chain([Some(self.statics)]).chain(self.results.iter().map(|it| it.1)).collect();
        let summary = Summary {
            results: self.results.iter().map(|(taint, _)| *taint).collect(),
            outline: self.graph.outline(&ports),
            has_effects: !self.facts.effects.is_empty(),
        };
        (self.facts, summary)
    }

    fn block(&mut self, index: usize, blamed: Span) {
        let block = &self.body.blocks[index];
        for (position, instruction) in block.instructions.iter().enumerate() {
            (self.place, self.blamed) = ((index, position), blamed);
            self.instruction(instruction);
        }
        for edge in block.terminator.edges() {
            self.flow_all(&edge.arguments, &self.body.blocks[edge.target.index()].params);
        }
        let Terminator::Return(values) = &block.terminator else { return };
        for (position, value) in values.iter().enumerate() {
            let taint = self.passed_taint(*value);
            self.results[position].0 |= taint;
            if let Some((result, node)) = self.results[position].1.zip(self.node_if_address(*value)) {
                self.graph.unify(result, node);
            }
        }
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.body.value_types[value.index()]
    }

    pub fn is_leaf(&self, value: Value) -> bool {
        self.types.is_leaf(self.type_of(value))
    }

    pub fn taint(&self, value: Value) -> Taint {
        self.facts.taints[value.index()]
    }

    /// The taint of an integer that may be a float's bits stays within its function.
    pub fn passed_taint(&self, value: Value) -> Taint {
        if self.is_leaf(value) { self.taint(value) } else { self.taint(value).only_faults() }
    }

    pub fn add(&mut self, value: Value, more: Taint) {
        let before = self.taint(value);
        self.facts.taints[value.index()] |= more;
        self.graph.has_changed |= self.taint(value) != before;
    }

    pub fn node(&mut self, value: Value) -> Node {
        *self.nodes[value.index()].get_or_insert_with(|| self.graph.fresh())
    }

    pub fn node_if_address(&mut self, value: Value) -> Option<Node> {
        (self.types.is_address(self.type_of(value)) && !self.known.is_dataless(value))
            .then(|| self.node(value))
    }

    pub fn alias(&mut self, value: Value, node: Node) {
        match self.nodes[value.index()] {
            Some(own) => self.graph.unify(own, node),
            None => (self.nodes[value.index()], self.graph.has_changed) = (Some(node), true),
        }
    }

    pub fn flow(&mut self, from: Value, to: Value) {
        self.add(to, self.taint(from));
        if let Some(node) = self.node_if_address(from).or(self.nodes[from.index()]) {
            self.alias(to, node);
        }
    }

    pub fn flow_all(&mut self, from: &[Value], to: &[Value]) {
        from.iter().zip(to).for_each(|(from, to)| self.flow(*from, *to));
    }

    /// The taint of these values together, and that of the memory that they lead to.
    pub fn joined(&mut self, values: &[Value]) -> (Taint, Taint) {
        let (mut own, mut behind) = (Taint::default(), Taint::default());
        for &value in values {
            own |= self.passed_taint(value);
            self.node_if_address(value)
                .into_iter()
                .for_each(|node| behind |= self.graph.reachable(node).taint());
        }
        (own, behind)
    }

    /// What is left of a taint after a step that has no derivative.
    pub fn spoiled(&mut self, taint: Taint, step: impl FnOnce() -> String) -> Taint {
        let fault = if taint.is_varied { self.analysis.fault(self.blamed, step()) } else { 0 };
        Taint { is_varied: false, faults: taint.faults | fault }
    }

    /// Makes one node of all the addresses among the values, and gives it.
    pub fn unify_addresses(&mut self, values: &[Value]) -> Option<Node> {
        let nodes: Vec<_> = values.iter().filter_map(|value| self.node_if_address(*value)).collect();
        nodes.windows(2).for_each(|pair| self.graph.unify(pair[0], pair[1]));
        nodes.first().copied()
    }

    /// For an op or a call that may do anything with what it is given.
    pub fn opaque(&mut self, given: &[Value], results: &[Value], step: impl FnOnce() -> String) {
        let (mut taint, behind) = self.joined(given);
        taint |= behind;
        let taint = self.spoiled(taint, step);
        results.iter().for_each(|result| self.add(*result, taint));
        if let Some(node) = self.unify_addresses(&[given, results].concat()) {
            self.graph.collapse(node);
            self.graph.add(node, Contents::of(taint));
        }
    }

    pub fn note_effect(&mut self) {
        self.facts.effects.insert(self.place);
        if self.is_nested {
            self.expand();
        }
    }

    pub fn expand(&mut self) {
        self.facts.to_expand.insert(self.place);
    }
}
