//! Turning a checked expression into something that can be written.

use rok_hir::{self as hir, Diagnostic, LangItem};

use super::arguments::Given;
use super::frame::FrameKind;
use super::pending::Reason;
use super::{Checker, Expected};
use crate::build::Builder;
use crate::impls::{Head, candidate_impls};
use crate::items::impl_trait_ref;
use crate::lang::{lang_member, member_named, takes_ref_self};
use crate::typed::*;
use crate::{Ty, Tys, codes};

/// What a node was made from, where its kind no longer shows that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// `base[index]`, by way of `Index`.
    Indexed { base: ExprId, index: ExprId },
    /// A temporary that keeps the handle which was read from this place.
    HandleAt(ExprId),
    /// A variable that an `is` has narrowed.
    Narrowed(ExprId),
    /// The copy that `?.` takes out of a variable, a field or an element.
    ChainedPlace,
    /// A closure literal in which nothing throws.
    QuietClosure,
}

/// An element of a collection is copied out by `loads`, changed in `expr`, and put back by `write_backs`.
pub(super) struct Place {
    /// Evaluates the containers and the indices, once.
    pub setup: Vec<ExprId>,
    /// One for each copy, the outermost first. They may run again, to bring the copies up to date.
    pub loads: Vec<ExprId>,
    /// It may be evaluated any number of times.
    pub expr: ExprId,
    pub write_backs: Vec<ExprId>,
    /// Why a write would be lost or is not allowed.
    pub fault: Option<Diagnostic>,
    /// It is part of a value that no variable holds.
    pub is_temporary: bool,
}

impl Place {
    fn of(expr: ExprId) -> Place {
        Place { setup: vec![], loads: vec![], expr, write_backs: vec![], fault: None, is_temporary: false }
    }

    /// The loads that copy more than the place itself. Once other code has run, they must run again before the
    /// write-backs, which would otherwise undo what that code did to the rest of each copy.
    pub fn reloads(&self, build: &Builder) -> &[ExprId] {
        match self.loads.split_last() {
            Some((_, outer)) if matches!(build.exprs[self.expr].kind, ExprKind::Local(_)) => outer,
            _ => &self.loads,
        }
    }

    /// Only a captured variable as a whole may not be assigned. A change to a part is made to a copy (4.6.8).
    fn in_part(mut self) -> Place {
        if let Some(fault) = self.fault.as_mut().filter(|fault| fault.code == codes::CAPTURED) {
            fault.severity = rok_diagnostics::Severity::Warning;
            fault.message = fault.message.replacen("cannot change", "this changes only a copy of", 1);
        }
        self
    }
}

