//! Incremental reparsing: collects a file again after an edit within one function's body, by parsing that body alone.

use std::path::PathBuf;
use std::sync::Arc;

use rok_diagnostics::Span;
use rok_syntax::ast::{self, ItemKind};

use super::collector::Collector;
use super::inputs::{Contents, is_file};
use super::modules::module_file;
use super::nested::BodyWalk;
use super::packages::{dependencies, file_modules};
use super::{FileItems, Location, Source, Syntax, file_items, location};
use crate::{Db, DefId, DefKind, Role, local_root};

/// All that collecting a file reads, besides its text.
#[derive(Default, PartialEq)]
pub(super) struct Surroundings {
    location: Option<Location>,
    /// Where an inline module could have a file, and whether it has.
    pub conflicting_files: Vec<(PathBuf, bool)>,
}

impl Surroundings {
    pub fn of(db: &dyn Db, module: DefId, conflicting_files: impl Iterator<Item = PathBuf>) -> Self {
        Surroundings {
            location: location(db, module).clone(),
            conflicting_files: conflicting_files.map(|path| (path.clone(), is_file(db, &path))).collect(),
        }
    }
}

/// What collecting the file anew would give, if it differs from its last valid text in one body at most.
pub(super) fn patched(db: &dyn Db, module: DefId) -> Option<FileItems> {
    let file = module_file(db, module).ok()?;
    let old = &**file.last_valid(db).get(&module)?;
    let conflicting_files = old.surroundings.conflicting_files.iter().map(|(path, _)| path.clone());
    if Surroundings::of(db, module, conflicting_files) != *old.surroundings {
        return None;
    }
    let Contents::Text(text) = file.contents(db) else { return None };
    if *text == old.text {
        return Some(old.clone());
    }
    let (def, body) = edited_body(db, old, text).filter(|_| old.meta_blocks.is_empty())?;
    let shift = |offset: &mut u32| {
        if *offset >= body.end {
            *offset = (*offset as usize + text.len() - old.text.len()) as u32;
        }
    };
    let mut new_body = body;
    shift(&mut new_body.end);
    let source = with_body(db, def, &old.sources[&def].0, text.get(new_body.range())?)?;

    let mut new = FileItems { text: text.clone(), ..old.clone() };
    new.has_macro_calls |= rok_syntax::has_macro_calls(&text[new_body.range()]);
    new.sources.get_mut(&def)?.0 = Arc::new(source);
    let of_imports = new.imports.iter_mut().flat_map(|it| it.segments.iter_mut().chain([&mut it.span]));
    for span in new.sources.values_mut().map(|(_, extent)| extent).chain(of_imports) {
        shift(&mut span.start);
        shift(&mut span.end);
    }
    Some(new)
}

fn body_of(item: &ast::Item) -> Option<&ast::Block> {
    let ItemKind::Function(function) = &item.kind else { return None };
    function.body.as_ref()
}

/// The function whose braces hold all of the change, if it holds no item and is not within a body itself.
fn edited_body(db: &dyn Db, old: &FileItems, text: &str) -> Option<(DefId, Span)> {
    let (before, after) = (old.text.as_bytes(), text.as_bytes());
    let start = before.iter().zip(after).take_while(|(a, b)| a == b).count();
    let tails = before[start..].iter().rev().zip(after[start..].iter().rev());
    let end = before.len() - tails.take_while(|(a, b)| a == b).count();
    let surrounds = |span: Span| (span.start as usize) < start && end < span.end as usize;
    let is_container = |def: DefId| matches!(def.kind(db), DefKind::Module | DefKind::Trait | DefKind::Impl);
    // A script's `main` may surround a function too, and its later statements would move.
    let mut around =
        old.sources.iter().filter(|(def, (_, extent))| surrounds(*extent) && !is_container(**def));
    let (Some((&def, (source, extent))), None) = (around.next(), around.next()) else { return None };
    let body = body_of(&source.syntax.node)?.span;
    let place = |offset| extent.start + (offset - source.syntax.base);
    let body = Span { start: place(body.start), end: place(body.end), ..body };
    (surrounds(body) && def.role(db) == Role::Ordinary && !old.scopes.contains_key(&def))
        .then_some((def, body))
}

/// Absent unless `body` is one valid block that declares no item.
fn with_body(db: &dyn Db, def: DefId, old: &Source, body: &str) -> Option<Source> {
    let Syntax { mut node, base, file_text, range } = old.syntax.clone();
    // The signature keeps its old spans, so the new body is parsed at the old offset.
    let place = body_of(&node)?.span;
    let file_text: Arc<str> = [&file_text[..place.start as usize], body].concat().into();
    let place = Span { end: u32::try_from(file_text.len()).ok()?, ..place };
    let (block, diagnostics) = rok_syntax::parse_body(place, &file_text);
    let ItemKind::Function(function) = &mut node.kind else { return None };
    function.body = Some(block.filter(|block| block.span == place && diagnostics.is_empty())?);
    node.span.end = place.end;

    let mut collector = Collector::new(db, def);
    collector.items.text = file_text.clone();
    let (returns_value, statement_lints) = BodyWalk::run(&mut collector, def, base, &mut node.kind);
    let is_plain = collector.scopes.is_empty()
        && collector.items.diagnostics.is_empty()
        && rok_diagnostics::bidirectional_controls(place.file, body).next().is_none();
    is_plain.then(|| Source {
        syntax: Syntax { node, base, file_text, range: range.start..place.end },
        attributes: old.attributes.clone(),
        members: vec![],
        statement_lints,
        returns_value,
        hygiene: Default::default(),
        extensions: None,
        ..*old
    })
}

/// The files of the package and its dependencies, as they were at one time.
pub struct Revision(Vec<Arc<FileItems>>);

impl Revision {
    pub fn now(db: &dyn Db) -> Self {
        let roots = std::iter::once(local_root(db)).chain(dependencies(db));
        Revision(
            roots.flat_map(|root| file_modules(db, root)).map(|&it| file_items(db, it).clone()).collect(),
        )
    }

    /// The functions whose bodies differ, if it is known that nothing else does.
    pub fn bodies_edited_since(&self, earlier: &Revision) -> Option<Vec<DefId>> {
        let pairs = || self.0.iter().zip(&earlier.0);
        // A patched file shares its `surroundings` with the one it was made from, and a collected one does not.
        let are_patched = self.0.len() == earlier.0.len()
            && pairs().all(|(new, old)| Arc::ptr_eq(&new.surroundings, &old.surroundings));
        let edited = pairs().filter(|(new, old)| !Arc::ptr_eq(new, old)).flat_map(|(new, old)| {
            new.defs.iter().copied().filter(|def| !Arc::ptr_eq(&new.sources[def].0, &old.sources[def].0))
        });
        are_patched.then(|| edited.collect())
    }
}
