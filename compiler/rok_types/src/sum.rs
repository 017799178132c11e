//! Sum types: their normal form, their layers, and how a value moves between them.

use smallvec::{SmallVec, smallvec};

use crate::solve::Solver;
use crate::{Db, Ty, TyKind, Tys};

pub(crate) type Terms = SmallVec<[Ty; 4]>;

/// Each use of a sum may look at all its terms, so without a limit checking would be quadratic.
pub(crate) const MAX_TERMS: usize = 1024;

/// The terms of a sum's outermost layer. Any other type is its own only term, and `Never` has none.
pub fn terms(ty: Ty) -> Terms {
    match ty.kind() {
        TyKind::Sum(terms) => terms.iter().collect(),
        TyKind::Never => smallvec![],
        _ => smallvec![ty],
    }
}

/// Whether `term` is among the terms of `ty`.
pub(crate) fn has_term(ty: Ty, term: Ty) -> bool {
    match ty.kind() {
        TyKind::Sum(terms) => terms.binary_search_by_key(&term.serial(), |it| it.serial()).is_ok(),
        _ => ty == term && !ty.is_never(),
    }
}

/// The flat union of the types.
pub fn sum_of(types: impl IntoIterator<Item = Ty>) -> Ty {
    let mut all: Terms = types.into_iter().flat_map(terms).collect();
    all.sort_by_key(|term| term.serial());
    all.dedup();
    match all[..] {
        _ if all.iter().any(|term| term.kind() == TyKind::Error) => Ty::error(),
        [] => Ty::never(),
        [only] => unlayered(only),
        _ => Ty::new(TyKind::Sum(Tys::new(&all))),
    }
}

/// `T?`
pub fn optional(ty: Ty) -> Ty {
    sum_of([layered_if_overlapping(ty, &[Ty::none()]), Ty::none()])
}

/// What is left of an optional once its outermost `none` is ruled out.
pub fn without_none(ty: Ty) -> Option<Ty> {
    let all = terms(ty);
    all.contains(&Ty::none()).then(|| sum_of(all.into_iter().filter(|term| !term.is_none())))
}

pub(crate) fn unlayered(term: Ty) -> Ty {
    match term.kind() {
        TyKind::Layer(inner) => inner,
        _ => term,
    }
}

/// The layer that holds exactly `inner`, if `sum` has it or may come to have it.
pub(crate) fn layer_holding(sum: Ty, inner: Ty) -> Option<Ty> {
    let holds = |term: &Ty| term.kind() == TyKind::Layer(inner) || (*term == inner && is_generic_term(inner));
    (sum.is_sum() && terms(sum).iter().any(holds)).then(|| Ty::new(TyKind::Layer(inner)))
}

/// The layer, if any, that a test of `ty` for its `part` looks into.
pub(crate) fn tested_layers(ty: Ty, part: Ty) -> Tys {
    let optional_any =
        || (part.is_any() && without_none(ty) == Some(part)).then(|| Ty::new(TyKind::Layer(part)));
    layer_holding(ty, part).or_else(optional_any).into_iter().collect()
}

/// The layers among `layers` but those whose type `sum` also has outside them, as `(E) | E` has `E`.
/// What a program writes means the outer one (2.6.4).
pub(crate) fn unshadowed(layers: Tys, sum: Ty) -> Tys {
    layers.iter().filter(|layer| !(has_term(sum, *layer) && has_term(sum, unlayered(*layer)))).collect()
}

pub(crate) fn is_generic_term(term: Ty) -> bool {
    matches!(term.kind(), TyKind::Param { .. } | TyKind::Projection(..) | TyKind::Variable(_))
}

fn layered_if_overlapping(ty: Ty, written: &[Ty]) -> Ty {
    let overlaps = terms(ty).iter().any(|term| written.contains(term));
    if overlaps { Ty::new(TyKind::Layer(ty)) } else { ty }
}

/// Converts each term. What replaces a generic term stays a layer if it overlaps the other terms (2.6.4).
pub(crate) fn map_terms(old: Tys, convert: &mut dyn FnMut(Ty) -> Ty) -> Ty {
    let (generic, written): (Terms, Terms) = old.iter().partition(|term| is_generic_term(*term));
    let mut new: Terms = written.into_iter().map(&mut *convert).collect();
    let written_count = new.len();
    for term in generic {
        new.push(layered_if_overlapping(convert(term), &new[..written_count]));
    }
    sum_of(new)
}

/// The terms in the language's canonical order, which does not depend on how they were written.
pub fn ordered_terms(db: &dyn Db, ty: Ty) -> Terms {
    /// A key holds the order of each sum within it, so only a small sum is quicker to order than to look up.
    const SMALL: u32 = 8;
    match terms(ty)[..] {
        [first, second] if first.is_none() => smallvec![second, first],
        [first, second] if second.is_none() => smallvec![first, second],
        [] | [_] => terms(ty),
        _ if ty.size() <= SMALL => in_order(db, terms(ty)),
        _ => Terms::from_slice(remembered_order(db, ty, ())),
    }
}

