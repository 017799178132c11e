//! Finds impls that apply to the same type: of one trait, or inherent ones with a member in common.

use rok_hir::{DefId, DefKind, Diagnostic, LangItem, Name, Primitive};
use rustc_hash::FxHashMap;

use super::codes;
use crate::generics::identity_args;
use crate::impls::Head;
use crate::items::{impl_self_type, impl_trait_ref};
use crate::predicate::{Predicate, named_trait, own_predicates};
use crate::solve::Solver;
use crate::{Db, Ty, TyKind, Tys};

/// A trait, or the name of an inherent member. At most one impl may offer it for a type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Offer {
    Trait(DefId),
    Member(Name),
}

#[derive(Clone, Copy)]
struct Header {
    def: DefId,
    /// The type, then the trait's arguments.
    args: Tys,
}

/// The impls seen so far with the same offer. Those that are not generic are looked up by their header.
#[derive(Default)]
struct Rivals {
    concrete: FxHashMap<Tys, Header>,
    all: FxHashMap<Head, Vec<Header>>,
    generic: FxHashMap<Head, Vec<Header>>,
    in_order: Vec<Header>,
}

pub(super) fn check(db: &dyn Db, defs: &[DefId]) -> Vec<Diagnostic> {
    let own: indexmap::IndexSet<DefId> =
        defs.iter().copied().filter(|def| def.kind(db) == DefKind::Impl).collect();
    let mut rivals: FxHashMap<Offer, Rivals> =
        own.iter().flat_map(|&def| offers(db, def)).map(|it| (it.0, Rivals::default())).collect();
    let mut diagnostics = vec![];
    let others = rok_hir::all_impls(db).iter().filter(|def| !own.is_empty() && !own.contains(*def));
    for &def in others.chain(&own) {
        let is_own = own.contains(&def);
        for (offer, holder) in offers(db, def) {
            let is_seen = is_own || holder.visibility(db) == rok_hir::Visibility::Public || holder == def;
            let Some(rivals) = rivals.get_mut(&offer).filter(|_| is_seen) else { continue };
            let Some(header) = header(db, def) else { continue };
            if is_own {
                let first = rivals.overlapping(db, header);
                diagnostics.extend(
                    first
                        .map(|first| conflict(db, offer, holder, header, first))
                        .or_else(|| derived(db, offer, header)),
                );
            }
            rivals.add(header);
        }
    }
    diagnostics
}

/// What an impl offers, each with the impl or the member to blame for an overlap.
fn offers(db: &dyn Db, def: DefId) -> Vec<(Offer, DefId)> {
    let data = rok_hir::impl_data(db, def);
    match &data.of_trait {
        Some(path) => named_trait(db, path).map(|it| (Offer::Trait(it), def)).into_iter().collect(),
        None => data.members.iter().map(|&(name, member)| (Offer::Member(name), member)).collect(),
    }
}

fn header(db: &dyn Db, def: DefId) -> Option<Header> {
    let mut args =
        impl_trait_ref(db, def).value.map_or_else(|| Tys::new(&[impl_self_type(db, def)]), |it| it.args);
    if !args.iter().any(Ty::has_params) {
        args = args.map(|arg| crate::instance::normalized(db, arg));
    }
    (!args.iter().any(Ty::has_error)).then_some(Header { def, args })
}

impl Header {
    fn is_generic(self) -> bool {
        self.args.iter().any(Ty::has_params)
    }
}

impl Rivals {
    fn add(&mut self, header: Header) {
        let head = Head::of(header.args[0]);
        self.all.entry(head).or_default().push(header);
        self.in_order.push(header);
        if header.is_generic() {
            self.generic.entry(head).or_default().push(header);
        } else {
            self.concrete.entry(header.args).or_insert(header);
        }
    }

    fn overlapping(&self, db: &dyn Db, header: Header) -> Option<Header> {
        let head = Head::of(header.args[0]);
        let by_head = if header.is_generic() { &self.all } else { &self.generic };
        let with = |head| by_head.get(&head).map_or(&[][..], Vec::as_slice);
        let candidates = match head {
            Head::Other if header.is_generic() => [&self.in_order[..], &[]],
            Head::Other => [with(head), &[]],
            _ => [with(head), with(Head::Other)],
        };
        let same = self.concrete.get(&header.args).filter(|_| !header.is_generic());
        let mut others = candidates.into_iter().flatten().filter(|other| other.def != header.def);
        same.filter(|other| other.def != header.def)
            .or_else(|| others.find(|other| overlap(db, header, **other)))
            .copied()
    }
}

/// Only a bound on a type that is known can keep two impls apart (2.9.5).
fn overlap(db: &dyn Db, first: Header, second: Header) -> bool {
    let mut solver = Solver::closed(db);
    let mut bounds = vec![];
    let [left, right] = [first, second].map(|header| {
        let args = solver.fresh_args(header.def);
        bounds.extend(own_predicates(db, header.def).value.iter().map(|bound| bound.substitute(&args)));
        header.args.map(|arg| solver.normalize(arg.substitute(&args)))
    });
    if !solver.table.unify_all(left, right)
        || !solver.probe(|solver| solver.prove_all(bounds.iter().copied()))
    {
        return false;
    }
    // The types of a sealed trait are all known.
    let numeric =
        bounds.iter().copied().filter_map(Predicate::as_trait_ref).filter(|bound| is_numeric(db, bound.def));
    numeric.map(|bound| bound.self_type()).all(|subject| {
        Primitive::ALL.iter().any(|number| {
            solver.probe(|it| {
                it.table.unify(subject, Ty::primitive(*number)) && it.prove_all(bounds.iter().copied())
            })
        })
    })
}

pub(super) fn is_numeric(db: &dyn Db, of_trait: DefId) -> bool {
    use LangItem::{Float, Integer, Number, Signed, Unsigned};
    matches!(rok_hir::lang_item_of(db, of_trait), Some(Number | Integer | Signed | Unsigned | Float))
}

fn conflict(db: &dyn Db, offer: Offer, holder: DefId, header: Header, first: Header) -> Diagnostic {
    let ty = header.args[0].display(db);
    let (message, earlier, help) = match offer {
        Offer::Trait(def) => (
            format!("`{}` is implemented more than once for `{ty}`", def.name(db)),
            first.def,
            "a type has one impl of a trait, and bounds on a parameter do not keep two apart",
        ),
        Offer::Member(name) => (
            format!("`{ty}` already has a member named `{name}`"),
            crate::lang::member_named(db, first.def, name).unwrap_or(first.def),
            "rename one: there is no overloading",
        ),
    };
    Diagnostic::error(codes::OVERLAP, holder.name_site(db), message)
        .also(earlier.name_site(db), "the first one")
        .help(help)
}

fn derived(db: &dyn Db, offer: Offer, header: Header) -> Option<Diagnostic> {
    let (Offer::Trait(of_trait), TyKind::Adt(adt, _)) = (offer, header.args[0].kind()) else { return None };
    let (_, site) = rok_hir::adt_data(db, adt).derives.iter().find(|derived| derived.0 == of_trait)?;
    let message = format!("`{}` both derives and implements `{}`", adt.name(db), of_trait.name(db));
    let error =
        Diagnostic::error(codes::OVERLAP, header.def.name_site(db), message).also(*site, "derived here");
    (header.args == identity_args(db, of_trait).map(|_| header.args[0])).then(|| error.help("remove one"))
}
