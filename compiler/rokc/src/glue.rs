//! The few functions that the driver adds to a program, to join it to the runtime.

use std::collections::HashMap;

use rok_diagnostics::{Diagnostic, Span};
use rok_ir::{
    Access, Address, Block, BlockId, Body, CSignature, Edge, Function, FunctionId, Global, GlobalData,
    GlobalId, Inline, Instruction, Linkage, Op, Program, Slot, SlotId, Terminator, Type, Value, Values,
};

use crate::reporter::Outcome;

const POINTER_SIZE: usize = 8;

/// Builds a body, block by block. Only the first has parameters.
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

    fn end_block(&mut self, terminator: Terminator) {
        let params = if self.body.blocks.is_empty() { self.params.clone() } else { Values::new() };
        let instructions = std::mem::take(&mut self.instructions);
        self.body.blocks.push(Block { params, instructions, terminator, terminator_span: self.span });
    }

    pub fn returning(mut self, results: Values) -> Body {
        self.end_block(Terminator::Return(results));
        self.body
    }
}

pub fn add(program: &mut Program, function: Function) -> FunctionId {
    program.functions.push(function);
    FunctionId(program.functions.len() as u32 - 1)
}

pub fn add_data(program: &mut Program, symbol: &str, data: GlobalData) -> GlobalId {
    let align = POINTER_SIZE as u64;
    program.globals.push(Global { symbol: symbol.into(), align, is_mutable: false, data: Some(data) });
    GlobalId(program.globals.len() as u32 - 1)
}

/// Ends with a null pointer.
pub fn table_of(functions: &[FunctionId]) -> GlobalData {
    let pointers =
        (0..).step_by(POINTER_SIZE).zip(functions.iter().copied().map(Address::Function)).collect();
    GlobalData { bytes: vec![0; (functions.len() + 1) * POINTER_SIZE], pointers }
}

pub fn find_all(program: &Program, symbols: impl Iterator<Item = String>) -> Outcome<Vec<FunctionId>> {
    let ids: HashMap<&str, u32> =
        program.functions.iter().map(|function| function.symbol.as_str()).zip(0..).collect();
    let find = |symbol: String| {
        let id = ids
            .get(symbol.as_str())
            .ok_or_else(|| Diagnostic::bug(format!("`{symbol}` was not compiled")))?;
        Ok(FunctionId(*id))
    };
    symbols.map(find).collect()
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
    let is_main_alone = GlobalId(program.globals.len() as u32);
    program.globals.push(Global {
        symbol: "rok_is_main_alone".into(),
        align: 8,
        is_mutable: true,
        data: None,
    });
    for index in entries {
        // The collector scans the stack below the guard's frame, so the body must keep a frame of its own.
        let mut inner = Function { inline: Inline::Never, ..program.functions[index].clone() };
        inner.symbol += ".body";
        let callee = add(program, inner);
        let entry = &mut program.functions[index];
        entry.body = Some(guard(entry, callee, [enter, leave], is_main_alone));
    }
}

/// A program with one thread skips the announcement, which takes longer than a `qsort` comparison does.
fn guard(
    entry: &Function,
    callee: FunctionId,
    [enter, leave]: [FunctionId; 2],
    is_main_alone: GlobalId,
) -> Body {
    let mut guard = Glue::new(&entry.params, entry.span);
    let call = Op::Call { callee, arguments: guard.params.clone() };
    let access = Access { offset: 0, align: 1, alias_class: None, is_volatile: false, readable_bytes: 0 };
    let address = guard.push(Op::AddressOf(Address::Global(is_main_alone)), &[Type::Ptr])[0];
    let address = guard.push(Op::Load { address, access }, &[Type::Ptr])[0];
    let condition = guard.push(Op::Load { address, access }, &[Type::Bool])[0];
    let [then, otherwise] = [1, 2].map(|block| Edge { target: BlockId(block), arguments: Values::new() });
    guard.end_block(Terminator::Branch { condition, then, otherwise });

    let results = guard.push(call.clone(), &entry.results);
    guard.end_block(Terminator::Return(results));

    guard.body.slots.push(Slot { size: 8, align: 8 });
    let frame = guard.push(Op::SlotAddress(SlotId(0)), &[Type::Ptr]);
    guard.push(Op::Call { callee: enter, arguments: frame.clone() }, &[]);
    let results = guard.push(call, &entry.results);
    guard.push(Op::Call { callee: leave, arguments: frame }, &[]);
    guard.returning(results)
}

/// Only the runtime's own `main` calls the other exports.
fn is_c_entry(function: &Function) -> bool {
    matches!(function.linkage, Linkage::Exported(_))
        && function.symbol != "rok_main"
        && !function.symbol.starts_with("rok_entry.")
}
