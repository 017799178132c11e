//! Every place in a package that names a symbol. The lexer finds the words that could, and each is then resolved.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::Location;
use rok_diagnostics::{FileId, SourceFiles};
use rok_hir::{self as hir, DefKind, PathRoot, browse};
use rok_project::Database;
use rok_syntax::stages::{self, Kind};

use crate::cursor::Cursor;
use crate::mentions::mentions;
use crate::symbol::{self, Symbol};
use crate::text::Lines;
use crate::workspace::Workspace;

/// Where a symbol is declared, which is the same in each database. A member of an impl counts as its trait's.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Declaration {
    pub path: PathBuf,
    pub range: Range<usize>,
}

impl Declaration {
    pub fn of(db: &Database, sources: &SourceFiles, symbol: Symbol) -> Option<Self> {
        let span = sources.written(trait_member(db, symbol).unwrap_or(symbol).site(db).span(db));
        Some(Declaration { path: sources.get(span.file)?.path().into(), range: span.range() })
    }
}

fn trait_member(db: &Database, symbol: Symbol) -> Option<Symbol> {
    let Symbol::Def(member) = symbol else { return None };
    let parent = member.parent(db).filter(|parent| parent.kind(db) == DefKind::Impl)?;
    let PathRoot::Def(owner) = hir::impl_data(db, parent).of_trait.as_ref()?.root else { return None };
    let members = (owner.kind(db) == DefKind::Trait).then(|| &hir::trait_data(db, owner).members)?;
    let is_same = |it: &&(hir::Name, hir::DefId)| it.0 == member.name(db) && it.1.kind(db) == member.kind(db);
    members.iter().find(is_same).map(|it| Symbol::Def(it.1))
}

pub struct Occurrence {
    pub range: Range<usize>,
    /// Two for `Point { x }`: the variable, then the field. Absent if it is not known what the word means.
    pub meanings: Option<Vec<Declaration>>,
    pub follows_dot: bool,
    /// The other name that `use .. as` gives it here.
    alias: Option<String>,
}

impl Occurrence {
    pub fn means(&self, declaration: &Declaration) -> bool {
        self.meanings.iter().flatten().any(|meaning| meaning == declaration)
    }
}

pub struct Searched {
    pub text: Arc<str>,
    pub occurrences: Vec<Occurrence>,
}

/// The occurrences of `names` in the files of the packages with these roots. A file that has none is left out.
pub fn search(workspace: &Workspace, roots: &[PathBuf], names: &[String]) -> BTreeMap<PathBuf, Searched> {
    let mut found = BTreeMap::new();
    for db in roots.iter().filter_map(|root| workspace.packages.get(root)).map(|package| &package.db) {
        let sources = hir::source_files(db);
        for (file, source) in sources.iter() {
            let path = Path::new(source.path());
            if workspace.uri_of(path).is_some()
                && !found.contains_key(path)
                && names.iter().any(|name| source.text().contains(name))
                && let Some(module) = browse::module_of_file(db, file).filter(|module| module.is_local(db))
            {
                let start = Cursor::in_module(db, module, source.text().into(), 0);
                let occurrences = in_file(&start, &sources, names);
                found.insert(path.to_owned(), Searched { text: start.text, occurrences });
            }
        }
    }
    found
}

fn in_file(start: &Cursor<'_>, sources: &SourceFiles, names: &[String]) -> Vec<Occurrence> {
    let (db, text) = (start.db, &*start.text);
    let mut tokens = stages::lexed(FileId::default(), text).0;
    tokens.retain(|token| !matches!(token.kind, Kind::LineComment | Kind::BlockComment));
    let (mut known, mut occurrences) = (HashMap::new(), vec![]);
    // For each open bracket, whether its words are code. Most of those in an attribute are not.
    let mut holds_code = vec![true];
    for (index, token) in tokens.iter().enumerate() {
        let (word, is_code) = (token.text(text), holds_code.last() != Some(&false));
        let next = |ahead: usize| tokens.get(index + ahead).map_or("", |token| token.text(text));
        match token.kind {
            Kind::OpenAttribute | Kind::OpenInnerAttribute => holds_code.push(false),
            Kind::OpenHole => holds_code.push(true),
            Kind::OpenParen if index > 0 && tokens[index - 1].text(text) == "derive" => holds_code.push(true),
            kind if kind.closer().is_some() => holds_code.push(is_code),
            kind if kind.is_closer() => _ = holds_code.pop(),
            Kind::FormatText => {}
            _ if is_code && names.iter().any(|name| name == word) => {
                let cursor = start.moved_to(token.start as usize);
                let (def, name) = (cursor.def, cursor.name());
                let mentions = known.entry((def, name)).or_insert_with(|| mentions(db, def, name));
                let declare = |symbols: Vec<Symbol>| {
                    symbols.into_iter().filter_map(|symbol| Declaration::of(db, sources, symbol)).collect()
                };
                let is_aliased =
                    next(1) == "as" && browse::import_path_at(db, start.module, token.start).is_some();
                occurrences.push(Occurrence {
                    range: cursor.word(),
                    meanings: symbol::all_at(&cursor, mentions).map(declare),
                    follows_dot: cursor.follows_dot(),
                    alias: is_aliased.then(|| next(2).to_owned()),
                });
            }
            _ => {}
        }
    }
    occurrences
}

/// A symbol that the user asks about.
pub struct Target {
    pub symbol: Symbol,
    pub declaration: Declaration,
    /// The word at the cursor and the declared name, which differ for an alias.
    pub written: String,
    pub declared: String,
}

impl Target {
    pub fn at(cursor: &Cursor<'_>) -> Option<Self> {
        let (symbol, sources) = (symbol::at(cursor)?, hir::source_files(cursor.db));
        let span = symbol.site(cursor.db).span(cursor.db);
        Some(Target {
            symbol,
            declaration: Declaration::of(cursor.db, &sources, symbol)?,
            written: cursor.text[cursor.word()].to_owned(),
            declared: sources.get(span.file)?.text().get(span.range())?.to_owned(),
        })
    }
}

pub fn references(
    workspace: &Workspace,
    roots: &[PathBuf],
    target: &Target,
    has_declaration: bool,
) -> Vec<Location> {
    let mut names = vec![target.written.clone()];
    names.extend((!target.declared.is_empty()).then(|| target.declared.clone()));
    let found = loop {
        let found = search(workspace, roots, &names);
        let all =
            found.values().flat_map(|file| &file.occurrences).filter(|it| it.means(&target.declaration));
        let aliases: Vec<String> =
            all.filter_map(|it| it.alias.clone()).filter(|it| !names.contains(it)).collect();
        if aliases.is_empty() {
            break found;
        }
        names.extend(aliases);
    };
    let mut locations = vec![];
    for (path, Searched { text, occurrences }) in found {
        let Some(uri) = workspace.uri_of(&path) else { continue };
        let (lines, declared) = (Lines::new(&text), &target.declaration);
        let is_wanted =
            |it: &Occurrence| has_declaration || (&path, &it.range) != (&declared.path, &declared.range);
        let wanted = occurrences.into_iter().filter(|it| it.means(declared) && is_wanted(it));
        locations.extend(wanted.map(|it| Location::new(uri.clone(), lines.range(it.range))));
    }
    locations
}
