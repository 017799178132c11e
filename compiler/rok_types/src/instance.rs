//! Questions about functions and types with concrete arguments.

use rok_hir::{DefId, DefKind, Name};

use crate::check::const_type;
use crate::constant::{self, Value};
use crate::generics::{generic_params, identity_args};
use crate::infer::result_type;
use crate::items::{declared_fields, declared_signature, impl_self_type};
use crate::lang::{member_named, owning_trait};
use crate::predicate::TraitRef;
use crate::solve::{Outcome, Solver, Source};
use crate::{Db, Instance, Signature, Ty, TyKind, Tys};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstanceKind {
    /// [`crate::instantiate`] gives its body.
    Body,
    Intrinsic(Name),
    Imported,
    /// A trait's method on an `any`. See [`dispatch_target`].
    Virtual,
}

/// A concrete type with its associated types and constants computed.
pub(crate) fn normalized(db: &dyn Db, ty: Ty) -> Ty {
    if !ty.needs_normalizing() {
        return ty;
    }
    let mut solver = Solver::closed(db);
    let ty = solver.normalize(ty);
    solver.table.resolve(ty)
}

/// Whether a concrete type implements a library trait that has no parameters.
pub fn implements(db: &dyn Db, ty: Ty, item: rok_hir::LangItem) -> bool {
    Solver::closed(db).implements(ty, item)
}

/// Why the `Self` of a trait's member implements the trait.
pub(crate) fn member_source(db: &dyn Db, instance: Instance) -> Option<Source> {
    let def = owning_trait(db, instance.def)?;
    let args = instance.args.iter().take(identity_args(db, def).len()).collect();
    *concrete_source(db, def, args)
}

#[salsa::tracked(cycle_result = |_, _, _, _| None)]
fn concrete_source(db: &dyn Db, def: DefId, args: Tys) -> Option<Source> {
    match Solver::closed(db).select(TraitRef { def, args }) {
        Outcome::Holds(source) => Some(source),
        Outcome::Undecided | Outcome::Fails => None,
    }
}

/// The impl's own member in place of a trait's, if the impl has one.
pub fn resolve_instance(db: &dyn Db, instance: Instance) -> Instance {
    let Some(Source::Impl(def, impl_args)) = member_source(db, instance) else { return instance };
    let Some(member) = member_named(db, def, instance.def.name(db)) else { return instance };
    let own_args = instance.args.iter().skip(generic_params(db, instance.def).inherited);
    Instance { def: member, args: impl_args.iter().chain(own_args).collect() }
}

pub fn instance_kind(db: &dyn Db, instance: Instance) -> InstanceKind {
    if instance.def.kind(db) != DefKind::Function {
        return InstanceKind::Body;
    }
    let data = rok_hir::function_data(db, instance.def);
    match data.intrinsic {
        Some(name) => InstanceKind::Intrinsic(name),
        None if data.is_c && !data.has_body => InstanceKind::Imported,
        None if member_source(db, instance) == Some(Source::Dynamic) && is_dispatchable(db, instance.def) => {
            InstanceKind::Virtual
        }
        None => InstanceKind::Body,
    }
}

/// Whether a trait's method has a receiver, and mentions `Self` nowhere else but to name associated types or as
/// its whole result, which can go back into an `any`.
pub(crate) fn is_dispatchable(db: &dyn Db, method: DefId) -> bool {
    fn mentions_self(ty: Ty) -> bool {
        let mut found = is_self(ty);
        if !matches!(ty.kind(), TyKind::Projection(..)) {
            ty.kind().for_each_child(|child| found |= mentions_self(child));
        }
        found
    }
    let signature = &declared_signature(db, method).value;
    let result = Some(signature.result).filter(|ty| !is_self(*ty));
    let mut others =
        signature.params.iter().skip(1).map(|param| param.ty).chain(result).chain([signature.throws]);
    rok_hir::function_data(db, method).has_self && !others.any(mentions_self)
}

/// In the signature of a trait's member.
pub(crate) fn is_self(ty: Ty) -> bool {
    matches!(ty.kind(), TyKind::Param { index: 0, .. })
}

