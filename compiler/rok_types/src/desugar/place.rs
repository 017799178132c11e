//! Turning an expression into something that can be written.

use rok_hir::{self as hir, Diagnostic};

use super::Desugarer;
use crate::build::Builder;
use crate::codes;
use crate::inference::Call;
use crate::typed::*;

/// What a node was made from, where its kind no longer shows that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// `base[index]`, by way of `Index`. It has a setter if the program writes to it.
    Indexed { base: ExprId, index: ExprId, setter: Option<Call> },
    /// A temporary that keeps the handle which was read from this place.
    HandleAt(ExprId),
    /// A variable that an `is` has narrowed.
    Narrowed(ExprId),
    /// The copy that `?.` takes out of a variable, a field or an element.
    ChainedPlace,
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
    pub error: Option<Diagnostic>,
    /// It is part of a value that no variable holds.
    pub is_temporary: bool,
}

impl Place {
    fn of(expr: ExprId) -> Place {
        Place { setup: vec![], loads: vec![], expr, write_backs: vec![], error: None, is_temporary: false }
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
        if let Some(error) = self.error.as_mut().filter(|error| error.code == codes::CAPTURED) {
            error.severity = rok_diagnostics::Severity::Warning;
            error.message = error.message.replacen("cannot change", "this changes only a copy of", 1);
        }
        self
    }
}

impl Desugarer<'_> {
    pub(super) fn place(&mut self, value: ExprId) -> Place {
        let Expr { kind, ty, site } = self.build.exprs[value].clone();
        self.at(site, |this| match (kind, this.origins.get(&value).copied()) {
            (_, Some(Origin::Indexed { base, index, setter })) => {
                this.element_place(value, base, index, setter)
            }
            (_, Some(Origin::Narrowed(whole))) => {
                let mut place = this.place(whole);
                this.through_copy(&mut place, value, |this, copy| {
                    let widened = this.widen(copy, this.ty(whole));
                    this.build.assign(whole, widened)
                });
                place
            }
            (ExprKind::Local(local), _) => Place { error: this.capture_error(local), ..Place::of(value) },
            (ExprKind::Static(def), _) => Place { error: this.static_error(def), ..Place::of(value) },
            (ExprKind::Field { base, index }, _) => {
                let base = this.place(base).in_part();
                Place { expr: this.build.field(base.expr, index, ty), ..base }
            }
            (ExprKind::Element { base, index }, _) => {
                let mut base = this.place(base).in_part();
                let index = this.keep(index, &mut base.setup);
                Place { expr: this.build.expr(ExprKind::Element { base: base.expr, index }, ty), ..base }
            }
            (ExprKind::Error, _) => Place::of(value),
            (kind, _) => {
                let constant = match kind {
                    ExprKind::Const(constant) => {
                        Some(format!("the constant `{}`", constant.def.name(this.db)))
                    }
                    ExprKind::TypeConstant(constant) => {
                        Some(format!("the constant `{}`", constant.display(this.db)))
                    }
                    _ => None,
                };
                let what = constant.as_deref().unwrap_or("a temporary value");
                let error = this
                    .error(codes::NOT_ASSIGNABLE, format!("cannot assign to {what}"))
                    .help("only a variable, or a field or an element of one, is a place");
                let mut setup = Vec::new();
                let local = this.build.store(value, &mut setup);
                Place {
                    setup,
                    error: Some(error),
                    is_temporary: constant.is_none(),
                    ..Place::of(this.build.read(local))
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

    fn element_place(&mut self, element: ExprId, base: ExprId, index: ExprId, setter: Option<Call>) -> Place {
        let mut place = self.container_place(base);
        let (container, index) = (place.expr, self.keep(index, &mut place.setup));
        let Expr { kind: ExprKind::Call { callee, .. }, ty, .. } = self.build.exprs[element] else {
            return Place::of(element);
        };
        let read = self.build.call(callee, vec![container, index], ty);
        self.through_copy(&mut place, read, |this, copy| this.call_with(setter, &[container, index, copy]));
        place
    }

    /// Whether copies of a container share its elements, so that writing one leaves the container as it is.
    pub(super) fn is_handle(&self, container: ExprId) -> bool {
        crate::impls::setters_by_ref(self.db, self.ty(container)).is_empty()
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

    /// Reports why `value`, whose place this is, cannot be a `ref` argument. A method may change a temporary
    /// receiver, to no lasting effect (4.7.5).
    pub(super) fn checked_for_ref(&mut self, place: Place, value: ExprId, is_receiver: bool) -> Place {
        let mut place = if is_receiver { place.in_part() } else { place };
        if let Some(mut error) = place.error.take().filter(|_| !(is_receiver && place.is_temporary)) {
            if place.is_temporary {
                error.message = "`ref` needs a variable, a field or an element".to_owned();
            }
            self.diagnostics.push(error);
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

    fn static_error(&self, def: hir::DefId) -> Option<Diagnostic> {
        (!hir::const_data(self.db, def).is_mutable).then(|| {
            self.error(codes::NOT_ASSIGNABLE, format!("cannot assign to the static `{}`", def.name(self.db)))
                .help("a static never changes: keep changing state in a variable, and pass it along")
        })
    }
}
