//! What the name at the cursor stands for.

use rok_hir::{self as hir, DefId, DefKind, ExprId, ExprKind, Name, PathRoot, Site};
use rok_project::Database;
use rok_types::inference::{Inference, Resolution};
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

    pub fn of_local(body: &hir::Body, inference: &Inference, local: hir::LocalId) -> Symbol {
        let hir::Local { name, site } = body.locals[local];
        Symbol::Variable { name, site, ty: inference.locals.get(local).copied().filter(|ty| !ty.has_error()) }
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
    let in_body = |(body, inference)| {
        variable(cursor, body, inference)
            .or_else(|| member(cursor, body, inference))
            .or_else(|| literal_field(cursor, body))
    };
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

fn variable(cursor: &Cursor<'_>, body: &hir::Body, inference: &Inference) -> Option<Symbol> {
    let here = cursor.site();
    let used = body.exprs.values().find_map(|expr| match expr.kind {
        ExprKind::Local(local) if expr.site == here => Some(local),
        _ => None,
    });
    let declared = || body.locals.iter().find(|(_, local)| local.site == here).map(|(id, _)| id);
    Some(Symbol::of_local(body, inference, used.or_else(declared)?))
}

/// The field access or the method call whose name is at the cursor, and its receiver.
pub fn member_access(cursor: &Cursor<'_>, body: &hir::Body) -> Option<(ExprId, ExprId)> {
    let here = cursor.site();
    body.exprs.iter().find_map(|(id, expr)| match expr.kind {
        ExprKind::Field { base: receiver, name_site, .. }
        | ExprKind::MethodCall { receiver, name_site, .. } => (name_site == here).then_some((id, receiver)),
        _ => None,
    })
}

/// A method, a field or an associated item, as inference resolved it.
fn member(cursor: &Cursor<'_>, body: &hir::Body, inference: &Inference) -> Option<Symbol> {
    let (db, here) = (cursor.db, cursor.site());
    let is_named_here = |kind: &ExprKind| match kind {
        ExprKind::Path(path) => path.members.last().is_some_and(|member| member.site == here),
        ExprKind::Struct { fields, .. } => fields.iter().any(|field| field.name_site == here),
        _ => false,
    };
    // `owner` has the type that a field belongs to.
    let (id, owner) = member_access(cursor, body)
        .or_else(|| body.exprs.iter().find(|(_, expr)| is_named_here(&expr.kind)).map(|(id, _)| (id, id)))?;
    match (inference.resolution(id)?, inference.ty(owner).kind()) {
        (Resolution::Function(it) | Resolution::Const(it), _) => {
            let is_concrete = !it.args.iter().any(|arg| arg.has_params() || arg.has_error());
            Some(Symbol::Def(if is_concrete { rok_types::resolve_instance(db, it).def } else { it.def }))
        }
        (Resolution::Field(index, _), TyKind::Adt(adt, _)) => {
            Some(Symbol::Field { adt, variant: 0, index: index as usize })
        }
        (Resolution::Constructor(variant), TyKind::Adt(adt, _)) => {
            field(db, adt, variant as usize, cursor.name())
        }
        _ => None,
    }
}

/// A field in a struct literal that inference has no type for.
fn literal_field(cursor: &Cursor<'_>, written: &hir::Body) -> Option<Symbol> {
    let root = written.exprs.values().find_map(|expr| match &expr.kind {
        ExprKind::Struct { path, fields, .. } if fields.iter().any(|it| it.name_site == cursor.site()) => {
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
