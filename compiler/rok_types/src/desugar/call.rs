//! Calls: those that the program writes, those that inference found it to imply, and those of the library's helpers.

use rok_hir::{self as hir, Diagnostic, ExprKind as Source, LangItem, Name};

use super::Desugarer;
use super::arguments::{Argument, Expanded};
use crate::inference::{Call, CallId, CallKind, Callee, HatchCall, Resolution};
use crate::items::declared_signature;
use crate::typed::*;
use crate::{Ty, Tys};

impl Desugarer<'_> {
    pub(super) fn call_expr(
        &mut self,
        id: hir::ExprId,
        callee: hir::ExprId,
        args: &[hir::Argument],
    ) -> Option<ExprId> {
        if let Some(hatch) = self.inference.hatches.get(&id) {
            return Some(self.hatch(hatch, self.inference.ty(id)));
        }
        if self.inference.resolution(id) == Some(Resolution::MemRefFromRaw) {
            return Some(self.memref_from_raw(args, self.inference.ty(id)));
        }
        let call = *self.inference.calls.get(&(id, CallKind::Direct))?;
        let value = (call.callee == Callee::Value).then(|| self.expr(callee));
        Some(self.written_call(id, call, value, None, args))
    }

    pub(super) fn method_call(
        &mut self,
        id: hir::ExprId,
        receiver: hir::ExprId,
        args: &[hir::Argument],
    ) -> Option<ExprId> {
        let call = *self.inference.calls.get(&(id, CallKind::Direct))?;
        let field = self.field(receiver, self.inference.resolution(id)?);
        let receiver = field.is_none().then(|| self.expr(receiver));
        Some(self.written_call(id, call, field, receiver, args))
    }

    fn written_call(
        &mut self,
        id: hir::ExprId,
        call: Call,
        function_value: Option<ExprId>,
        receiver: Option<ExprId>,
        written: &[hir::Argument],
    ) -> ExprId {
        let targets = self.inference.argument_targets.get(&(id, CallKind::Direct)).map(|it| &it[..]);
        let receiver = Vec::from_iter(receiver.map(|it| Argument { is_receiver: true, ..self.argument(it) }));
        let args = self.expand(receiver, written.iter().map(|arg| arg.value), Some((call, targets)));
        self.call(call, function_value, args, targets)
    }

    /// A call that inference has recorded, whose first argument is its receiver.
    pub(super) fn implicit_call(&mut self, id: CallId, values: &[ExprId]) -> ExprId {
        self.call_with(self.inference.calls.get(&id).copied(), values)
    }

    pub(super) fn call_with(&mut self, call: Option<Call>, values: &[ExprId]) -> ExprId {
        let Some(call) = call else { return self.build.error() };
        let mut args: Vec<Argument> = values.iter().map(|value| self.argument(*value)).collect();
        args.iter_mut().take(1).for_each(|first| first.is_receiver = true);
        self.call(call, None, Expanded { args, trailing: None }, None)
    }

    fn call(
        &mut self,
        call: Call,
        function_value: Option<ExprId>,
        args: Expanded,
        targets: Option<&[usize]>,
    ) -> ExprId {
        let mut args = self.arguments(call, args, targets);
        let value = match (call.callee, function_value) {
            (Callee::Function(callee), _) => {
                let value = self.build.call(callee, args.values, call.result);
                self.with_write_backs(value, args.write_backs, call.throws)
            }
            (Callee::Constructor(variant), _) => self.build.construct(call.result, variant, args.values),
            (Callee::Value, Some(mut callee)) => {
                if !args.setup.is_empty() {
                    let mut first = Vec::new();
                    callee = self.keep(callee, &mut first);
                    args.setup.splice(0..0, first);
                }
                self.build.expr(ExprKind::CallValue { callee, args: args.values }, call.result)
            }
            (Callee::Value, None) => self.build.error(),
        };
        self.build.sequence(args.setup, value)
    }

    /// Calls a function of the library. Its bounds are not checked: they follow from what inference required.
    pub(super) fn call_library(
        &mut self,
        function: Option<Instance>,
        wanted: &str,
        values: &[ExprId],
    ) -> ExprId {
        let Some(function @ Instance { def, args }) = function else {
            let bug = Diagnostic::bug(format!("the standard library has nothing for `{wanted}`"));
            self.diagnostics.extend((!self.inference.has_errors).then(|| bug.at(self.build.site)));
            return self.build.error();
        };
        let signature = &declared_signature(self.db, def).value;
        let params = signature.params.iter().map(|param| self.instantiate(param.ty, args)).collect();
        let (result, throws) =
            (self.instantiate(signature.result, args), self.instantiate(signature.throws, args));
        self.call_with(Some(Call { callee: Callee::Function(function), params, result, throws }), values)
    }

    pub(super) fn call_lang(&mut self, item: LangItem, generics: &[Ty], values: &[ExprId]) -> ExprId {
        let function = hir::lang_item(self.db, item).map(|def| Instance { def, args: Tys::new(generics) });
        self.call_library(function, item.name(), values)
    }

    /// Calls a library function that has one generic parameter for each of its arguments.
    pub(super) fn call_generic_lang(&mut self, item: LangItem, values: &[ExprId]) -> ExprId {
        self.call_lang(item, &values.iter().map(|value| self.ty(*value)).collect::<Vec<_>>(), values)
    }

    /// Calls a method of one of the library's collections, which is the first of `values`.
    pub(super) fn call_collection_method(&mut self, name: &str, values: &[ExprId]) -> ExprId {
        let found = self.solver.members_named(self.ty(values[0]), Name::new(name));
        self.call_library(found.first().map(|&(def, args)| Instance { def, args }), name, values)
    }

    pub(super) fn panic(&mut self, message: &str) -> ExprId {
        let message = self.build.string(message);
        self.call_lang(LangItem::Panic, &[], &[message])
    }

    fn hatch(&mut self, call: &HatchCall, ty: Ty) -> ExprId {
        let source = self.source;
        let operand = |id: &hir::ExprId| match source.exprs[*id].kind {
            Source::Spread(inner) => HatchArgument { value: self.expr(inner), is_spread: true },
            _ => HatchArgument { value: self.expr(*id), is_spread: false },
        };
        let arguments = call.operands.iter().map(operand).collect();
        let mut region = |id: &hir::ExprId| match &source.exprs[*id] {
            hir::Expr { kind: Source::Closure(closure), site } => {
                Some(self.at(*site, |this| this.region(closure)))
            }
            _ => None,
        };
        let regions = call.regions.as_ref().map(|regions| regions.iter().filter_map(&mut region).collect());
        let (name, result_site, attributes) = (call.name, call.result_site, call.attributes.clone());
        self.build
            .expr(ExprKind::Hatch(Box::new(Hatch { name, result_site, arguments, attributes, regions })), ty)
    }

    fn memref_from_raw(&mut self, written: &[hir::Argument], ty: Ty) -> ExprId {
        let args = self.elements(written.iter().map(|arg| arg.value));
        let mut setup = Vec::new();
        let mut values = self.keep_all(&args, &mut setup).into_iter();
        let Some(pointer) = values.next() else { return self.build.error() };
        let view = self.build.expr(ExprKind::MemRefFromRaw { pointer, extents: values.collect() }, ty);
        self.build.sequence(setup, view)
    }
}
