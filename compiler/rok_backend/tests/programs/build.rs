//! Builds small programs by hand, and runs them.

use std::process::{Command, Output};

use rok_backend::{Backend, LinkRequest, Product, link};
use rok_diagnostics::{FileId, Span};
use rok_ir::*;

/// Line 2, column 5 of the program's one file.
pub const PLACE: Span = Span { file: FileId(0), start: 14, end: 20 };

pub struct FunctionBuilder {
    pub function: Function,
    body: Body,
    current: usize,
}

impl FunctionBuilder {
    pub fn new(symbol: &str, params: &[Type], results: &[Type]) -> (Self, Vec<Value>) {
        let function = declaration(symbol, params, results, Linkage::Internal);
        let mut builder = Self { function, body: Body::default(), current: 0 };
        let (_, params) = builder.block(params);
        (builder, params)
    }

    pub fn main() -> Self {
        let (mut builder, _) = Self::new("rok_main", &[], &[Type::I32]);
        builder.function.linkage = Linkage::Exported(CSignature::default());
        builder
    }

    fn fresh(&mut self, types: &[Type]) -> Vec<Value> {
        let first = self.body.value_types.len();
        self.body.value_types.extend(types);
        (first..first + types.len()).map(|index| Value(index as u32)).collect()
    }

    pub fn block(&mut self, params: &[Type]) -> (BlockId, Vec<Value>) {
        let params = self.fresh(params);
        self.body.blocks.push(Block {
            params: params.as_slice().into(),
            instructions: vec![],
            terminator: Terminator::Unreachable,
            terminator_span: PLACE,
        });
        (BlockId(self.body.blocks.len() as u32 - 1), params)
    }

    pub fn push(&mut self, op: Op, results: &[Type]) -> Vec<Value> {
        let results = self.fresh(results);
        let instruction = Instruction { op, results: results.as_slice().into(), span: PLACE };
        self.body.blocks[self.current].instructions.push(instruction);
        results
    }

    pub fn value(&mut self, op: Op, ty: Type) -> Value {
        self.push(op, &[ty])[0]
    }

    pub fn constant(&mut self, bits: u64, ty: Type) -> Value {
        self.value(Op::Constant(bits.into()), ty)
    }

    pub fn slot(&mut self, size: u64) -> Value {
        self.body.slots.push(Slot { size, align: 16 });
        self.value(Op::SlotAddress(SlotId(self.body.slots.len() as u32 - 1)), Type::Ptr)
    }

    /// Ends the current block, and goes on in the next.
    pub fn end(&mut self, terminator: Terminator) {
        self.body.blocks[self.current].terminator = terminator;
        self.current += 1;
    }

    /// Adds an `If` that does nothing, which takes the function through the structured dialects.
    pub fn make_structured(&mut self) {
        let condition = self.constant(1, Type::Bool);
        let arm = Box::new(Arm { instructions: vec![], yields: Some(Values::new()) });
        self.push(Op::If { condition, then: arm.clone(), otherwise: arm }, &[]);
    }

    pub fn returning(mut self, values: &[Value]) -> Function {
        self.end(Terminator::Return(values.into()));
        Function { body: Some(self.body), ..self.function }
    }
}

pub fn declaration(symbol: &str, params: &[Type], results: &[Type], linkage: Linkage) -> Function {
    Function {
        symbol: symbol.into(),
        name: symbol.into(),
        span: PLACE,
        params: params.into(),
        results: results.into(),
        linkage,
        inline: Inline::Auto,
        is_cold: false,
        never_returns: false,
        pointees: vec![],
        instantiated_by: vec![],
        body: None,
    }
}

pub fn program(functions: Vec<Function>) -> Program {
    let files = vec![SourceLines { path: "case.rok".into(), line_starts: vec![0, 10] }];
    Program { functions, files, ..Program::default() }
}

pub fn edge(target: BlockId, arguments: &[Value]) -> Edge {
    Edge { target, arguments: arguments.into() }
}

pub fn access(offset: u64, align: u32) -> Access {
    Access { offset, align, alias_class: Some(1), is_volatile: false, readable_bytes: 0 }
}

pub fn run_at(program: &Program, level: OptLevel) -> Output {
    let (debug_info, root_file) = (level == OptLevel::O0, "case.rok".into());
    let options = CodegenOptions { level, debug_info, root_file, ..CodegenOptions::default() };
    let compiled = Backend::start().compile(program, &options, &[Artifact::Object]);
    assert_eq!(compiled.diagnostics, []);
    let folder = tempfile::tempdir().unwrap();
    let (scratch, output) = (folder.path(), &folder.path().join("case"));
    let object = &compiled.artifacts[0].1;
    link(
        &LinkRequest {
            product: Product::Executable,
            program,
            object,
            libraries: &[],
            search_paths: &[],
            scratch,
            output,
        },
        Command::output,
    )
    .unwrap();
    Command::new(output).output().unwrap()
}

/// Runs what `build` makes, with and without structured dialects and optimization, and gives the one outcome.
pub fn run_every_way(build: impl Fn(&dyn Fn(&mut FunctionBuilder)) -> Program) -> Output {
    let programs = [build(&|_| ()), build(&FunctionBuilder::make_structured)];
    let levels = [OptLevel::O0, OptLevel::O2];
    let mut outcomes: Vec<_> =
        programs.iter().flat_map(|program| levels.map(|level| run_at(program, level))).collect();
    outcomes.dedup();
    assert_eq!(outcomes.len(), 1, "{outcomes:#?}");
    outcomes.remove(0)
}
