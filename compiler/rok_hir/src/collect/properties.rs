//! What a definition's source says of it: its visibility, its attributes and where it is in its file.

use rok_diagnostics::Span;
use rok_syntax::ast;

use super::{extent, source};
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
        extent(db, self.item(db))
    }

    /// Its doc comments.
    pub fn docs(self, db: &dyn Db) -> String {
        crate::attributes::docs(&source(db, self).syntax.node.attributes)
    }
}

impl Site {
    /// A query that calls this runs again after any edit to the file.
    pub fn span(self, db: &dyn Db) -> Span {
        let Span { file, start, .. } = self.def.span(db);
        Span { file, start: start + self.start, end: start + self.end }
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
