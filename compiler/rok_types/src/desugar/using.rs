//! `using`, the one thing that runs `Drop` (3.17).

use rok_hir::{self as hir, LangItem};
use rustc_hash::FxHashSet;

use super::Desugarer;
use crate::lang::lang_member;
use crate::typed::*;
use crate::{Ty, TyKind, Tys, codes, sum};

/// Bounds the code that releases one value, and the depth of a type that holds itself, which is reported on its own.
const MAX_PARTS: usize = 4096;

/// The state of writing the code that releases one value.
#[derive(Default)]
struct Release {
    /// The types that were found to hold nothing with a `Drop`.
    plain: FxHashSet<Ty>,
    parts: usize,
}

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
        let mut release = Release::default();
        let drops = self.at(self.site(value), |this| this.drops(owner, &mut release));
        if release.parts > MAX_PARTS {
            let message = format!("releasing this value takes more than {MAX_PARTS} steps");
            let error = hir::Diagnostic::error(rok_diagnostics::Code::LIMIT, self.site(value), message);
            self.diagnostics.push(error.help("keep its resources in an array"));
        } else if drops.is_empty() && !ty.has_error() {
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
    fn drops(&mut self, place: ExprId, release: &mut Release) -> Vec<ExprId> {
        let ty = self.ty(place);
        let mut all = Vec::new();
        if release.plain.contains(&ty) || release.parts > MAX_PARTS {
            return all;
        }
        release.parts += 1;
        if let Some(def) = lang_member(self.db, LangItem::Drop, "drop")
            .filter(|_| self.solver.implements(ty, LangItem::Drop))
        {
            let receiver = self.build.by_ref(place);
            all.push(self.build.call(Instance { def, args: Tys::new(&[ty]) }, vec![receiver], Ty::unit()));
        }
        match (ty.kind(), ty.adt_kind(self.db)) {
            (TyKind::Array { length, .. }, _) => {
                let (label, start) = (self.build.label(), self.build.integer(0, Ty::usize()));
                let (end, mut has_drops) =
                    (self.build.expr(ExprKind::TypeConstant(length), Ty::usize()), false);
                let each = self.counting_loop(label, start, end, false, |this, index| {
                    let element = this.array_element(place, index);
                    let drops = this.drops(element, release);
                    has_drops = !drops.is_empty();
                    drops
                });
                all.extend(has_drops.then_some(each));
            }
            (TyKind::Tuple(_), _) | (_, Some(hir::AdtKind::Struct)) => {
                for (index, field) in (0..).zip(self.field_types(ty, 0).iter()) {
                    let field = self.build.field(place, index, field);
                    all.extend(self.drops(field, release));
                }
            }
            (TyKind::Sum(_), _) => {
                for term in sum::terms(ty) {
                    all.extend(self.drop_part(place, sum::unlayered(term), release, |this, inner| {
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
                        all.extend(self.drop_part(place, field, release, select));
                    }
                }
            }
            _ => {}
        }
        if all.is_empty() {
            release.plain.insert(ty);
        }
        all
    }

    /// Drops the part of `whole` that the pattern from `select` finds, if it finds one.
    fn drop_part(
        &mut self,
        whole: ExprId,
        ty: Ty,
        release: &mut Release,
        select: impl FnOnce(&mut Self, PatternId) -> PatternId,
    ) -> Option<ExprId> {
        let local = self.build.temporary(ty);
        let part = self.build.read(local);
        let drops = Some(self.drops(part, release)).filter(|drops| !drops.is_empty())?;
        let binding = self.build.binding(local);
        let pattern = select(self, binding);
        let condition = self.build.expr(ExprKind::Matches { value: whole, pattern }, Ty::bool());
        let then = self.build.statements(drops);
        Some(self.build.if_else(condition, then, None, Ty::unit()))
    }
}
