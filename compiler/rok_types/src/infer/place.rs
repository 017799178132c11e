//! What a write to a place needs of the types on the way to it: each indexed container must take its element back.

use rok_hir::{self as hir, ExprId, ExprKind, LangItem, TryKind};

use super::InferenceContext;
use super::arguments::Argument;
use super::obligations::Reason;
use crate::impls::setters_by_ref;
use crate::inference::{Call, CallKind, Resolution};
use crate::items::impl_trait_ref;
use crate::lang::lang_member;
use crate::{Ty, Tys};

impl InferenceContext<'_> {
    /// `place` has been inferred, and is assigned or passed as `ref`.
    pub(super) fn require_writable(&mut self, place: ExprId) {
        let getter = self.out.calls.get(&(place, CallKind::Index)).copied();
        self.at(self.site_of(place), |this| {
            match (&this.source.exprs[place].kind, this.out.resolution(place)) {
                (&ExprKind::Index { base, .. }, _) if let Some(getter) = getter => {
                    this.write_back(place, this.checked(base), getter)
                }
                (
                    &ExprKind::Field { base, .. } | &ExprKind::Index { base, .. },
                    Some(Resolution::Field(..) | Resolution::Builtin),
                )
                | (&ExprKind::Cast(base, _), Some(Resolution::Coercion))
                | (&ExprKind::Try(TryKind::Propagate, base), _) => this.require_writable(base),
                (_, Some(Resolution::Static(def))) if hir::const_data(this.db, def).is_mutable => {
                    this.require_unsafe(format_args!("changing the static `{}`", def.name(this.db)))
                }
                _ => {}
            }
        })
    }

    /// Finds the `index_set` that puts back an element which `getter` has read.
    pub(super) fn write_back(&mut self, id: ExprId, container: Argument, getter: Call) {
        let index = getter.params.get(1).copied().unwrap_or_else(Ty::error);
        self.set_element(id, container, self.implicit(index), self.implicit(getter.result));
    }

    pub(super) fn set_element(
        &mut self,
        id: ExprId,
        container: Argument,
        mut index: Argument,
        value: Argument,
    ) -> Ty {
        let ty = self.operand_type(container.operand);
        let mut setters = setters_by_ref(self.db, ty);
        if setters.len() > 1 {
            let index_type = self.fresh();
            self.check_argument(&mut index, index_type);
            let wanted = Tys::new(&[self.shallow(ty), index_type]);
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
        self.call_library(
            (id, CallKind::IndexSet),
            setter,
            "index_set",
            vec![container, index, value],
            Reason::Index,
        )
    }
}
