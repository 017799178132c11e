//! What the name at the cursor stands for.

use rok_hir::{self as hir, DefId, DefKind, Name, PathRoot, Site};
use rok_project::Database;
use rok_types::typed::{self, ExprKind};
use rok_types::{Ty, TyKind, editor};

use crate::cursor::Cursor;

#[derive(Clone, Copy)]
pub enum Symbol {
    Def(DefId),
    Variant {
        adt: DefId,
        index: usize,
    },
    Field {
        adt: DefId,
        variant: usize,
        index: usize,
    },
    /// The type is absent where the body could not be checked.
    Variable {
        name: Name,
        site: Site,
        ty: Option<Ty>,
    },
}

impl Symbol {
    pub fn of_root(root: PathRoot) -> Option<Symbol> {
        match root {
            PathRoot::Def(def) | PathRoot::SelfType(def) => Some(Symbol::Def(def)),
            PathRoot::Variant { adt, index } => Some(Symbol::Variant { adt, index: index as usize }),
            _ => None,
        }
    }

    /// Where its name is declared.
    pub fn site(self, db: &Database) -> Site {
        match self {
            Symbol::Def(def) => def.name_site(db),
            Symbol::Variant { adt, index } => hir::adt_data(db, adt).variants[index].site,
            Symbol::Field { adt, variant, index } => {
                hir::adt_data(db, adt).variants[variant].fields[index].site
            }
            Symbol::Variable { site, .. } => site,
        }
    }
}

pub fn at(cursor: &Cursor<'_>) -> Option<Symbol> {
    if cursor.word().is_empty() {
        return None;
    }
    let in_body =
        |(written, typed)| variable(cursor, written, typed).or_else(|| member(cursor, written, typed));
    declaration(cursor).or_else(|| cursor.body().and_then(in_body)).or_else(|| by_path(cursor))
}

/// The variants of a type and their fields.
pub fn parts(db: &Database, adt: DefId) -> Vec<(Name, Symbol)> {
    let data = hir::adt_data(db, adt);
    let mut parts = vec![];
    for (variant, it) in data.variants.iter().enumerate() {
        parts.extend(
            (data.kind == hir::AdtKind::Enum).then_some((it.name, Symbol::Variant { adt, index: variant })),
        );
        parts.extend(
            it.fields
                .iter()
                .enumerate()
                .map(|(index, field)| (field.name, Symbol::Field { adt, variant, index })),
        );
    }
    parts
}

fn declaration(cursor: &Cursor<'_>) -> Option<Symbol> {
    let Cursor { db, def, .. } = *cursor;
    let parts = if def.kind(db) == DefKind::Adt { parts(db, def) } else { vec![] };
    let own = (def != cursor.module && def.kind(db) != DefKind::Impl).then_some(Symbol::Def(def));
    own.into_iter()
        .chain(parts.into_iter().map(|part| part.1))
        .find(|symbol| symbol.site(db) == cursor.site())
}

fn variable(cursor: &Cursor<'_>, written: &hir::Body, typed: &typed::Body) -> Option<Symbol> {
    let here = cursor.site();
    let used = written.exprs.values().find_map(|expr| match expr.kind {
        hir::ExprKind::Local(local) if expr.site == here => Some(&written.locals[local]),
        _ => None,
    });
    let hir::Local { name, site } =
        *used.or_else(|| written.locals.values().find(|local| local.site == here))?;
    let declared = typed.locals.values().find(|local| local.site == site && local.name == Some(name));
    Some(Symbol::Variable { name, site, ty: declared.map(|local| local.ty).filter(|ty| !ty.has_error()) })
}

/// A method, a field or an associated item, as the type checker resolved it.
fn member(cursor: &Cursor<'_>, written: &hir::Body, typed: &typed::Body) -> Option<Symbol> {
    let (db, here, name) = (cursor.db, cursor.site(), cursor.name());
    let is_member = cursor.follows_dot() || !cursor.qualifiers().is_empty();
    let around =
        typed.exprs.values().filter(|expr| expr.site.start <= here.start && here.end <= expr.site.end);
    let named = around.filter(|_| is_member).filter_map(|expr| {
        let symbol = match expr.kind {
            ExprKind::Call { callee: it, .. } | ExprKind::Function(it) | ExprKind::Const(it)
                if it.def.name(db) == name =>
            {
                let is_concrete = !it.args.iter().any(|arg| arg.has_params() || arg.has_error());
                Symbol::Def(if is_concrete { rok_types::resolve_instance(db, it).def } else { it.def })
            }
            ExprKind::Field { base, .. } if let TyKind::Adt(adt, _) = typed.exprs[base].ty.kind() => {
                field(db, adt, 0, name)?
            }
            _ => return None,
        };
        Some((expr.site.end - expr.site.start, symbol))
    });
    named
        .min_by_key(|(length, _)| *length)
        .map(|(_, symbol)| symbol)
        .or_else(|| literal_field(cursor, written))
}

fn literal_field(cursor: &Cursor<'_>, written: &hir::Body) -> Option<Symbol> {
    let root = written.exprs.values().find_map(|expr| match &expr.kind {
        hir::ExprKind::Struct { path, fields, .. }
            if fields.iter().any(|it| it.name_site == cursor.site()) =>
        {
            Some(&path.root)
        }
        _ => None,
    });
    match *root? {
        PathRoot::Def(adt) if adt.kind(cursor.db) == DefKind::Adt => field(cursor.db, adt, 0, cursor.name()),
        PathRoot::Variant { adt, index } => field(cursor.db, adt, index as usize, cursor.name()),
        _ => None,
    }
}

fn field(db: &Database, adt: DefId, variant: usize, name: Name) -> Option<Symbol> {
    let index =
        hir::adt_data(db, adt).variants.get(variant)?.fields.iter().position(|field| field.name == name)?;
    Some(Symbol::Field { adt, variant, index })
}

fn by_path(cursor: &Cursor<'_>) -> Option<Symbol> {
    let (qualifiers, name) = (cursor.qualifiers(), cursor.name());
    if cursor.follows_dot() {
        return None;
    }
    cursor.resolve(&[&qualifiers[..], &[name]].concat()).and_then(Symbol::of_root).or_else(|| {
        let members = editor::members_of_root(cursor.db, cursor.def, &cursor.resolve(&qualifiers)?);
        members.into_iter().find(|member| member.name(cursor.db) == name).map(Symbol::Def)
    })
}
