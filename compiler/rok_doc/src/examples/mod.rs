//! Finds the examples in a package's doc comments.

mod splices;

use std::collections::HashSet;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use rok_diagnostics::{FileId, Source};
use rok_hir::{Db, exports};
use rok_syntax::ast::{self, Attribute, ItemKind, TypeKind};
pub use splices::Splices;

use crate::{comments, markdown};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expectation {
    Runs,
    Panics,
    Compiles,
    DoesNotCompile,
    Nothing,
}

impl Expectation {
    /// From the words after a fence. Absent if the block is not rok.
    pub(crate) fn of_fence(words: &str) -> Option<Self> {
        let mut words = words.split([',', ' ', '\t']).filter(|word| !word.is_empty() && *word != "rok");
        words.try_fold(Self::Runs, |_, word| match word {
            "should_panic" => Some(Self::Panics),
            "no_run" => Some(Self::Compiles),
            "compile_fail" => Some(Self::DoesNotCompile),
            "ignore" => Some(Self::Nothing),
            _ => None,
        })
    }
}

/// The code of a line that starts with `# `, which is compiled but not shown.
pub(crate) fn hidden_code(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix('#').filter(|rest| rest.is_empty() || rest.starts_with([' ', '\n']))
}

#[derive(Clone)]
pub struct Example {
    /// Such as `src/lib.rok - Point::new (line 12)`.
    pub name: String,
    pub expectation: Expectation,
    file: FileId,
    /// The offset of its fence.
    start: usize,
    /// Each with its offset in the file.
    lines: Vec<(usize, String)>,
    /// A place for an item of the module that it is written in.
    item_offset: usize,
}

impl Example {
    /// The same, with this code in place of its own.
    pub fn standing_for(self, code: &str) -> Self {
        Self { expectation: Expectation::Runs, lines: vec![(self.start, code.into())], ..self }
    }
}

/// Those of the package being compiled, but for the ones that are to be ignored.
pub fn examples(db: &dyn Db) -> Vec<Example> {
    let (sources, defs) = (rok_hir::source_files(db), rok_hir::local_defs(db));
    let ends: HashSet<_> = defs.iter().map(|def| def.span(db)).map(|span| (span.file, span.end)).collect();
    let (mut found, mut seen) = (vec![], HashSet::new());
    for (file, _) in
        defs.iter().filter_map(|def| exports::own_file(db, *def)).filter(|(file, _)| seen.insert(*file))
    {
        let has_fence = |source: &&Source| ["```", "~~~"].iter().any(|fence| source.text().contains(fence));
        let Some(source) = sources.get(file).filter(has_fence) else { continue };
        let parsed = rok_syntax::parse(file, source.text()).file;
        let mut finder = Finder { file, source, ends: &ends, found: &mut found };
        finder.module("", &parsed.attributes, &parsed.items, source.text().len());
    }
    found.retain(|example| example.expectation != Expectation::Nothing);
    found
}

struct Finder<'a> {
    file: FileId,
    source: &'a Source,
    /// Where each item ends that `#[cfg]` has left in.
    ends: &'a HashSet<(FileId, u32)>,
    found: &'a mut Vec<Example>,
}

impl Finder<'_> {
    /// `end` is where its items end.
    fn module(&mut self, path: &str, attributes: &[Attribute], items: &[ast::Item], end: usize) {
        let start =
            |item: &ast::Item| item.attributes.iter().fold(item.span, |all, it| all.to(it.span)).start;
        let item_offset = items.first().map_or(end, |first| start(first) as usize);
        self.docs(path, attributes, item_offset);
        self.items(path, items, item_offset);
    }

    fn items(&mut self, outer: &str, items: &[ast::Item], item_offset: usize) {
        for item in items {
            // These two are not definitions, so only their attributes tell whether they may be left out.
            let is_block = matches!(item.kind, ItemKind::ExternBlock { .. } | ItemKind::MetaBlock { .. })
                && item.attributes.iter().all(|attribute| attribute.name.text != "cfg");
            if !is_block && !self.ends.contains(&(self.file, item.span.end)) {
                continue;
            }
            let path =
                [outer, name(item)].into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join("::");
            if let ItemKind::Module(ast::Module { items: Some(items), .. }) = &item.kind {
                self.module(&path, &item.attributes, items, item.span.end as usize - 1);
                continue;
            }
            self.docs(&path, &item.attributes, item_offset);
            match &item.kind {
                ItemKind::Trait(ast::Trait { items, .. })
                | ItemKind::Impl(ast::Impl { items, .. })
                | ItemKind::ExternBlock { items, .. } => self.items(&path, items, item_offset),
                ItemKind::Enum(it) => {
                    it.variants.iter().for_each(|it| self.docs(&path, &it.attributes, item_offset))
                }
                ItemKind::Struct(ast::Struct {
                    fields: ast::Fields::Named(all) | ast::Fields::Tuple(all),
                    ..
                }) => {
                    all.iter().for_each(|field| self.docs(&path, &field.attributes, item_offset));
                }
                _ => {}
            }
        }
    }

    fn docs(&mut self, path: &str, attributes: &[Attribute], item_offset: usize) {
        let (text, places) = self.located_text(attributes);
        let place = |offset: usize| {
            let (line, in_file) = places[places.partition_point(|(line, _)| *line <= offset) - 1];
            self.source.text().floor_char_boundary(in_file + offset - line)
        };
        let mut events = Parser::new_ext(&text, markdown::options()).into_offset_iter();
        while let Some((event, range)) = events.next() {
            let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(words))) = event else { continue };
            let Some(expectation) = Expectation::of_fence(&words) else { continue };
            let mut lines = vec![];
            while let Some((Event::Text(code), range)) = events.next() {
                let mut end = range.start;
                for line in code.split_inclusive('\n') {
                    end += line.len();
                    let line = hidden_code(line).unwrap_or(line);
                    lines.push((place(end - line.len()), line.to_owned()));
                }
            }
            let (file, start) = (self.file, place(range.start));
            let (subject, line) =
                (format!("{} - {path}", self.source.path()), self.source.position(start as u32).line);
            let name = format!("{} (line {line})", subject.trim_end_matches([' ', '-']));
            self.found.push(Example { name, expectation, file, start, lines, item_offset });
        }
    }

    /// The doc comments as one text, and for each of its lines the offsets in that text and in the file.
    fn located_text(&self, attributes: &[Attribute]) -> (String, Vec<(usize, usize)>) {
        let (mut text, mut places) = (String::new(), vec![]);
        for (piece, span) in comments::pieces(attributes) {
            let mut next = span.start as usize;
            for line in piece.split('\n') {
                // The line is missing from the source only where `#[doc = ".."]` has escapes.
                let found = self.source.text()[next..span.end as usize].find(line);
                places.push((text.len(), next + found.unwrap_or(0)));
                next += found.map_or(0, |at| at + line.len());
                text.extend([line, "\n"]);
            }
        }
        (text, places)
    }
}

/// An impl goes by the name of its type.
fn name(item: &ast::Item) -> &str {
    let name = match &item.kind {
        ItemKind::Impl(ast::Impl { self_type: ast::Type { kind: TypeKind::Path(path), .. }, .. }) => {
            path.segments.last().map(|segment| &segment.name)
        }
        kind => kind.name(),
    };
    name.map_or("", |name| &name.text)
}
