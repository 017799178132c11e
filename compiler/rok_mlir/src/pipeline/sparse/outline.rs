//! Moves each op that the sparsifier gets into a module of its own, and leaves a call in its place.

use rustc_hash::FxHashMap;

use super::support::needs_sparsifier;
use crate::ir::{Attribute, Builder, Location, Module, Op, OpName, Type, Value, func, tensor};
use crate::pipeline::lowering::Lowering;
use crate::pipeline::structured::is_constant;

pub(super) struct Outlined {
    /// It has the function, and declares those that this calls.
    pub(super) module: Module,
    pub(super) symbol: String,
    /// The first of the equal ops that share it.
    pub(super) op: OpName,
    pub(super) location: Location,
}

pub(super) fn outline_all(lowering: &Lowering) -> Vec<Outlined> {
    let mut ops = lowering.ops_where(needs_sparsifier);
    // The users of a new tensor each take a copy of its op.
    ops.sort_by_key(|op| op.is(tensor::EMPTY));
    let (mut all, mut symbols) = (Vec::new(), FxHashMap::<String, String>::default());
    for op in ops {
        if op.is(tensor::EMPTY) && op.result().uses().is_empty() {
            op.erase();
            continue;
        }
        let (module, function, arguments) = draft(op);
        let symbol = symbols.entry(function.generic_text()).or_insert_with(|| {
            let symbol = format!("rok.sparse.{}", all.len());
            function.set_attribute("sym_name", Attribute::string(op.context(), &symbol));
            all.push(Outlined { module, symbol: symbol.clone(), op: op.name(), location: op.location() });
            symbol
        });
        let call = Builder::before(op).call(symbol, &arguments, &types_of(op.results()));
        op.replace_with(&call.results().collect::<Vec<_>>());
    }
    all
}

/// A module with a function that does what the op does, and the arguments to call that with.
fn draft(op: Op) -> (Module, Op, Vec<Value>) {
    let (context, module) = (op.context(), Module::new(op.context()));
    let (copied, mut arguments): (Vec<_>, Vec<_>) =
        op.outer_values().into_iter().partition(|value| must_be_seen(*value));
    let producers: Vec<Op> = copied.iter().filter_map(|value| value.producer()).collect();
    for extent in producers.iter().flat_map(|producer| producer.operands()) {
        if !arguments.contains(&extent) {
            arguments.push(extent);
        }
    }
    let (top, parameters) = (module.builder(op.location()), types_of(arguments.iter().copied()));
    let function = func::func(top, "draft", Type::function(context, &parameters, &types_of(op.results())));
    // A tensor never changes, so an op that writes into one gets a copy.
    let read_only = [("bufferization.writable", Attribute::bool(context, false))];
    let marks = parameters
        .iter()
        .map(|ty| Attribute::dictionary(context, if ty.is_tensor() { &read_only } else { &[] }));
    function.set_attribute("arg_attrs", Attribute::array(context, marks));

    let block = function.add_block(0, &parameters);
    let body = Builder::at_end(block);
    let mut replacements: FxHashMap<Value, Value> =
        arguments.iter().copied().zip(block.arguments()).collect();
    for producer in producers {
        let copy = body.copy(producer);
        copy.substitute(&replacements);
        replacements.insert(producer.result(), copy.result());
    }
    func::return_(body, &body.copy(op).results().collect::<Vec<_>>());
    function.substitute(&replacements);
    for call in function.find_all::<func::Call>() {
        if module.op().lookup(call.callee()).is_none() {
            top.declare_function(
                call.callee(),
                &types_of(Op::operands(*call)),
                &types_of(Op::results(*call)),
            );
        }
    }

    (module, *function, arguments)
}

/// The sparsifier makes use of a constant number, and fills a sparse result only if it sees that it starts empty.
fn must_be_seen(value: Value) -> bool {
    value.producer().is_some_and(|op| match op.name() {
        tensor::EMPTY => value.ty().is_sparse(),
        _ => {
            is_constant(op)
                && op.attribute("value").is_some()
                && value.ty().is_scalar()
                && !op.is(func::CONSTANT)
        }
    })
}

fn types_of(values: impl IntoIterator<Item = Value>) -> Vec<Type> {
    values.into_iter().map(Value::ty).collect()
}
