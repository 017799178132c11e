//! Inlay hints: the inferred type of each variable, and the shape at the end of each line of a chain of tensors.

use std::collections::HashSet;
use std::ops::Range;

use lsp_types::{InlayHint, InlayHintKind};
use rok_hir::{self as hir, ExprKind, PatternId, PatternKind, Statement, browse};
use rok_types::{Ty, TyKind};

use crate::cursor::Cursor;
use crate::text::Lines;

/// A longer type is cut, and hover has the rest.
const MAX_CHARACTERS: usize = 80;

pub fn hints(cursor: &Cursor<'_>, wanted: lsp_types::Range) -> Vec<InlayHint> {
    let (db, lines) = (cursor.db, Lines::new(&cursor.text));
    let wanted = lines.offset(wanted.start)..=lines.offset(wanted.end);
    let is_wanted = |Range { start, end }| start <= *wanted.end() && *wanted.start() <= end;
    let mut found = vec![];
    for &def in browse::defs_in_file(db, cursor.module) {
        if is_wanted(def.span(db).range()) && hir::has_body(db, def) {
            found.extend(in_body(cursor, def));
        }
    }
    found.retain(|(end, ty, _)| wanted.contains(end) && !ty.has_error());
    found.sort_by_key(|(end, ..)| *end);
    found.dedup_by_key(|(end, ..)| *end);
    let hint = |(end, ty, is_variable): (usize, Ty, bool)| {
        let mut shown = ty.display(db);
        if let Some((cut, _)) = shown.char_indices().nth(MAX_CHARACTERS) {
            shown.replace_range(cut.., "…");
        }
        InlayHint {
            position: lines.range(end..end).end,
            label: if is_variable { format!(": {shown}") } else { shown }.into(),
            kind: Some(InlayHintKind::TYPE),
            padding_left: Some(!is_variable),
            padding_right: None,
            text_edits: None,
            tooltip: None,
            data: None,
        }
    };
    found.into_iter().map(hint).collect()
}

/// Each place, its type, and whether it is that of a variable.
fn in_body(cursor: &Cursor<'_>, def: hir::DefId) -> Vec<(usize, Ty, bool)> {
    let (db, file) = (cursor.db, def.placement(cursor.db).file());
    let (body, inference) = (hir::body(db, def), rok_types::infer_body(db, def));
    let place =
        |site: hir::Site| Some(site.span(db)).filter(|span| span.file == file).map(|span| span.range());
    let annotated = annotated(body);
    let variables =
        body.patterns.iter().filter(|(id, _)| !annotated.contains(id)).filter_map(|(_, pattern)| {
            let (local, range) = (pattern.kind.as_name()?, place(pattern.site)?);
            let name = body.locals[local].name.as_str();
            let is_written =
                cursor.text.get(range.clone()) == Some(name) && !name.starts_with(char::is_uppercase);
            Some((range.end, *inference.locals.get(local)?, true)).filter(|_| is_written)
        });
    let links = body.exprs.values().filter_map(|expr| {
        let ExprKind::MethodCall { receiver, name_site, .. } = expr.kind else { return None };
        let (end, ty) = (place(body.exprs[receiver].site)?.end, inference.ty(receiver));
        let ends_line = cursor.text.get(end..place(name_site)?.start)?.contains('\n');
        let has_shape =
            matches!(ty.kind(), TyKind::Adt(adt, _) if hir::adt_data(db, adt).mlir_type.is_some());
        (ends_line && has_shape).then_some((end, ty, false))
    });
    variables.chain(links).collect()
}

/// The patterns whose type is written beside them.
fn annotated(body: &hir::Body) -> HashSet<PatternId> {
    let mut waiting = vec![];
    for expr in body.exprs.values() {
        match &expr.kind {
            ExprKind::Closure(closure) => waiting
                .extend(closure.params.iter().filter(|(_, ty)| ty.is_some()).map(|(pattern, _)| *pattern)),
            ExprKind::Block(block) => waiting.extend(block.statements.iter().filter_map(|it| match it {
                Statement::Let { pattern, ty: Some(_), .. } => Some(*pattern),
                _ => None,
            })),
            _ => {}
        }
    }
    waiting.extend(body.patterns.values().filter_map(|pattern| match pattern.kind {
        PatternKind::Typed { inner, .. } => Some(inner),
        _ => None,
    }));
    let mut annotated = HashSet::new();
    while let Some(pattern) = waiting.pop() {
        if let (true, PatternKind::Tuple(tuple)) = (annotated.insert(pattern), &body.patterns[pattern].kind) {
            waiting.extend(&tuple.elements);
        }
    }
    annotated
}
