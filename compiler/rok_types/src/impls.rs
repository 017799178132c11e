//! Finding the impls that may apply to a type, without lowering any that cannot.

use rok_hir::{DefId, DefKind, Name, PathRoot, Primitive, TypeRef, TypeRefKind};
use rustc_hash::FxHashMap;

use crate::predicate::named_trait;
use crate::{Db, Ty, TyKind};

/// The outermost constructor of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Head {
    Primitive(Primitive),
    Adt(DefId),
    Tuple(usize),
    Array,
    /// A parameter, or anything that is not told apart here.
    Other,
}

impl Head {
    pub fn of(ty: Ty) -> Head {
        match ty.kind() {
            TyKind::Primitive(primitive) => Head::Primitive(primitive),
            TyKind::Adt(def, _) => Head::Adt(def),
            TyKind::Tuple(elements) => Head::Tuple(elements.len()),
            TyKind::Array { .. } => Head::Array,
            _ => Head::Other,
        }
    }

    fn written(db: &dyn Db, ty: &TypeRef) -> Head {
        match &ty.kind {
            TypeRefKind::Path(path) if path.members.is_empty() => match path.root {
                PathRoot::Primitive(primitive) => Head::Primitive(primitive),
                PathRoot::Def(def) if def.kind(db) == DefKind::Adt && !is_mlir_type(db, def) => {
                    Head::Adt(def)
                }
                _ => Head::Other,
            },
            TypeRefKind::Tuple(elements) => Head::Tuple(elements.len()),
            TypeRefKind::Array { .. } => Head::Array,
            _ => Head::Other,
        }
    }
}

fn is_mlir_type(db: &dyn Db, def: DefId) -> bool {
    rok_hir::lang_item_of(db, def) == Some(rok_hir::LangItem::MlirType)
}

/// Impls by their trait, which an inherent impl lacks, and by the head of their type.
#[derive(Debug, Default, PartialEq, Eq)]
struct ImplIndex(FxHashMap<(Option<DefId>, Head), Vec<DefId>>);

#[salsa::tracked]
fn impl_index(db: &dyn Db) -> ImplIndex {
    let mut index = ImplIndex::default();
    for def in rok_hir::all_impls(db).iter().copied() {
        let data = rok_hir::impl_data(db, def);
        let of_trait = data.of_trait.as_ref().map(|path| named_trait(db, path));
        if of_trait != Some(None) {
            index.0.entry((of_trait.flatten(), Head::written(db, &data.self_type))).or_default().push(def);
        }
    }
    index
}

/// The impls of a trait, or the inherent ones, that may be for a type with this head.
pub(crate) fn candidate_impls(
    db: &dyn Db,
    of_trait: Option<DefId>,
    head: Head,
) -> impl Iterator<Item = DefId> {
    let index = impl_index(db);
    let heads = [head].into_iter().chain((head != Head::Other).then_some(Head::Other));
    heads.filter_map(move |head| index.0.get(&(of_trait, head))).flatten().copied()
}

#[salsa::tracked]
fn trait_members_by_name(db: &dyn Db) -> FxHashMap<Name, Vec<(DefId, DefId)>> {
    let mut index: FxHashMap<Name, Vec<(DefId, DefId)>> = FxHashMap::default();
    for def in rok_hir::all_traits(db).iter().copied() {
        for (name, member) in &rok_hir::trait_data(db, def).members {
            index.entry(*name).or_default().push((def, *member));
        }
    }
    index
}

/// Each trait that has a member of this name, with the member.
pub(crate) fn trait_members_named(db: &dyn Db, name: Name) -> &[(DefId, DefId)] {
    trait_members_by_name(db).get(&name).map_or(&[], Vec::as_slice)
}

/// The `index_set` methods of a container that is a value, and so takes `ref self` where the trait has `self`.
pub(crate) fn setters_by_ref(db: &dyn Db, container: Ty) -> Vec<DefId> {
    let impls = candidate_impls(db, rok_hir::lang_item(db, rok_hir::LangItem::IndexSet), Head::of(container));
    let setters = impls.filter_map(|def| crate::lang::member_named(db, def, Name::new("index_set")));
    setters.filter(|def| crate::lang::takes_ref_self(db, *def)).collect()
}
