//! Sorts the impls under the types and the traits that they are about.

use std::collections::{BTreeMap, HashMap};

use rok_hir::{Db, DefId, DefKind, Name, Path, PathRoot, TypeRefKind, Visibility, impl_data, trait_data};

use crate::places::{Home, Places};

#[derive(Default)]
pub struct Impls {
    /// By the type, or by the trait. Both are public.
    of_item: HashMap<DefId, Vec<DefId>>,
    /// The inherent impls of types that no item declares, such as `str`, by the page of their package and by name.
    pub built_in: BTreeMap<(usize, String), Vec<DefId>>,
}

impl Impls {
    pub fn new(places: &Places) -> Self {
        let (db, mut impls) = (places.db, Self::default());
        for &def in rok_hir::all_impls(db) {
            let data = impl_data(db, def);
            let subjects: Vec<_> =
                owner(db, def).into_iter().chain(data.of_trait.as_ref().and_then(item)).collect();
            if subjects.iter().all(|subject| places.homes.contains_key(subject)) {
                subjects.iter().for_each(|subject| impls.of_item.entry(*subject).or_default().push(def));
            }
            let package = def.ancestors(db).filter_map(|outer| places.homes.get(&outer)).last();
            if let Some(package) =
                package.filter(|_| subjects.is_empty() && !public_members(db, def).is_empty())
            {
                impls.built_in.entry((package.page, built_in_name(db, def))).or_default().push(def);
            }
        }
        impls
    }

    pub fn of(&self, def: DefId) -> &[DefId] {
        self.of_item.get(&def).map_or(&[], Vec::as_slice)
    }

    pub fn home_of_built_in(&self, name: &str) -> Option<Home> {
        let (page, _) = self.built_in.keys().find(|(_, other)| other == name)?;
        Some(Home { page: *page, anchor: built_in_anchor(name) })
    }
}

pub fn built_in_anchor(name: &str) -> String {
    format!("builtin.{}", name.replace(' ', "-"))
}

fn item(path: &Path) -> Option<DefId> {
    if let PathRoot::Def(def) = path.root { Some(def) } else { None }
}

/// The type that an impl is for, if an item declares that.
pub fn owner(db: &dyn Db, def: DefId) -> Option<DefId> {
    if let TypeRefKind::Path(path) = &impl_data(db, def).self_type.kind { item(path) } else { None }
}

/// Such as `str`, `array` or `Integer types`.
fn built_in_name(db: &dyn Db, def: DefId) -> String {
    let data = impl_data(db, def);
    let bound = data.generics.predicates.first().and_then(|predicate| item(&predicate.bound));
    match (&data.self_type.kind, bound) {
        (TypeRefKind::Path(Path { root: PathRoot::Primitive(primitive), .. }), _) => primitive.name().into(),
        (TypeRefKind::Path(_), Some(bound)) => format!("{} types", bound.name(db)),
        (TypeRefKind::Array { .. }, _) => "array".into(),
        _ => "other types".into(),
    }
}

/// Those of a trait or an impl, in the order of the source.
pub fn public_members(db: &dyn Db, def: DefId) -> Vec<(Name, DefId)> {
    let members = match def.kind(db) {
        DefKind::Trait => &trait_data(db, def).members,
        DefKind::Impl => &impl_data(db, def).members,
        _ => return vec![],
    };
    members.iter().copied().filter(|(_, member)| member.visibility(db) == Visibility::Public).collect()
}
