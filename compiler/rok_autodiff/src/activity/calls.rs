//! What calls and the markers of the `autodiff` package do to taints.

use rok_ir::{AutodiffOp, FunctionId, Linkage, Value};

use super::Key;
use super::memory::{Contents, Taint};
use super::transfer::Transfer;

impl Transfer<'_, '_, '_> {
    pub fn call(&mut self, callee: FunctionId, arguments: &[Value], results: &[Value]) {
        let (function, tape) =
            (&self.analysis.context.program.functions[callee.index()], self.analysis.context.tape);
        if function.never_returns {
            return;
        }
        if function.body.is_none() || function.linkage != Linkage::Internal {
            return self.call_c(callee, arguments, results);
        }
        // The tape of an inner derivative points to its records, and those point to its cells.
        let depths = [(tape.grow, 1), (tape.descend, 1), (tape.remember, 2), (tape.recall, 2)];
        if let Some((_, depth)) = depths.into_iter().find(|(function, _)| *function == callee) {
            let tape = self.node(arguments[0]);
            let node = (0..depth).fold(tape, |node, _| self.graph.pointee(node));
            return self.alias(results[0], node);
        }
        if ![tape.new_tape, tape.rewind, tape.forget, tape.copy_cells].contains(&callee) {
            self.call_rok(callee, arguments, results);
        }
    }

    fn call_rok(&mut self, function: FunctionId, arguments: &[Value], results: &[Value]) {
        let mut ports: Vec<_> = arguments.iter().map(|argument| self.node_if_address(*argument)).collect();
        ports.push(Some(self.statics));
        let taints: Vec<_> = arguments.iter().map(|argument| self.passed_taint(*argument)).collect();
        let levels = ports.iter().map(|port| port.map_or(vec![], |node| self.graph.levels(node)));
        let params: Vec<_> = taints.into_iter().chain([Taint::default()]).zip(levels).collect();
        let is_constant = params.iter().all(|(taint, levels)| taint.is_clean() && levels.is_empty());
        let known =
            arguments.iter().filter(|_| !is_constant).map(|argument| self.known.get(*argument)).collect();
        let id =
            self.analysis.variant(Key { function, params, known, is_constant, is_root: false }, self.blamed);
        let summary = self.analysis.variants[id].summary.clone();
        ports.extend(results.iter().map(|result| self.node_if_address(*result)).collect::<Vec<_>>());
        self.graph.apply(&summary.outline, &ports);
        results.iter().zip(&summary.results).for_each(|(result, taint)| self.add(*result, *taint));
        if summary.has_effects {
            self.note_effect();
        }
        if !self.is_nested {
            self.facts.calls.insert(self.place, id);
        } else if !is_constant {
            self.expand();
        }
    }

    pub fn call_value(&mut self, callee: Value, arguments: &[Value], results: &[Value], is_c: bool) {
        if let Some(code) = self.known.code(callee) {
            return self.call(code, arguments, results);
        }
        if is_c {
            return self.opaque(arguments, results, || "a call through a C function pointer".to_owned());
        }
        let (own, behind) = self.joined(arguments);
        if !own.is_clean() || !behind.is_clean() || !self.graph.reachable(self.statics).taint().is_clean() {
            return self.expand();
        }
        self.opaque(arguments, results, String::new);
    }

    fn call_c(&mut self, callee: FunctionId, arguments: &[Value], results: &[Value]) {
        let context = &self.analysis.context;
        let function = &context.program.functions[callee.index()];
        let may_move_memory = function.symbol == "realloc";
        if function.body.is_some() || may_move_memory || context.host.foreign_imports.contains(&callee) {
            let symbol = function.name.clone();
            return self.opaque(arguments, results, || format!("the C function `{symbol}`"));
        }
        if arguments.iter().any(|argument| self.known.code(*argument).is_some()) {
            return self.opaque(arguments, results, || "work on another thread".to_owned());
        }
        // The runtime reads and writes only bytes, but those may be the digits of a float.
        let (mut taint, nodes) =
            (self.joined(arguments).0, arguments.iter().filter_map(|it| self.node_if_address(*it)));
        let nodes: Vec<_> = nodes.collect();
        nodes.iter().for_each(|node| taint.faults |= self.graph.contents(*node).byte_faults);
        let taint = self.spoiled(taint, || "the conversion of a float to text".to_owned());
        let floats: Vec<_> = results.iter().filter(|result| self.is_leaf(**result)).collect();
        floats.into_iter().for_each(|result| self.add(*result, taint));
        let written = Contents { byte_faults: taint.faults, ..Contents::default() };
        nodes.into_iter().for_each(|node| self.graph.add(node, written));
    }

    pub fn marker(&mut self, op: AutodiffOp, arguments: &[Value], results: &[Value]) {
        let signal = Contents { is_signalled: true, ..Contents::default() };
        // Whatever holds one must be rewritten, or a derivative around this one would take it for its own.
        if !matches!(op, AutodiffOp::Transmute | AutodiffOp::Record) {
            self.note_effect();
        }
        match op {
            AutodiffOp::RootChannel | AutodiffOp::Channel => {
                let (channel, is_signalled) = (self.node(results[0]), op == AutodiffOp::RootChannel);
                self.graph.add(channel, Contents { is_channel: true, is_signalled, ..Contents::default() });
            }
            AutodiffOp::Input | AutodiffOp::OnReverse => {
                let channel = self.node(arguments[0]);
                if self.graph.contents(channel).is_signalled {
                    results.iter().for_each(|result| self.add(*result, Taint::VARIED));
                    self.facts.signalled.insert(self.place);
                }
            }
            AutodiffOp::Output => {
                let (channel, taint) = (self.node(arguments[0]), self.taint(arguments[2]));
                self.facts.faults |= taint.faults;
                if taint.is_varied {
                    self.graph.add(channel, signal);
                    self.facts.signalled.insert(self.place);
                }
            }
            AutodiffOp::RequireConstant => {
                let step = || "what a function with its own pullback captures".to_owned();
                self.facts.faults |= self.spoiled(self.taint(arguments[0]), step).faults;
            }
            AutodiffOp::Transmute => {
                let node = self.node(arguments[0]);
                let (_, behind) = self.joined(arguments);
                let taint = self.spoiled(behind, || "a bit cast".to_owned());
                self.graph.add(node, Contents::of(taint));
            }
            // Only a function that is called with constants still has one.
            AutodiffOp::Record => self.opaque(arguments, results, String::new),
            AutodiffOp::Undifferentiated
            | AutodiffOp::IsDifferentiated
            | AutodiffOp::Stop
            | AutodiffOp::Splat => {}
        }
    }
}
