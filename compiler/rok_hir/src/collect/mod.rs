//! Cuts each file into definitions and scopes.
//!
//! [`file_items`] changes with every edit to its file. The small queries after it hand out one piece each, and
//! compare pieces without regard to their position, which keeps an edit from spreading.

mod cfg;
mod collector;
mod demand;
mod hygiene;
mod imports;
mod inputs;
mod lint_levels;
mod meta;
mod modules;
mod mounts;
mod nested;
mod packages;
mod patch;
mod placement;
mod properties;
mod scope;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use cfg::{condition_holds, malformed_condition};
pub(crate) use hygiene::{Author, Hygiene};
pub(crate) use inputs::bytes_at;
pub use inputs::{
    FileData, FileIdentity, add_missing_files, add_whole_library, change_file, file_id, graph, set_graph,
    source_files, source_paths,
};
pub use meta::local_expansions;
pub(crate) use meta::{duplicate_blocks, registered_kind};
pub(crate) use modules::module_file;
pub use packages::*;
pub use patch::Revision;
pub use properties::Placement;
use rok_diagnostics::{Diagnostic, FileId, SourceMap, Span};
use rok_syntax::{Extensions, MetaBlock, ast};
use rustc_hash::FxHashMap;
pub(crate) use scope::*;

use crate::attributes::Mark;
use crate::lint::Level;
use crate::{Attributes, Db, DefId, Name, Role, Site, Visibility};

/// A module's file, and the folder with the files of its submodules.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    pub file: PathBuf,
    pub folder: PathBuf,
}

#[derive(Clone, Default)]
pub(crate) struct FileItems {
    pub file: FileId,
    /// Where there is a `map`, this is the expanded text, and the spans here point into that.
    pub text: Arc<str>,
    pub map: Option<Arc<SourceMap>>,
    meta_blocks: Vec<MetaBlock>,
    has_macro_calls: bool,
    /// By a `#![cfg(..)]` at its top.
    is_disabled: bool,
    /// In source order. The file's own module is not among them.
    defs: Vec<DefId>,
    sources: FxHashMap<DefId, (Arc<Source>, Span)>,
    scopes: FxHashMap<DefId, Arc<[Scope]>>,
    locations: FxHashMap<DefId, Location>,
    pub imports: Vec<WrittenImport>,
    pub marks: Vec<(Mark, DefId)>,
    pub libraries: Vec<(Name, bool)>,
    /// The attributes and doc comments at the top of the file.
    pub attributes: Vec<ast::Attribute>,
    /// The lint levels set at the top of the file.
    pub lints: Vec<(Name, Level)>,
    pub diagnostics: Vec<Diagnostic>,
    /// The offset of each syntax error, in order.
    pub syntax_errors: Vec<u32>,
    /// Those that are not confined to the body of a function, and so may have cost the file an item.
    pub unconfined_errors: Vec<u32>,
    surroundings: Arc<patch::Surroundings>,
}

impl FileItems {
    /// The id of its `text`.
    pub fn text_file(&self) -> FileId {
        if self.map.is_some() { meta::expanded_id(self.file) } else { self.file }
    }

    /// The span in the file as it is written, unless a template made it.
    pub fn written_span(&self, span: Span) -> Span {
        let map = self.map.as_ref().filter(|_| span.file == self.text_file());
        map.and_then(|map| map.written(span)).unwrap_or(span)
    }

    /// Every name in the paths of its imports.
    pub fn imported_names(&self) -> impl Iterator<Item = Name> {
        let imports = self.scopes.values().flat_map(|scopes| scopes.iter()).flat_map(|scope| &scope.imports);
        imports.flat_map(|import| import.path.iter().copied())
    }
}

/// The parts of an import that only diagnostics need.
#[derive(Clone)]
pub(crate) struct WrittenImport {
    pub id: ImportId,
    pub segments: Vec<Span>,
    /// The span of the last part of the `use` tree: a name, a rename or a glob.
    pub span: Span,
    pub lints: Vec<(Name, Level)>,
}

/// A piece of a syntax tree. Two are equal if they were parsed from the same text, wherever that stood.
#[derive(Clone)]
pub(crate) struct Syntax<Node> {
    pub node: Node,
    /// The offset that sites are counted from.
    base: u32,
    file_text: Arc<str>,
    range: Range<u32>,
}

impl<Node> Syntax<Node> {
    pub fn site(&self, def: DefId, span: Span) -> Site {
        Site { def, start: span.start.saturating_sub(self.base), end: span.end.saturating_sub(self.base) }
    }

    /// Another node of the same definition.
    pub fn part<Part>(&self, node: Part, span: Span) -> Syntax<Part> {
        Syntax { node, base: self.base, file_text: self.file_text.clone(), range: span.start..span.end }
    }

    pub fn file_text(&self) -> &str {
        &self.file_text
    }

    fn identity(&self) -> (Option<&str>, u32) {
        let text = self.file_text.get(self.range.start as usize..self.range.end as usize);
        (text, self.range.start.saturating_sub(self.base))
    }
}

