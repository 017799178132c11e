//! Lending a place to a call: it is copied in, and that part alone is written back (4.7.2).

use rok_hir::LangItem;

use super::Desugarer;
use super::place::{Origin, Place};
use crate::inference::{Call, Callee};
use crate::typed::*;
use crate::{Ty, Tys};

impl Desugarer<'_> {
    /// Evaluates the handles and the indices of a place into `setup`, and gives an expression that names the same
    /// place whenever it is evaluated. There is none for a temporary value or a part of one.
    pub(super) fn pin(&mut self, value: ExprId, setup: &mut Vec<ExprId>) -> Option<ExprId> {
        let Expr { kind, ty, site } = self.build.exprs[value].clone();
        self.at(site, |this| match (kind, this.origins.get(&value).copied()) {
            (ExprKind::Call { callee, .. }, Some(Origin::Indexed { base, index, setter })) => {
                let base = match this.is_handle(base) {
                    true => this.pin_handle(base, setup),
                    false => this.pin(base, setup)?,
                };
                Some(this.pin_element(callee, setter, base, index, ty, setup))
            }
            (_, Some(Origin::Narrowed(_))) | (ExprKind::Local(_) | ExprKind::Static(_), _) => Some(value),
            (ExprKind::Field { base, index }, _) => {
                let base = this.pin(base, setup)?;
                Some(this.build.field(base, index, ty))
            }
            (ExprKind::Element { base, index }, _) => {
                let (base, index) = (this.pin(base, setup)?, this.keep(index, setup));
                Some(this.build.expr(ExprKind::Element { base, index }, ty))
            }
            _ => None,
        })
    }

    fn pin_handle(&mut self, handle: ExprId, setup: &mut Vec<ExprId>) -> ExprId {
        let source = self.pin(handle, setup);
        let kept = self.keep(source.unwrap_or(handle), setup);
        self.origins.extend(source.map(|source| (kept, Origin::HandleAt(source))));
        kept
    }

    fn pin_element(
        &mut self,
        mut getter: Instance,
        mut setter: Option<Call>,
        base: ExprId,
        mut index: ExprId,
        ty: Ty,
        setup: &mut Vec<ExprId>,
    ) -> ExprId {
        // Counted from the end, it would name another element once the length had changed.
        if self.may_be_negative(index) && self.solver.implements(self.ty(base), LangItem::Positional) {
            index = self.call_generic_lang(LangItem::PositionIn, &[base, index]);
            getter.args = Tys::new(&[self.ty(base), Ty::usize()]);
            if let Some(Call { callee: Callee::Function(setter), params, .. }) = &mut setter {
                (setter.args, *params) = (getter.args, Tys::new(&[self.ty(base), Ty::usize(), ty]));
            }
        }
        let index = self.keep(index, setup);
        let element = self.build.call(getter, vec![base, index], ty);
        self.origins.insert(element, Origin::Indexed { base, index, setter });
        element
    }

    fn may_be_negative(&mut self, index: ExprId) -> bool {
        let ty = self.ty(index);
        !matches!(self.build.exprs[index].kind, ExprKind::Literal(Literal::Integer(0..)))
            && !ty.as_primitive().is_some_and(rok_hir::Primitive::is_unsigned)
            && self.solver.is_integer(ty)
    }

    /// The place that a callee may change, and its pinned form. Whatever else the callee changes meanwhile, in
    /// the elements around that place, is kept.
    pub(super) fn lend(&mut self, value: ExprId) -> (Place, Option<ExprId>) {
        let mut setup = Vec::new();
        let pinned = self.pin(value, &mut setup);
        let mut place = self.place(pinned.unwrap_or(value));
        place.setup.splice(0..0, setup);
        let mut refresh = place.reloads(&self.build).to_vec();
        if !refresh.is_empty() && refresh.len() == place.loads.len() {
            let part = place.expr;
            place.expr = self.keep(part, &mut place.loads);
            refresh.push(self.build.assign(part, place.expr));
        }
        place.write_backs.splice(0..0, refresh);
        (place, pinned)
    }

    /// Puts the changed copies back after `call`, also when it throws.
    pub(super) fn with_write_backs(&mut self, call: ExprId, write_backs: Vec<ExprId>, throws: Ty) -> ExprId {
        if write_backs.is_empty() {
            return call;
        }
        if !throws.is_never() {
            let cleanup = self.build.statements(write_backs);
            return self.build.expr(ExprKind::Finally { body: call, cleanup }, self.ty(call));
        }
        let mut statements = Vec::new();
        let result = self.keep(call, &mut statements);
        statements.extend(write_backs);
        self.build.sequence(statements, result)
    }
}
