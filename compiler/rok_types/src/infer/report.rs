//! The wording of errors that many constructs share.

use rok_diagnostics::{Code, nearest_name};
use rok_hir::{self as hir, DefId, Diagnostic, LangItem, Name, Site};

use super::InferenceContext;
use super::obligations::Reason;
use crate::predicate::{Predicate, TraitRef};
use crate::solve::VariableKind;

use crate::{Ty, TyKind, codes, sum};

pub(super) fn did_you_mean(written: Name, candidates: impl IntoIterator<Item = Name>) -> Option<String> {
    nearest_name(written.as_str(), candidates.into_iter().map(Name::as_str))
        .map(|name| format!("did you mean `{name}`?"))
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl InferenceContext<'_> {
    pub(super) fn report(&mut self, diagnostic: Diagnostic) {
        self.out.diagnostics.push(diagnostic);
    }

    /// Reports an error, and gives the type of the faulty expression.
    pub(super) fn fail(&mut self, diagnostic: Diagnostic) -> Ty {
        self.report(diagnostic);
        Ty::error()
    }

    /// Runs `work` and drops its diagnostics, where the same code is checked again elsewhere.
    pub(super) fn silently<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let reported = self.out.diagnostics.len();
        let result = work(self);
        self.out.diagnostics.truncate(reported);
        result
    }

    /// An error at the expression being checked.
    pub(super) fn error(&self, code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, self.site, message)
    }

    pub(super) fn show(&self, ty: Ty) -> String {
        self.resolve(ty).display_with(self.db, &|variable| match self.solver.table.kind_of(variable) {
            VariableKind::General => "_",
            VariableKind::Integer => "i32",
            VariableKind::Float => "f64",
        })
    }

    pub(super) fn has_error(&self, ty: Ty) -> bool {
        self.resolve(ty).has_error()
    }

    pub(super) fn mismatch(&mut self, site: Site, expected: Ty, found: Ty) -> Diagnostic {
        let (expected, found) = (self.resolve(expected), self.resolve(found));
        if expected.is_oversized() || found.is_oversized() {
            return Diagnostic::error(Code::LIMIT, site, Ty::oversized_message());
        }
        let (mut wanted, mut given) = (self.show(expected), self.show(found));
        if wanted == given {
            (wanted, given) = (expected.ordering_key(self.db), found.ordering_key(self.db));
        }
        Diagnostic::error(
            codes::MISMATCH,
            site,
            format!("mismatched types: expected `{wanted}`, found `{given}`"),
        )
        .label(format!("this is `{given}`"))
        .maybe_help(self.mismatch_help(expected, found))
    }

    fn mismatch_help(&mut self, expected: Ty, found: Ty) -> Option<String> {
        let wanted = self.show(expected);
        if self.solver.is_number(expected) && self.solver.is_number(found) {
            Some(format!("numbers are never converted silently: write `as {wanted}`"))
        } else if sum::without_none(found).is_some_and(|present| present.is_never()) {
            Some(format!("a type that admits `none` is written `{wanted} | none`"))
        } else if sum::without_none(found)
            .is_some_and(|present| self.solver.table.can_unify(present, expected))
        {
            Some(format!(
                "deal with `none` first: `value ?? fallback`, `value?`, or `if let x: {wanted} = value`"
            ))
        } else if found.is_any() || sum::terms(found).contains(&expected) {
            Some(format!("narrow it first, with `is {wanted}` or a pattern `x: {wanted}`"))
        } else if expected == Ty::str() && found == Ty::primitive(hir::Primitive::Char) {
            Some("a string has double quotes, as in `\",\"`; for a variable, write `f\"{c}\"`".to_owned())
        } else if found == Ty::unit() {
            Some("a block that ends with `;`, and an `if` with no `else`, have no value".to_owned())
        } else if expected == Ty::bool() && self.solver.is_number(found) {
            Some("compare it, as in `value != 0`".to_owned())
        } else {
            None
        }
    }

    pub(super) fn require_unsafe(&mut self, what: impl std::fmt::Display) {
        if !self.scopes.is_unsafe() {
            let error = self.error(codes::NEEDS_UNSAFE, format!("{what} is unsafe"));
            self.report(error.help("put it in an `unsafe { .. }` block or an `unsafe fn`"));
        }
    }

    pub(super) fn require_visible(
        &mut self,
        visibility: hir::Visibility,
        site: Site,
        what: impl FnOnce(&Self) -> String,
    ) {
        if !visibility.reaches(self.db, self.subject.def) {
            let error = Diagnostic::error(codes::PRIVATE, site, format!("{} is private", what(self)));
            self.report(error.help("mark it `pub` where it is declared"));
        }
    }

    pub(super) fn report_unproven(&mut self, predicate: Predicate, reason: Reason) {
        if std::mem::take(&mut self.solver.has_overflowed) {
            return self.report(
                self.error(Code::LIMIT, "the traits that this needs keep needing others, without end"),
            );
        }
        match predicate {
            Predicate::Implements(trait_ref) => self.report_missing_impl(trait_ref, reason),
            Predicate::Equals(computed, value) => {
                // Where the trait itself is missing, its own predicate says so.
                let actual = self.solver.probe(|solver| solver.normalize(computed));
                if !self.has_error(actual) {
                    let (actual, wanted) = (self.show(actual), self.show(value));
                    let message = match computed.kind() {
                        TyKind::Apply(..) => {
                            format!("mismatched shapes: expected `{wanted}`, found `{actual}`")
                        }
                        _ => format!(
                            "mismatched types: `{}` is `{actual}`, not `{wanted}`",
                            self.show(computed)
                        ),
                    };
                    self.report(self.error(codes::MISMATCH, message));
                }
                self.unify(value, Ty::error());
            }
        }
    }

    fn report_missing_impl(&mut self, trait_ref: TraitRef, reason: Reason) {
        let (ty, bound) = (self.show(trait_ref.self_type()), self.show(trait_ref.as_bound()));
        let other = trait_ref.args.get(1).map(|other| self.show(*other));
        let lack = format!("`{ty}` does not implement `{bound}`");
        let mut error = match (reason, other) {
            (Reason::Operator(symbol), Some(other)) => self
                .error(codes::OPERATOR, format!("cannot apply `{symbol}` to `{ty}` and `{other}`"))
                .note(lack),
            (Reason::Operator(symbol), None) => {
                self.error(codes::OPERATOR, format!("cannot apply `{symbol}` to `{ty}`")).note(lack)
            }
            (Reason::Index, Some(other)) => {
                self.error(codes::MISSING_IMPL, format!("cannot index `{ty}` with `{other}`")).note(lack)
            }
            (Reason::Iteration, _) => {
                self.error(codes::MISSING_IMPL, format!("cannot iterate over `{ty}`")).note(lack)
            }
            (Reason::Await, _) => self.error(codes::MISSING_IMPL, format!("cannot await `{ty}`")).note(lack),
            (Reason::Format, _) => {
                self.error(codes::MISSING_IMPL, format!("this format cannot show the value: {lack}"))
            }
            (Reason::BoundOf(def), _) => {
                self.error(codes::MISSING_IMPL, lack).note(format!("`{}` requires it", def.name(self.db)))
            }
            _ => self.error(codes::MISSING_IMPL, lack),
        };
        let cause = self.solver.probe(|solver| {
            let cause = solver.root_cause(trait_ref);
            TraitRef { args: cause.args.map(|arg| solver.table.resolve(arg)), ..cause }
        });
        if cause.self_type() != self.resolve(trait_ref.self_type()) {
            error = error.note(format!(
                "that is because `{}` does not implement `{}`",
                self.show(cause.self_type()),
                cause.def.name(self.db)
            ));
        }
        if let Some(obstacle) = self.solver.obstacle_to_bound(cause) {
            error = error.note(obstacle);
        }
        let help = match reason {
            Reason::Operator("+") if trait_ref.args.iter().any(|arg| self.shallow(arg) == Ty::str()) => {
                Some("to join a value to text, write an f-string: `f\"text {value}\"`".to_owned())
            }
            Reason::Operator("*")
                if matches!(self.shallow(trait_ref.self_type()).kind(), TyKind::Array { .. })
                    || self.as_lang_type(trait_ref.self_type(), LangItem::List).is_some() =>
            {
                Some("for a list of many copies, write `List::filled(..)`".to_owned())
            }
            _ => self.missing_impl_help(cause.self_type(), cause.def),
        };
        self.report(error.maybe_help(help));
        trait_ref.args.iter().for_each(|arg| _ = self.unify(arg, Ty::error()));
    }

    fn missing_impl_help(&mut self, ty: Ty, of_trait: DefId) -> Option<String> {
        use LangItem::*;
        let (shown, name) = (self.show(ty), of_trait.name(self.db));
        match (ty.kind(), hir::lang_item_of(self.db, of_trait)) {
            (TyKind::Param { .. }, _) => Some(format!("add the bound `{shown}: {name}`")),
            (TyKind::Any(_), _) => {
                Some("narrow the value to a concrete type first, with `is` or a `match`".to_owned())
            }
            (_, Some(Send | Sync)) => None,
            (_, Some(IndexSet)) if self.as_lang_type(ty, Slice).is_some() => {
                Some(super::habits::READ_ONLY_SLICE.to_owned())
            }
            (_, Some(Display)) if self.solver.implements(ty, Debug) => {
                Some("`{value:?}` shows it with `Debug`".to_owned())
            }
            (
                TyKind::Adt(def, _),
                Some(
                    PartialEq | Eq | PartialOrd | Ord | Hash | Clone | Copy | Default | Debug | Pod | Inspect,
                ),
            ) if def.is_local(self.db) => {
                Some(format!("write `#[derive({name})]` on `{}`", def.name(self.db)))
            }
            (TyKind::Adt(def, _), _) if def.is_local(self.db) => {
                Some(format!("write `impl {name} for {shown}`"))
            }
            (TyKind::Sum(terms), _) if terms.contains(&Ty::none()) => {
                Some("deal with `none` first, as with `value ?? fallback`".to_owned())
            }
            _ => None,
        }
    }
}
