//! The names that a module, an enum or a block declares, and its imports as written.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{scopes, source};
use crate::{Db, DefId, DefKind, Name, PathRoot, Visibility};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Namespace {
    /// Types, modules and traits.
    Types,
    /// Functions, constants, statics, variants, and unit and tuple structs.
    Values,
}

impl Namespace {
    pub const BOTH: [Namespace; 2] = [Namespace::Types, Namespace::Values];

    pub fn other(self) -> Namespace {
        match self {
            Namespace::Types => Namespace::Values,
            Namespace::Values => Namespace::Types,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    Def(DefId),
    Variant { adt: DefId, index: u32 },
}

impl From<Target> for PathRoot {
    fn from(target: Target) -> PathRoot {
        match target {
            Target::Def(def) => PathRoot::Def(def),
            Target::Variant { adt, index } => PathRoot::Variant { adt, index },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Binding {
    pub target: Target,
    pub visibility: Visibility,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ScopeId {
    pub owner: DefId,
    pub index: u32,
}

impl ScopeId {
    /// The scope of a module or an enum.
    pub fn of(owner: DefId) -> ScopeId {
        ScopeId { owner, index: 0 }
    }

    pub fn get(self, db: &dyn Db) -> &Scope {
        static EMPTY: LazyLock<Scope> = LazyLock::new(Scope::default);
        scopes(db, self.owner).get(self.index as usize).unwrap_or(&EMPTY)
    }

    /// The scope that `def` or its trait or impl is declared in.
    pub fn around(db: &dyn Db, def: DefId) -> Option<ScopeId> {
        def.ancestors(db).find_map(|def| {
            let owner = def.parent(db)?;
            if owner.kind(db) == DefKind::Module {
                return Some(ScopeId::of(owner));
            }
            Some(ScopeId { owner, index: source(db, def).block? })
        })
    }

    /// Itself, then the scopes around it as far as the module.
    pub fn outwards(self, db: &dyn Db) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(self), move |scope| match scope.get(db).parent {
            _ if scope.owner.kind(db) == DefKind::Module => None,
            Some(index) => Some(ScopeId { index, ..*scope }),
            None => ScopeId::around(db, scope.owner),
        })
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Scope {
    /// The nearest block with items around this one, in the same body.
    pub parent: Option<u32>,
    /// Where a block starts, as an offset from the start of its definition.
    pub start: u32,
    pub names: FxHashMap<(Name, Namespace), Binding>,
    pub imports: Vec<Import>,
    /// Indices into `imports`, as are `globs`.
    pub named_imports: FxHashMap<Name, SmallVec<[u32; 2]>>,
    pub globs: Vec<u32>,
    /// Names of items that `#[cfg]` left out.
    pub disabled: Vec<Name>,
    /// Whether a reported error may have swallowed a declaration.
    pub is_incomplete: bool,
}

impl Scope {
    pub fn declared(&self, name: Name, namespace: Namespace) -> Option<Binding> {
        self.names.get(&(name, namespace)).copied()
    }

    pub fn imports_of(&self, name: Name) -> &[u32] {
        self.named_imports.get(&name).map_or(&[], SmallVec::as_slice)
    }

    /// The names that it declares or imports one by one.
    pub fn written_names(&self) -> impl Iterator<Item = Name> {
        self.names.keys().map(|key| key.0).chain(self.named_imports.keys().copied())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ImportId {
    pub scope: ScopeId,
    pub index: u32,
}

impl ImportId {
    pub fn get(self, db: &dyn Db) -> &Import {
        &self.scope.get(db).imports[self.index as usize]
    }
}

/// One leaf of a `use` tree.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Import {
    /// Never empty.
    pub path: Vec<Name>,
    pub kind: ImportKind,
    pub visibility: Visibility,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ImportKind {
    Named(Name),
    Glob,
    DeepGlob,
}
