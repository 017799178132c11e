//! Which rok types may reach an op, and where a `__mlir_type` value may not go.
//!
//! A generic parameter passes here, and is judged again in each instance.

use rok_hir::{Diagnostic, Primitive, Site};
use rok_ir::MlirClass;

use crate::mlir::is_mlir_backed;
use crate::typed::*;
use crate::{Db, Ty, TyKind, codes, is_raw_pointer, mlir_type_of};

pub(crate) fn check(db: &dyn Db, body: &Body) -> Vec<Diagnostic> {
    let mut rules = Rules { db, body, diagnostics: Vec::new() };
    let mut stored = None;
    for expr in body.exprs.values() {
        match &expr.kind {
            ExprKind::Hatch(hatch) => rules.op(hatch, expr.ty),
            ExprKind::MemRefFromRaw { pointer, extents } => rules.memref_view(expr, *pointer, extents),
            ExprKind::Closure(Closure { captures, .. }) | ExprKind::Generator { captures, .. } => {
                rules.captures(captures, expr)
            }
            ExprKind::Convert { value, .. } if is_bare(body.exprs[*value].ty) => {
                stored = stored.or(Some((expr.site, "a sum or an `any`")))
            }
            _ => {
                stored = stored
                    .or_else(|| container_of_mlir_type(db, expr.ty).map(|container| (expr.site, container)))
            }
        }
    }
    rules.diagnostics.extend(stored.map(|(site, container)| stored_error(site, container)));
    rules.diagnostics
}

/// A `__mlir_type`, or a tuple with one in it.
fn is_bare(ty: Ty) -> bool {
    match ty.kind() {
        TyKind::Mlir(_) => true,
        TyKind::Tuple(elements) => ty.has_mlir_type() && elements.iter().any(is_bare),
        _ => false,
    }
}

/// What holds a `__mlir_type` value within `ty`, if anything does.
pub(crate) fn container_of_mlir_type(db: &dyn Db, ty: Ty) -> Option<&'static str> {
    let container = match ty.kind() {
        _ if !ty.has_mlir_type() || is_mlir_backed(db, ty) => return None,
        TyKind::Adt(..) => Some("a struct, an enum or a collection"),
        TyKind::Array { .. } => Some("an array"),
        TyKind::Sum(_) | TyKind::Layer(_) => Some("a sum"),
        _ => None,
    };
    let mut found = None;
    ty.kind().for_each_child(|child| {
        found = found.or(container.filter(|_| is_bare(child))).or_else(|| container_of_mlir_type(db, child))
    });
    found
}

pub(crate) fn stored_error(site: Site, container: &str) -> Diagnostic {
    Diagnostic::error(
        codes::HATCH_STORED,
        site,
        format!("a `__mlir_type` value cannot be stored in {container}"),
    )
    .help("declare a struct with `#[mlir_type(\"..\")]`, whose values can be stored")
}

struct Rules<'a> {
    db: &'a dyn Db,
    body: &'a Body,
    diagnostics: Vec<Diagnostic>,
}

