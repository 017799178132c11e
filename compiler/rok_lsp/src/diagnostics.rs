//! What `rokc check` would report, by file and in the protocol's form.

use std::collections::{BTreeMap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString};
use rok_diagnostics::{Diagnostic, FileId, Label, SourceFiles};

use crate::Setup;
use crate::text::Lines;
use crate::workspace::{OpenPackage, Workspace};

pub type ByFile = BTreeMap<PathBuf, Vec<Shown>>;

pub struct Shown {
    pub converted: lsp_types::Diagnostic,
    /// Absent where it is shown at another place than its own, to which its fixes would not apply.
    pub original: Option<Diagnostic>,
}

/// Those of every package that an open document is in. Each such document has an entry.
pub fn collect(workspace: &mut Workspace) -> ByFile {
    let mut by_file: ByFile = workspace.documents.lock().keys().map(|path| (path.clone(), vec![])).collect();
    let mut checked = std::collections::HashSet::new();
    for root in workspace.open_roots() {
        workspace.package(&root);
        let Workspace { packages, setup, .. } = workspace;
        let Some(package) = packages.get_mut(&root) else { continue };
        let found = catch_unwind(AssertUnwindSafe(|| check(package, setup)));
        let found =
            found.unwrap_or_else(|_| vec![Diagnostic::bug("the compiler failed; `rokc check` says more")]);
        let sources = rok_hir::source_files(&package.db);
        let mut converter = Converter { workspace, sources: &sources, lines: HashMap::new() };
        for diagnostic in found.iter().map(|diagnostic| sources.locate(diagnostic)) {
            let (path, converted) = converter.convert(&diagnostic, &root);
            // A library is checked alone, and again as a part of its program.
            if checked.insert((path.clone(), converted.range, converted.message.clone())) {
                let is_in_place = diagnostic.primary.as_ref().and_then(|it| converter.locate(it)).is_some();
                by_file
                    .entry(path)
                    .or_default()
                    .push(Shown { converted, original: is_in_place.then_some(diagnostic) });
            }
        }
        if let Some(error) = &workspace.packages[&root].manifest_error {
            let mut converter = Converter { workspace, sources: &error.sources, lines: HashMap::new() };
            let (path, converted) = converter.convert(&error.diagnostic, &root);
            if checked.insert((path.clone(), converted.range, converted.message.clone())) {
                by_file.entry(path).or_default().push(Shown { converted, original: None });
            }
        }
    }
    by_file
}

fn check(OpenPackage { db, rechecker, .. }: &mut OpenPackage, setup: &Setup) -> Vec<Diagnostic> {
    let mut all = rok_types::package_diagnostics(db);
    if !all.iter().any(Diagnostic::is_error) {
        all.extend(rechecker.check(db, &setup.options.target, &*setup.verify));
    }
    all
}

struct Converter<'a> {
    workspace: &'a Workspace,
    sources: &'a SourceFiles,
    lines: HashMap<FileId, Lines<'a>>,
}

impl Converter<'_> {
    /// An error within the library is shown at the user's call, and one with no place at the top of the root.
    fn convert(&mut self, diagnostic: &Diagnostic, root: &Path) -> (PathBuf, lsp_types::Diagnostic) {
        let labels = diagnostic.primary.iter().chain(&diagnostic.secondary);
        let mut places = labels.filter_map(|label| self.locate(label)).collect::<Vec<_>>().into_iter();
        let first = places.next();
        let label = diagnostic.primary.iter().map(|label| label.message.clone()).filter(|it| !it.is_empty());
        let notes = diagnostic.notes.iter().map(|note| format!("note: {note}"));
        let help = diagnostic.help.iter().map(|help| format!("help: {help}"));
        let message: Vec<String> =
            [diagnostic.message.clone()].into_iter().chain(label).chain(notes).chain(help).collect();
        let converted = lsp_types::Diagnostic {
            range: first.as_ref().map(|(_, place)| place.location.range).unwrap_or_default(),
            severity: Some(if diagnostic.is_error() {
                DiagnosticSeverity::ERROR
            } else {
                DiagnosticSeverity::WARNING
            }),
            code: Some(NumberOrString::String(rok_diagnostics::code_text(diagnostic))),
            source: Some("rokc".to_owned()),
            message: message.join("\n"),
            related_information: Some(places.map(|(_, place)| place).collect()),
            ..lsp_types::Diagnostic::default()
        };
        (first.map_or_else(|| root.to_owned(), |(path, _)| path), converted)
    }

    fn locate(&mut self, label: &Label) -> Option<(PathBuf, DiagnosticRelatedInformation)> {
        let source = self.sources.get(label.place.file)?;
        let path = PathBuf::from(source.path());
        let uri = self.workspace.uri_of(&path)?;
        let range = self
            .lines
            .entry(label.place.file)
            .or_insert_with(|| Lines::new(source.text()))
            .range(label.place.range());
        Some((
            path,
            DiagnosticRelatedInformation {
                location: Location::new(uri, range),
                message: label.message.clone(),
            },
        ))
    }
}
