//! Function definitions and declarations: dialect, signature and attributes.

use melior::ir::attribute::TypeAttribute;
use melior::ir::{Attribute, Region, Type};
use rok_ir::{CSignature, Function, FunctionId, Inline, Linkage, Op, Passing, Pointee, Program};

use super::body::BodyEmitter;
use super::builder::NewOp;
use super::{Dialects, Result, Shared};
use crate::hatch::Hatch;

pub(super) fn choose_dialects(program: &Program) -> Vec<Dialects> {
    let choose = |function| if needs_structure(function) { Dialects::Structured } else { Dialects::Llvm };
    let mut dialects: Vec<_> = program.functions.iter().map(choose).collect();
    // `func.call` can name only a `func.func`.
    let ops =
        program.functions.iter().flat_map(crate::hatch_ops).filter(|(op, _)| !op.name.starts_with("llvm."));
    for named in ops.flat_map(|(op, _)| &op.functions) {
        dialects[named.index()] = Dialects::Structured;
    }
    dialects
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

impl<'c> Shared<'c, '_> {
    pub(super) fn define_function<'s>(&'s self, id: FunctionId, hatch: &'s Hatch<'c, 's>) -> Result<()> {
        let function = &self.program.functions[id.index()];
        if function.body.is_none() && self.runtime_type(&function.symbol).is_some() {
            return Ok(());
        }
        let dialects = self.dialects[id.index()];
        let emitted =
            function.body.as_ref().map(|body| BodyEmitter::emit(self, hatch, function, body, dialects));
        let region = emitted.transpose()?;
        let is_local = region.is_some() && function.linkage == Linkage::Internal;
        let op = match dialects {
            Dialects::Llvm => self.llvm_function(function, is_local)?,
            Dialects::Structured => self.structured_function(function, is_local, region.is_some())?,
        };
        let op = match c_signature(function) {
            Some(signature) => {
                self.with_c_passing(op, signature, function.params.len(), function.results.len())?
            }
            None => op.maybe_attribute("arg_attrs", self.pointee_attributes(&function.pointees)?),
        };
        op.text("sym_name", &function.symbol)
            .maybe_attribute("passthrough", self.traits(function)?)
            .region(region.unwrap_or_else(Region::new))
            .append(self.top)
            .map(drop)
    }

    pub(super) fn llvm_type_of(&self, function: &Function) -> Type<'c> {
        let (params, results) = (self.types.all(&function.params), self.types.all(&function.results));
        self.types.llvm_function(&params, &results)
    }

    fn llvm_function(&self, function: &Function, is_local: bool) -> Result<NewOp<'c>> {
        Ok(NewOp::new(self.context, "llvm.func", self.locations.location(function.span))
            .attribute("function_type", TypeAttribute::new(self.llvm_type_of(function)))
            .attribute("linkage", self.linkage(if is_local { "internal" } else { "external" })?))
    }

    fn structured_function(
        &self,
        function: &Function,
        is_local: bool,
        is_defined: bool,
    ) -> Result<NewOp<'c>> {
        let ty = self.types.function(&self.types.all(&function.params), &self.types.all(&function.results));
        Ok(NewOp::new(self.context, "func.func", self.locations.location(function.span))
            .attribute("function_type", TypeAttribute::new(ty))
            .text("sym_visibility", if is_local || !is_defined { "private" } else { "public" })
            .maybe_attribute("llvm.linkage", is_local.then(|| self.linkage("internal")).transpose()?))
    }

    fn traits(&self, function: &Function) -> Result<Option<Attribute<'c>>> {
        let inline = match function.inline {
            Inline::Auto => None,
            Inline::Hint => Some("inlinehint"),
            Inline::Always => Some("alwaysinline"),
            Inline::Never => Some("noinline"),
        };
        let traits =
            [inline, function.is_cold.then_some("cold"), function.never_returns.then_some("noreturn")];
        let traits: Vec<_> = traits.into_iter().flatten().collect();
        (!traits.is_empty()).then(|| self.parsed.attribute(&format!("{traits:?}"))).transpose()
    }

    /// For a function or a call with that many arguments and results.
    pub(super) fn with_c_passing(
        &self,
        op: NewOp<'c>,
        signature: &CSignature,
        arguments: usize,
        results: usize,
    ) -> Result<NewOp<'c>> {
        let result = (results == 1).then_some(signature.result);
        Ok(op
            .maybe_attribute("arg_attrs", self.passing_attributes(&signature.params, arguments)?)
            .maybe_attribute("res_attrs", self.passing_attributes(result.as_slice(), results)?))
    }

    fn pointee_attributes(&self, pointees: &[Option<Pointee>]) -> Result<Option<Attribute<'c>>> {
        if pointees.iter().all(Option::is_none) {
            return Ok(None);
        }
        let dictionaries: Vec<_> =
            pointees.iter().map(|pointee| pointee.map_or("{}".into(), pointee_dictionary)).collect();
        self.parsed.attribute(&format!("[{}]", dictionaries.join(", "))).map(Some)
    }

    fn passing_attributes(&self, passings: &[Passing], count: usize) -> Result<Option<Attribute<'c>>> {
        if passings.iter().all(|passing| *passing == Passing::Plain) {
            return Ok(None);
        }
        let passings = (0..count).map(|index| passings.get(index).copied().unwrap_or_default());
        let dictionaries: Vec<_> = passings.map(passing_dictionary).collect();
        self.parsed.attribute(&format!("[{}]", dictionaries.join(", "))).map(Some)
    }
}

fn pointee_dictionary(Pointee { size, align, is_exclusive }: Pointee) -> String {
    let exclusive = if is_exclusive { ", llvm.noalias" } else { "" };
    format!("{{llvm.dereferenceable = {size} : i64, llvm.align = {align} : i64{exclusive}}}")
}

fn passing_dictionary(passing: Passing) -> String {
    let in_memory = |kind: &str, size: u64, align: u64| {
        format!("{{llvm.{kind} = !llvm.array<{size} x i8>, llvm.align = {align} : i64}}")
    };
    match passing {
        Passing::Plain => "{}".into(),
        Passing::SignExtended => "{llvm.signext}".into(),
        Passing::ZeroExtended => "{llvm.zeroext}".into(),
        Passing::ByValue { size, align } => in_memory("byval", size, align),
        Passing::ResultPointer { size, align } => in_memory("sret", size, align),
    }
}
