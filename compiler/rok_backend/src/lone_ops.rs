//! Finds the escape-hatch op that LLVM could not compile, by compiling each one on its own.
//!
//! MLIR's verifier lets through many ops that LLVM then rejects, and LLVM does not say which it was.

use std::collections::{BTreeSet, HashMap, HashSet};

use rok_diagnostics::Diagnostic;
use rok_ir::{
    Block, Body, CSignature, Function, HatchOp, Instruction, Linkage, Op, Program, Terminator, Value, Values,
};

/// `failure_of` compiles a program, and gives LLVM's reason if that fails. The culprit fails for `reason` too.
pub fn blame(
    program: &Program,
    reason: &str,
    failure_of: impl Fn(&Program) -> Option<String>,
) -> Option<Diagnostic> {
    let mut tried = HashSet::new();
    let mut part = program.without_items();
    for function in &program.functions {
        let Some(body) = &function.body else { continue };
        let instructions = all_instructions(body);
        let sources = instructions.iter().filter(|source| needs_no_operand(source));
        let constants: HashMap<_, _> =
            sources.filter_map(|source| Some((*source.results.first()?, *source))).collect();
        for (call, op) in instructions.iter().filter_map(|call| Some((*call, as_lone_op(call)?))) {
            let alone = function_around(function, body, call, &constants);
            if !tried.insert((call.span, alone.params.clone(), alone.results.clone())) {
                continue;
            }
            part.functions = vec![alone];
            if let Some(own) = failure_of(&part).filter(|own| gist(own) == gist(reason)) {
                return Some(refusal(function, call, op, &own));
            }
        }
    }
    None
}

/// LLVM goes on to print the instruction, with names and numbers that depend on the code around it.
fn gist(reason: &str) -> &str {
    reason.split(['\n', ':']).next().unwrap_or(reason).trim()
}

fn refusal(function: &Function, call: &Instruction, op: &HatchOp, reason: &str) -> Diagnostic {
    let error = |reason: &str| {
        Diagnostic::error(
            rok_llvm::codes::CANNOT_GENERATE,
            call.span,
            format!("`{}` cannot be compiled: {reason}", op.name),
        )
    };
    let mut error = if ["Cannot select", "Do not know how to"].iter().any(|words| reason.starts_with(words)) {
        let intrinsic = op.attributes.iter().find(|attribute| attribute.name == "intrin");
        let subject = intrinsic
            .map_or("it with these types".into(), |name| format!("`{}`", name.text.trim().trim_matches('"')));
        error(&format!("the target CPU has no instruction for {subject}"))
            .help("choose a CPU that has one with `-C target-cpu=`, or use an op that every CPU has")
    } else {
        error(reason.lines().next().unwrap_or(reason))
    };
    error.secondary.extend(function.instantiated_by.iter().cloned());
    error
}

fn all_instructions(body: &Body) -> Vec<&Instruction> {
    let mut found: Vec<_> = body.blocks.iter().flat_map(|block| &block.instructions).collect();
    let mut next = 0;
    while let Some(instruction) = found.get(next).copied() {
        found.extend(instruction.op.nested().into_iter().flatten());
        next += 1;
    }
    found
}

/// An op that needs nothing around it but its operands.
fn as_lone_op(instruction: &Instruction) -> Option<&HatchOp> {
    let Op::Hatch(op) = &instruction.op else { return None };
    (op.regions.as_ref().is_none_or(Vec::is_empty) && op.functions.is_empty()).then_some(op)
}

fn needs_no_operand(instruction: &Instruction) -> bool {
    matches!(instruction.op, Op::Constant(_))
        || as_lone_op(instruction).is_some_and(|op| op.name.ends_with("constant"))
}

fn operands(call: &Instruction) -> BTreeSet<Value> {
    let mut values = BTreeSet::new();
    call.op.for_each_operand(|value| _ = values.insert(*value));
    values
}

/// Constant operands stay constants, because an intrinsic may need them to be. The others are parameters.
fn function_around(
    original: &Function,
    body: &Body,
    call: &Instruction,
    constants: &HashMap<Value, &Instruction>,
) -> Function {
    let (fixed, params): (Values, Values) =
        operands(call).into_iter().partition(|operand| constants.contains_key(operand));
    let instructions = fixed.iter().map(|operand| constants[operand]).chain([call]).cloned().collect();
    let types = |values: &Values| values.iter().map(|value| body.value_types[value.index()]).collect();
    let terminator = Terminator::Return(call.results.clone());
    Function {
        symbol: original.symbol.clone(),
        name: original.name.clone(),
        params: types(&params),
        results: types(&call.results),
        linkage: Linkage::Exported(CSignature::default()),
        never_returns: false,
        pointees: vec![],
        instantiated_by: Vec::new(),
        body: Some(Body {
            value_types: body.value_types.clone(),
            slots: Vec::new(),
            blocks: vec![Block { params, instructions, terminator, terminator_span: call.span }],
        }),
        ..*original
    }
}
