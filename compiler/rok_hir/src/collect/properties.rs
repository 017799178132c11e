//! What a definition's source says of it: its visibility, its attributes and where it is in its file.

use rok_diagnostics::{FileId, Span};
use rok_syntax::ast;

use super::{FileItems, declaring_file, extent, source};
use crate::{Attributes, Db, DefId, DefKind, Site, Visibility};

impl DefId {
    /// The members of traits and of their impls are public.
    pub fn visibility(self, db: &dyn Db) -> Visibility {
        *visibility(db, self)
    }

    pub fn attributes(self, db: &dyn Db) -> &Attributes {
        attributes(db, self)
    }

    /// Whether it is a function whose result is written as `Shape` or `Extent`. Only the syntax is read, because
    /// the signatures that call it ask, and its own may be one of them.
    pub(crate) fn gives_shape(self, db: &dyn Db) -> bool {
        self.kind(db) == DefKind::Function && *gives_shape(db, self)
    }

    /// Where its name is written, or the start of what has no name.
    pub fn name_site(self, db: &dyn Db) -> Site {
        let item = self.item(db);
        let source = source(db, item);
        source.syntax.site(item, source.name_span())
    }

    /// All of its source, members and attributes included.
    pub fn span(self, db: &dyn Db) -> Span {
        let placement = self.placement(db);
        placement.items.written_span(placement.extent)
    }

    /// A query that calls this runs again after any edit to the file.
    pub fn placement(self, db: &dyn Db) -> Placement<'_> {
        let item = self.item(db);
        Placement { extent: extent(db, item), items: declaring_file(db, item) }
    }

    /// Its doc comments.
    pub fn docs(self, db: &dyn Db) -> String {
        crate::attributes::docs(&source(db, self).syntax.node.attributes)
    }
}

impl Site {
    /// A query that calls this runs again after any edit to the file.
    pub fn span(self, db: &dyn Db) -> Span {
        self.def.placement(db).span(self)
    }
}

/// Where a definition is in the text that was parsed: that of its file, after expansion.
#[derive(Clone, Copy)]
pub struct Placement<'db> {
    pub extent: Span,
    items: &'db FileItems,
}

impl Placement<'_> {
    /// The place in the file of one of its sites. What a template made stays a place in the expanded text.
    pub fn span(self, site: Site) -> Span {
        self.items.written_span(self.parsed_span(site))
    }

    /// The file as it is written.
    pub fn file(self) -> FileId {
        self.items.file
    }

    pub fn parsed_span(self, site: Site) -> Span {
        Span { start: self.extent.start + site.start, end: self.extent.start + site.end, ..self.extent }
    }
}

#[salsa::tracked]
fn visibility(db: &dyn Db, def: DefId) -> Visibility {
    source(db, def).visibility
}

#[salsa::tracked]
fn gives_shape(db: &dyn Db, def: DefId) -> bool {
    let ast::ItemKind::Function(function) = &source(db, def).syntax.node.kind else { return false };
    let Some(ast::Type { kind: ast::TypeKind::Path(path), .. }) = &function.result else { return false };
    path.segments.last().is_some_and(|last| matches!(last.name.text.as_str(), "Shape" | "Extent"))
}

#[salsa::tracked(returns(deref))]
fn attributes(db: &dyn Db, def: DefId) -> std::sync::Arc<Attributes> {
    source(db, def).attributes.clone()
}
