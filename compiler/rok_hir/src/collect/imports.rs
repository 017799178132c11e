//! Flattens `use` trees into imports.

use rok_syntax::ast::{self, UseKind};

use super::collector::{Collector, Place};
use super::{Import, ImportId, ImportKind, ScopeId, WrittenImport};
use crate::lint::Level;
use crate::{Name, Visibility, codes};

/// What the leaves of one `use` share.
pub(super) struct Use<'a> {
    pub visibility: Visibility,
    pub lints: &'a [(Name, Level)],
    pub prefix: Vec<&'a ast::Name>,
}

impl Collector<'_> {
    pub(super) fn use_tree<'a>(&mut self, tree: &'a ast::UseTree, shared: &mut Use<'a>, place: Place) {
        let prefix_length = shared.prefix.len();
        shared.prefix.extend(&tree.path);
        match (&tree.kind, shared.prefix.last()) {
            (UseKind::Group(trees), _) => trees.iter().for_each(|tree| self.use_tree(tree, shared, place)),
            (_, None) => self.error(codes::INVALID_IMPORT, tree.span, "this `use` names no module", None),
            (UseKind::Single { .. }, Some(last)) if last.text == "self" => {
                let help = "import the module in a `use` of its own";
                self.error(codes::INVALID_IMPORT, last.span, "`self` cannot be imported", Some(help));
            }
            (UseKind::Single { alias }, Some(last)) => {
                let name = Name::new(&alias.as_ref().unwrap_or(last).text);
                self.import(ImportKind::Named(name), tree, shared, place);
            }
            (UseKind::Glob, _) => self.import(ImportKind::Glob, tree, shared, place),
            (UseKind::DeepGlob, _) => self.import(ImportKind::DeepGlob, tree, shared, place),
        }
        shared.prefix.truncate(prefix_length);
    }

    fn import(&mut self, kind: ImportKind, leaf: &ast::UseTree, shared: &Use<'_>, place: Place) {
        let scope = self.scope(place);
        let index = scope.imports.len() as u32;
        let path = shared.prefix.iter().map(|segment| Name::new(&segment.text)).collect();
        scope.imports.push(Import { path, kind, visibility: shared.visibility });
        match kind {
            ImportKind::Named(name) => scope.named_imports.entry(name).or_default().push(index),
            ImportKind::Glob | ImportKind::DeepGlob => scope.globs.push(index),
        }
        self.items.imports.push(WrittenImport {
            id: ImportId { scope: ScopeId { owner: place.parent, index: place.block.unwrap_or(0) }, index },
            segments: shared.prefix.iter().map(|segment| segment.span).collect(),
            span: leaf.span,
            lints: shared.lints.to_vec(),
        });
    }
}