/// salsa interns the arguments only if there are several.
#[salsa::tracked(returns(deref))]
fn remembered_order(db: &dyn Db, ty: Ty, _more: ()) -> Terms {
    in_order(db, terms(ty))
}

fn in_order(db: &dyn Db, mut all: Terms) -> Terms {
    all.sort_by_cached_key(|term| (term.is_none(), term.ordering_key(db)));
    all
}

/// The leaves of a sum, with its layers flattened, in canonical order.
pub fn alternatives(db: &dyn Db, ty: Ty) -> Vec<Ty> {
    let mut found = Vec::new();
    for term in ordered_terms(db, ty) {
        match term.kind() {
            TyKind::Layer(inner) => found.extend(alternatives(db, inner)),
            _ => found.push(term),
        }
    }
    found
}

#[derive(Clone, PartialEq, Eq)]
struct Leaf {
    ty: Ty,
    /// The layers around it, outermost first.
    within: SmallVec<[Ty; 2]>,
}

fn leaves(db: &dyn Db, ty: Ty) -> Vec<Leaf> {
    fn collect(db: &dyn Db, ty: Ty, within: &mut SmallVec<[Ty; 2]>, found: &mut Vec<Leaf>) {
        for term in ordered_terms(db, ty) {
            let TyKind::Layer(inner) = term.kind() else {
                found.push(Leaf { ty: term, within: SmallVec::from_slice(within) });
                continue;
            };
            within.push(term);
            collect(db, inner, within, found);
            within.pop();
        }
    }
    let mut found = Vec::new();
    collect(db, ty, &mut smallvec![], &mut found);
    found
}

/// Where one alternative goes. Each number is an index into the alternatives of the target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Route {
    To(usize),
    IntoAny(usize),
    /// The alternative is an `any`, and goes to whichever of these is the type that it stores.
    FromAny(Vec<usize>),
    Absent,
}

/// One route per alternative of `from`. `layers` are the layers of either type that the other holds unwrapped.
pub fn routes(db: &dyn Db, from: Ty, to: Ty, layers: Tys) -> Vec<Route> {
    let (from_terms, to_terms) = (terms(from), terms(to));
    let entered: Terms =
        layers.iter().filter(|layer| to_terms.contains(layer) && !from_terms.contains(layer)).collect();
    let left: Terms =
        layers.iter().filter(|layer| from_terms.contains(layer) && !to_terms.contains(layer)).collect();
    // A test for the `any` of `any | none` must not take the `none`, though that would fit in it.
    let is_part_test =
        to_terms.iter().any(|term| term.is_any() && layers.contains(&Ty::new(TyKind::Layer(*term))))
            && to_terms.iter().all(|term| has_term(from, *term));
    let has_none = from_terms.contains(&Ty::none());
    let targets = leaves(db, to);
    let unwrapped: Vec<Leaf> = left.iter().flat_map(|layer| leaves(db, unlayered(*layer))).collect();
    let route = |mut leaf: Leaf| {
        if leaf.within.first().is_some_and(|layer| left.contains(layer)) {
            leaf.within.remove(0);
        } else if unwrapped.contains(&leaf) {
            // The same type within the layer that is left takes this one's place in the target.
            return Route::Absent;
        }
        let into_layer = |target: &Leaf| {
            let Some((layer, deeper)) = target.within.split_first() else { return false };
            entered.contains(layer) && target.ty == leaf.ty && *deeper == leaf.within[..]
        };
        match targets
            .iter()
            .position(into_layer)
            .or_else(|| targets.iter().position(|target| *target == leaf))
        {
            Some(index) => Route::To(index),
            None if is_part_test => Route::Absent,
            None if leaf.within.is_empty() || to.is_any() => indirect_route(db, leaf.ty, &targets, has_none),
            None => Route::Absent,
        }
    };
    leaves(db, from).into_iter().map(route).collect()
}

/// A `none` stored in an `any` is not the `none` that stands beside that `any` in a sum.
fn indirect_route(db: &dyn Db, ty: Ty, targets: &[Leaf], has_none: bool) -> Route {
    if let Some(index) = targets.iter().position(|target| target.ty == ty) {
        return Route::To(index);
    }
    let fitting =
        targets.iter().position(|target| target.ty.is_any() && Solver::closed(db).fits_any(ty, target.ty));
    match (fitting, ty.is_any()) {
        (Some(index), true) => Route::To(index),
        (Some(index), false) => Route::IntoAny(index),
        (None, true) => {
            let may_be_stored =
                |index: &usize| !(targets[*index].ty.is_any() || (has_none && targets[*index].ty.is_none()));
            Route::FromAny((0..targets.len()).filter(may_be_stored).collect())
        }
        (None, false) => Route::Absent,
    }
}