impl Rules<'_> {
    fn op(&mut self, hatch: &Hatch, result: Ty) {
        for argument in &hatch.arguments {
            let Expr { ty, site, ref kind } = self.body.exprs[argument.value];
            match (ty.kind(), kind) {
                (TyKind::Array { element, .. }, _) if argument.is_spread => {
                    self.value(element, site, "an operand")
                }
                (TyKind::Tuple(_), ExprKind::Construct { fields, .. }) => fields
                    .iter()
                    .map(|(_, field)| &self.body.exprs[*field])
                    .for_each(|field| self.value(field.ty, field.site, "an operand")),
                (TyKind::Tuple(elements), _) => {
                    elements.iter().for_each(|element| self.value(element, site, "an operand"))
                }
                _ if argument.is_spread && !is_open(ty) => {
                    let message = format!(
                        "only a tuple or a fixed array can be spread over operands, and this is `{}`",
                        ty.display(self.db)
                    );
                    self.diagnostics.push(Diagnostic::error(codes::HATCH_TYPE, site, message));
                }
                _ => self.value(ty, site, "an operand"),
            }
        }
        match result.kind() {
            TyKind::Tuple(elements) => {
                elements.iter().for_each(|element| self.value(element, hatch.result_site, "a result"))
            }
            _ => self.value(result, hatch.result_site, "a result"),
        }
        for param in hatch.regions.iter().flatten().flat_map(|region| &region.params) {
            self.value(self.body.locals[*param].ty, self.body.locals[*param].site, "a block argument");
        }
    }

    fn value(&mut self, ty: Ty, site: Site, role: &str) {
        if let Some(Err(reason)) =
            (!ty.has_params() && !ty.has_error()).then(|| mlir_type_of(self.db, ty)).flatten()
        {
            return self.diagnostics.push(Diagnostic::error(codes::HATCH_TEXT, site, reason));
        }
        let is_scalar = ty.as_primitive().is_some_and(|primitive| primitive != Primitive::Str);
        if !is_scalar && !is_open(ty) && !is_raw_pointer(self.db, ty) && !is_mlir_backed(self.db, ty) {
            let error = Diagnostic::error(
                codes::HATCH_TYPE,
                site,
                format!("`{}` has no MLIR type, so it cannot be {role} of an op", ty.display(self.db)),
            );
            self.diagnostics.push(error.help("an op takes and gives numbers, `bool`, `char`, raw pointers, `__mlir_type` values and `#[mlir_type]` structs"));
        }
    }

    fn memref_view(&mut self, view: &Expr, pointer: ExprId, extents: &[ExprId]) {
        let db = self.db;
        let mut wrong = |site, message: String| {
            self.diagnostics.push(Diagnostic::error(codes::HATCH_TYPE, site, message))
        };
        let pointer = &self.body.exprs[pointer];
        let is_llvm_pointer = !pointer.ty.has_params()
            && matches!(mlir_type_of(db, pointer.ty), Some(Ok(it)) if it.class == MlirClass::Pointer);
        if !is_raw_pointer(db, pointer.ty) && !is_llvm_pointer && !is_open(pointer.ty) {
            wrong(
                pointer.site,
                format!("`memref_from_raw` needs a raw pointer, not `{}`", pointer.ty.display(db)),
            );
        }
        for extent in extents.iter().map(|extent| &self.body.exprs[*extent]) {
            if !extent.ty.as_primitive().is_some_and(Primitive::is_integer) && !is_open(extent.ty) {
                wrong(extent.site, format!("an extent is an integer, not `{}`", extent.ty.display(db)));
            }
        }
        if view.ty.has_params() || view.ty.has_error() {
            return;
        }
        match mlir_type_of(db, view.ty).map(|resolved| resolved.map(|it| it.class)) {
            Some(Ok(MlirClass::MemRef(shaped))) => {
                let needed = shaped.extents.iter().filter(|extent| extent.is_none()).count();
                if needed != extents.len() {
                    wrong(
                        view.site,
                        format!(
                            "`{}` has {needed} dynamic extents, but {} are given",
                            view.ty.display(db),
                            extents.len()
                        ),
                    );
                }
            }
            Some(Err(reason)) => wrong(view.site, reason),
            _ => wrong(
                view.site,
                format!("`memref_from_raw` makes a ranked memref, and `{}` is none", view.ty.display(db)),
            ),
        }
    }

    fn captures(&mut self, captures: &[LocalId], closure: &Expr) {
        for local in captures.iter().filter(|local| is_bare(self.body.locals[**local].ty)) {
            let mut within = Vec::new();
            closure.kind.for_each_child(|child| within.extend(self.body.within(child)));
            let site = within
                .iter()
                .map(|it| &self.body.exprs[*it])
                .find(|it| it.kind == ExprKind::Local(*local))
                .map_or(closure.site, |it| it.site);
            let name = self.body.locals[*local].name.map_or("a value".to_owned(), |name| format!("`{name}`"));
            let error = Diagnostic::error(
                codes::HATCH_STORED,
                site,
                format!("a closure cannot capture {name}, which has a `__mlir_type`"),
            );
            self.diagnostics.push(error.help("pass it as a parameter, or declare a struct with `#[mlir_type(\"..\")]`, whose values can be captured"));
        }
    }
}

fn is_open(ty: Ty) -> bool {
    matches!(ty.kind(), TyKind::Param { .. } | TyKind::Projection(..) | TyKind::Error)
}
