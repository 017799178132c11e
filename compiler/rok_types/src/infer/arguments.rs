//! Matching arguments to parameters: by position, by name, spread, variadic, defaulted and `ref` (4.2).

use rok_hir::{self as hir, Diagnostic, ExprId, LangItem, Name, Site};

use super::obligations::Reason;
use super::report::{counted, did_you_mean};
use super::{Expected, InferenceContext};
use crate::check::const_type;
use crate::inference::CallId;
use crate::{Instance, Ty, TyKind, Tys, codes};

pub(super) struct Callee {
    /// As a message names it.
    pub name: String,
    pub params: Vec<Param>,
    pub has_receiver: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Param {
    pub name: Option<Name>,
    pub ty: Ty,
    pub is_ref: bool,
    pub is_variadic: bool,
    pub default: Option<Instance>,
}

impl Callee {
    pub fn positional(name: String, types: Tys) -> Callee {
        let params =
            types.iter().map(|ty| Param { name: None, ty, is_ref: false, is_variadic: false, default: None });
        Callee { name, params: params.collect(), has_receiver: false }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Unchecked(ExprId),
    Checked(ExprId),
    /// A value that is no expression of the program, such as an element of a spread tuple.
    Implicit(Ty),
}

#[derive(Clone, Copy)]
pub(super) struct Argument {
    pub operand: Operand,
    pub site: Site,
    pub name: Option<(Name, Site)>,
    pub is_ref: bool,
    /// It needs no `ref` of its own.
    pub is_receiver: bool,
    pub is_trailing: bool,
    /// For a collection, whose length is not known, the `..` that spreads it.
    pub spread: Option<ExprId>,
}

impl Argument {
    pub fn new(operand: Operand, site: Site) -> Argument {
        Argument {
            operand,
            site,
            name: None,
            is_ref: false,
            is_receiver: false,
            is_trailing: false,
            spread: None,
        }
    }

    pub fn positional(body: &hir::Body, value: ExprId) -> Argument {
        Argument::new(Operand::Unchecked(value), body.exprs[value].site)
    }

    pub fn written(body: &hir::Body, args: &[hir::Argument]) -> Vec<Argument> {
        let given = |it: &hir::Argument| Argument {
            name: it.name,
            is_ref: it.is_ref,
            is_trailing: it.is_trailing,
            ..Argument::positional(body, it.value)
        };
        args.iter().map(given).collect()
    }
}

impl InferenceContext<'_> {
    pub(super) fn checked(&self, value: ExprId) -> Argument {
        Argument::new(Operand::Checked(value), self.site_of(value))
    }

    pub(super) fn implicit(&self, ty: Ty) -> Argument {
        Argument::new(Operand::Implicit(ty), self.site)
    }

    pub(super) fn operand_type(&self, operand: Operand) -> Ty {
        match operand {
            Operand::Unchecked(value) | Operand::Checked(value) => self.ty(value),
            Operand::Implicit(ty) => self.shallow(ty),
        }
    }

    pub(super) fn blamed_operand(&self, operand: Operand) -> Site {
        if let Operand::Checked(value) = operand { self.blamed_site(value) } else { self.site }
    }

    /// `site` is for an implicit operand.
    pub(super) fn coerce_operand(&mut self, operand: Operand, to: Ty, site: Site) -> Ty {
        match operand {
            Operand::Unchecked(value) => self.check(value, to),
            Operand::Checked(value) => self.coerce(value, to),
            Operand::Implicit(from) => self.coerce_type(from, to, site),
        }
    }

    pub(super) fn try_coerce_operand(&mut self, operand: Operand, to: Ty) -> bool {
        match operand {
            Operand::Checked(value) => self.try_coerce(value, to),
            _ => self.try_coerce_type(self.operand_type(operand), to).is_some(),
        }
    }

    /// Checks the arguments of a call that is already in error, for errors of their own.
    pub(super) fn abandon_call(&mut self, args: &[Argument]) -> Ty {
        for arg in args {
            if let Operand::Unchecked(source) = arg.operand {
                let source = if let hir::ExprKind::Spread(inner) = self.source.exprs[source].kind {
                    inner
                } else {
                    source
                };
                self.infer(source, Expected::Type(Ty::error()));
            }
        }
        Ty::error()
    }

    /// Gives the type that the argument has once it is coerced.
    pub(super) fn check_argument(&mut self, arg: &mut Argument, ty: Ty) -> Ty {
        if let Operand::Unchecked(source) = arg.operand {
            self.infer(source, if arg.is_ref { Expected::Nothing } else { Expected::Type(ty) });
            arg.operand = Operand::Checked(source);
        }
        if let (Operand::Checked(place), true) = (arg.operand, arg.is_ref) {
            if !self.unify(self.ty(place), ty) {
                let mismatch = self.mismatch(arg.site, ty, self.ty(place));
                self.reject(place, mismatch);
            }
            return self.ty(place);
        }
        // An earlier argument may have settled an associated type, which can then be widened to.
        let ty = self.progress_on(ty);
        let coerced = self.coerce_operand(arg.operand, ty, arg.site);
        if let Operand::Implicit(own) = &mut arg.operand
            && coerced.has_error()
        {
            *own = coerced;
        }
        coerced
    }

