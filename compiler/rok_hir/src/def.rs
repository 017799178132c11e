//! The identity of definitions, and places within them.

use std::cmp::Ordering;
use std::fmt;

use salsa::plumbing::AsId;

use crate::{Db, Name, Origin};

/// A module, an item, a member of a trait or an impl, or an anonymous constant. It survives edits.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, constructor = intern)]
pub struct DefId {
    key: Key,
}

/// What identifies a definition.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    parent: Option<DefId>,
    kind: DefKind,
    name: Name,
    /// How many definitions of the same parent, kind and name come before it.
    disambiguator: u32,
    role: Role,
    origin: Origin,
}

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

/// How to find a definition's source, where its kind does not tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Ordinary,
    /// A module whose items are in a file of their own.
    FileModule,
    /// Declared in an `extern` block.
    Foreign,
    ImplicitMain,
    /// An anonymous constant in its parent's signature.
    SignatureConstant,
    /// An anonymous constant in its parent's body.
    BodyConstant,
}

impl DefId {
    pub(crate) fn root(db: &dyn Db, origin: Origin, name: Name) -> DefId {
        let (kind, role) = (DefKind::Module, Role::FileModule);
        DefId::intern(db, Key { parent: None, kind, name, disambiguator: 0, role, origin })
    }

    pub(crate) fn child(self, db: &dyn Db, kind: DefKind, role: Role, name: Name, number: u32) -> DefId {
        let origin = self.origin(db);
        DefId::intern(db, Key { parent: Some(self), kind, name, disambiguator: number, role, origin })
    }

    pub fn kind(self, db: &dyn Db) -> DefKind {
        self.key(db).kind
    }

    /// Empty for an impl and for an anonymous constant.
    pub fn name(self, db: &dyn Db) -> Name {
        self.key(db).name
    }

    /// A member's trait or impl, the item around a nested item or an anonymous constant, or else the module.
    pub fn parent(self, db: &dyn Db) -> Option<DefId> {
        self.key(db).parent
    }

    /// Itself, then its parents.
    pub fn ancestors(self, db: &dyn Db) -> impl Iterator<Item = DefId> {
        std::iter::successors(Some(self), move |def| def.parent(db))
    }

    /// The nearest module around it. A module is its own.
    pub fn module(self, db: &dyn Db) -> DefId {
        self.ancestors(db).find(|def| def.kind(db) == DefKind::Module).unwrap_or(self)
    }

    /// All of `rok::` has one root.
    pub fn package_root(self, db: &dyn Db) -> DefId {
        self.ancestors(db).last().unwrap_or(self)
    }

    /// A path from `pkg`, `rok` or a dependency's name, which no other definition of its kind has.
    pub fn path(self, db: &dyn Db) -> String {
        let mut segments: Vec<String> = self.ancestors(db).map(|def| def.key(db).segment()).collect();
        segments.reverse();
        segments.join("::")
    }

    /// Whether it is under `rok::`. The bundled packages are not.
    pub fn is_in_stdlib(self, db: &dyn Db) -> bool {
        self.origin(db) == Origin::Stdlib
    }

    /// Whether it is in the package being compiled.
    pub fn is_local(self, db: &dyn Db) -> bool {
        self.origin(db) == Origin::Local
    }

    pub fn is_anonymous_const(self, db: &dyn Db) -> bool {
        matches!(self.role(db), Role::SignatureConstant | Role::BodyConstant)
    }

    /// Itself, or the item that an anonymous constant is written in.
    pub(crate) fn item(self, db: &dyn Db) -> DefId {
        self.ancestors(db).find(|def| !def.is_anonymous_const(db)).unwrap_or(self)
    }

    pub(crate) fn role(self, db: &dyn Db) -> Role {
        self.key(db).role
    }

    pub(crate) fn origin(self, db: &dyn Db) -> Origin {
        self.key(db).origin
    }

    pub(crate) fn disambiguator(self, db: &dyn Db) -> u32 {
        self.key(db).disambiguator
    }
}

impl Key {
    fn segment(&self) -> String {
        match (self.role, self.kind, self.disambiguator) {
            (Role::SignatureConstant, _, number) => format!("{{constant#{number}}}"),
            (Role::BodyConstant, _, number) => format!("{{body constant#{number}}}"),
            (_, DefKind::Impl, number) => format!("{{impl#{number}}}"),
            (_, _, 0) => self.name.to_string(),
            (_, _, number) => format!("{}#{number}", self.name),
        }
    }
}

impl Ord for DefId {
    fn cmp(&self, other: &DefId) -> Ordering {
        self.as_id().cmp(&other.as_id())
    }
}

impl PartialOrd for DefId {
    fn partial_cmp(&self, other: &DefId) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for DefId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match salsa::with_attached_database(|db| self.key(db).segment()) {
            Some(segment) => f.write_str(&segment),
            None => write!(f, "DefId({})", self.as_id().index()),
        }
    }
}

/// A range of bytes counted from the start of a definition, so that edits elsewhere do not change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub def: DefId,
    pub start: u32,
    pub end: u32,
}

impl Site {
    pub fn contains(self, inner: Site) -> bool {
        self.def == inner.def && self.start <= inner.start && inner.end <= self.end
    }
}

pub type Diagnostic = rok_diagnostics::Diagnostic<Site>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Visibility {
    Public,
    /// Visible in this module and the modules within it.
    Within(DefId),
    /// Visible in this module alone.
    Private(DefId),
}

impl Visibility {
    /// Whether code in the definition `from` may name the item.
    pub fn reaches(self, db: &dyn Db, from: DefId) -> bool {
        match self {
            Visibility::Public => true,
            Visibility::Within(module) => from.ancestors(db).any(|def| def == module),
            Visibility::Private(module) => from.module(db) == module,
        }
    }

    /// Whether it reaches everything that `other` does.
    pub(crate) fn covers(self, db: &dyn Db, other: Visibility) -> bool {
        match (self, other) {
            (Visibility::Public, _) => true,
            (_, Visibility::Public) | (Visibility::Private(_), Visibility::Within(_)) => false,
            (_, Visibility::Within(module) | Visibility::Private(module)) => self.reaches(db, module),
        }
    }
}
