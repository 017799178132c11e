//! Gives the package a module for each mounted folder, as though its root had declared them.

use std::path::PathBuf;

use rok_diagnostics::Span;
use rok_syntax::ast::{self, ItemKind};

use super::collector::Collector;
use crate::{DefId, Mount, graph, local_root};

impl<'db> Collector<'db> {
    /// Declares a module for the folder in the root, unless one is written, and in it a module for each file.
    pub(super) fn add_mounted(&self, parent: DefId, items: &mut Vec<ast::Item>) {
        let span = Span { file: self.items.file, start: 0, end: 0 };
        let module = |name: &str, items| ast::Item {
            attributes: vec![],
            visibility: ast::Visibility { reach: ast::Reach::Package, span },
            kind: ItemKind::Module(ast::Module { name: ast::Name { text: name.into(), span }, items }),
            span,
        };
        let mut add = |name: &str, contents| {
            if !items.iter().any(|item| matches!(&item.kind, ItemKind::Module(it) if it.name.text == name)) {
                items.push(module(name, contents));
            }
        };
        if parent == local_root(self.db) {
            graph(self.db).mounts.iter().for_each(|mount| add(&mount.name, Some(vec![])));
        }
        self.mount_at(parent)
            .into_iter()
            .flat_map(|mount| &mount.files)
            .for_each(|(name, _)| add(name, None));
    }

    pub(super) fn mounted_file(&self, module: DefId) -> Option<PathBuf> {
        let name = module.name(self.db).as_str();
        self.mount_at(module.parent(self.db)?)?.files.get(name).cloned()
    }

    fn mount_at(&self, module: DefId) -> Option<&'db Mount> {
        let db = self.db;
        let mount = graph(db).mounts.iter().find(|mount| mount.name == module.name(db).as_str());
        mount.filter(|_| module.parent(db) == Some(local_root(db)))
    }
}
