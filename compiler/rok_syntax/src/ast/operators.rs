//! Operators.

use rok_diagnostics::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Negate,
    Not,
    /// `~`
    BitNot,
    /// `√`
    SquareRoot,
    /// These two are extension operators, with the place of the token.
    Prefix(Span),
    Postfix(Span),
}

/// `÷ ≡ ≠ ≤ ≥` are the operators that they are synonyms of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// `%`
    Remainder,
    /// `%%`
    Modulo,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
    /// `??`
    Coalesce,
    Cross,
    Dot,
    Compose,
    In,
    NotIn,
    ProperSubset,
    Subset,
    Union,
    Intersection,
    /// One that a program registers. It is parsed at the tightest level.
    Extension,
}

impl UnaryOp {
    pub fn symbol(self) -> &'static str {
        match self {
            UnaryOp::Negate => "-",
            UnaryOp::Not => "!",
            UnaryOp::BitNot => "~",
            UnaryOp::SquareRoot => "√",
            UnaryOp::Prefix(_) => "prefix",
            UnaryOp::Postfix(_) => "postfix",
        }
    }
}

impl BinaryOp {
    pub fn symbol(self) -> &'static str {
        match self {
            BinaryOp::Add => "+",
            BinaryOp::Subtract => "-",
            BinaryOp::Multiply => "*",
            BinaryOp::Divide => "/",
            BinaryOp::Remainder => "%",
            BinaryOp::Modulo => "%%",
            BinaryOp::BitAnd => "&",
            BinaryOp::BitOr => "|",
            BinaryOp::BitXor => "^",
            BinaryOp::ShiftLeft => "<<",
            BinaryOp::ShiftRight => ">>",
            BinaryOp::Equal => "==",
            BinaryOp::NotEqual => "!=",
            BinaryOp::Less => "<",
            BinaryOp::LessOrEqual => "<=",
            BinaryOp::Greater => ">",
            BinaryOp::GreaterOrEqual => ">=",
            BinaryOp::And => "&&",
            BinaryOp::Or => "||",
            BinaryOp::Coalesce => "??",
            BinaryOp::Cross => "×",
            BinaryOp::Dot => "⋅",
            BinaryOp::Compose => "∘",
            BinaryOp::In => "∈",
            BinaryOp::NotIn => "∉",
            BinaryOp::ProperSubset => "⊂",
            BinaryOp::Subset => "⊆",
            BinaryOp::Union => "∪",
            BinaryOp::Intersection => "∩",
            BinaryOp::Extension => "infix",
        }
    }
}
