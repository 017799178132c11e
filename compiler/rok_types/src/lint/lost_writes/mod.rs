//! A write to a copy, direct or by a call, that nothing reads afterwards (2.3.8).

mod effects;
mod walk;

use rok_hir::{DefId, DefKind, Diagnostic, Lint};
use rustc_hash::FxHashSet;
use walk::{Step, Walk, Write};

use super::LOST_WRITE;
use crate::typed::{Body, ExprKind};
use crate::{Db, TyKind, field_types};

/// How many calls deep the writes of a function are followed.
const MAX_CALL_DEPTH: u32 = 4;

pub(super) fn check(db: &dyn Db, owner: DefId, body: &Body) -> Vec<Diagnostic> {
    let walk = Walk::through(db, body, MAX_CALL_DEPTH);
    let declared = (owner.kind(db) == DefKind::Function).then(|| &rok_hir::function_data(db, owner).params);
    let reaches_caller = |write: &Write| {
        let mut params = declared.into_iter().flatten().zip(&body.params);
        params.any(|(param, local)| param.is_ref && *local == write.place.local)
    };
    let is_reported = |write: &Write| {
        let site = body.exprs[write.by].site;
        body.diagnostics.iter().any(|it| it.primary.as_ref().is_some_and(|label| label.place == site))
    };
    // The compiler assigns a narrowed variable again after any `ref self` call on it, whatever that call is for.
    let assigned = assignment_starts(rok_hir::body(db, owner));
    let is_written = |write: &Write| {
        let by = &body.exprs[write.by];
        !matches!(by.kind, ExprKind::Local(_)) || assigned.contains(&by.site.start)
    };
    let mut lost: Vec<&Write> = walk
        .unread_writes()
        .filter(|write| {
            is_written(write) && !reaches_caller(write) && !walk.is_unused(write) && !is_reported(write)
        })
        .collect();
    lost.dedup_by_key(|write| write.by);
    lost.into_iter().filter_map(|write| warning(db, body, write)).collect()
}

fn assignment_starts(body: &rok_hir::Body) -> FxHashSet<u32> {
    let assignments =
        body.exprs.values().filter(|expr| matches!(expr.kind, rok_hir::ExprKind::Assign { .. }));
    assignments.map(|expr| expr.site.start).collect()
}

/// The last field on the way to what is written.
fn field_name(db: &dyn Db, body: &Body, write: &Write) -> Option<String> {
    let (mut ty, mut name) = (body.locals[write.place.local].ty, None);
    for step in &write.place.path {
        match (*step, ty.kind()) {
            (Step::Field(index), TyKind::Adt(def, _)) if !def.is_in_stdlib(db) => {
                let field = rok_hir::adt_data(db, def).variants.first()?.fields.get(index as usize)?;
                (ty, name) = (*field_types(db, ty, 0).get(index as usize)?, Some(field.name.to_string()));
            }
            (Step::Field(index), TyKind::Tuple(elements)) => {
                (ty, name) = (*elements.get(index as usize)?, Some(index.to_string()));
            }
            (Step::Element, TyKind::Array { element, .. }) => ty = element,
            _ => break,
        }
    }
    name
}

fn warning(db: &dyn Db, body: &Body, write: &Write) -> Option<Diagnostic> {
    let (local, by) = (&body.locals[write.place.local], &body.exprs[write.by]);
    let field = field_name(db, body, write);
    let change = match (&by.kind, &field) {
        (ExprKind::Call { callee, .. }, Some(field)) => {
            format!("the change that `{}` makes to `{field}`", callee.def.name(db))
        }
        (ExprKind::Call { callee, .. }, None) => format!("the change that `{}` makes", callee.def.name(db)),
        // The compiler's own variables.
        _ if local.name.is_none() => return None,
        (_, Some(field)) => format!("this write to `{field}`"),
        (_, None) => "this write".to_owned(),
    };
    let (why, help) = match local.name {
        None => (
            "it is made to a temporary copy".to_owned(),
            "to change an element, call it on `xs[key]`; otherwise keep the value in a variable".to_owned(),
        ),
        Some(name) => (
            format!("`{name}` is a copy, and nothing reads the change afterwards"),
            match body.params.contains(&write.place.local) {
                true => format!("to change the caller's value, declare the parameter as `ref {name}`"),
                false => "to change an element, write to `xs[key]` itself, or loop with `for ref x in xs`"
                    .to_owned(),
            },
        ),
    };
    let warning = Diagnostic::warning(LOST_WRITE, by.site, format!("{change} is lost: {why}"));
    Lint::UnusedAssignments.apply(db, warning.help(help))
}
