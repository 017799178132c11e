//! Reads a module's file, finds the files of its modules, and gathers a script's statements into `main`.

use std::io::ErrorKind;
use std::path::Path;

use rok_diagnostics::{Code, Diagnostic, Severity, Span};
use rok_syntax::ast::{self, ItemKind};

use super::collector::{Collector, Container, Place};
use super::inputs::{Contents, File, file_at, is_file};
use super::patch::Surroundings;
use super::{FileItems, Location, declaration, location};
use crate::attributes::Subject;
use crate::{Attributes, Db, DefId, DefKind, Origin, Role, codes, graph};

/// The most modules with files that may be within one another.
const MAX_DEPTH: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum NoFile {
    /// The declaration has an error, or the file is yet to be read.
    Unknown,
    IncludesItself,
    TooDeep,
}

#[salsa::tracked(returns(copy))]
pub(crate) fn module_file(db: &dyn Db, module: DefId) -> Result<File, NoFile> {
    let file = location(db, module).as_ref().and_then(|it| file_at(db, &it.file)).ok_or(NoFile::Unknown)?;
    let is_same =
        |other: File| other == file || file.identity(db).is_some_and(|it| other.identity(db) == Some(it));
    let outward = module.ancestors(db).skip(1).filter(|def| def.role(db) == Role::FileModule);
    for (depth, outer) in outward.enumerate() {
        if depth == MAX_DEPTH {
            return Err(NoFile::TooDeep);
        }
        if module_file(db, outer).is_ok_and(is_same) {
            return Err(NoFile::IncludesItself);
        }
    }
    Ok(file)
}

pub(super) fn collect_file(db: &dyn Db, module: DefId) -> FileItems {
    let mut collector = Collector::new(db, module);
    if collector.read(module).is_some() {
        return collect_parsed(collector, module, &[]);
    }
    collector.scope(Place { parent: module, block: None, container: Container::Module }).is_incomplete = true;
    collector.items.surroundings = Surroundings::of(db, module, std::iter::empty()).into();
    collector.finish()
}

/// Parses and collects the collector's text. The `failures` are the offsets of what could not be expanded.
pub(super) fn collect_parsed(mut collector: Collector, module: DefId, failures: &[u32]) -> FileItems {
    let (db, file, text) = (collector.db, collector.items.text_file(), &collector.items.text);
    let parsed = match &collector.extensions {
        Some(extensions) => rok_syntax::parse_with(file, text, extensions),
        None if collector.origin.ships_with_compiler() => rok_syntax::parse_outline(file, text),
        None => rok_syntax::parse(file, text),
    };
    collector.folder = location(db, module).as_ref().map(|it| it.folder.clone()).unwrap_or_default();
    collector.items.has_macro_calls = parsed.has_macro_calls;
    collector.note_syntax_errors(parsed.diagnostics, failures);
    collector.file(parsed.file, Place { parent: module, block: None, container: Container::Module });
    collector.items.surroundings = Surroundings::of(db, module, collector.conflicting_files.drain(..)).into();
    collector.finish()
}