impl<Node> PartialEq for Syntax<Node> {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

/// The lint levels set on the statements of a body, each with a range like a site's.
type StatementLints = Vec<(Range<u32>, Vec<(Name, Level)>)>;

/// One definition, after `cfg`. The items that it contained are definitions of their own.
#[derive(PartialEq)]
pub(crate) struct Source {
    pub syntax: Syntax<ast::Item>,
    /// The scope among its parent's that it is declared in, if that is a block.
    pub block: Option<u32>,
    pub visibility: Visibility,
    pub attributes: Arc<Attributes>,
    pub members: Vec<(Name, DefId)>,
    pub statement_lints: StatementLints,
    pub has_syntax_errors: bool,
    /// Whether its body has a `return` with a value.
    pub returns_value: bool,
    pub hygiene: Hygiene,
    /// What its text was parsed with. With others, the same text may mean something else.
    extensions: Option<Arc<Extensions>>,
}

impl Source {
    fn absent() -> Source {
        let span = Span::default();
        let visibility = ast::Visibility { reach: ast::Reach::Public, span };
        let node = ast::Item { attributes: vec![], visibility, kind: ast::ItemKind::Error, span };
        Source {
            syntax: Syntax { node, base: 0, file_text: Arc::default(), range: 0..0 },
            block: None,
            visibility: Visibility::Public,
            attributes: Arc::default(),
            members: vec![],
            statement_lints: vec![],
            has_syntax_errors: false,
            returns_value: false,
            hygiene: Hygiene::default(),
            extensions: None,
        }
    }

    pub fn name_span(&self) -> Span {
        collector::name_span(&self.syntax.node)
    }
}

#[salsa::tracked(no_eq)]
pub(crate) fn file_items(db: &dyn Db, module: DefId) -> Arc<FileItems> {
    meta::expanded_items(db, module).map_or_else(|| written_items(db, module).clone(), Arc::new)
}

/// The file before expansion. Modules and meta blocks are found in this, as expansion needs all of both.
#[salsa::tracked(no_eq)]
fn written_items(db: &dyn Db, module: DefId) -> Arc<FileItems> {
    Arc::new(patch::patched(db, module).unwrap_or_else(|| modules::collect_file(db, module)))
}

/// The module's own file, those that it includes, and the paths where a file would conflict with one of its inline modules.
pub(crate) fn paths_read_by(db: &dyn Db, module: DefId) -> impl Iterator<Item = &Path> {
    let own = location(db, module).iter().map(|location| location.file.as_path());
    let own = own.chain(included_files(db, module).iter().map(PathBuf::as_path));
    own.chain(file_items(db, module).surroundings.conflicting_files.iter().map(|(path, _)| path.as_path()))
}

#[salsa::tracked(returns(deref))]
fn included_files(db: &dyn Db, module: DefId) -> Vec<PathBuf> {
    let written = rok_syntax::included_paths(&file_items(db, module).text);
    written.iter().map(|path| beside_source(db, module, path)).collect()
}

/// A path that is written relative to the file with the contents of `def`.
pub(crate) fn beside_source(db: &dyn Db, def: DefId, path: &str) -> PathBuf {
    let folder = location(db, file_module(db, def)).as_ref().and_then(|location| location.file.parent());
    folder.unwrap_or(Path::new("")).join(path)
}

/// The module whose file has the contents of `def`.
fn file_module(db: &dyn Db, def: DefId) -> DefId {
    def.ancestors(db).find(|def| def.role(db) == Role::FileModule).unwrap_or(def)
}

fn declaring_file(db: &dyn Db, def: DefId) -> &FileItems {
    file_items(db, file_module(db, def.parent(db).unwrap_or(def)))
}

#[salsa::tracked(returns(deref))]
pub(crate) fn file_defs(db: &dyn Db, module: DefId) -> Vec<DefId> {
    file_items(db, module).defs.clone()
}

/// The syntax of a definition. It is empty for a package's root and for an anonymous constant.
#[salsa::tracked(returns(deref))]
pub(crate) fn source(db: &dyn Db, def: DefId) -> Arc<Source> {
    declaring_file(db, def).sources.get(&def).map_or_else(|| Arc::new(Source::absent()), |it| it.0.clone())
}

pub(crate) fn extent(db: &dyn Db, def: DefId) -> Span {
    let items = declaring_file(db, def);
    items.sources.get(&def).map_or(Span { file: items.file, start: 0, end: 0 }, |it| it.1)
}

/// The one scope of a module or an enum, or the blocks of a body that have items, in source order.
#[salsa::tracked(returns(deref))]
pub(crate) fn scopes(db: &dyn Db, owner: DefId) -> Arc<[Scope]> {
    file_items(db, file_module(db, owner)).scopes.get(&owner).cloned().unwrap_or_default()
}

/// The modules with files that a module's file declares.
#[salsa::tracked(returns(deref))]
fn submodules(db: &dyn Db, module: DefId) -> Vec<DefId> {
    written_items(db, module).defs.iter().copied().filter(|def| def.role(db) == Role::FileModule).collect()
}

/// Where the name of a module with a file is written.
fn declaration(db: &dyn Db, module: DefId) -> Span {
    let items = written_items(db, file_module(db, module.parent(db).unwrap_or(module)));
    let Some((source, extent)) = items.sources.get(&module) else { return Span::default() };
    let Site { start, end, .. } = source.syntax.site(module, source.name_span());
    Span { start: extent.start + start, end: extent.start + end, ..*extent }
}

#[salsa::tracked]
fn location(db: &dyn Db, module: DefId) -> Option<Location> {
    match module.parent(db) {
        None => root_location(db, module),
        Some(parent) => written_items(db, file_module(db, parent)).locations.get(&module).cloned(),
    }
}

pub(crate) fn takes_self(item: &ast::ItemKind) -> bool {
    matches!(item, ast::ItemKind::Function(it) if it.parameters.first().is_some_and(|it| it.name.text == "self"))
}
