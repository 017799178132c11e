//! Finds which code a function value may have.

use std::rc::Rc;

use rok_ir::{Address, AutodiffOp, Body, FunctionId, Linkage, Op, Program, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// Recursion may wrap a closure in ever more closures.
const MAX_DEPTH: usize = 8;

/// What a pointer is known to be.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Known {
    Code(FunctionId),
    /// The environment of a closure that captures nothing.
    Null,
    /// The captures of a closure, with what is known at each offset.
    Environment(Rc<Vec<(u64, Known)>>),
}

impl Known {
    fn depth(&self) -> usize {
        match self {
            Known::Code(_) | Known::Null => 0,
            Known::Environment(fields) => {
                1 + fields.iter().map(|(_, field)| field.depth()).max().unwrap_or(0)
            }
        }
    }
}

#[derive(Default)]
pub struct KnownValues(FxHashMap<Value, Known>);

impl KnownValues {
    pub fn of(body: &Body, params: &[Option<Known>], immutable_class: u32) -> KnownValues {
        let params = body.blocks[0].params.iter().zip(params);
        let mut known: FxHashMap<_, _> =
            params.filter_map(|(param, known)| Some((*param, known.clone()?))).collect();
        body.walk(|instruction| match &instruction.op {
            Op::AddressOf(Address::Function(code)) => {
                _ = known.insert(instruction.results[0], Known::Code(*code))
            }
            Op::Constant(0) if body.value_types[instruction.results[0].index()] == Type::Ptr => {
                known.insert(instruction.results[0], Known::Null);
            }
            Op::Store { address, value, access } if access.alias_class == Some(immutable_class) => {
                let Some(field) = known.get(value).filter(|field| field.depth() < MAX_DEPTH).cloned() else {
                    return;
                };
                if let Known::Environment(fields) =
                    known.entry(*address).or_insert(Known::Environment(Rc::default()))
                {
                    Rc::make_mut(fields).push((access.offset, field));
                }
            }
            Op::Load { address, access } if access.alias_class == Some(immutable_class) => {
                let Some(Known::Environment(fields)) = known.get(address) else { return };
                let field = fields
                    .iter()
                    .find(|(offset, _)| *offset == access.offset)
                    .map(|(_, field)| field.clone());
                known.extend(field.map(|field| (instruction.results[0], field)));
            }
            _ => {}
        });
        KnownValues(known)
    }

    pub fn get(&self, value: Value) -> Option<Known> {
        self.0.get(&value).cloned()
    }

    /// Whether the pointer is known to lead to no data.
    pub fn is_dataless(&self, value: Value) -> bool {
        matches!(self.0.get(&value), Some(Known::Code(_) | Known::Null))
    }

    pub fn code(&self, value: Value) -> Option<FunctionId> {
        if let Some(Known::Code(code)) = self.0.get(&value) { Some(*code) } else { None }
    }
}

/// The functions that a call of an unknown function value may reach.
pub fn escaping(program: &Program, live: &[FunctionId]) -> Vec<FunctionId> {
    let bodies = || live.iter().filter_map(|id| Some((*id, program.functions[id.index()].body.as_ref()?)));
    let used_params: FxHashMap<_, _> = bodies().map(|(id, body)| (id, used_params(body))).collect();
    let in_data = program.globals.iter().flat_map(|global| &global.data).flat_map(|data| &data.pointers);
    let mut addresses: Vec<_> = in_data.map(|(_, address)| *address).collect();
    for (_, body) in bodies() {
        let escaping = escaping_values(body, &used_params);
        body.walk(|instruction| match instruction.op {
            Op::AddressOf(address) if escaping.contains(&instruction.results[0]) => addresses.push(address),
            _ => {}
        });
    }
    let function = |address| if let Address::Function(id) = address { Some(id) } else { None };
    let mut functions: Vec<_> = addresses.into_iter().filter_map(function).collect();
    functions.retain(|id| {
        used_params.contains_key(id) && program.functions[id.index()].linkage == Linkage::Internal
    });
    functions.sort();
    functions.dedup();
    functions
}

pub fn used_values(body: &Body) -> FxHashSet<Value> {
    let mut used = FxHashSet::default();
    body.walk(|instruction| instruction.op.for_each_operand(|value| _ = used.insert(*value)));
    body.blocks.iter().for_each(|block| block.terminator.for_each_operand(|value| _ = used.insert(*value)));
    used
}

fn used_params(body: &Body) -> Vec<bool> {
    let used = used_values(body);
    body.blocks[0].params.iter().map(|param| used.contains(param)).collect()
}

/// A value that is only differentiated, or only captured by a closure that is, does not escape: it stays known.
fn escaping_values(body: &Body, used_params: &FxHashMap<FunctionId, Vec<bool>>) -> FxHashSet<Value> {
    let (mut escaping, mut stores, mut recorded) = (FxHashSet::default(), vec![], FxHashSet::default());
    body.blocks
        .iter()
        .for_each(|block| block.terminator.for_each_operand(|value| _ = escaping.insert(*value)));
    body.walk(|instruction| match &instruction.op {
        Op::Autodiff { op: AutodiffOp::Record | AutodiffOp::Undifferentiated, arguments } => {
            recorded.extend(arguments.iter().copied());
        }
        Op::Store { address, value, .. } => stores.push((*address, *value)),
        Op::Call { callee, arguments } if let Some(used) = used_params.get(callee) => {
            escaping
                .extend(arguments.iter().zip(used).filter(|(_, is_used)| **is_used).map(|(value, _)| *value));
        }
        other => other.for_each_operand(|value| _ = escaping.insert(*value)),
    });
    stores.retain(|(address, _)| !recorded.contains(address) || escaping.contains(address));
    escaping.extend(stores.into_iter().map(|(_, value)| value));
    escaping
}
