//! Calls of functions, methods and function values, and functions as values.

use rok_hir::{self as hir, DefId, Diagnostic, ExprId, LangItem, Name};

use super::arguments::{Argument, Callee, Param};
use super::obligations::{Obligation, Reason};
use super::path::Resolved;
use super::results::infers_result;
use super::{Expected, Goal, InferenceContext};
use crate::check::check_instance;
use crate::generics::has_untyped_params;
use crate::impls::trait_members_named;
use crate::inference::{self, Call, CallId, CallKind, Resolution};
use crate::instance::{is_dispatchable, is_self};
use crate::items::declared_signature;
use crate::lang::{is_address_of, owning_trait};
use crate::predicate::Predicate;
use crate::solve::{Outcome, Source};
use crate::{FunctionType, Instance, Sharing, Signature, Ty, TyKind, Tys, codes};

impl InferenceContext<'_> {
    pub(super) fn call(
        &mut self,
        id: ExprId,
        callee: ExprId,
        args: &[hir::Argument],
        expected: Expected,
    ) -> Ty {
        let source = self.source;
        if let hir::Expr { kind: hir::ExprKind::Path(path), site } = &source.exprs[callee] {
            match self.hatch_name(path) {
                Some(LangItem::MlirOp) => return self.hatch(id, path, args, expected),
                Some(LangItem::MemRefFromRaw) => return self.memref_from_raw(id, path, args, expected),
                _ => {}
            }
            match self.at(*site, |this| this.resolve_path(path)) {
                Resolved::Function(function) => {
                    self.out.resolutions.insert(callee, Resolution::Function(function));
                    let (args, reason) = (Argument::written(source, args), Reason::BoundOf(function.def));
                    return self.call_function((id, CallKind::Direct), function, args, expected, reason);
                }
                Resolved::Constructor(ty, variant) => {
                    return self.call_constructor(id, ty, variant, args, expected);
                }
                value => self.record(callee, |this| this.resolved_value(callee, value, Expected::Nothing)),
            };
        } else {
            self.value(callee);
        }
        self.call_value(id, self.ty(callee), self.site_of(callee), args)
    }

    pub(super) fn method_call(
        &mut self,
        id: ExprId,
        receiver: ExprId,
        member: &hir::Member,
        args: &[hir::Argument],
        expected: Expected,
    ) -> Ty {
        self.value(receiver);
        if self.solver.table.is_literal(self.ty(receiver))
            && member.name.as_str() == "into"
            && let [(_, into)] = trait_members_named(self.db, member.name)[..]
        {
            return self.literal_into(id, into, receiver, member, args, expected);
        }
        let ty = self.known_type(receiver);
        if self.has_field(ty, member.name) && self.candidates(ty, member.name, true).is_empty() {
            let callee = self.read_field(id, ty, member.name, member.site);
            return self.call_value(id, callee, self.site, args);
        }
        self.call_method(
            (id, CallKind::Direct),
            self.checked(receiver),
            member,
            Argument::written(self.source, args),
            expected,
        )
    }

    /// In `1.into()`, the target's impls of `From` choose the type of the literal (stdlib 2.11.7).
    fn literal_into(
        &mut self,
        id: ExprId,
        def: DefId,
        receiver: ExprId,
        member: &hir::Member,
        args: &[hir::Argument],
        expected: Expected,
    ) -> Ty {
        let literal = self.ty(receiver);
        let generic_args = self.written_arguments(def, Tys::new(&[literal]), &member.args, member.site);
        let mut args = Argument::written(self.source, args);
        args.insert(0, Argument { is_receiver: true, ..self.checked(receiver) });
        let function = Instance { def, args: generic_args };
        self.out.resolutions.insert(id, Resolution::Function(function));
        let call = self.call_function((id, CallKind::Direct), function, args, expected, Reason::BoundOf(def));
        self.default_literal(literal);
        call
    }

    /// Calls a method that the language needs by name, such as the `len` of what is sliced.
    pub(super) fn call_named_method(&mut self, id: CallId, receiver: Ty, name: &str, args: &[Ty]) -> Ty {
        let member =
            hir::Member { name: Name::new(name), args: hir::GenericArgs::default(), site: self.site };
        let args = args.iter().map(|ty| self.implicit(*ty)).collect();
        self.call_method(id, self.implicit(receiver), &member, args, Expected::Nothing)
    }

    fn call_method(
        &mut self,
        id: CallId,
        receiver: Argument,
        member: &hir::Member,
        mut args: Vec<Argument>,
        expected: Expected,
    ) -> Ty {
        let ty = self.progress_on(self.operand_type(receiver.operand));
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
        if let (call, CallKind::Direct) = id {
            self.out.resolutions.insert(call, Resolution::Function(function));
        }
        args.insert(0, Argument { is_receiver: true, ..receiver });
        self.call_function(id, function, args, expected, Reason::BoundOf(def))
    }

    /// A method that the `any` gets from an impl, as an iterator gets `into_iter`, can always be called (2.2.10).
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

    /// Requires the bounds of a library function that desugaring will call with these generic arguments.
    pub(super) fn require_lang(&mut self, item: LangItem, generics: &[Ty], reason: Reason) {
        match hir::lang_item(self.db, item) {
            Some(def) => self.require_bounds(Instance { def, args: Tys::new(generics) }, reason),
            None => _ = self.missing_from_library(item.name()),
        }
    }

    pub(super) fn missing_from_library(&mut self, wanted: &str) -> Ty {
        self.fail(Diagnostic::bug(format!("the standard library has nothing for `{wanted}`")).at(self.site))
    }

    /// Calls a method of one of the library's traits, whose `Self` is the type of the first argument.
    pub(super) fn call_lang_method(
        &mut self,
        id: CallId,
        item: LangItem,
        name: &str,
        args: Vec<Argument>,
        reason: Reason,
    ) -> Ty {
        self.call_library(id, crate::lang::lang_member(self.db, item, name), item.name(), args, reason)
    }

    /// The first argument is the receiver.
    pub(super) fn call_library(
        &mut self,
        id: CallId,
        def: Option<DefId>,
        wanted: &str,
        mut args: Vec<Argument>,
        reason: Reason,
    ) -> Ty {
        let Some(def) = def else { return self.missing_from_library(wanted) };
        args[0].is_receiver = true;
        let function = Instance { def, args: self.solver.fresh_args(def) };
        self.call_function(id, function, args, Expected::Nothing, reason)
    }

    /// The signature for one use. The caller requires its bounds, after it has unified the receiver.
    fn signature(&mut self, function: Instance) -> Signature {
        let Instance { def, args } = function;
        let mut signature = declared_signature(self.db, def).value.map(|ty| self.instantiate(ty, args));
        if !infers_result(self.db, def) {
            return signature;
        }
        signature.result = if has_untyped_params(self.db, def) {
            self.fresh()
        } else if def == self.subject.def && args.is_empty() {
            self.scopes.outermost_result().unwrap_or(signature.result)
        } else {
            let result = self
                .result_of_callee(Instance { def, args: crate::generics::identity_args(self.db, def) }, None);
            self.instantiate(result, args)
        };
        signature
    }

    pub(super) fn call_function(
        &mut self,
        id: CallId,
        function: Instance,
        mut args: Vec<Argument>,
        expected: Expected,
        reason: Reason,
    ) -> Ty {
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
        // In `fold(none, ..)`, `none` must not become the result's type, so the expected type goes first.
        if let Some(wanted) =
            self.expected_type(expected).filter(|_| args.iter().any(|arg| self.is_none_literal(arg)))
            && self.solver.table.is_unknown(signature.result)
        {
            self.unify(signature.result, wanted);
        }
        self.require_callable(function.def, data);
        let params = data.params.iter().zip(&signature.params).map(|(written, param)| Param {
            name: Some(written.name),
            ty: param.ty,
            is_ref: param.is_ref,
            is_variadic: written.is_variadic,
            default: written.default.map(|def| Instance { def, args: function.args }),
        });
        let name = format!("`{}`", function.def.name(self.db));
        let mut callee = Callee {
            name,
            params: params.collect(),
            has_receiver: args.first().is_some_and(|it| it.is_receiver),
        };
        if data.is_c_variadic {
            args = self.extend_to_arguments(&mut callee, args);
        }
        let thrown = match (&args[..], &callee.params[..]) {
            ([place], [param]) if is_address_of(self.db, function.def) => {
                self.addressed(*place, param.ty);
                Some(vec![])
            }
            _ => self.arguments(id, &callee, args),
        };
        let Some(thrown) = thrown else { return self.failed_call(signature.result) };
        self.register_instance(function, signature.result);
        // A `rethrows` call throws nothing, unless an argument can throw (4.14.7).
        let is_quiet =
            data.throws == hir::Throws::Rethrows && thrown.iter().all(|it| self.shallow(*it).is_never());
        let throws = if is_quiet { Ty::never() } else { signature.throws };
        self.complete_call(id, inference::Callee::Function(function), &callee, signature.result, throws)
    }

    /// Records a call whose arguments have been checked, and raises its errors.
    pub(super) fn complete_call(
        &mut self,
        id: CallId,
        target: inference::Callee,
        callee: &Callee,
        result: Ty,
        throws: Ty,
    ) -> Ty {
        self.throwing_call(throws, &callee.name);
        let params = callee.params.iter().map(|param| param.ty).collect();
        self.out.calls.insert(id, Call { callee: target, params, result, throws });
        result
    }

    fn failed_call(&mut self, result: Ty) -> Ty {
        self.unify(result, Ty::error());
        result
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

    fn register_instance(&mut self, function: Instance, result: Ty) {
        if !function.args.is_empty() && has_untyped_params(self.db, function.def) {
            function.args.iter().for_each(|arg| self.default_direct_literals(arg));
            self.register(Obligation::Instance(function, result));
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
            self.scopes.outermost_result().unwrap_or(result)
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
            let mismatch = self.mismatch(self.site, result, actual);
            self.report(mismatch);
        }
        true
    }

    fn in_instance(&self, error: &Diagnostic, function: Instance) -> Diagnostic {
        let mut moved = error
            .clone()
            .at(self.site)
            .label(format!("this call of `{}` cannot work with these arguments", function.def.name(self.db)));
        if moved.secondary.is_empty() {
            moved.secondary.extend(error.primary.clone());
        }
        moved
    }

    /// `site` is that of the function value.
    fn call_value(&mut self, id: ExprId, ty: Ty, site: hir::Site, args: &[hir::Argument]) -> Ty {
        let args = Argument::written(self.source, args);
        let ty = self.require_known(ty, site);
        let TyKind::Function(function) = ty.kind() else {
            if !ty.has_error() {
                self.report(Diagnostic::error(
                    codes::WRONG_KIND,
                    site,
                    format!("a value of type `{}` cannot be called", self.show(ty)),
                ));
            }
            return self.abandon_call(&args);
        };
        if function.is_unsafe {
            self.require_unsafe(format_args!("a call of `{}`", self.show(ty)));
        }
        let signature = Callee::positional("this function".to_owned(), function.params);
        let id = (id, CallKind::Direct);
        match self.arguments(id, &signature, args) {
            Some(_) => {
                self.complete_call(id, inference::Callee::Value, &signature, function.result, function.throws)
            }
            None => self.failed_call(function.result),
        }
    }

    pub(super) fn function_value(&mut self, id: ExprId, function: Instance, expected: Expected) -> Ty {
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
        self.register_instance(function, signature.result);
        let is_c = wanted.is_some_and(|wanted| wanted.is_c);
        let is_unsafe = data.is_unsafe
            || (data.is_c && !data.has_body)
            || (is_c && wanted.is_some_and(|it| it.is_unsafe));
        // It captures nothing, so it meets any bound.
        let sharing = wanted.map_or(Sharing::None, |wanted| wanted.sharing);
        let Signature { result, throws, .. } = signature;
        let ty = FunctionType { params, result, throws, is_unsafe, is_c, sharing };
        self.resolved(id, Resolution::Function(function), Ty::new(TyKind::Function(ty)))
    }

    pub(super) fn broadcast_call(
        &mut self,
        id: ExprId,
        callee: ExprId,
        args: &[ExprId],
        expected: Expected,
    ) -> Ty {
        let item = match args.len() {
            1 => LangItem::BroadcastOne,
            2 => LangItem::BroadcastTwo,
            3 => LangItem::BroadcastThree,
            count => {
                return self.fail(Diagnostic::unsupported(
                    self.site,
                    format!("broadcasting a function over {count} arguments"),
                ));
            }
        };
        let given: Vec<Argument> =
            [callee].iter().chain(args).map(|arg| Argument::positional(self.source, *arg)).collect();
        let Some(def) = hir::lang_item(self.db, item) else {
            return self.missing_from_library(item.name());
        };
        let function = Instance { def, args: self.solver.fresh_args(def) };
        self.call_function((id, CallKind::Direct), function, given, expected, Reason::Iteration)
    }
}
