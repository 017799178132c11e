//! The text of doc comments.

use rok_diagnostics::Span;
use rok_hir::{Db, DefId, exports};
use rok_syntax::ast::{Attribute, AttributeInput, Expr, ExprKind, Literal};

/// The text of each doc comment among the attributes, and where it is written.
pub fn pieces(attributes: &[Attribute]) -> impl Iterator<Item = (&str, Span)> {
    attributes.iter().filter(|attribute| attribute.name.text == "doc").filter_map(
        |attribute| match &attribute.input {
            AttributeInput::Value(Expr { kind: ExprKind::Literal(Literal::Str(text)), .. }) => {
                Some((text.as_str(), attribute.span))
            }
            _ => None,
        },
    )
}

pub fn text(attributes: &[Attribute]) -> String {
    pieces(attributes).flat_map(|(text, _)| [text, "\n"]).collect()
}

/// A module has those before its declaration, and those at the top of its file.
pub fn of_def(db: &dyn Db, def: DefId) -> String {
    let inner = exports::own_file(db, def).map(|(_, attributes)| text(attributes)).unwrap_or_default();
    text(&exports::syntax(db, def).0.attributes) + "\n" + &inner
}
