//! Blocks and statements.

use rok_diagnostics::Span;

use super::{Attribute, Expr, Item, Pattern, Type};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub statements: Vec<Stmt>,
    /// The last expression, block-like or not, if no `;` follows it.
    pub tail: Option<Box<Expr>>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stmt {
    /// Empty for an item, which holds its own. An expression with attributes is never a block's tail.
    pub attributes: Vec<Attribute>,
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StmtKind {
    Let(Box<Let>),
    Item(Box<Item>),
    /// Where `discarded` is false, this is a block-like expression with no `;`, whose type must be `()`.
    Expr {
        expr: Expr,
        discarded: bool,
    },
}

/// `let pattern: ty = value else { .. };`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Let {
    pub pattern: Pattern,
    pub ty: Option<Type>,
    pub value: Expr,
    pub otherwise: Option<Block>,
}
