//! What each instruction but a call or a marker does to taints.

use rok_ir::{Access, Address, AutodiffOp, BinaryOp, CastOp, HatchOp, Instruction, Op, Type, Value};

use super::memory::{Contents, Node, Taint};
use super::transfer::Transfer;
use crate::hatch;
use crate::rule::Rule;
use crate::types::Form;

impl Transfer<'_, '_, '_> {
    pub fn instruction(&mut self, instruction: &Instruction) {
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
            Op::Atomic { operands, .. } => {
                self.opaque(operands, results, || "an atomic operation".to_owned())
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