    /// Gives the errors that the function values among the arguments can throw, or `None` if the arguments do not match.
    pub(super) fn arguments(&mut self, id: CallId, callee: &Callee, args: Vec<Argument>) -> Option<Vec<Ty>> {
        let args = self.expand_spreads(args);
        let mut args = self.expand_collection(callee, args);
        let targets = match self.match_arguments(callee, &args) {
            Ok(targets) => targets,
            Err(error) => {
                self.out.diagnostics.extend(error.map(|error| *error));
                self.abandon_call(&args);
                return None;
            }
        };
        // In `fold(none, |best: T?, x| ..)`, `none` must not become the accumulator's type, so written types go first.
        if args.iter().any(|arg| self.is_none_literal(arg)) {
            for (arg, target) in args.iter().zip(&targets) {
                if let Operand::Unchecked(source) = arg.operand
                    && let hir::ExprKind::Closure(closure) = &self.source.exprs[source].kind
                {
                    self.anticipate_closure(closure, callee.params[*target].ty);
                }
            }
        }
        // Closures go last, since the other arguments tell them their parameter types.
        let (closures, others): (Vec<usize>, Vec<usize>) =
            (0..args.len()).partition(|it| self.is_closure(&args[*it]));
        for position in others.into_iter().chain(closures) {
            self.check_for_param(&mut args[position], &callee.params[targets[position]], &callee.name);
        }
        for (arg, target) in args.iter().zip(&targets) {
            if let (Operand::Checked(place), true) = (arg.operand, callee.params[*target].is_ref)
                && !self.ty(place).has_error()
            {
                self.require_writable(place);
            }
        }
        let mut thrown = Vec::new();
        for (index, param) in callee.params.iter().enumerate() {
            let mut mine =
                args.iter().zip(&targets).filter(|(_, target)| **target == index).map(|(arg, _)| *arg);
            if let Some(element) = self.variadic_element(param) {
                self.pack_variadic(&mine.collect::<Vec<_>>(), element);
                continue;
            }
            let operand = mine.next().map(|arg| arg.operand);
            let operand =
                operand.or_else(|| Some(Operand::Implicit(self.check_default(param.default?, param.ty))));
            if matches!(self.shallow(param.ty).kind(), TyKind::Function(_)) {
                thrown.extend(operand.and_then(|operand| self.thrown_by(operand)));
            }
        }
        if !targets.iter().copied().eq(0..targets.len()) {
            self.out.argument_targets.insert(id, targets);
        }
        Some(thrown)
    }

    /// What a function value throws, whatever type its place gives it.
    fn thrown_by(&self, function: Operand) -> Option<Ty> {
        let ty = match function {
            Operand::Checked(value) if self.scopes.is_quiet_closure(value) => return None,
            Operand::Unchecked(value) | Operand::Checked(value) => self.out.ty(value),
            Operand::Implicit(ty) => ty,
        };
        if let TyKind::Function(function) = self.shallow(ty).kind() { Some(function.throws) } else { None }
    }

    /// The argument of `addr_of`, which needs no `ref`.
    pub(super) fn addressed(&mut self, arg: Argument, ty: Ty) {
        let mut arg = Argument { is_ref: true, ..arg };
        self.check_argument(&mut arg, ty);
        if let Operand::Checked(place) = arg.operand {
            self.require_writable(place);
        }
    }

    pub(super) fn is_none_literal(&self, arg: &Argument) -> bool {
        matches!(arg.operand, Operand::Unchecked(source) if self.source.exprs[source].kind == hir::ExprKind::Literal(hir::Literal::None))
    }

    fn is_closure(&self, arg: &Argument) -> bool {
        matches!(arg.operand, Operand::Unchecked(source) if matches!(self.source.exprs[source].kind, hir::ExprKind::Closure(_)))
    }

    fn check_for_param(&mut self, arg: &mut Argument, param: &Param, callee: &str) {
        if param.is_ref != arg.is_ref && !arg.is_receiver {
            let name =
                param.name.map_or("this parameter".to_owned(), |name| format!("the parameter `{name}`"));
            let (is, fix) = if param.is_ref {
                ("is", "write `ref` before the argument")
            } else {
                ("is not", "remove `ref`")
            };
            self.report(
                Diagnostic::error(codes::REF, arg.site, format!("{name} of {callee} {is} `ref`")).help(fix),
            );
        }
        if arg.spread.is_none() {
            self.check_argument(arg, self.variadic_element(param).unwrap_or(param.ty));
        } else if let ty = self.operand_type(arg.operand)
            && (self.solver.is_scalar(ty) || ty == Ty::str())
        {
            self.out.diagnostics.extend(self.bad_spread(arg));
            *arg = self.implicit(Ty::error());
        }
    }

