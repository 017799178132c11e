//! What an editor asks of types: the members to offer after a `.` or a `::`, and what a name in a type means.

use rok_hir::{DefId, DefKind, Name, PathRoot, Site};

use crate::generics::{declared_param, identity_args};
use crate::items::{declared_type, impl_self_type};
use crate::lang::members;
use crate::solve::Solver;
use crate::{Db, Ty, TyKind};

/// The functions, constants and associated types of `ty` that code in `from` can name.
pub fn members_of_type(db: &dyn Db, from: DefId, ty: Ty) -> Vec<DefId> {
    visible_members(&mut Solver::new(db, from), from, ty)
}

/// The same for the type or the trait at the root of a path, whatever its arguments.
pub fn members_of_root(db: &dyn Db, from: DefId, root: &PathRoot) -> Vec<DefId> {
    let mut solver = Solver::new(db, from);
    let ty = match *root {
        PathRoot::Primitive(primitive) => Ty::primitive(primitive),
        PathRoot::Def(def) | PathRoot::SelfType(def) => match def.kind(db) {
            DefKind::Adt => Ty::new(TyKind::Adt(def, solver.fresh_args(def))),
            DefKind::Impl => impl_self_type(db, def),
            DefKind::Alias => {
                declared_type(db, def).value.unwrap_or_else(Ty::error).substitute(&solver.fresh_args(def))
            }
            _ => return members(db, def).iter().map(|member| member.1).collect(),
        },
        _ => return vec![],
    };
    visible_members(&mut solver, from, ty)
}

fn visible_members(solver: &mut Solver<'_>, from: DefId, ty: Ty) -> Vec<DefId> {
    let db = solver.db;
    let mut names = if ty.has_error() { vec![] } else { solver.member_names(ty) };
    names.sort_by_key(|name| name.as_str());
    names.dedup();
    let member = |name| {
        let inherent = solver.inherent_members(ty, name).into_iter();
        let mut all = inherent.chain(solver.trait_members(ty, name).into_iter().map(|found| found.0));
        all.find(|member| member.visibility(db).reaches(db, from))
    };
    names.into_iter().filter_map(member).collect()
}

/// The generic parameter of this name that code in `from` sees: where it is declared, and the type that it is.
pub fn generic_param(db: &dyn Db, from: DefId, name: Name) -> Option<(Site, Ty)> {
    let params = identity_args(db, from);
    let is_named = |ty: &Ty| matches!(ty.kind(), TyKind::Param { name: own, .. } if own == name);
    let (index, ty) = params.iter().enumerate().rfind(|(_, ty)| is_named(ty))?;
    Some((declared_param(db, from, index)?.1.site, ty))
}

/// The struct or the enum that the root of a path names, through aliases and `Self`.
pub fn adt_of_root(db: &dyn Db, root: &PathRoot) -> Option<DefId> {
    let (PathRoot::Def(def) | PathRoot::SelfType(def)) = *root else { return None };
    let ty = match def.kind(db) {
        DefKind::Adt => return Some(def),
        DefKind::Impl => impl_self_type(db, def),
        DefKind::Alias => declared_type(db, def).value?,
        _ => return None,
    };
    if let TyKind::Adt(adt, _) = ty.kind() { Some(adt) } else { None }
}
