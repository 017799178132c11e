//! The identity of definitions, and places within them.

/// A module, an item, a member of a trait or an impl, or an anonymous constant. It survives edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DefId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DefKind {
    Module,
    /// A struct, an enum or a union.
    Adt,
    Trait,
    Impl,
    /// The implicit `main` of top-level statements is one too.
    Function,
    /// Named, associated or anonymous.
    Const,
    Static,
    /// A type alias, or an associated type of a trait or an impl.
    Alias,
}

/// A range of bytes counted from the start of a definition, so that edits elsewhere do not change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub def: DefId,
    pub start: u32,
    pub end: u32,
}

pub type Diagnostic = rok_diagnostics::Diagnostic<Site>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Visibility {
    Public,
    /// Visible in this module and the modules within it.
    Within(DefId),
}
