//! Spreads taints through one body until nothing changes. The order of its instructions does not matter.

use rok_diagnostics::Span;
use rok_ir::{
    Access, Address, AutodiffOp, BinaryOp, Body, CastOp, HatchOp, Instruction, Op, Terminator, Type, Value,
};

use rustc_hash::FxHashSet;

use super::memory::{Contents, Graph, Node, Taint};
use super::{Analysis, Facts, Key, Summary, returning_blocks};
use crate::closures::{KnownValues, used_values};
use crate::copier::Place;
use crate::hatch;
use crate::rule::Rule;
use crate::types::{Form, Types};

pub(super) struct Transfer<'t, 'c, 'a> {
    pub analysis: &'t mut Analysis<'c, 'a>,
    pub types: &'a Types<'a>,
    pub body: &'t Body,
    pub known: &'t KnownValues,
    used: FxHashSet<Value>,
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

    fn flow(&mut self, from: Value, to: Value) {
        self.add(to, self.taint(from));
        if let Some(node) = self.node_if_address(from).or(self.nodes[from.index()]) {
            self.alias(to, node);
        }
    }

    fn flow_all(&mut self, from: &[Value], to: &[Value]) {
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

    fn instruction(&mut self, instruction: &Instruction) {
        if self.analysis.context.host.local_files.contains(&instruction.span.file) {
            self.blamed = instruction.span;
        }
        let results = &instruction.results[..];
        match &instruction.op {
            Op::Constant(_)
            | Op::Undefined
            | Op::SlotAddress(_)
            | Op::Allocate { .. }
            | Op::Assert { .. } => {}
            Op::AddressOf(Address::Global(global)) => {
                if self.analysis.context.program.globals[global.index()].is_mutable {
                    self.alias(results[0], self.statics);
                }
            }
            Op::AddressOf(_) => {}
            Op::ElementAddress { base, .. } | Op::MemRefFromRaw { pointer: base, .. } => {
                self.flow(*base, results[0])
            }
            Op::Load { address, access } => self.load(*address, access, results[0]),
            Op::Store { address, value, access } => self.store(*address, access, *value),
            Op::Copy { to, from, may_overlap, alias_class, .. } => {
                let (to, from) = (self.node(*to), self.node(*from));
                let (contents, pointees) =
                    (self.graph.contents(from), [to, from].map(|it| self.graph.pointee(it)));
                let may_be_boxing = !may_overlap && alias_class.is_none();
                let immutable_leaves = if may_be_boxing { contents.leaves } else { Taint::default() };
                self.graph.add(to, Contents { immutable_leaves, ..contents });
                self.graph.unify(pointees[0], pointees[1]);
                self.note_write(to);
            }
            Op::Fill { to, .. } => {
                let to = self.node(*to);
                self.note_write(to);
            }
            Op::Call { callee, arguments }
                if self.analysis.context.scope().scalar_rule(&instruction.op) == Rule::Unknown =>
            {
                self.call(*callee, arguments, results);
            }
            Op::CallIndirect { callee, arguments, c_signature } => {
                self.call_value(*callee, arguments, results, c_signature.is_some());
            }
            Op::If { then, otherwise, .. } => {
                for arm in [then, otherwise] {
                    let Some(yields) = &arm.yields else { continue };
                    arm.instructions.iter().for_each(|nested| self.instruction(nested));
                    self.flow_all(yields, results);
                }
            }
            Op::Cast(CastOp::Bits, operand) => {
                let taint = self.spoiled(self.taint(*operand), || "a bit cast".to_owned());
                self.add(results[0], taint);
            }
            Op::Cast(CastOp::SignedToFloat | CastOp::UnsignedToFloat, operand) => {
                self.add(results[0], self.taint(*operand).only_faults());
            }
            Op::Cast(CastOp::PointerToInteger | CastOp::IntegerToPointer, operand) => {
                self.flow(*operand, results[0])
            }
            Op::Binary(BinaryOp::Add | BinaryOp::Subtract | BinaryOp::And | BinaryOp::Or, left, right) => {
                self.flow_all(&[*left, *right], &[results[0]; 2]);
            }
            Op::Autodiff { op, arguments } if !matches!(op, AutodiffOp::Stop | AutodiffOp::Splat) => {
                self.marker(*op, arguments, results);
            }
            _ => self.by_rule(instruction),
        }
    }

    fn load(&mut self, address: Value, access: &Access, result: Value) {
        let (node, host) = (self.node(address), self.analysis.context.host);
        let contents = self.graph.contents(node);
        if self.known.is_dataless(result) {
            return;
        }
        if self.types.is_address(self.type_of(result)) {
            let pointee = self.graph.pointee(node);
            return self.alias(result, pointee);
        }
        if !self.is_leaf(result) {
            // A raw pointer or a union may read a float as an integer.
            let is_untyped = access.alias_class.is_none_or(|class| class == host.values_class);
            let is_varied = is_untyped && contents.leaves.is_varied;
            let faults =
                if self.type_of(result) == Type::I8 { contents.byte_faults } else { contents.integer_faults };
            return self.add(result, Taint { is_varied, faults });
        }
        let is_immutable = access.alias_class == Some(host.immutable_class);
        let taint = if is_immutable { contents.immutable_leaves } else { contents.leaves };
        let taint = self.checked_access(taint, access, result);
        self.add(result, taint);
        if self.is_nested && taint.is_varied {
            self.expand();
        }
    }

    fn store(&mut self, address: Value, access: &Access, value: Value) {
        let (node, taint) = (self.node(address), self.taint(value));
        if let Some(stored) = self.node_if_address(value) {
            let pointee = self.graph.pointee(node);
            return self.graph.unify(pointee, stored);
        }
        if !self.is_leaf(value) {
            let (byte_faults, integer_faults) =
                (taint.faults, taint.faults * u64::from(self.type_of(value) != Type::I8));
            return self.graph.add(node, Contents { integer_faults, byte_faults, ..Contents::default() });
        }
        let (leaves, host) = (self.checked_access(taint, access, value), self.analysis.context.host);
        let is_immutable = access.alias_class == Some(host.immutable_class);
        let immutable_leaves = if is_immutable { leaves } else { Taint::default() };
        self.graph.add(node, Contents { leaves, immutable_leaves, ..Contents::default() });
        // New memory has no cell to forget.
        if leaves.is_varied || !is_immutable {
            self.note_write(node);
        }
    }

    /// The tape follows memory in steps of two bytes, and a vector lane by lane.
    fn checked_access(&mut self, taint: Taint, access: &Access, leaf: Value) -> Taint {
        if access.align == 1 {
            return self.spoiled(taint, || "a float at an odd address".to_owned());
        }
        if taint.is_varied && self.types.form(self.type_of(leaf)) == Form::Vector {
            self.expand();
        }
        taint
    }

    fn note_write(&mut self, node: Node) {
        if self.graph.contents(node).leaves.is_varied {
            self.note_effect();
        }
    }

    fn by_rule(&mut self, instruction: &Instruction) {
        let (operands, results) = (hatch::operands(&instruction.op), &instruction.results[..]);
        let (own, behind) = self.joined(&operands);
        if let Op::Hatch(op) = &instruction.op
            && op.regions.iter().flatten().next().is_some()
        {
            return self.with_regions(instruction, op, own, behind);
        }
        self.unify_addresses(&[&operands, results].concat());
        let is_integer_op =
            !matches!(instruction.op, Op::Hatch(_)) && !operands.iter().any(|it| self.is_leaf(*it));
        if is_integer_op && !matches!(instruction.op, Op::Compare(..) | Op::Select { .. }) {
            return results
                .iter()
                .for_each(|result| operands.iter().for_each(|it| self.add(*result, self.taint(*it))));
        }
        if own.is_clean() && behind.is_clean() {
            return;
        }
        let mut taint = own;
        match self.analysis.context.scope().rule(self.body, instruction) {
            Rule::Zero => return,
            Rule::Select => taint = self.joined(&operands[1..]).0,
            Rule::FromMemory => {
                let node = self.node(operands[0]);
                let contents = self.graph.contents(node);
                taint =
                    if self.is_leaf(results[0]) { contents.leaves } else { contents.taint().only_faults() };
            }
            Rule::Expand => {
                taint |= behind;
                self.expand();
            }
            Rule::Unknown if !own.is_varied && !behind.is_varied => taint |= behind,
            Rule::Unknown => return self.opaque(&operands, results, || step_name(&instruction.op)),
            _ => {}
        }
        for &result in results {
            self.add(result, if self.is_leaf(result) { taint } else { taint.only_faults() });
        }
    }

    fn with_regions(&mut self, instruction: &Instruction, op: &HatchOp, own: Taint, behind: Taint) {
        let (operands, results) = (hatch::operands(&instruction.op), &instruction.results[..]);
        let (is_structured, was_nested) =
            (op.name.starts_with("linalg."), std::mem::replace(&mut self.is_nested, true));
        let mut shared = [&operands, results].concat();
        for region in op.regions.iter().flatten() {
            let (params, yields) = (hatch::params(region), hatch::yields(region));
            shared.extend(params.iter().chain(&yields));
            if is_structured {
                operands
                    .iter()
                    .zip(&params)
                    .for_each(|(operand, param)| self.add(*param, self.passed_taint(*operand)));
                let destinations = &params[params.len().saturating_sub(yields.len())..];
                self.flow_all(&yields, destinations);
                self.flow_all(destinations, results);
            }
            let blamed = self.blamed;
            region.instructions.iter().for_each(|nested| self.instruction(nested));
            self.blamed = blamed;
        }
        self.is_nested = was_nested;
        self.unify_addresses(&shared);
        let (mut taint, _) = self.joined(&shared);
        taint |= own;
        taint |= behind;
        let is_wanted = self.facts.to_expand.contains(&self.place);
        if hatch::is_terminator(&op.name) || (taint.is_clean() && !is_wanted) {
            return;
        }
        let varies = results.iter().any(|it| self.passed_taint(*it).is_varied && self.used.contains(it));
        if is_structured && !varies && !is_wanted && behind.is_clean() && !results.is_empty() {
            return;
        }
        match self.analysis.context.scope().rule(self.body, instruction) {
            Rule::Structured if !was_nested => {}
            Rule::Unknown => {
                if !was_nested {
                    self.facts.to_expand.remove(&self.place);
                    self.facts.effects.remove(&self.place);
                    self.facts.calls.remove(&self.place);
                }
                let given = [hatch::inputs(instruction), shared].concat();
                self.opaque(&given, results, || step_name(&instruction.op));
            }
            _ => self.expand(),
        }
    }
}

fn step_name(op: &Op) -> String {
    match op {
        Op::Hatch(op) if op.name.ends_with("bitcast") => "a bit cast".to_owned(),
        Op::Hatch(op) => format!("the op `{}`", op.name),
        Op::LlvmIntrinsic { name, .. } => format!("`{name}`"),
        _ => "this operation".to_owned(),
    }
}