    fn variadic_element(&self, param: &Param) -> Option<Ty> {
        param
            .is_variadic
            .then(|| self.as_lang_type(param.ty, LangItem::Slice).map_or_else(Ty::error, |args| args[0]))
    }

    /// The parameter that each argument is for.
    fn match_arguments(
        &self,
        callee: &Callee,
        args: &[Argument],
    ) -> Result<Vec<usize>, Option<Box<Diagnostic>>> {
        let error =
            |site, message: String| Some(Box::new(Diagnostic::error(codes::ARGUMENTS, site, message)));
        let params = &callee.params;
        let is_variadic = |index: usize| params.get(index).is_some_and(|param| param.is_variadic);
        let (mut targets, mut next, mut has_named) = (Vec::with_capacity(args.len()), 0, false);
        for arg in args {
            let target = match arg.name {
                Some((name, site)) => {
                    self.named_param(callee, name, site).map_err(|error| Some(Box::new(error)))?
                }
                None if arg.is_trailing && next < params.len() => params.len() - 1,
                None if has_named => {
                    return Err(error(
                        arg.site,
                        "a positional argument cannot follow a named one".to_owned(),
                    ));
                }
                None => next,
            };
            has_named |= arg.name.is_some();
            next += usize::from(target == next && arg.name.is_none() && !is_variadic(target));
            if arg.spread.is_some() && !is_variadic(target) {
                return Err(self.bad_spread(arg).map(Box::new));
            }
            if let Some(name) = params
                .get(target)
                .and_then(|param| param.name)
                .filter(|_| has_named && !is_variadic(target) && targets.contains(&target))
            {
                return Err(error(arg.site, format!("the argument `{name}` is given twice")));
            }
            targets.push(target);
        }
        let missing = params
            .iter()
            .enumerate()
            .find(|(index, param)| !param.is_variadic && param.default.is_none() && !targets.contains(index));
        if missing.is_none() && targets.iter().all(|target| *target < params.len()) {
            return Ok(targets);
        }
        let hidden = usize::from(callee.has_receiver);
        let (taken, given) = (params.len().saturating_sub(hidden), args.len() - hidden);
        let message = match missing.and_then(|(_, param)| param.name) {
            Some(name) => format!("this call of {} is missing the argument `{name}`", callee.name),
            None => format!(
                "{} takes {}, but {given} {} given",
                callee.name,
                counted(taken, "argument"),
                if given == 1 { "was" } else { "were" }
            ),
        };
        let is_printing =
            given > 1 && ["`print`", "`println`", "`eprint`", "`eprintln`"].contains(&&callee.name[..]);
        let help = is_printing.then(|| "put the values in an f-string: `f\"{first} {second}\"`".to_owned());
        Err(Some(Box::new(Diagnostic::error(codes::ARGUMENTS, self.site, message).maybe_help(help))))
    }

    fn named_param(&self, callee: &Callee, name: Name, site: Site) -> Result<usize, Diagnostic> {
        callee.params.iter().position(|param| param.name == Some(name)).ok_or_else(|| {
            let names: Vec<Name> = callee.params.iter().filter_map(|param| param.name).collect();
            let help = if names.is_empty() {
                Some("it takes its arguments by position only".to_owned())
            } else {
                did_you_mean(name, names)
            };
            Diagnostic::error(
                codes::ARGUMENTS,
                site,
                format!("{} has no parameter named `{name}`", callee.name),
            )
            .maybe_help(help)
        })
    }

    /// Requires that a default fits its parameter or field, and gives the default's own type.
    pub(super) fn check_default(&mut self, default: Instance, ty: Ty) -> Ty {
        let own_type = self.instantiate(const_type(self.db, default.def), default.args);
        self.coerce_type(own_type, ty, self.site);
        own_type
    }

    /// A lone slice is passed as it is. Any other collection is copied into a list.
    fn pack_variadic(&mut self, parts: &[Argument], element: Ty) {
        if let [only @ Argument { spread: Some(_), .. }] = parts
            && self.unify(self.operand_type(only.operand), self.lang_type(LangItem::Slice, &[element]))
        {
            return;
        }
        for part in parts.iter().filter(|part| part.spread.is_some()) {
            let generics = [element, self.operand_type(part.operand)];
            self.at(part.site, |this| this.require_lang(LangItem::ListExtend, &generics, Reason::Iteration));
        }
    }
}
