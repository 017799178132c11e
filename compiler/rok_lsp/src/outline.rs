//! The tree of a document's items.

use std::collections::HashMap;

use lsp_types::{DocumentSymbol, SymbolKind};
use rok_diagnostics::Span;
use rok_hir::{self as hir, AdtKind, DefId, DefKind, browse};
use rok_project::Database;

use crate::cursor::Cursor;
use crate::symbol::{self, Symbol};
use crate::text::Lines;

pub fn outline(cursor: &Cursor<'_>) -> Vec<DocumentSymbol> {
    let db = cursor.db;
    let mut children: HashMap<DefId, Vec<DefId>> = HashMap::new();
    for &def in browse::defs_in_file(db, cursor.module) {
        children.entry(def.parent(db).unwrap_or(def)).or_default().push(def);
    }
    Outline { db, sources: hir::source_files(db), lines: Lines::new(&cursor.text), children }
        .within(cursor.module)
}

struct Outline<'a> {
    db: &'a Database,
    sources: rok_diagnostics::SourceFiles,
    lines: Lines<'a>,
    children: HashMap<DefId, Vec<DefId>>,
}

impl Outline<'_> {
    fn within(&self, parent: DefId) -> Vec<DocumentSymbol> {
        let db = self.db;
        if parent.kind(db) == DefKind::Adt {
            return symbol::parts(db, parent).into_iter().filter_map(|(_, part)| self.part(part)).collect();
        }
        let defs = self.children.get(&parent).into_iter().flatten();
        defs.filter_map(|&def| {
            self.entry(def.name_site(db).span(db), def.span(db), kind(db, def), self.within(def))
        })
        .collect()
    }

    fn part(&self, part: Symbol) -> Option<DocumentSymbol> {
        let name = part.site(self.db).span(self.db);
        match part {
            Symbol::Field { adt, .. } if hir::adt_data(self.db, adt).kind == AdtKind::Enum => None,
            Symbol::Field { .. } => self.entry(name, name, SymbolKind::FIELD, vec![]),
            _ => self.entry(name, name, SymbolKind::ENUM_MEMBER, vec![]),
        }
    }

    /// The implicit `main` has no name in the text, and so no entry.
    #[expect(deprecated, reason = "the protocol's type has an obsolete field that must be given")]
    fn entry(
        &self,
        name: Span,
        whole: Span,
        kind: SymbolKind,
        children: Vec<DocumentSymbol>,
    ) -> Option<DocumentSymbol> {
        let written = self.sources.get(name.file)?.text().get(name.range()).filter(|it| !it.is_empty())?;
        // What a template made is listed at its use.
        let (name, whole) = (self.sources.use_site(name), self.sources.use_site(whole));
        let whole = whole.to(name);
        Some(DocumentSymbol {
            name: if kind == SymbolKind::OBJECT { format!("impl {written}") } else { written.to_owned() },
            kind,
            range: self.lines.range(whole.range()),
            selection_range: self.lines.range(name.range()),
            children: Some(children),
            detail: None,
            tags: None,
            deprecated: None,
        })
    }
}

fn kind(db: &Database, def: DefId) -> SymbolKind {
    match def.kind(db) {
        DefKind::Module => SymbolKind::MODULE,
        DefKind::Adt if hir::adt_data(db, def).kind == AdtKind::Enum => SymbolKind::ENUM,
        DefKind::Adt => SymbolKind::STRUCT,
        DefKind::Trait => SymbolKind::INTERFACE,
        DefKind::Impl => SymbolKind::OBJECT,
        DefKind::Function if hir::function_data(db, def).has_self => SymbolKind::METHOD,
        DefKind::Function => SymbolKind::FUNCTION,
        DefKind::Const | DefKind::Static => SymbolKind::CONSTANT,
        DefKind::Alias => SymbolKind::TYPE_PARAMETER,
    }
}
