//! `using`, the one thing that runs `Drop` (3.17).

use rok_hir::{self as hir, LangItem};

use super::Desugarer;
use crate::lang::lang_member;
use crate::typed::*;
use crate::{Ty, TyKind, Tys, codes, sum};

/// Ends the search in a type that contains itself, which is reported where it is declared.
const MAX_DEPTH: u32 = 16;

impl Desugarer<'_> {
    pub(super) fn using(
        &mut self,
        pattern: hir::PatternId,
        resource: hir::ExprId,
        body: hir::ExprId,
    ) -> ExprId {
        let (value, pattern) = (self.expr(resource), self.pattern(pattern));
        let (ty, mut statements) = (self.ty(value), Vec::new());
        // A plain name is dropped as the body left it.
        let owner = if let PatternKind::Binding { local, inner: None } = self.build.patterns[pattern].kind {
            statements.push(self.build.let_pattern(pattern, value));
            self.build.read(local)
        } else {
            let whole = self.keep(value, &mut statements);
            statements.push(self.build.let_pattern(pattern, whole));
            whole
        };
        let drops = self.at(self.site(value), |this| this.drops(owner, 0));
        if drops.is_empty() && !ty.has_error() {
            let message = format!(
                "`using` needs a value that implements `Drop`, and `{}` does not",
                ty.display(self.db)
            );
            self.diagnostics.push(
                hir::Diagnostic::error(codes::MISSING_IMPL, self.site(value), message)
                    .help("bind it with `let`"),
            );
        }
        let (body, cleanup) = (self.expr(body), self.build.statements(drops));
        let guarded = self.build.expr(ExprKind::Finally { body, cleanup }, self.ty(body));
        self.build.sequence(statements, guarded)
    }

    /// The value's own `drop`, then those of its parts in the order of their declaration.
    fn drops(&mut self, place: ExprId, depth: u32) -> Vec<ExprId> {
        let ty = self.ty(place);
        let mut all = Vec::new();
        if let Some(def) = lang_member(self.db, LangItem::Drop, "drop")
            .filter(|_| self.solver.implements(ty, LangItem::Drop))
        {
            let receiver = self.build.by_ref(place);
            all.push(self.build.call(Instance { def, args: Tys::new(&[ty]) }, vec![receiver], Ty::unit()));
        }
        match (ty.kind(), ty.adt_kind(self.db)) {
            _ if depth == MAX_DEPTH => {}
            (TyKind::Tuple(_), _) | (_, Some(hir::AdtKind::Struct)) => {
                for (index, field) in (0..).zip(self.field_types(ty, 0).iter()) {
                    let field = self.build.field(place, index, field);
                    all.extend(self.drops(field, depth + 1));
                }
            }
            (TyKind::Sum(_), _) => {
                for term in sum::terms(ty) {
                    all.extend(self.drop_part(place, sum::unlayered(term), depth, |this, inner| {
                        this.build.type_test(ty, inner)
                    }));
                }
            }
            (TyKind::Adt(def, _), Some(hir::AdtKind::Enum)) => {
                for variant in 0..hir::adt_data(self.db, def).variants.len() as u32 {
                    for (index, field) in (0..).zip(self.field_types(ty, variant).iter()) {
                        let select = |this: &mut Self, inner| {
                            this.build
                                .pattern(PatternKind::Variant { variant, fields: vec![(index, inner)] }, ty)
                        };
                        all.extend(self.drop_part(place, field, depth, select));
                    }
                }
            }
            _ => {}
        }
        all
    }

    /// Drops the part of `whole` that the pattern from `select` finds, if it finds one.
    fn drop_part(
        &mut self,
        whole: ExprId,
        ty: Ty,
        depth: u32,
        select: impl FnOnce(&mut Self, PatternId) -> PatternId,
    ) -> Option<ExprId> {
        let local = self.build.temporary(ty);
        let part = self.build.read(local);
        let drops = Some(self.drops(part, depth + 1)).filter(|drops| !drops.is_empty())?;
        let binding = self.build.binding(local);
        let pattern = select(self, binding);
        let condition = self.build.expr(ExprKind::Matches { value: whole, pattern }, Ty::bool());
        let then = self.build.statements(drops);
        Some(self.build.if_else(condition, then, None, Ty::unit()))
    }
}
