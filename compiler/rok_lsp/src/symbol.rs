//! What the name at the cursor stands for.

use rok_hir::{self as hir, DefId, DefKind, ExprId, ExprKind, Name, PathRoot, Site, browse};
use rok_project::Database;
use rok_types::inference::Inference;
use rok_types::{Ty, editor};

use crate::cursor::Cursor;
use crate::mentions::{Mentions, mentions};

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
    /// Or a generic parameter. The type is absent for that, and where the body could not be checked.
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
    all_at(cursor, &mentions(cursor.db, cursor.def, cursor.name()))?.first().copied()
}

/// `mentions` are those of the cursor's name in its definition.
pub fn all_at(cursor: &Cursor<'_>, mentions: &Mentions) -> Option<Vec<Symbol>> {
    mentions.get(&(cursor.word().start as u32)).cloned().or_else(|| Some(vec![by_path(cursor)?]))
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

/// The field access or the method call whose name is at the cursor, and its receiver.
pub fn member_access(cursor: &Cursor<'_>, body: &hir::Body) -> Option<(ExprId, ExprId)> {
    let here = cursor.site();
    body.exprs.iter().find_map(|(id, expr)| match expr.kind {
        ExprKind::Field { base: receiver, name_site, .. }
        | ExprKind::MethodCall { receiver, name_site, .. } => (name_site == here).then_some((id, receiver)),
        _ => None,
    })
}

fn by_path(cursor: &Cursor<'_>) -> Option<Symbol> {
    let (db, qualifiers, name) = (cursor.db, cursor.qualifiers(), cursor.name());
    if cursor.follows_dot() {
        return None;
    }
    let named = |members: Vec<DefId>| members.into_iter().find(|it| it.name(db) == name).map(Symbol::Def);
    let members_of = |root: PathRoot| named(editor::members_of_root(db, cursor.def, &root));
    if let Some(of_trait) = trait_of_binding(cursor) {
        return members_of(PathRoot::Def(of_trait));
    }
    let path = [&qualifiers[..], &[name]].concat();
    match (editor::generic_param(db, cursor.def, path[0]), path.len()) {
        (Some((site, _)), 1) => return Some(Symbol::Variable { name, site, ty: None }),
        (Some((_, ty)), 2) => return named(editor::members_of_type(db, cursor.def, ty)),
        _ => {}
    }
    // A function may have the name of a module.
    let after = &cursor.text[cursor.word().end..];
    let goes_on = after.starts_with("::") && !after.starts_with("::<");
    let container = goes_on.then(|| browse::resolve_container(db, cursor.site(), &path)).flatten();
    container.map(Symbol::Def).or_else(|| Symbol::of_root(cursor.resolve(&path)?)).or_else(|| {
        if qualifiers.is_empty() {
            let member = members_of(cursor.resolve(&[Name::new("Self")])?)?;
            return matches!(member, Symbol::Def(def) if def.kind(db) == DefKind::Alias).then_some(member);
        }
        let root = cursor.resolve(&qualifiers)?;
        let parts = editor::adt_of_root(db, &root).map_or(vec![], |adt| parts(db, adt));
        let variant =
            parts.into_iter().find(|(own, part)| *own == name && matches!(part, Symbol::Variant { .. }));
        variant.map(|(_, variant)| variant).or_else(|| members_of(root))
    })
}

/// The trait, if the cursor is at the `Item` of `Iterator<Item = T>`.
fn trait_of_binding(cursor: &Cursor<'_>) -> Option<DefId> {
    let (before, after) = (cursor.text[..cursor.word().start].trim_end(), &cursor.text[cursor.word().end..]);
    let value = after.trim_start().strip_prefix('=')?;
    (before.ends_with(['<', ',']) && !value.starts_with(['=', '>'])).then_some(())?;
    let mut depth = 0;
    let opener = before.rfind(|sign| {
        depth += i32::from(sign == '>') - i32::from(sign == '<');
        depth < 0 || "{};".contains(sign)
    })?;
    let named = cursor.moved_to(opener);
    match named.resolve(&[&named.qualifiers()[..], &[named.name()]].concat())? {
        PathRoot::Def(def) if def.kind(cursor.db) == DefKind::Trait && def != cursor.def => Some(def),
        _ => None,
    }
}
