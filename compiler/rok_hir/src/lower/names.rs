//! Looks up the first name of a path: variables, blocks, generic parameters, the module, then what is global.

use rok_syntax::ast;
use rustc_hash::FxHashSet;

use super::Lowerer;
use crate::collect::{Namespace, ScopeId, Target, source};
use crate::resolve::{Found, NameError, OrLookup, Resolver};
use crate::{Db, DefId, DefKind, LocalId, Name, Primitive, all_traits};

pub(super) enum Rib<'db> {
    /// A module or a block, with the depth that the block's variables have.
    Items { scope: ScopeId, depth: u32 },
    /// An item's parameters, its `Self` and its associated types. An item nested in it cannot use them.
    Header { owner: DefId, params: &'db [ast::GenericParameter], is_usable: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    Item(Target),
    Param {
        owner: DefId,
        index: u32,
        is_const: bool,
    },
    SelfType(DefId),
    AssociatedType(DefId),
    Primitive(Primitive),
    /// A parameter or the `Self` of an item around the current one.
    Outer,
}

impl From<Found> for Meaning {
    fn from(found: Found) -> Meaning {
        Meaning::Item(found.target)
    }
}

pub(super) fn outer_ribs(db: &dyn Db, item: DefId, mut block: Option<u32>) -> Vec<Rib<'_>> {
    let mut ribs = vec![];
    let mut is_usable = true;
    for owner in item.ancestors(db) {
        if owner.kind(db) == DefKind::Module {
            ribs.push(Rib::Items { scope: ScopeId::of(owner), depth: 0 });
            break;
        }
        while let Some(index) = block {
            let scope = ScopeId { owner, index };
            ribs.push(Rib::Items { scope, depth: 0 });
            block = scope.get(db).parent;
        }
        let source = source(db, owner);
        let params = source.syntax.node.kind.generics().map_or(&[][..], |generics| &generics.parameters);
        ribs.push(Rib::Header { owner, params, is_usable });
        block = source.block;
        is_usable &= block.is_none();
    }
    ribs.reverse();
    ribs
}

impl Lowerer<'_> {
    /// The variable of this name, unless an item of an inner block hides it.
    pub fn local(&self, name: &ast::Name) -> Option<LocalId> {
        let visible = self.visible(name)?;
        self.block_item(name.into(), visible.depth + 1).is_none().then_some(visible.local)
    }

    /// A value declared in a block whose depth is at least `min_depth`.
    pub fn block_item(&self, name: Name, min_depth: u32) -> Option<DefId> {
        let blocks = self.ribs.iter().rev().map_while(|rib| match *rib {
            Rib::Items { scope, depth } if depth >= min_depth => Some(scope),
            _ => None,
        });
        blocks.filter_map(|scope| scope.get(self.db).declared(name, Namespace::Values)).find_map(
            |it| match it.target {
                Target::Def(def) => Some(def),
                Target::Variant { .. } => None,
            },
        )
    }

    pub fn lookup(
        &mut self,
        name: Name,
        namespace: Namespace,
        takes_associated: bool,
    ) -> Result<Meaning, NameError> {
        let primitive = || Primitive::named(name.as_str()).filter(|_| namespace == Namespace::Types);
        let (db, item) = (self.db, self.item);
        let handler = || {
            crate::extensions::keywords(db, item).find(|it| it.0 == name && namespace == Namespace::Values)
        };
        self.lookup_written(name, namespace, takes_associated)
            .or_look(|| handler().map(|(_, def)| Meaning::Item(Target::Def(def))).ok_or(NameError::Missing))
            .or_look(|| primitive().map(Meaning::Primitive).ok_or(NameError::Missing))
            .or_look(|| Resolver::new(self.db).global(name, namespace, self.item).map(Meaning::from))
    }

    /// Looks only at what the program itself declares or imports.
    pub fn lookup_written(
        &mut self,
        name: Name,
        namespace: Namespace,
        takes_associated: bool,
    ) -> Result<Meaning, NameError> {
        for rib in self.ribs.iter().rev() {
            match *rib {
                Rib::Items { scope, .. } => {
                    match Resolver::new(self.db).in_scope(scope, name, namespace, self.item) {
                        Err(NameError::Missing) => {}
                        found => {
                            let import =
                                found?.import.filter(|import| self.findings.imports.last() != Some(import));
                            self.findings.imports.extend(import);
                            return found.map(Meaning::from);
                        }
                    }
                }
                Rib::Header { owner, params, is_usable } => {
                    let associated =
                        || self.associated_type(owner, name).filter(|_| takes_associated && is_usable);
                    let meaning = match (self.in_header(owner, params, name), namespace) {
                        (Some(Meaning::Param { is_const: false, .. }), Namespace::Values) => None,
                        (None, Namespace::Types) => associated(),
                        (meaning, _) => meaning,
                    };
                    if let Some(meaning) = meaning {
                        return Ok(if is_usable { meaning } else { Meaning::Outer });
                    }
                }
            }
        }
        Err(NameError::Missing)
    }

    fn in_header(&self, owner: DefId, params: &[ast::GenericParameter], name: Name) -> Option<Meaning> {
        if name.as_str() == "Self" {
            let has_self = matches!(owner.kind(self.db), DefKind::Trait | DefKind::Impl | DefKind::Adt);
            return has_self.then_some(Meaning::SelfType(owner));
        }
        let (index, param) = (0..).zip(params).find(|(_, param)| param.name.text == name.as_str())?;
        Some(Meaning::Param {
            owner,
            index,
            is_const: matches!(param.kind, ast::GenericParameterKind::Const { .. }),
        })
    }

    /// In `type Item = Item;` and in an impl's header, the name is not that of the impl's own member.
    fn associated_type(&self, owner: DefId, name: Name) -> Option<Meaning> {
        let is_in_member =
            owner != self.item && matches!(owner.kind(self.db), DefKind::Trait | DefKind::Impl);
        let member =
            is_in_member.then(|| associated_types(self.db, owner).iter().find(|it| it.0 == name))??;
        (member.1 != self.item).then_some(Meaning::AssociatedType(owner))
    }

    /// A name that means nothing else may be an associated type that `Self` has through some trait.
    pub fn inherited_type(&self, name: Name) -> Option<Meaning> {
        let db = self.db;
        let owner =
            self.item.parent(db).filter(|it| matches!(it.kind(db), DefKind::Trait | DefKind::Impl))?;
        let is_own_definition = self.item.kind(db) == DefKind::Alias && self.item.name(db) == name;
        (!is_own_definition && associated_type_names(db).contains(&name))
            .then_some(Meaning::AssociatedType(owner))
    }
}

#[salsa::tracked(returns(deref))]
fn associated_types(db: &dyn Db, owner: DefId) -> Vec<(Name, DefId)> {
    source(db, owner)
        .members
        .iter()
        .copied()
        .filter(|(_, member)| member.kind(db) == DefKind::Alias)
        .collect()
}

#[salsa::tracked]
fn associated_type_names(db: &dyn Db) -> FxHashSet<Name> {
    all_traits(db).iter().flat_map(|&def| associated_types(db, def)).map(|(name, _)| *name).collect()
}
