//! A symbol's declaration and documentation, as Markdown.

use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind};
use rok_diagnostics::SourceFiles;
use rok_hir::DefKind;
use rok_ops::Catalogue;
use rok_project::Database;

use crate::cursor::Cursor;
use crate::ops;
use crate::symbol::{self, Symbol};
use crate::text::Lines;

/// A longer declaration of a type is cut to its header.
const MAX_LINES: usize = 12;

pub fn hover(catalogue: &Catalogue, cursor: &Cursor<'_>) -> Option<Hover> {
    let (range, value) = ops::documentation(catalogue, &cursor.text, cursor.offset).or_else(|| {
        let symbol = symbol::at(cursor)?;
        let declaration = declaration(cursor.db, &rok_hir::source_files(cursor.db), symbol, true);
        let docs = if let Symbol::Def(def) = symbol { def.docs(cursor.db) } else { String::new() };
        Some((cursor.word(), format!("```rok\n{declaration}\n```\n\n{docs}").trim_end().to_owned()))
    })?;
    Some(Hover {
        contents: HoverContents::Markup(markdown(value)),
        range: Some(Lines::new(&cursor.text).range(range)),
    })
}

pub fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

/// The symbol as its source declares it, without a body or, unless `shows_fields`, fields.
pub fn declaration(db: &Database, sources: &SourceFiles, symbol: Symbol, shows_fields: bool) -> String {
    let site = symbol.site(db);
    let name = site.def.placement(db).parsed_span(site);
    let text = sources.get(name.file).map_or("", |source| source.text());
    let from_name = text.get(name.start as usize..).unwrap_or_default();
    match symbol {
        Symbol::Variable { name, ty: Some(ty), .. } => format!("{name}: {}", ty.display(db)),
        Symbol::Variable { name, .. } => name.to_string(),
        Symbol::Def(def) if def.kind(db) == DefKind::Module => format!("mod {}", def.path(db)),
        Symbol::Def(def) => {
            let whole = def.placement(db).extent.range();
            let line =
                text.get(..name.start as usize).and_then(|before| before.rfind('\n')).map_or(0, |at| at + 1);
            let item = text.get(line.max(whole.start)..whole.end).unwrap_or_default().trim_start();
            let is_whole = shows_fields && def.kind(db) == DefKind::Adt && item.lines().count() <= MAX_LINES;
            if is_whole { item } else { up_to(item, "{;") }.to_owned()
        }
        Symbol::Variant { adt, .. } => format!("{}::{}", adt.name(db), up_to(from_name, ",}")),
        Symbol::Field { .. } => up_to(from_name, ";})").to_owned(),
    }
}

/// The text before the first of `ends` that is outside brackets.
fn up_to<'a>(text: &'a str, ends: &str) -> &'a str {
    let mut depth = 0;
    let is_end = |character: char| {
        let is_end = depth == 0 && ends.contains(character);
        depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
        is_end
    };
    text[..text.find(is_end).unwrap_or(text.len())].trim_end()
}