impl Checker<'_> {
    pub(super) fn place(&mut self, value: ExprId) -> Place {
        let Expr { kind, ty, site } = self.build.exprs[value].clone();
        self.at(site, |checker| match (kind, checker.origins.get(&value).copied()) {
            (_, Some(Origin::Indexed { base, index })) => checker.element_place(value, base, index),
            (_, Some(Origin::Narrowed(whole))) => {
                let mut place = checker.place(whole);
                checker.through_copy(&mut place, value, |checker, copy| {
                    let widened = checker.widen(copy, checker.build.ty(whole));
                    checker.build.assign(whole, widened)
                });
                place
            }
            (ExprKind::Local(local), _) => Place { fault: checker.write_fault(local), ..Place::of(value) },
            (ExprKind::Static(def), _) => Place { fault: checker.static_fault(def), ..Place::of(value) },
            (ExprKind::Field { base, index }, _) => {
                let base = checker.place(base).in_part();
                Place { expr: checker.build.field(base.expr, index, ty), ..base }
            }
            (ExprKind::Element { base, index }, _) => {
                let mut base = checker.place(base).in_part();
                let index = checker.keep(index, &mut base.setup);
                Place { expr: checker.build.expr(ExprKind::Element { base: base.expr, index }, ty), ..base }
            }
            (ExprKind::Error, _) => Place::of(value),
            (kind, _) => {
                let constant = match kind {
                    ExprKind::Const(constant) => {
                        Some(format!("the constant `{}`", constant.def.name(checker.db)))
                    }
                    ExprKind::TypeConstant(constant) => {
                        Some(format!("the constant `{}`", checker.show(constant)))
                    }
                    _ => None,
                };
                let what = constant.as_deref().unwrap_or("a temporary value");
                let fault = checker
                    .error(codes::NOT_ASSIGNABLE, format!("cannot assign to {what}"))
                    .help("only a variable, or a field or an element of one, is a place");
                let mut setup = Vec::new();
                let local = checker.build.store(value, &mut setup);
                Place {
                    setup,
                    fault: Some(fault),
                    is_temporary: constant.is_none(),
                    ..Place::of(checker.build.read(local))
                }
            }
        })
    }

    /// Makes the place a copy of `read`, which `store` puts back before the place's other write-backs.
    fn through_copy(
        &mut self,
        place: &mut Place,
        read: ExprId,
        store: impl FnOnce(&mut Self, ExprId) -> ExprId,
    ) {
        let copy = self.build.store(read, &mut place.loads);
        place.expr = self.build.read(copy);
        let changed = self.build.read(copy);
        place.write_backs.insert(0, store(self, changed));
    }

    fn element_place(&mut self, element: ExprId, base: ExprId, index: ExprId) -> Place {
        let mut place = self.container_place(base);
        let (container, index) = (place.expr, self.keep(index, &mut place.setup));
        let Expr { kind: ExprKind::Call { callee, .. }, ty, .. } = self.build.exprs[element] else {
            return Place::of(element);
        };
        let read = self.build.call(callee, vec![container, index], ty);
        self.through_copy(&mut place, read, |checker, copy| {
            checker.set_element(container, checker.given(index), checker.given(copy))
        });
        place
    }

    /// Whether copies of a container share its elements, so that writing one leaves the container as it is.
    pub(super) fn is_handle(&self, container: ExprId) -> bool {
        self.setters_by_ref(self.ty(container)).is_empty()
    }

    /// What an element is written through. A shared handle needs no place of its own.
    fn container_place(&mut self, base: ExprId) -> Place {
        if !self.is_handle(base) {
            return self.place(base);
        }
        let mut setup = Vec::new();
        let handle = self.keep(base, &mut setup);
        Place { setup, ..Place::of(handle) }
    }

    /// The `index_set` methods of a type that is a value, and so takes `ref self` where the trait has `self`.
    fn setters_by_ref(&self, ty: Ty) -> Vec<hir::DefId> {
        let impls = candidate_impls(self.db, hir::lang_item(self.db, LangItem::IndexSet), Head::of(ty));
        let setters = impls.filter_map(|def| member_named(self.db, def, hir::Name::new("index_set")));
        setters.filter(|def| takes_ref_self(self.db, *def)).collect()
    }

    pub(super) fn set_element(&mut self, container: ExprId, mut index: Given, value: Given) -> ExprId {
        let mut setters = self.setters_by_ref(self.ty(container));
        if setters.len() > 1 {
            let index_type = self.fresh();
            self.check_argument(&mut index, index_type);
            let wanted = Tys::new(&[self.ty(container), index_type]);
            setters.retain(|setter| {
                let header =
                    setter.parent(self.db).and_then(|def| Some((def, impl_trait_ref(self.db, def).value?)));
                header.is_some_and(|(def, header)| {
                    let args = self.solver.fresh_args(def);
                    self.solver.probe(|solver| solver.table.unify_all(header.args.substitute(&args), wanted))
                })
            });
        }
        let setter =
            setters.first().copied().or_else(|| lang_member(self.db, LangItem::IndexSet, "index_set"));
        let args = vec![self.given(container), index, value];
        self.call_library(setter, "index_set", args, Expected::Nothing, Reason::Index)
    }

    /// Reports why `value`, whose place this is, cannot be a `ref` argument. A method may change a temporary
    /// receiver, to no lasting effect (4.7.5).
    pub(super) fn checked_for_ref(&mut self, place: Place, value: ExprId, is_receiver: bool) -> Place {
        let mut place = if is_receiver { place.in_part() } else { place };
        if let Some(mut fault) = place.fault.take().filter(|_| !(is_receiver && place.is_temporary)) {
            if place.is_temporary {
                fault.message = "`ref` needs a variable, a field or an element".to_owned();
            }
            self.report(fault);
        }
        if is_receiver && self.is_chained_copy(value) {
            let message = "this changes only a copy: `?.` copies the value out of its optional";
            let warning = Diagnostic::warning(crate::lint::LOST_WRITE, self.build.site, message).help(
                "narrow a variable with `is` and call the method on that, or assign the changed copy back",
            );
            self.diagnostics.extend(hir::Lint::UnusedAssignments.apply(self.db, warning));
        }
        place
    }

    fn is_chained_copy(&self, mut value: ExprId) -> bool {
        while let ExprKind::Field { base, .. } | ExprKind::Element { base, .. } = self.build.exprs[value].kind
        {
            value = base;
        }
        self.origins.get(&value) == Some(&Origin::ChainedPlace)
    }

    pub(super) fn write_fault(&mut self, local: LocalId) -> Option<Diagnostic> {
        let name = self.build.locals[local].name?;
        let barrier = self.frames_since(local).iter().find(|frame| !frame.assignable.contains(&local))?.kind;
        Some(match barrier {
            FrameKind::Region => self
                .error(codes::HATCH_REGION, format!("a region cannot assign to the outer variable `{name}`"))
                .help("yield the new value, and assign the op's result"),
            _ => self
                .error(
                    codes::CAPTURED,
                    format!("cannot change `{name}`, which this closure captures by value"),
                )
                .help(format!("to share the variable, write `[ref {name}]` before the closure")),
        })
    }

    fn static_fault(&mut self, def: hir::DefId) -> Option<Diagnostic> {
        let name = def.name(self.db);
        if hir::const_data(self.db, def).is_mutable {
            self.require_unsafe(format_args!("changing the static `{name}`"));
            return None;
        }
        Some(
            self.error(codes::NOT_ASSIGNABLE, format!("cannot assign to the static `{name}`"))
                .help("a static never changes: keep changing state in a variable, and pass it along"),
        )
    }
}
