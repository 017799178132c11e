//! Renames a symbol throughout its package. The edit is tried first, and refused if it changes what any name means.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};

use lsp_types::{TextEdit, WorkspaceEdit};
use rok_diagnostics::Diagnostic;
use rok_hir::{self as hir, DefKind};

use crate::cursor::Cursor;
use crate::references::{Declaration, Occurrence, Searched, Target, search};
use crate::symbol::Symbol;
use crate::text::Lines;
use crate::workspace::Workspace;

/// Why a name cannot be changed, in a sentence for the user.
pub type Refusal = String;

type Edits = Vec<(Range<usize>, String)>;

pub struct Renamable {
    target: Target,
    reach: Reach,
}

/// Where a word that could not be resolved might stand for the symbol.
enum Reach {
    AfterDot,
    /// In this part of the declaring file.
    Within(Range<usize>),
    Nowhere,
}

pub fn renamable(cursor: &Cursor<'_>) -> Result<Renamable, Refusal> {
    let (db, target) = (cursor.db, Target::at(cursor).ok_or("there is nothing to rename here")?);
    let name = &target.written;
    if ["self", "Self", "pkg", "sup", "rok"].contains(&&**name)
        || name.starts_with(|it: char| it.is_ascii_digit())
    {
        return Err(format!("`{name}` is not a name that a program chooses"));
    }
    if hir::source_files(db).is_expanded(target.symbol.site(db).span(db)) {
        return Err(format!("`{name}` is made by a template"));
    }
    let is_alias = *name != target.declared && !target.declared.is_empty();
    let reach = match target.symbol {
        _ if is_alias => Reach::Nowhere,
        Symbol::Variable { site, .. } => Reach::Within(site.def.span(db).range()),
        Symbol::Field { .. } => Reach::AfterDot,
        Symbol::Def(def) if def.kind(db) == DefKind::Function && hir::function_data(db, def).has_self => {
            Reach::AfterDot
        }
        Symbol::Def(def) if def.kind(db) == DefKind::Module && !is_inline(cursor, def) => {
            return Err(format!(
                "the module `{name}` is named by its file, which the editor cannot rename with it"
            ));
        }
        _ => Reach::Nowhere,
    };
    Ok(Renamable { target, reach })
}

fn is_inline(cursor: &Cursor<'_>, module: hir::DefId) -> bool {
    let (span, sources) = (module.span(cursor.db), hir::source_files(cursor.db));
    sources.get(span.file).and_then(|it| it.text().get(span.range())).is_some_and(|it| it.ends_with('}'))
}

pub fn rename(
    workspace: &mut Workspace,
    roots: &[PathBuf],
    Renamable { target, reach }: Renamable,
    new: &str,
) -> Result<WorkspaceEdit, Refusal> {
    if !rok_syntax::is_plain_name(new) {
        return Err(format!("`{new}` cannot be a name"));
    }
    let (old, names) = (&target.written, [target.written.clone(), new.to_owned()]);
    let before = search(workspace, roots, &names);
    if *old == target.declared && !before.contains_key(&target.declaration.path) {
        return Err(format!("`{old}` is declared outside this package"));
    }
    let mut edits = BTreeMap::new();
    for (path, Searched { text, occurrences }) in &before {
        let mut spelt = occurrences.iter().filter(|it| text[it.range.clone()] == **old);
        let own: Edits = spelt.clone().filter_map(|it| edit(it, &target, new)).collect();
        if let Some(doubtful) = spelt.find(|it| may_mean(it, path, &target.declaration, &reach)) {
            let line = Lines::new(text).range(doubtful.range.clone()).start.line + 1;
            return Err(format!("it is not known what `{old}` means at {}:{line}", path.display()));
        }
        edits.extend((!own.is_empty()).then_some((path, own)));
    }
    let errors_before = errors(workspace, roots).len();
    for (path, edits) in &edits {
        let text = edited(&before[*path].text, edits);
        let dbs = workspace.packages.values_mut().map(|package| &mut package.db);
        dbs.filter(|db| hir::file_id(&**db, path).is_some()).for_each(|db| db.overlay(path, text.clone()));
    }
    let (errors_after, after) = (errors(workspace, roots), search(workspace, roots, &names));
    edits.keys().for_each(|path| workspace.refresh(path));
    if errors_after.len() > errors_before {
        let culprit = errors_after.iter().find(|it| it.message.contains(new)).unwrap_or(&errors_after[0]);
        return Err(format!("the new name would give an error: {}", culprit.message));
    }
    if pattern(&before) != pattern(&after) {
        return Err(format!("`{new}` would clash with another `{new}`, and change what the program means"));
    }
    let changes = edits.into_iter().filter_map(|(path, edits)| {
        let lines = Lines::new(&before[path].text);
        let edits = edits.into_iter().map(|(range, text)| TextEdit::new(lines.range(range), text));
        Some((workspace.uri_of(path)?, edits.collect()))
    });
    Ok(WorkspaceEdit::new(changes.collect()))
}

fn edit(occurrence: &Occurrence, target: &Target, new: &str) -> Option<(Range<usize>, String)> {
    let (meanings, old) = (occurrence.meanings.as_ref()?, &target.written);
    let text = match (meanings.iter().position(|it| *it == target.declaration)?, meanings.len()) {
        (_, 1) => new.to_owned(),
        (0, _) => format!("{old}: {new}"),
        _ => format!("{new}: {old}"),
    };
    Some((occurrence.range.clone(), text))
}

/// Types are not known in a function with untyped parameters, nor names in code that does not parse.
fn may_mean(occurrence: &Occurrence, path: &Path, declaration: &Declaration, reach: &Reach) -> bool {
    occurrence.meanings.is_none()
        && match reach {
            Reach::AfterDot => occurrence.follows_dot,
            Reach::Within(range) => {
                !occurrence.follows_dot && path == declaration.path && range.contains(&occurrence.range.start)
            }
            Reach::Nowhere => false,
        }
}

fn edited(text: &str, edits: &Edits) -> String {
    let (mut result, mut end) = (String::new(), 0);
    for (range, replacement) in edits {
        result.extend([&text[end..range.start], replacement]);
        end = range.end;
    }
    result + &text[end..]
}

fn errors(workspace: &Workspace, roots: &[PathBuf]) -> Vec<Diagnostic> {
    let packages = roots.iter().filter_map(|root| workspace.packages.get(root));
    packages.flat_map(|it| rok_types::package_diagnostics(&it.db)).filter(Diagnostic::is_error).collect()
}

/// Which of the occurrences mean the same, with a number for each meaning in the order in which they come.
fn pattern(files: &BTreeMap<PathBuf, Searched>) -> Vec<usize> {
    let occurrences = files.values().flat_map(|file| &file.occurrences);
    let mut numbers = HashMap::new();
    let number = |meaning| {
        let next = numbers.len();
        *numbers.entry(meaning).or_insert(next)
    };
    // In `x: y`, which `Point { x }` may become, the field comes first.
    occurrences.flat_map(|it| it.meanings.iter().flatten().rev()).map(number).collect()
}
