//! What may be written at the cursor: members after `.`, items after `::`, and names in scope elsewhere.

use std::path::Path;

use lsp_types::{CompletionItem, CompletionItemKind as Kind, Documentation, Position};
use rok_hir::{self as hir, DefKind, Name, Primitive, browse};
use rok_ops::Catalogue;
use rok_project::Database;
use rok_types::{Ty, TyKind, editor};

use crate::cursor::Cursor;
use crate::symbol::{self, Symbol};
use crate::{hover, ops};

/// Unfinished code seldom parses, so it is completed with each of these in turn.
const ENDINGS: [&str; 3] = ["x", "x;", "x {}"];

pub fn complete(
    catalogue: &Catalogue,
    db: &mut Database,
    path: &Path,
    position: Position,
) -> Option<Vec<CompletionItem>> {
    let Cursor { text, offset, .. } = Cursor::new(db, path, position)?;
    if let Some(items) = ops::completions(catalogue, &text, offset) {
        return Some(items);
    }
    let found = ENDINGS.iter().find_map(|ending| {
        db.overlay(path, [&text[..offset], ending, &text[offset..]].concat());
        let cursor = Cursor::new(db, path, position)?;
        Some(items(&cursor)).filter(|items| !items.is_empty())
    });
    db.refresh(path);
    found
}

fn items(cursor: &Cursor<'_>) -> Vec<CompletionItem> {
    let (db, qualifiers) = (cursor.db, cursor.qualifiers());
    let is_bare = qualifiers.is_empty() && !cursor.follows_dot();
    let mut symbols = match receiver(cursor) {
        Some(ty) => members(cursor, ty),
        None if cursor.follows_dot() => vec![],
        None => after_path(cursor, &qualifiers),
    };
    symbols.extend(variables(cursor).into_iter().filter(|_| is_bare));
    symbols.sort_by_key(|(name, symbol)| (rank(db, *symbol), name.as_str()));
    let sources = hir::source_files(db);
    let item = |(name, symbol): (Name, Symbol)| CompletionItem {
        kind: Some(kind(db, symbol)),
        sort_text: Some(format!("{}{name}", rank(db, symbol))),
        detail: Some(hover::declaration(db, &sources, symbol, false)),
        documentation: match symbol {
            Symbol::Def(def) => Some(Documentation::MarkupContent(hover::markdown(def.docs(db)))),
            _ => None,
        },
        ..labelled(name.as_str(), Kind::TEXT)
    };
    let primitives = Primitive::ALL.iter().filter(|_| is_bare).map(|it| labelled(it.name(), Kind::STRUCT));
    symbols.into_iter().map(item).chain(primitives).collect()
}

/// Lower comes first: what is the type's or the package's own, before what the library gives to all.
fn rank(db: &Database, symbol: Symbol) -> u8 {
    let Symbol::Def(def) = symbol else { return 0 };
    let is_inherent = def
        .parent(db)
        .filter(|parent| parent.kind(db) == DefKind::Impl)
        .is_some_and(|parent| hir::impl_data(db, parent).of_trait.is_none());
    match def {
        _ if is_inherent => 1,
        _ if !def.is_in_stdlib(db) => 2,
        _ => 3,
    }
}

pub fn labelled(label: &str, kind: Kind) -> CompletionItem {
    CompletionItem { label: label.to_owned(), kind: Some(kind), ..CompletionItem::default() }
}

/// The type of what stands before the `.` or the `?.`.
fn receiver(cursor: &Cursor<'_>) -> Option<Ty> {
    let (body, inference) = cursor.body()?;
    let (_, receiver) = symbol::member_access(cursor, body)?;
    Some(inference.ty(receiver)).filter(|ty| !ty.has_error() && !ty.is_never())
}

fn members(cursor: &Cursor<'_>, ty: Ty) -> Vec<(Name, Symbol)> {
    let db = cursor.db;
    let mut members = match ty.kind() {
        TyKind::Adt(adt, _) if hir::adt_data(db, adt).kind != hir::AdtKind::Enum => symbol::parts(db, adt),
        _ => vec![],
    };
    members.retain(|(_, symbol)| {
        matches!(*symbol, Symbol::Field { adt, index, .. } if hir::adt_data(db, adt).variants[0].fields[index].visibility.reaches(db, cursor.def))
    });
    let is_method =
        |def: &hir::DefId| def.kind(db) == DefKind::Function && hir::function_data(db, *def).has_self;
    let methods = editor::members_of_type(db, cursor.def, ty).into_iter().filter(is_method);
    members.extend(methods.map(|def| (def.name(db), Symbol::Def(def))));
    members
}

fn after_path(cursor: &Cursor<'_>, path: &[Name]) -> Vec<(Name, Symbol)> {
    let db = cursor.db;
    let items = browse::names_after(db, cursor.site(), path).into_iter();
    let members =
        cursor.resolve(path).into_iter().flat_map(|root| editor::members_of_root(db, cursor.def, &root));
    let items = items.filter_map(|(name, root)| Some((name, Symbol::of_root(root)?)));
    items.chain(members.map(|def| (def.name(db), Symbol::Def(def)))).collect()
}

/// Those declared before the cursor in a block that is still open.
fn variables(cursor: &Cursor<'_>) -> Vec<(Name, Symbol)> {
    let Some((written, inference)) = cursor.body() else { return vec![] };
    let here = cursor.site().start;
    let has_scope = |kind: &hir::ExprKind| {
        use hir::ExprKind::{Block, Closure, For, If, Match, While};
        matches!(kind, Block(_) | Closure(_) | For { .. } | If { .. } | Match { .. } | While { .. })
    };
    let closed: Vec<_> = written
        .exprs
        .values()
        .filter(|it| it.site.end < here && has_scope(&it.kind))
        .map(|it| it.site.start..it.site.end)
        .collect();
    let is_visible =
        |it: &hir::Local| it.site.end < here && !closed.iter().any(|scope| scope.contains(&it.site.start));
    let visible = written.locals.iter().filter(|(_, it)| is_visible(it));
    visible.map(|(id, it)| (it.name, Symbol::of_local(written, inference, id))).collect()
}

fn kind(db: &Database, symbol: Symbol) -> Kind {
    match symbol {
        Symbol::Variable { .. } => Kind::VARIABLE,
        Symbol::Field { .. } => Kind::FIELD,
        Symbol::Variant { .. } => Kind::ENUM_MEMBER,
        Symbol::Def(def) => match def.kind(db) {
            DefKind::Module => Kind::MODULE,
            DefKind::Trait => Kind::INTERFACE,
            DefKind::Function if hir::function_data(db, def).has_self => Kind::METHOD,
            DefKind::Function => Kind::FUNCTION,
            DefKind::Const | DefKind::Static => Kind::CONSTANT,
            DefKind::Adt if hir::adt_data(db, def).kind == hir::AdtKind::Enum => Kind::ENUM,
            DefKind::Adt | DefKind::Alias | DefKind::Impl => Kind::STRUCT,
        },
    }
}
