//! The few functions that the driver adds to a program, to join it to the runtime.

use rok_diagnostics::Span;
use rok_ir::{
    Block, Body, CSignature, Function, FunctionId, Inline, Instruction, Linkage, Op, Program, Terminator,
    Type, Value, Values,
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
