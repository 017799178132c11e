//! Copies a function for the closures that it is given, where it is too large or too recursive to inline.

use rok_ir::{Address, Body, Function, FunctionId, Instruction, Op, Type, Value, Values};
use rustc_hash::FxHashMap;

use super::Optimizer;
use crate::ssa::add_value;

/// How much code all the copies together may have, and how deeply one may lead to another.
pub const BUDGET: usize = 200_000;
const MAX_DEPTH: usize = 16;

/// A function, and by parameter index the closures that it is known to be given.
pub type Specialization = (FunctionId, Vec<(usize, FunctionId)>);

impl Optimizer<'_> {
    /// Sends each call that passes a known closure to a copy of the callee for that closure.
    pub(super) fn specialize_calls(&mut self, body: &mut Body) {
        let mut code: FxHashMap<Value, FunctionId> = FxHashMap::default();
        body.walk_mut(|instruction| match &mut instruction.op {
            Op::AddressOf(Address::Function(function)) => _ = code.insert(instruction.results[0], *function),
            Op::Call { callee, arguments } if !code.is_empty() => {
                let called = self.summaries[callee.index()].iter().flat_map(|summary| &summary.called_params);
                let known: Vec<_> =
                    called.filter_map(|&index| Some((index, *code.get(&arguments[index])?))).collect();
                if !known.is_empty() {
                    *callee = self.specialized((*callee, known)).unwrap_or(*callee);
                }
            }
            _ => {}
        });
    }

    fn specialized(&mut self, key: Specialization) -> Option<FunctionId> {
        if let Some(copy) = self.specializations.get(&key) {
            return Some(*copy);
        }
        let size = self.summaries[key.0.index()].as_ref()?.size;
        self.budget = self.budget.checked_sub(size).filter(|_| self.depth < MAX_DEPTH)?;
        let id = FunctionId(self.program.functions.len() as u32);
        let original = &self.program.functions[key.0.index()];
        let mut copy =
            Function { symbol: format!("{}::{{copy {}}}", original.symbol, id.0), ..original.clone() };
        fix_params(copy.body.as_mut()?, &key.1);
        self.program.functions.push(copy);
        self.summaries.push(None);
        self.specializations.insert(key, id);
        self.depth += 1;
        self.simplify(id);
        self.depth -= 1;
        Some(id)
    }
}

/// The parameters stay, unused, so that the calls need not change.
fn fix_params(body: &mut Body, known: &[(usize, FunctionId)]) {
    let entry = &mut body.blocks[0];
    for &(index, code) in known {
        let unused = add_value(&mut body.value_types, Type::Ptr);
        let results = Values::from_slice(&[std::mem::replace(&mut entry.params[index], unused)]);
        let op = Op::AddressOf(Address::Function(code));
        entry.instructions.insert(0, Instruction { op, results, span: entry.terminator_span });
    }
}