impl Collector<'_> {
    /// Takes the text of the module's file, or reports why there is none.
    fn read(&mut self, module: DefId) -> Option<()> {
        let db = self.db;
        let location = location(db, module).as_ref()?;
        let file = module_file(db, module).inspect_err(|reason| self.explain(module, *reason)).ok()?;
        self.items.file = file.id(db);
        let error = match file.contents(db) {
            Contents::Text(text) => {
                self.items.text = text.clone();
                return Some(());
            }
            Contents::Undecodable(_, error) => (**error).clone(),
            Contents::Unreadable(reason) => unreadable(db, module, &location.file, *reason),
        };
        self.items.diagnostics.push(error);
        None
    }

    fn explain(&mut self, module: DefId, reason: NoFile) {
        let (code, message) = match reason {
            NoFile::Unknown => return,
            NoFile::IncludesItself => {
                (codes::MODULE_FILE, format!("the module `{}` includes itself", module.name(self.db)))
            }
            NoFile::TooDeep => {
                (Code::LIMIT, format!("modules with files cannot nest more than {MAX_DEPTH} deep"))
            }
        };
        self.error(code, declaration(self.db, module), message, None);
    }

    fn file(&mut self, mut file: ast::SourceFile, place: Place) {
        if !self.configure(&mut file.attributes) {
            (file.items, file.statements, self.items.is_disabled) = (vec![], vec![], true);
        }
        self.items.lints = self.read_attributes(&file.attributes, Subject::Other).lints;
        self.items.attributes = std::mem::take(&mut file.attributes);
        self.add_mounted(place.parent, &mut file.items);
        self.items_in(file.items, place);
        let is_root = place.parent.parent(self.db).is_none();
        if is_root && self.origin == Origin::Local && !graph(self.db).is_library {
            self.entry_point(file.statements, file.span, place);
        } else if let Some(first) = file.statements.first() {
            let help = "put it in a function; a value for the whole module is a `const` or a `static`";
            let message = "only the main file of a program can have statements outside functions";
            self.error(codes::TOP_LEVEL_STATEMENT, first.span, message, Some(help));
        }
    }

    fn entry_point(&mut self, statements: Vec<ast::Stmt>, file: Span, place: Place) {
        let is_main = |def: &&DefId| {
            let db = self.db;
            def.kind(db) == DefKind::Function
                && def.name(db).as_str() == "main"
                && def.parent(db) == Some(place.parent)
        };
        match (self.items.defs.iter().find(is_main), statements.first()) {
            (None, _) => {
                _ = self
                    .item(implicit_main(statements, file), Place { container: Container::Script, ..place })
            }
            (Some(main), Some(first)) if !self.has_syntax_errors(file) => {
                let message = "a file with `fn main` cannot have statements outside functions";
                let error = Diagnostic::error(codes::TOP_LEVEL_STATEMENT, first.span, message)
                    .also(self.items.sources[main].0.name_span(), "the program starts here")
                    .help("move it into `main`; a value for the whole file is a `const` or a `static`");
                self.items.diagnostics.push(error);
            }
            (Some(_), _) => {}
        }
    }

    pub(super) fn inline_module(&mut self, def: DefId, mut items: Vec<ast::Item>, span: Span) {
        let place = Place { parent: def, block: None, container: Container::Module };
        let inner_folder = self.folder.join(def.name(self.db).as_str());
        let file = inner_folder.with_extension("rok");
        if !self.origin.ships_with_compiler() && self.is_conflicting_file(&file) {
            let message = format!("the module `{}` has both an inline body and a file", def.name(self.db));
            let help = format!("remove the body or `{}`", file.display());
            self.error(codes::MODULE_FILE, span, message, Some(&help));
        }
        let outer_folder = std::mem::replace(&mut self.folder, inner_folder);
        self.add_mounted(def, &mut items);
        self.items_in(items, place);
        self.folder = outer_folder;
    }

    /// Whether a file conflicts with an inline module of its name. A lone script is exempt,
    /// as it shares its folder with unrelated files.
    fn is_conflicting_file(&mut self, file: &Path) -> bool {
        let root = &graph(self.db).packages[0].root;
        let is_package =
            self.origin != Origin::Local || root.ends_with("main.rok") || root.ends_with("lib.rok");
        if !is_package || file == root {
            return false;
        }
        self.conflicting_files.push(file.into());
        is_file(self.db, file)
    }

    pub(super) fn file_module(&mut self, def: DefId, attributes: &Attributes, span: Span) {
        let name = def.name(self.db).as_str();
        let file = match attributes.path {
            Some(path) => self.folder.join(path.as_str()),
            None => self.mounted_file(def).unwrap_or_else(|| self.folder.join(format!("{name}.rok"))),
        };
        // The top-level modules of `rok::`, such as `core` and `std`, are laid out as packages are.
        let is_tier = self.origin == Origin::Stdlib && file.ends_with("lib.rok");
        let folder = file.with_extension("");
        let folder = if is_tier { self.folder.join(name) } else { folder };
        if attributes.path.is_some() && file.ends_with("mod.rok") {
            let help = "the module `m` is the file `m.rok`, and its modules are in the folder `m/`";
            self.error(codes::MODULE_FILE, span, "a module's file cannot be named `mod.rok`", Some(help));
        } else {
            self.items.locations.insert(def, Location { file, folder });
        }
    }
}

fn implicit_main(statements: Vec<ast::Stmt>, file: Span) -> ast::Item {
    let spans = statements.iter().flat_map(|it| it.attributes.iter().map(|it| it.span).chain([it.span]));
    let span = spans.reduce(Span::to).unwrap_or(Span { end: 0, start: 0, ..file });
    let start = Span { end: span.start, ..span };
    let function = ast::Function {
        is_const: false,
        is_unsafe: false,
        coroutine: None,
        abi: None,
        name: ast::Name { text: "main".into(), span: start },
        generics: ast::Generics::default(),
        parameters: vec![],
        ellipsis: None,
        throws: Some(ast::Throws { kind: ast::ThrowsKind::Any, span: start }),
        result: None,
        body: Some(ast::Block { statements, tail: None, span }),
    };
    let visibility = ast::Visibility { reach: ast::Reach::Private, span: start };
    ast::Item { attributes: vec![], visibility, kind: ItemKind::Function(function), span }
}

fn unreadable(db: &dyn Db, module: DefId, file: &Path, reason: ErrorKind) -> Diagnostic {
    let (name, file) = (module.name(db), file.display());
    let error = |message| Diagnostic::new(Severity::Error, codes::MODULE_FILE, message);
    match (module.parent(db), reason) {
        (None, ErrorKind::NotFound) => error(format!("cannot read `{file}`: no such file")),
        (None, _) => error(format!("cannot read `{file}`: {reason}")),
        (Some(_), ErrorKind::NotFound) => error(format!("the module `{name}` has no file"))
            .at(declaration(db, module))
            .help(format!("create `{file}`, or write the module inline: `mod {name} {{ .. }}`")),
        (Some(_), _) => error(format!("cannot read `{file}`: {reason}")).at(declaration(db, module)),
    }
}
