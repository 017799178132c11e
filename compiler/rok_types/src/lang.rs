//! Types and members that the standard library marks for the compiler.

use rok_hir::{DefId, DefKind, FormatSpec, LangItem, Name};

use crate::solve::Solver;
use crate::{Db, Ty, TyKind, Tys};

pub(crate) fn lang_type(db: &dyn Db, item: LangItem, args: &[Ty]) -> Ty {
    rok_hir::lang_item(db, item).map_or_else(Ty::error, |def| Ty::new(TyKind::Adt(def, Tys::new(args))))
}

/// The arguments of `ty`, if it is that library type.
pub fn as_lang_type(db: &dyn Db, ty: Ty, item: LangItem) -> Option<Tys> {
    match ty.kind() {
        TyKind::Adt(def, args) if rok_hir::lang_item_of(db, def) == Some(item) => Some(args),
        _ => None,
    }
}

pub fn is_raw_pointer(db: &dyn Db, ty: Ty) -> bool {
    as_lang_type(db, ty, LangItem::Ptr).or_else(|| as_lang_type(db, ty, LangItem::ConstPtr)).is_some()
}

/// `any Error`, which a bare `throws` stands for.
pub(crate) fn any_error(db: &dyn Db) -> Ty {
    let Some(of_trait) = rok_hir::lang_item(db, LangItem::Error) else { return Ty::error() };
    let bound = Ty::new(TyKind::Bound { of_trait, args: Tys::EMPTY, bindings: Tys::EMPTY });
    Ty::new(TyKind::Any(Tys::new(&[bound])))
}

/// The members of a trait or an impl.
pub(crate) fn members(db: &dyn Db, owner: DefId) -> &[(Name, DefId)] {
    match owner.kind(db) {
        DefKind::Trait => &rok_hir::trait_data(db, owner).members,
        DefKind::Impl => &rok_hir::impl_data(db, owner).members,
        _ => &[],
    }
}

pub(crate) fn member_named(db: &dyn Db, owner: DefId, name: Name) -> Option<DefId> {
    members(db, owner).iter().find(|(each, _)| *each == name).map(|(_, def)| *def)
}

pub(crate) fn lang_member(db: &dyn Db, item: LangItem, name: &str) -> Option<DefId> {
    member_named(db, rok_hir::lang_item(db, item)?, Name::new(name))
}

/// The trait that declares `member`, if a trait does.
pub fn owning_trait(db: &dyn Db, member: DefId) -> Option<DefId> {
    let is_anonymous = member.kind(db) == DefKind::Const && rok_hir::const_data(db, member).is_anonymous;
    member.parent(db).filter(|parent| parent.kind(db) == DefKind::Trait && !is_anonymous)
}

pub(crate) fn takes_ref_self(db: &dyn Db, def: DefId) -> bool {
    def.kind(db) == DefKind::Function
        && rok_hir::function_data(db, def).params.first().is_some_and(|it| it.is_ref)
}

pub(crate) fn is_address_of(db: &dyn Db, function: DefId) -> bool {
    rok_hir::function_data(db, function).intrinsic.is_some_and(|name| name.as_str() == "address_of")
}

/// The function that writes a hole of an f-string. Its one generic parameter is the type of the value.
pub(crate) fn format_writer(spec: Option<&FormatSpec>, ty: Ty, solver: &Solver) -> LangItem {
    let kind = match spec {
        None => return LangItem::FormatPlain,
        Some(FormatSpec::Dynamic { kind: None, .. }) if solver.is_number(ty) => {
            return LangItem::FormatNumber;
        }
        Some(FormatSpec::Dynamic { kind, .. }) => *kind,
        Some(FormatSpec::Static(spec)) => spec.kind,
    };
    match kind {
        Some('?') => LangItem::FormatDebug,
        _ if solver.big_number(ty).is_some() => LangItem::FormatBig,
        Some('f') => LangItem::FormatFixed,
        Some('b') => LangItem::FormatBinary,
        Some('o') => LangItem::FormatOctal,
        Some('x') => LangItem::FormatLowerHex,
        Some('X') => LangItem::FormatUpperHex,
        Some('e') => LangItem::FormatLowerExp,
        Some('E') => LangItem::FormatUpperExp,
        _ => LangItem::FormatDisplay,
    }
}
