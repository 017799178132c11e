//! Function definitions and declarations: dialect, signature and attributes.

use rok_ir::{CSignature, Function, FunctionId, Inline, Linkage, Op, Passing, Pointee, Program};

use super::body::BodyEmitter;
use super::{Dialects, Shared};
use crate::hatch::Hatch;
use crate::ir::{self, Attribute, Case, Context, Result, Type, func, llvm};

/// How the path of each file of the standard library starts.
const LIBRARY: &str = "<stdlib>";

/// If the program `is_rewritten` by the user's passes or patterns, they find `arith` ops in all of its own code.
pub(super) fn choose_dialects(program: &Program, is_rewritten: bool) -> Vec<Dialects> {
    let choose = |function| {
        let is_structured = needs_structure(function) || (is_rewritten && has_users_code(program, function));
        if is_structured { Dialects::Structured } else { Dialects::Llvm }
    };
    let mut dialects: Vec<_> = program.functions.iter().map(choose).collect();
    // A function that a hatch op names must be a `func.func`, as `func.call` can name no other.
    let ops =
        program.functions.iter().flat_map(crate::hatch_ops).filter(|(op, _)| !op.name.starts_with("llvm."));
    for named in ops.flat_map(|(op, _)| &op.functions) {
        dialects[named.index()] = Dialects::Structured;
    }
    dialects
}

fn has_users_code(program: &Program, function: &Function) -> bool {
    let blocks = function.body.iter().flat_map(|body| &body.blocks);
    let instructions = blocks.flat_map(|block| &block.instructions);
    let mut files =
        instructions.filter_map(|instruction| program.files.get(instruction.span.file.0 as usize));
    files.any(|file| !file.path.starts_with(LIBRARY))
}

fn needs_structure(function: &Function) -> bool {
    let value_types = function.body.iter().flat_map(|body| &body.value_types);
    let mut types = function.params.iter().chain(&function.results).chain(value_types);
    let blocks = function.body.iter().flat_map(|body| &body.blocks);
    let mut instructions = blocks.flat_map(|block| &block.instructions);
    types.any(|ty| matches!(ty, rok_ir::Type::Mlir(_)))
        || instructions.any(|instruction| matches!(instruction.op, Op::Hatch(_) | Op::If { .. }))
}

pub(super) fn c_signature(function: &Function) -> Option<&CSignature> {
    match &function.linkage {
        Linkage::Internal => None,
        Linkage::Exported(signature) | Linkage::Imported(signature) => Some(signature),
    }
}

impl<'s> Shared<'s> {
    pub(super) fn define_function(&'s self, id: FunctionId, hatch: &'s Hatch<'s>) -> Result {
        let function = &self.program.functions[id.index()];
        if function.body.is_none() && self.runtime_type(&function.symbol).is_some() {
            return Ok(());
        }
        let op = self.declare(function, self.dialects[id.index()]);
        match c_signature(function) {
            Some(signature) => set_c_passing(op, signature, function.params.len(), function.results.len()),
            None if function.pointees.iter().all(Option::is_none) => {}
            None => {
                let dictionaries =
                    function.pointees.iter().map(|pointee| pointee_attributes(self.context, *pointee));
                op.set_attribute("arg_attrs", Attribute::array(self.context, dictionaries));
            }
        }
        let traits = llvm_traits(function);
        if !traits.is_empty() {
            op.set_attribute("passthrough", Attribute::strings(self.context, &traits));
        }
        function.body.as_ref().map_or(Ok(()), |body| BodyEmitter::emit(self, hatch, function, body, op))
    }

    fn declare(&self, function: &Function, dialects: Dialects) -> ir::Op {
        let top = self.module.builder(self.locations.location(function.span));
        let is_local = function.body.is_some() && function.linkage == Linkage::Internal;
        let linkage =
            if is_local { ir::Linkage::Internal } else { ir::Linkage::External }.attribute(self.context);
        if dialects == Dialects::Llvm {
            return *llvm::func(top, &function.symbol, self.llvm_type_of(function)).with_linkage(linkage);
        }
        let op = func::func(top, &function.symbol, self.function_type_of(function));
        if is_local {
            op.set_attribute("llvm.linkage", linkage);
        }
        *op.with_sym_visibility(if is_local || function.body.is_none() { "private" } else { "public" })
    }

    pub(super) fn llvm_type_of(&self, function: &Function) -> Type {
        self.types.llvm_function(&self.types.all(&function.params), &self.types.all(&function.results))
    }

    pub(super) fn function_type_of(&self, function: &Function) -> Type {
        Type::function(self.context, &self.types.all(&function.params), &self.types.all(&function.results))
    }
}

fn llvm_traits(function: &Function) -> Vec<&'static str> {
    let inline = match function.inline {
        Inline::Auto => None,
        Inline::Hint => Some("inlinehint"),
        Inline::Always => Some("alwaysinline"),
        Inline::Never => Some("noinline"),
    };
    let traits = [inline, function.is_cold.then_some("cold"), function.never_returns.then_some("noreturn")];
    traits.into_iter().flatten().collect()
}

/// For a function or a call with that many arguments and results.
pub(super) fn set_c_passing(op: ir::Op, signature: &CSignature, arguments: usize, results: usize) {
    let (context, result) = (op.context(), (results == 1).then_some(signature.result));
    for (name, passings, count) in
        [("arg_attrs", &signature.params[..], arguments), ("res_attrs", result.as_slice(), results)]
    {
        if passings.iter().any(|passing| *passing != Passing::Plain) {
            let each = (0..count)
                .map(|index| passing_attributes(context, passings.get(index).copied().unwrap_or_default()));
            op.set_attribute(name, Attribute::array(context, each));
        }
    }
}

fn bytes(context: Context, count: u64) -> Attribute {
    Attribute::integer(Type::integer(context, 64), count as i64)
}

fn pointee_attributes(context: Context, pointee: Option<Pointee>) -> Attribute {
    let mut entries = Vec::new();
    if let Some(Pointee { size, align, is_exclusive }) = pointee {
        entries
            .extend([("llvm.dereferenceable", bytes(context, size)), ("llvm.align", bytes(context, align))]);
        entries.extend(is_exclusive.then(|| ("llvm.noalias", Attribute::unit(context))));
    }
    Attribute::dictionary(context, &entries)
}

fn passing_attributes(context: Context, passing: Passing) -> Attribute {
    let in_memory = |kind, size, align| {
        vec![(kind, Attribute::of_type(Type::bytes(context, size))), ("llvm.align", bytes(context, align))]
    };
    let entries = match passing {
        Passing::Plain => Vec::new(),
        Passing::SignExtended => vec![("llvm.signext", Attribute::unit(context))],
        Passing::ZeroExtended => vec![("llvm.zeroext", Attribute::unit(context))],
        Passing::ByValue { size, align } => in_memory("llvm.byval", size, align),
        Passing::ResultPointer { size, align } => in_memory("llvm.sret", size, align),
    };
    Attribute::dictionary(context, &entries)
}
