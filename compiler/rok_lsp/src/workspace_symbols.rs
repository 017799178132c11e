//! Items by name, in every file of the editor's folders and of the open packages. It needs only their syntax.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use lsp_types::{Location, SymbolInformation, SymbolKind as Kind};
use rok_diagnostics::FileId;
use rok_project::FileSystem;
use rok_syntax::ast::{Item, ItemKind, Name};
use walkdir::{DirEntry, WalkDir};

use crate::text::Lines;
use crate::workspace::Workspace;

/// An editor asks again as the user types, so the best are enough.
const MAX_RESULTS: usize = 500;

#[expect(deprecated, reason = "the protocol's type has an obsolete field that must be given")]
pub fn find(workspace: &Workspace, folders: &[PathBuf], query: &str) -> Vec<SymbolInformation> {
    let (query, mut found) = (query.to_lowercase(), vec![]);
    for path in files(workspace, folders) {
        let (Some(uri), Ok(bytes)) = (workspace.uri_of(&path), workspace.documents.read(&path)) else {
            continue;
        };
        let text = rok_diagnostics::decode(FileId::default(), &bytes).text;
        let (file, lines) = (rok_syntax::parse(FileId::default(), &text).file, Lines::new(&text));
        visit(&file.items, &text, None, &mut |name, kind, container| {
            found.extend(rank(&name.text.to_lowercase(), &query).map(|rank| {
                let location = Location::new(uri.clone(), lines.range(name.span.range()));
                let (name, container_name) = (name.text.to_string(), container.map(String::from));
                (
                    rank,
                    SymbolInformation { name, kind, location, container_name, tags: None, deprecated: None },
                )
            }));
        });
    }
    found.sort_by_key(|(rank, _)| *rank);
    found.into_iter().take(MAX_RESULTS).map(|(_, symbol)| symbol).collect()
}

fn files(workspace: &Workspace, folders: &[PathBuf]) -> BTreeSet<PathBuf> {
    let is_skipped = |entry: &DirEntry| {
        let name = entry.file_name().as_encoded_bytes();
        entry.depth() > 0 && (name == b"target" || name.starts_with(b"."))
    };
    let entries =
        folders.iter().flat_map(|it| WalkDir::new(it).into_iter().filter_entry(|it| !is_skipped(it)));
    let mut files: BTreeSet<PathBuf> =
        entries.flatten().filter(|it| it.file_type().is_file()).map(DirEntry::into_path).collect();
    let packages = workspace.packages.values();
    files.extend(packages.flat_map(|package| rok_hir::source_paths(&package.db)).map(Path::to_owned));
    files.retain(|path| path.extension().is_some_and(|extension| extension == "rok"));
    files.extend(workspace.documents.lock().keys().cloned());
    files
}

/// Lower is better. A name matches if it has the query's letters in order.
fn rank(name: &str, query: &str) -> Option<usize> {
    let mut letters = name.chars();
    let has_letters = query.chars().all(|wanted| letters.any(|letter| letter == wanted));
    [name == query, name.starts_with(query), name.contains(query), has_letters].iter().position(|it| *it)
}

fn visit(
    items: &[Item],
    text: &str,
    container: Option<&str>,
    take: &mut impl FnMut(&Name, Kind, Option<&str>),
) {
    for item in items {
        let (name, kind, members) = match &item.kind {
            ItemKind::Function(it) if it.parameters.first().is_some_and(|it| it.name.text == "self") => {
                (&it.name, Kind::METHOD, &[][..])
            }
            ItemKind::Function(it) => (&it.name, Kind::FUNCTION, &[][..]),
            ItemKind::Struct(it) | ItemKind::Union(it) => (&it.name, Kind::STRUCT, &[][..]),
            ItemKind::Enum(it) => {
                it.variants
                    .iter()
                    .for_each(|variant| take(&variant.name, Kind::ENUM_MEMBER, Some(&it.name.text)));
                (&it.name, Kind::ENUM, &[][..])
            }
            ItemKind::Trait(it) => (&it.name, Kind::INTERFACE, &it.items[..]),
            ItemKind::TypeAlias(it) => (&it.name, Kind::TYPE_PARAMETER, &[][..]),
            ItemKind::Const(it) | ItemKind::Static(it) => (&it.name, Kind::CONSTANT, &[][..]),
            ItemKind::Module(it) => (&it.name, Kind::MODULE, it.items.as_deref().unwrap_or_default()),
            ItemKind::Impl(it) => {
                visit(&it.items, text, text.get(it.self_type.span.range()), take);
                continue;
            }
            ItemKind::ExternBlock { items, .. } => {
                visit(items, text, container, take);
                continue;
            }
            _ => continue,
        };
        take(name, kind, container);
        visit(members, text, Some(&name.text), take);
    }
}
