//! The few functions that the driver adds to a program, to join it to the runtime.

use rok_diagnostics::Span;
use rok_ir::{
    Block, Body, CSignature, Function, FunctionId, Inline, Instruction, Linkage, Op, Program, Slot, SlotId,
    Terminator, Type, Value, Values,
};

/// Builds a body of one block.
pub struct Glue {
    pub body: Body,
    pub params: Values,
    instructions: Vec<Instruction>,
    span: Span,
}

impl Glue {
    pub fn new(params: &[Type], span: Span) -> Self {
        let body = Body { value_types: params.into(), ..Body::default() };
        Self { body, params: (0..params.len() as u32).map(Value).collect(), instructions: vec![], span }
    }

    pub fn push(&mut self, op: Op, types: &[Type]) -> Values {
        let results: Values = (self.body.value_types.len() as u32..).take(types.len()).map(Value).collect();
        self.body.value_types.extend(types);
        self.instructions.push(Instruction { op, results: results.clone(), span: self.span });
        results
    }

    pub fn returning(self, results: Values) -> Body {
        let Self { body, params, instructions, span } = self;
        let block =
            Block { params, instructions, terminator: Terminator::Return(results), terminator_span: span };
        Body { blocks: vec![block], ..body }
    }
}

pub fn add(program: &mut Program, function: Function) -> FunctionId {
    program.functions.push(function);
    FunctionId(program.functions.len() as u32 - 1)
}

/// A C function with plain parameters, which is exported if it has a body and imported if not.
pub fn c_function(symbol: &str, params: &[Type], results: &[Type], body: Option<Body>) -> Function {
    let linkage = if body.is_some() { Linkage::Exported } else { Linkage::Imported };
    Function {
        symbol: symbol.into(),
        name: symbol.into(),
        span: Span::default(),
        params: params.into(),
        results: results.into(),
        linkage: linkage(CSignature::default()),
        inline: Inline::Auto,
        is_cold: false,
        never_returns: false,
        pointees: vec![],
        instantiated_by: vec![],
        body,
    }
}

/// Makes each function that C may call, by name or through a pointer, announce its thread to the runtime.
pub fn guard_c_entries(program: &mut Program) {
    let entries: Vec<_> =
        (0..program.functions.len()).filter(|index| is_c_entry(&program.functions[*index])).collect();
    if entries.is_empty() {
        return;
    }
    let [enter, leave] =
        ["rok_enter", "rok_leave"].map(|symbol| add(program, c_function(symbol, &[Type::Ptr], &[], None)));
    for index in entries {
        // The collector scans the stack below the guard's frame, so the body must keep a frame of its own.
        let mut inner = Function { inline: Inline::Never, ..program.functions[index].clone() };
        inner.symbol += ".body";
        let callee = add(program, inner);
        let entry = &mut program.functions[index];
        let mut guard = Glue::new(&entry.params, entry.span);
        guard.body.slots.push(Slot { size: 8, align: 8 });
        let frame = guard.push(Op::SlotAddress(SlotId(0)), &[Type::Ptr]);
        guard.push(Op::Call { callee: enter, arguments: frame.clone() }, &[]);
        let results = guard.push(Op::Call { callee, arguments: guard.params.clone() }, &entry.results);
        guard.push(Op::Call { callee: leave, arguments: frame }, &[]);
        entry.body = Some(guard.returning(results));
    }
}

/// Only the runtime's own `main` calls the other exports.
fn is_c_entry(function: &Function) -> bool {
    matches!(function.linkage, Linkage::Exported(_))
        && function.symbol != "rok_main"
        && !function.symbol.starts_with("rok_entry.")
}
