//! Calls of functions, methods and function values, and functions as values.

use rok_hir::{self as hir, DefId, Diagnostic, LangItem, Name};

use super::arguments::{Callee, Given, Slot};
use super::path::Resolved;
use super::pending::{Reason, Task};
use super::queries::{Goal, check_instance};
use super::results::infers_result;
use super::{Checker, Expected};
use crate::generics::has_untyped_params;
use crate::impls::trait_members_named;
use crate::instance::{is_dispatchable, is_self};
use crate::items::declared_signature;
use crate::lang::owning_trait;
use crate::predicate::Predicate;
use crate::solve::{Outcome, Source};
use crate::typed::*;
use crate::{FunctionType, Signature, Ty, TyKind, Tys, codes};

impl Checker<'_> {
    pub(super) fn call(&mut self, callee: hir::ExprId, args: &[hir::Argument], expected: Expected) -> ExprId {
        let source = self.source;
        let hir::Expr { kind: hir::ExprKind::Path(path), site } = &source.exprs[callee] else {
            let callee = self.value(callee);
            return self.call_value(callee, args);
        };
        match self.hatch_name(path) {
            Some(LangItem::MlirOp) => return self.hatch(path, args, expected),
            Some(LangItem::MemRefFromRaw) => return self.memref_from_raw(path, args, expected),
            _ => {}
        }
        match self.at(*site, |checker| checker.resolve_path(path)) {
            Resolved::Function(function) => self.call_function(
                function,
                Given::written(source, args),
                expected,
                Reason::BoundOf(function.def),
            ),
            Resolved::Constructor(ty, variant) => self.call_constructor(ty, variant, args, expected),
            Resolved::Value(callee) => self.call_value(callee, args),
        }
    }

    pub(super) fn method_call(
        &mut self,
        receiver: hir::ExprId,
        member: &hir::Member,
        args: &[hir::Argument],
        expected: Expected,
    ) -> ExprId {
        let receiver = self.value(receiver);
        if self.solver.table.is_literal(self.build.ty(receiver))
            && member.name.as_str() == "into"
            && let [(_, into)] = trait_members_named(self.db, member.name)[..]
        {
            return self.literal_into(into, receiver, member, args, expected);
        }
        let ty = self.known_type(receiver);
        if self.has_field(ty, member.name) && self.candidates(ty, member.name, true).is_empty() {
            let callee = self.field_of(receiver, member.name, member.site);
            if self.adt_kind(ty) == Some(hir::AdtKind::Union) {
                self.require_unsafe("reading a field of a union");
            }
            return self.call_value(callee, args);
        }
        self.call_method(receiver, member, Given::written(self.source, args), expected)
    }

    /// In `1.into()`, the target's impls of `From` choose the type of the literal (stdlib 2.11.7).
    fn literal_into(
        &mut self,
        def: DefId,
        receiver: ExprId,
        member: &hir::Member,
        args: &[hir::Argument],
        expected: Expected,
    ) -> ExprId {
        let literal = self.build.ty(receiver);
        let generic_args = self.written_arguments(def, Tys::new(&[literal]), &member.args, member.site);
        let mut args = Given::written(self.source, args);
        args.insert(0, Given { is_receiver: true, ..self.given(receiver) });
        let call =
            self.call_function(Instance { def, args: generic_args }, args, expected, Reason::BoundOf(def));
        self.default_literal(literal);
        call
    }

    /// Calls a method that the language needs by name, such as the `len` of what is sliced.
    pub(super) fn call_named_method(&mut self, receiver: ExprId, name: &str, args: Vec<ExprId>) -> ExprId {
        let member =
            hir::Member { name: Name::new(name), args: hir::GenericArgs::default(), site: self.build.site };
        let args = args.into_iter().map(|value| self.given(value)).collect();
        self.call_method(receiver, &member, args, Expected::Nothing)
    }

    fn call_method(
        &mut self,
        receiver: ExprId,
        member: &hir::Member,
        mut args: Vec<Given>,
        expected: Expected,
    ) -> ExprId {
        let ty = self.settle_type(receiver);
        let found = if ty.is_variable() { None } else { self.find_associated(ty, member, true) };
        let Some((def, owner_args)) = found else { return self.abandon_call(&args) };
        if ty.is_any() && !self.is_callable_on_any(def, ty) {
            let message = format!(
                "`{}` cannot be called on `{}`, because it depends on the stored type",
                member.name,
                self.show(ty)
            );
            self.report(
                Diagnostic::error(codes::NO_MEMBER, member.site, message)
                    .help("narrow the value to a concrete type first, with `is` or a `match`"),
            );
            return self.abandon_call(&args);
        }
        let function =
            Instance { def, args: self.written_arguments(def, owner_args, &member.args, member.site) };
        args.insert(0, Given { is_receiver: true, ..self.given(receiver) });
        self.call_function(function, args, expected, Reason::BoundOf(def))
    }

    /// 2.2.10. A method that the `any` gets from an impl, as an iterator gets `into_iter`, is an ordinary one.
    fn is_callable_on_any(&mut self, method: DefId, any: Ty) -> bool {
        let Some(of_trait) = owning_trait(self.db, method) else { return true };
        let trait_ref = self.solver.open_trait_ref(of_trait, any);
        if self.solver.probe(|it| it.select(trait_ref)) != Outcome::Holds(Source::Dynamic) {
            return true;
        }
        let has_body = hir::function_data(self.db, method).has_body;
        if is_dispatchable(self.db, method) {
            let returns_self = is_self(declared_signature(self.db, method).value.result);
            return (has_body || !returns_self) && self.solver.can_dispatch(method, trait_ref);
        }
        // The trait's own body runs, with the `any` as its `Self`.
        has_body && self.solver.may_hold(Predicate::Implements(trait_ref))
    }

    /// Calls a function of the library with arguments that are already checked.
    pub(super) fn call_lang(&mut self, item: LangItem, args: Vec<ExprId>) -> ExprId {
        self.call_lang_for(item, args, Reason::Unstated)
    }

    pub(super) fn call_lang_for(&mut self, item: LangItem, args: Vec<ExprId>, reason: Reason) -> ExprId {
        let args = args.into_iter().map(|value| self.given(value)).collect();
        self.call_library(hir::lang_item(self.db, item), item.name(), args, Expected::Nothing, reason)
    }

    /// Calls a method of one of the library's traits, whose `Self` is the type of the first argument.
    pub(super) fn call_lang_method(
        &mut self,
        item: LangItem,
        name: &str,
        args: Vec<Given>,
        reason: Reason,
    ) -> ExprId {
        self.call_library(
            crate::lang::lang_member(self.db, item, name),
            item.name(),
            args,
            Expected::Nothing,
            reason,
        )
    }

    pub(super) fn call_library(
        &mut self,
        def: Option<DefId>,
        wanted: &str,
        mut args: Vec<Given>,
        expected: Expected,
        reason: Reason,
    ) -> ExprId {
        let Some(def) = def else {
            return self.fail(
                Diagnostic::bug(format!("the standard library has nothing for `{wanted}`"))
                    .at(self.build.site),
            );
        };
        if let Some(first) = args.first_mut() {
            first.is_receiver = true;
        }
        let function = Instance { def, args: self.solver.fresh_args(def) };
        self.call_function(function, args, expected, reason)
    }

    /// The signature for one use. Its bounds are required by the caller, once the receiver has its say.
    fn signature(&mut self, function: Instance) -> Signature {
        let Instance { def, args } = function;
        let mut signature = declared_signature(self.db, def).value.map(|ty| self.instantiate(ty, args));
        let is_recursive = def == self.subject.def && !has_untyped_params(self.db, def) && args.is_empty();
        if is_recursive && infers_result(self.db, def) {
            signature.result = self.frames[0].result;
        } else if has_untyped_params(self.db, def) {
            if infers_result(self.db, def) {
                signature.result = self.fresh();
            }
        } else if infers_result(self.db, def) {
            let result = self
                .result_of_callee(Instance { def, args: crate::generics::identity_args(self.db, def) }, None);
            signature.result = self.instantiate(result, args);
        }
        signature
    }

    pub(super) fn call_function(
        &mut self,
        function: Instance,
        mut args: Vec<Given>,
        expected: Expected,
        reason: Reason,
    ) -> ExprId {
        let data = hir::function_data(self.db, function.def);
        let signature = self.signature(function);
        let expected = self.expected_of_call(function.def, expected);
        if let (Some(receiver), Some(param)) =
            (args.first_mut().filter(|it| it.is_receiver), signature.params.first())
        {
            self.check_argument(receiver, param.ty);
        }
        self.require_bounds(function, reason);
        self.anticipate(signature.result, expected);
        // `none` alone would fix the parameter too early, as the start of a `fold` does.
        if let Some(wanted) =
            self.expected_type(expected).filter(|_| args.iter().any(|arg| self.is_none_literal(arg)))
            && self.solver.table.is_unknown(signature.result)
        {
            self.unify(signature.result, wanted);
        }
        self.require_callable(function.def, data);
        let slots = data.params.iter().zip(&signature.params).map(|(written, param)| Slot {
            name: Some(written.name),
            ty: param.ty,
            is_ref: param.is_ref,
            is_variadic: written.is_variadic,
            default: written.default.map(|def| Instance { def, args: function.args }),
        });
        let name = format!("`{}`", function.def.name(self.db));
        let mut callee = Callee {
            name,
            slots: slots.collect(),
            has_receiver: args.first().is_some_and(|it| it.is_receiver),
        };
        if data.is_c_variadic {
            args = self.extend_to_arguments(&mut callee, args);
        }
        let arguments = match args[..] {
            [place] if data.intrinsic.is_some_and(|name| name.as_str() == "address_of") => {
                Some(self.addressed(place, &callee))
            }
            _ => self.arguments(&callee, args),
        };
        let Some(arguments) = arguments else { return self.failed_call(signature.result) };
        self.schedule_instance(function, signature.result);
        let throws = if data.throws == hir::Throws::Rethrows {
            self.rethrown(signature.throws, &arguments.values)
        } else {
            signature.throws
        };
        self.throwing_call(throws, &callee.name);
        let call = self.build.call(function, arguments.values, signature.result);
        let call = self.with_write_backs(call, arguments.write_backs, throws);
        self.build.sequence(arguments.setup, call)
    }

    fn failed_call(&mut self, result: Ty) -> ExprId {
        self.unify(result, Ty::error());
        self.build.expr(ExprKind::Error, result)
    }

    fn require_callable(&mut self, def: DefId, data: &hir::FunctionData) {
        let name = def.name(self.db);
        if data.is_unsafe || (data.is_c && !data.has_body) {
            self.require_unsafe(format_args!("a call of `{name}`"));
        }
        self.forbid_panic_in_region(def);
        if name.as_str() == "drop"
            && owning_trait(self.db, def)
                .is_some_and(|it| hir::lang_item_of(self.db, it) == Some(LangItem::Drop))
            && !self.subject.def.is_in_stdlib(self.db)
        {
            self.report(
                self.error(codes::WRONG_KIND, "`drop` cannot be called directly")
                    .help("bind the value with `using`, which drops it"),
            );
        }
    }

    /// What a `rethrows` call throws: nothing, unless an argument can throw (4.14.7).
    fn rethrown(&mut self, declared: Ty, args: &[ExprId]) -> Ty {
        let may_throw = |arg: &ExprId| match self.ty(*arg).kind() {
            TyKind::Function(function) => {
                !self.shallow(function.throws).is_never() && !self.never_throws(*arg)
            }
            _ => false,
        };
        if args.iter().any(may_throw) { declared } else { Ty::never() }
    }

    /// Whether a function value has a type that throws only because its place wants one.
    fn never_throws(&self, value: ExprId) -> bool {
        self.origins.get(&value) == Some(&super::place::Origin::QuietClosure)
    }

    fn schedule_instance(&mut self, function: Instance, result: Ty) {
        if has_untyped_params(self.db, function.def) {
            function.args.iter().for_each(|arg| self.default_direct_literals(arg));
            self.schedule(Task::Instance(function, result));
        }
    }

    /// Checks a function with untyped parameters for one call (4.2.2). False while its types are still open.
    pub(super) fn check_call_instance(&mut self, function: Instance, result: Ty) -> bool {
        let function = Instance { args: function.args.map(|arg| self.resolve(arg)), ..function };
        if function.args.iter().any(Ty::has_variables) {
            return false;
        }
        let environment = function.args.iter().any(Ty::has_params).then_some(self.environment);
        let actual = if function.args.iter().any(Ty::has_error) {
            Ty::error()
        } else if function == self.subject {
            self.frames.first().map_or(result, |frame| frame.result)
        } else if self.goal == Goal::Body
            && let checked = check_instance(self.db, function.def, function.args, environment)
            && let Some(error) = checked.diagnostics.iter().find(|it| it.is_error())
        {
            self.report(self.in_instance(error, function));
            Ty::error()
        } else if infers_result(self.db, function.def) {
            self.result_of_callee(function, environment)
        } else {
            result
        };
        if !self.unify(result, actual) {
            let mismatch = self.mismatch(self.build.site, result, actual);
            self.report(mismatch);
        }
        true
    }

    fn in_instance(&self, error: &Diagnostic, function: Instance) -> Diagnostic {
        let mut moved = error
            .clone()
            .at(self.build.site)
            .label(format!("this call of `{}` cannot work with these arguments", function.def.name(self.db)));
        if moved.secondary.is_empty() {
            moved.secondary.extend(error.primary.clone());
        }
        moved
    }

    fn call_value(&mut self, callee: ExprId, args: &[hir::Argument]) -> ExprId {
        let args = Given::written(self.source, args);
        let ty = self.known_type(callee);
        let TyKind::Function(function) = ty.kind() else {
            if !ty.has_error() {
                self.report(Diagnostic::error(
                    codes::WRONG_KIND,
                    self.site(callee),
                    format!("a value of type `{}` cannot be called", self.show(ty)),
                ));
            }
            return self.abandon_call(&args);
        };
        if function.is_unsafe {
            self.require_unsafe(format_args!("a call of `{}`", self.show(ty)));
        }
        let signature = Callee::positional("this function".to_owned(), function.params);
        let Some(mut arguments) = self.arguments(&signature, args) else {
            return self.failed_call(function.result);
        };
        let mut setup = Vec::new();
        let callee = if arguments.setup.is_empty() { callee } else { self.keep(callee, &mut setup) };
        setup.append(&mut arguments.setup);
        self.throwing_call(function.throws, &signature.name);
        let call = self.build.expr(ExprKind::CallValue { callee, args: arguments.values }, function.result);
        self.build.sequence(setup, call)
    }

    pub(super) fn function_value(&mut self, function: Instance, expected: Expected) -> ExprId {
        let data = hir::function_data(self.db, function.def);
        let name = function.def.name(self.db);
        if data.params.iter().any(|param| param.is_ref) {
            let message = format!("`{name}` cannot be used as a value, because it has a `ref` parameter");
            return self.fail(self.error(codes::REF, message).help("call it within a closure"));
        }
        let signature = self.signature(function);
        let wanted = self.expected_function(expected);
        let params: Tys = signature.params.iter().map(|param| param.ty).collect();
        if let Some(wanted) = wanted {
            self.solver.table.unify_all(params, wanted.params);
        } else if data.throws == hir::Throws::Rethrows {
            crate::sum::terms(signature.throws)
                .into_iter()
                .for_each(|error| _ = self.unify(error, crate::lang::any_error(self.db)));
        }
        self.require_bounds(function, Reason::BoundOf(function.def));
        self.schedule_instance(function, signature.result);
        let is_c = wanted.is_some_and(|wanted| wanted.is_c);
        let is_unsafe = data.is_unsafe
            || (data.is_c && !data.has_body)
            || (is_c && wanted.is_some_and(|it| it.is_unsafe));
        let ty = FunctionType { params, result: signature.result, throws: signature.throws, is_unsafe, is_c };
        self.build.expr(ExprKind::Function(function), Ty::new(TyKind::Function(ty)))
    }

    pub(super) fn broadcast_call(
        &mut self,
        callee: hir::ExprId,
        args: &[hir::ExprId],
        expected: Expected,
    ) -> ExprId {
        let item = match args.len() {
            1 => LangItem::BroadcastOne,
            2 => LangItem::BroadcastTwo,
            3 => LangItem::BroadcastThree,
            count => {
                return self.fail(Diagnostic::unsupported(
                    self.build.site,
                    format!("broadcasting a function over {count} arguments"),
                ));
            }
        };
        let given: Vec<Given> =
            [callee].iter().chain(args).map(|arg| Given::positional(self.source, *arg)).collect();
        let Some(def) = hir::lang_item(self.db, item) else {
            return self.call_library(None, item.name(), given, expected, Reason::Iteration);
        };
        let function = Instance { def, args: self.solver.fresh_args(def) };
        self.call_function(function, given, expected, Reason::Iteration)
    }
}
