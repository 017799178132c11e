//! A place in a document, with the words and the definition around it.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use lsp_types::Position;
use rok_hir::{DefId, DefKind, Name, PathRoot, Primitive, Site, browse};
use rok_project::Database;
use rok_types::inference::Inference;

use crate::text::Lines;
use crate::workspace::module_of;

pub struct Cursor<'db> {
    pub db: &'db Database,
    pub text: Arc<str>,
    pub offset: usize,
    /// The module of the file.
    pub module: DefId,
    /// The innermost definition around the cursor.
    pub def: DefId,
}

impl<'db> Cursor<'db> {
    pub fn new(db: &'db Database, path: &Path, position: Position) -> Option<Self> {
        let module = module_of(db, path)?;
        let text: Arc<str> = rok_hir::source_files(db).get(rok_hir::file_id(db, path)?)?.text().into();
        let offset = Lines::new(&text).offset(position);
        Some(Cursor::in_module(db, module, text, offset))
    }

    pub fn in_module(db: &'db Database, module: DefId, text: Arc<str>, offset: usize) -> Self {
        let around = browse::defs_in_file(db, module).iter().map(|&def| (def, def.placement(db).extent));
        let parsed = browse::parsed_offset(db, module, offset as u32);
        let innermost = around
            .filter(|(_, range)| parsed.is_some_and(|offset| range.start <= offset && offset <= range.end))
            .min_by_key(|(_, range)| range.end - range.start);
        Cursor { db, text, offset, module, def: innermost.map_or(module, |(def, _)| def) }
    }

    pub fn moved_to(&self, offset: usize) -> Self {
        Cursor::in_module(self.db, self.module, self.text.clone(), offset)
    }

    /// The name that the cursor touches, which may be empty.
    pub fn word(&self) -> Range<usize> {
        let after = &self.text[self.offset..];
        start_of_word(&self.text[..self.offset])
            ..self.offset + after.len() - after.trim_start_matches(is_in_name).len()
    }

    pub fn name(&self) -> Name {
        Name::new(&self.text[self.word()])
    }

    pub fn site(&self) -> Site {
        let base = if self.def == self.module { 0 } else { self.def.placement(self.db).extent.start };
        let word = self.word();
        let start = browse::parsed_offset(self.db, self.module, word.start as u32).unwrap_or(0);
        let start = start.saturating_sub(base);
        Site { def: self.def, start, end: start + word.len() as u32 }
    }

    pub fn follows_dot(&self) -> bool {
        let before = self.text[..self.word().start].trim_end();
        before.ends_with('.') && !before.ends_with("..")
    }

    /// The names before the word in `a::b::word`, and in `use a::{b::word}`.
    pub fn qualifiers(&self) -> Vec<Name> {
        if let Some([leading @ .., _]) = browse::import_path_at(self.db, self.module, self.offset as u32) {
            return leading.to_vec();
        }
        let mut names = vec![];
        let mut before = &self.text[..self.word().start];
        while let Some(rest) = before.strip_suffix("::") {
            let rest = without_generic_arguments(rest);
            before = &rest[..start_of_word(rest)];
            names.push(Name::new(&rest[before.len()..]));
        }
        names.reverse();
        names
    }

    pub fn resolve(&self, path: &[Name]) -> Option<PathRoot> {
        match path {
            [name] if name.as_str() == "Self" => {
                let has_self =
                    |def: &DefId| matches!(def.kind(self.db), DefKind::Impl | DefKind::Trait | DefKind::Adt);
                self.def.ancestors(self.db).find(has_self).map(PathRoot::SelfType)
            }
            [name] if let Some(primitive) = Primitive::named(name.as_str()) => {
                Some(PathRoot::Primitive(primitive))
            }
            _ => browse::resolve_path(self.db, self.site(), path),
        }
    }

    pub fn body(&self) -> Option<(&'db rok_hir::Body, &'db Inference)> {
        rok_hir::has_body(self.db, self.def)
            .then(|| (rok_hir::body(self.db, self.def), rok_types::infer_body(self.db, self.def)))
    }
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn start_of_word(text: &str) -> usize {
    text.trim_end_matches(is_in_name).len()
}

/// Drops a last `::<..>`.
fn without_generic_arguments(text: &str) -> &str {
    text.strip_suffix('>').and_then(|rest| rest.rsplit_once("::<")).map_or(text, |(before, _)| before)
}
