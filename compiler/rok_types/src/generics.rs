//! The generic parameters that an item sees, in the order of its arguments.

use rok_hir::{DefId, DefKind, FunctionData, Generics, Name, Param, Throws, TypeRefKind};

use crate::{Db, Ty, TyKind, Tys};

/// Those of the trait or impl, then `Self` for a trait, then the written ones, then the hidden ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct GenericParams {
    /// The identity substitution: each parameter as its own argument.
    pub identity: Tys,
    pub inherited: usize,
    pub first_written: usize,
    /// Where the implicit parameters start: one for each untyped parameter, and one for each rethrown error.
    pub first_hidden: usize,
}

#[salsa::tracked]
pub(crate) fn generic_params(db: &dyn Db, def: DefId) -> GenericParams {
    let mut params: Vec<Ty> =
        generics_parent(db, def).map_or(vec![], |parent| identity_args(db, parent).to_vec());
    let inherited = params.len();
    let mut add = |name: Name| {
        params.push(Ty::new(TyKind::Param { index: params.len() as u32, name }));
    };
    let is_trait = def.kind(db) == DefKind::Trait;
    if is_trait {
        add(Name::new("Self"));
    }
    let written = written_generics(db, def).map_or(&[][..], |generics| &generics.params);
    written.iter().for_each(|param| add(param.name));
    if def.kind(db) == DefKind::Function {
        let data = rok_hir::function_data(db, def);
        for param in data.params.iter().filter(|param| has_hidden_param(data, param)) {
            let what = if param.ty.is_none() { "type" } else { "error" };
            add(Name::new(&format!("{what} of {}", param.name)));
        }
    }
    let first_written = inherited + usize::from(is_trait);
    GenericParams {
        identity: Tys::new(&params),
        inherited,
        first_written,
        first_hidden: first_written + written.len(),
    }
}

pub(crate) fn has_hidden_param(function: &FunctionData, param: &Param) -> bool {
    match param.ty.as_ref().map(|ty| &ty.kind) {
        None => true,
        Some(TypeRefKind::Function(ty)) => {
            function.throws == Throws::Rethrows && ty.throws == Throws::AnyError
        }
        Some(_) => false,
    }
}

pub fn identity_args(db: &dyn Db, def: DefId) -> Tys {
    generic_params(db, def).identity
}

pub fn is_generic(db: &dyn Db, def: DefId) -> bool {
    !identity_args(db, def).is_empty()
}

/// Whether the body is checked once per instance, because a parameter has no type (4.2.2).
pub(crate) fn has_untyped_params(db: &dyn Db, def: DefId) -> bool {
    def.kind(db) == DefKind::Function
        && rok_hir::function_data(db, def).params.iter().any(|param| param.ty.is_none())
}

/// The item whose generic parameters `def` sees as well.
pub(crate) fn generics_parent(db: &dyn Db, def: DefId) -> Option<DefId> {
    let parent = def.parent(db)?;
    let is_anonymous = def.kind(db) == DefKind::Const && rok_hir::const_data(db, def).is_anonymous;
    (is_anonymous || matches!(parent.kind(db), DefKind::Trait | DefKind::Impl)).then_some(parent)
}

/// `def`, then each item whose generic parameters it sees.
pub(crate) fn generic_scopes(db: &dyn Db, def: DefId) -> impl Iterator<Item = DefId> {
    std::iter::successors(Some(def), move |def| generics_parent(db, *def))
}

pub(crate) fn written_generics(db: &dyn Db, def: DefId) -> Option<&Generics> {
    Some(match def.kind(db) {
        DefKind::Function => &rok_hir::function_data(db, def).generics,
        DefKind::Adt => &rok_hir::adt_data(db, def).generics,
        DefKind::Trait => &rok_hir::trait_data(db, def).generics,
        DefKind::Impl => &rok_hir::impl_data(db, def).generics,
        DefKind::Alias => &rok_hir::alias_data(db, def).generics,
        DefKind::Module | DefKind::Const | DefKind::Static => return None,
    })
}

/// The declaration of the parameter at `index` among all that `def` sees, with the item that declares it.
pub(crate) fn declared_param(
    db: &dyn Db,
    def: DefId,
    index: usize,
) -> Option<(DefId, &rok_hir::GenericParam)> {
    generic_scopes(db, def).find_map(|scope| {
        let position = index.checked_sub(generic_params(db, scope).first_written)?;
        Some((scope, written_generics(db, scope)?.params.get(position)?))
    })
}