/// What a virtual call runs for a value of the `stored` type, if that type can be in the `any` at all.
pub fn dispatch_target(db: &dyn Db, instance: Instance, stored: Ty) -> Option<Instance> {
    let (any, others) = instance.args.split_first()?;
    let (def, mut solver) = (owning_trait(db, instance.def)?, Solver::closed(db));
    let (of_trait, own) = others.split_at(identity_args(db, def).len() - 1);
    let args = [stored].iter().chain(of_trait).copied().collect();
    let of_trait = solver.with_fixed_arguments(TraitRef { def, args }).args;
    let target = Instance { def: instance.def, args: of_trait.iter().chain(own.iter().copied()).collect() };
    let is_implemented = solver.fits_any(stored, *any) && member_source(db, target).is_some();
    is_implemented.then(|| resolve_instance(db, target))
}

/// For a constant or a static, that of a function which computes it.
pub fn instance_signature(db: &dyn Db, instance: Instance) -> Signature {
    let Instance { def, args } = instance;
    if def.kind(db) != DefKind::Function {
        return Signature {
            params: vec![],
            result: normalized(db, const_type(db, def).substitute(&args)),
            throws: Ty::never(),
        };
    }
    let signature = declared_signature(db, def).value.map(|ty| normalized(db, ty.substitute(&args)));
    Signature { result: normalized(db, result_type(db, instance, None)), ..signature }
}

/// As a rok programmer would write it: `List<i32>::push`, `largest<f32>`.
pub fn instance_name(db: &dyn Db, instance: Instance) -> String {
    let Instance { def, args } = instance;
    let owner = def.parent(db).and_then(|parent| match parent.kind(db) {
        DefKind::Impl => Some(normalized(db, impl_self_type(db, parent).substitute(&args))),
        DefKind::Trait => args.first().copied(),
        _ => None,
    });
    let own: Vec<String> =
        args.iter().skip(generic_params(db, def).inherited).map(|arg| arg.display(db)).collect();
    let owner = owner.map_or(String::new(), |owner| owner.display(db) + "::");
    let own = if own.is_empty() { String::new() } else { format!("<{}>", own.join(", ")) };
    format!("{owner}{}{own}", def.name(db))
}

/// Of a concrete tuple, struct or union, or of one variant of an enum.
pub fn field_types(db: &dyn Db, ty: Ty, variant: u32) -> Tys {
    match ty.kind() {
        TyKind::Tuple(elements) => elements,
        TyKind::Adt(def, args) => {
            let declared =
                declared_fields(db, def).value.get(variant as usize).copied().unwrap_or(Tys::EMPTY);
            declared.map(|field| normalized(db, field.substitute(&args)))
        }
        _ => Tys::EMPTY,
    }
}

/// The value of each variant of an enum. Where none is written, they count from zero.
pub fn discriminants(db: &dyn Db, def: DefId) -> &[i128] {
    discriminant_values(db, def)
}

#[salsa::tracked(cycle_result = |_, _, _| vec![])]
fn discriminant_values(db: &dyn Db, def: DefId) -> Vec<i128> {
    let written = |def| match constant::evaluate(db, Instance { def, args: identity_args(db, def) }) {
        Ok(Value::Integer(value)) => Some(value),
        _ => None,
    };
    let mut previous = -1;
    let value = |variant: &rok_hir::Variant| {
        previous = variant.discriminant.and_then(written).unwrap_or(previous + 1);
        previous
    };
    rok_hir::adt_data(db, def).variants.iter().map(value).collect()
}

/// The bits of a number that the `#[niche]` of a concrete struct excludes. The number may be in further wrappers.
pub fn declared_niche(db: &dyn Db, ty: Ty) -> Option<u64> {
    let TyKind::Adt(def, _) = ty.kind() else { return None };
    let excluded = rok_hir::adt_data(db, def).repr.niche?;
    let only_field = |ty: &Ty| match field_types(db, *ty, 0)[..] {
        [only] if ty.adt_kind(db) == Some(rok_hir::AdtKind::Struct) => Some(only),
        _ => None,
    };
    // A wrapper that holds itself is reported on its own.
    let mut wrapped = std::iter::successors(Some(ty), only_field).take(Ty::MAX_SIZE as usize);
    excluded.bits_in(wrapped.find_map(|ty| ty.as_primitive())?)
}
