//! Tokens: those that the lexer finds, and those that retagging makes of them.

use logos::Logos;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub fn text(self, source: &str) -> &str {
        &source[self.start as usize..self.end as usize]
    }
}

/// The patterns of comments and literals match only their start. The lexer scans the rest.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\n\r\x0B\x0C]+")]
#[rustfmt::skip]
pub enum Kind {
    #[regex("[A-Za-z_][A-Za-z0-9_]*", priority = 1)] Identifier,
    #[token("_")] Underscore,
    #[regex("[0-9]")] Number,
    #[regex(r#"b?""#)] String,
    #[regex(r#"r#*""#)] RawString,
    #[regex("c?'")] Character,
    #[regex(r#"f"("")?"#)] FormatStart,
    #[token("//")] LineComment,
    #[token("/*")] BlockComment,

    #[token("as")] As,
    #[token("async")] Async,
    #[token("await")] Await,
    #[regex("true|false")] Boolean,
    #[token("break")] Break,
    #[token("continue")] Continue,
    #[token("else")] Else,
    #[token("enum")] Enum,
    #[token("fn")] Fn,
    #[token("for")] For,
    #[token("if")] If,
    #[token("impl")] Impl,
    #[token("is")] Is,
    #[token("let")] Let,
    #[token("loop")] Loop,
    #[token("match")] Match,
    #[token("mod")] Mod,
    #[token("none")] None,
    #[token("pub")] Pub,
    #[token("ref")] Ref,
    #[token("return")] Return,
    #[regex("self|Self")] SelfName,
    #[token("struct")] Struct,
    #[token("throw")] Throw,
    #[token("trait")] Trait,
    #[token("try")] Try,
    #[token("unsafe")] Unsafe,
    #[token("use")] Use,
    #[token("using")] Using,
    #[token("while")] While,
    #[token("yield")] Yield,

    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token("#[")] OpenAttribute,
    #[token("#![")] OpenInnerAttribute,
    #[token(",")] Comma,
    #[token(";")] Semicolon,
    #[token(":")] Colon,
    #[token("::")] PathSeparator,
    #[token(".")] Dot,
    #[token("..")] DotDot,
    #[token("..=")] DotDotEquals,
    #[token("...")] Ellipsis,
    #[token("?")] Question,
    #[token("?.")] QuestionDot,
    #[token("??")] Coalesce,
    #[token("->")] Arrow,
    #[token("=>")] FatArrow,
    #[token("@")] At,
    #[token("=")] Equals,

    // Operators with a second use have a kind of their own. The rest have one for each precedence level.
    #[token("!")] Bang,
    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("*")] Star,
    #[token("|")] Bar,
    #[regex("~|√")] PrefixOperator,
    #[regex(r"\.?(<<|>>)")] ShiftOperator,
    /// Signs that are none of the language's own. The lexer's own code makes it.
    ExtensionOperator,
    #[token("∘")] ComposeOperator,
    #[regex(r"\.?(/|%%?)|\.\*|×|⋅|÷|∩")] ProductOperator,
    #[regex(r"\.[+-]|∪")] SumOperator,
    #[regex(r"\.?[&^]")] BitAndOperator,
    #[token(".|")] BitOrOperator,
    #[regex(r"\.?([=!]=|[<>]=?)|≡|≠|≤|≥|∈|∉|⊂|⊆")] ComparisonOperator,
    #[regex(r"\.?&&")] AndOperator,
    #[regex(r"\.?\|\|")] OrOperator,
    #[regex(r"([-+*/%&|^]|%%|<<|>>)=")] CompoundAssignment,

    // Made by the lexer's own code.
    Label,
    FormatText,
    OpenHole,
    /// The `:` that starts a format spec.
    SpecColon,
    CloseHole,
    FormatEnd,
    /// Text that has already been reported.
    Error,
    EndOfFile,

    // Contextual keywords.
    Any, Catch, Const, Extern, Finally, In, Mut, Rethrows, Static, Throws, Type, Union, Where,

    // Made by retagging.
    /// The `{` of the statements of a function, a control structure or an item.
    OpenBody,
    /// The `{` of a block expression.
    OpenBlock,
    /// The `{` of a `Dict` or a `Set`.
    OpenCollection,
    OpenArms,
    OpenCaptures,
    /// The `<` or `::<` of generic parameters or arguments.
    OpenGenerics,
    /// The `<` of `<T as Trait>::item`.
    OpenQualifier,
    CloseAngle,
    /// Empty tokens around a generic argument that is an expression.
    OpenConstant,
    CloseConstant,
    ClosureBar,
    /// An empty token before a trailing closure.
    Trailing,
    /// The `|` of a sum type.
    TypeBar,
    /// An extension operator that follows its one operand.
    PostfixOperator,
    /// The `..` of a spread argument.
    Spread,
    /// `'name:`
    LabelDefinition,
    /// `const`, `unsafe`, `async` or `yield` before `fn` or `impl`.
    Modifier,
    /// `async`, `yield` or both, before a block or a closure.
    Coroutine,
    /// `@name { .. }`
    MetaBlock,
    /// `cfg!`, `include_str!` or `include_bytes!`
    BuiltinMacro,
    /// `name!(..)`, which stands until the file is expanded.
    MacroCall,
    LetElse,
    /// The `;` that ends a statement.
    Terminator,
    /// An empty token that ends a statement with no `;`.
    ImplicitEnd,
}

impl Kind {
    pub fn is_keyword(self) -> bool {
        (Kind::As as u8..=Kind::Yield as u8).contains(&(self as u8))
    }

    pub fn is_binary_operator(self) -> bool {
        matches!(self, Kind::Plus | Kind::Minus | Kind::Star | Kind::Bar | Kind::Coalesce)
            || (Kind::ShiftOperator as u8..=Kind::OrOperator as u8).contains(&(self as u8))
    }

    pub fn is_literal(self) -> bool {
        matches!(self, Kind::Number | Kind::String | Kind::Character | Kind::Boolean | Kind::None)
    }

    /// The kind that closes a bracket of this kind, as the lexer tags them.
    pub fn closer(self) -> Option<Kind> {
        match self {
            Kind::OpenParen => Some(Kind::CloseParen),
            Kind::OpenBracket | Kind::OpenAttribute | Kind::OpenInnerAttribute => Some(Kind::CloseBracket),
            Kind::OpenBrace => Some(Kind::CloseBrace),
            Kind::FormatStart => Some(Kind::FormatEnd),
            Kind::OpenHole => Some(Kind::CloseHole),
            _ => None,
        }
    }

    pub fn is_closer(self) -> bool {
        use Kind::{CloseBrace, CloseBracket, CloseHole, CloseParen, EndOfFile, FormatEnd};
        matches!(self, CloseParen | CloseBracket | CloseBrace | FormatEnd | CloseHole | EndOfFile)
    }
}
