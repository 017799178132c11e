//! Compares the members of an impl with those of its trait.

use rok_diagnostics::nearest_name;
use rok_hir::{DefId, DefKind, Diagnostic, FunctionData, ImplData, LangItem, Name, Site, Throws};
use rustc_hash::FxHashMap;

use super::{Checker, codes, unmet};
use crate::generics::{generic_params, identity_args};
use crate::items::{declared_signature, declared_type};
use crate::lang::members;
use crate::predicate::{Predicate, TraitRef, implied_predicates, own_predicates, required_predicates};
use crate::solve::Solver;
use crate::{Db, Ty, TyKind, Tys, sum};

impl Checker<'_> {
    pub(super) fn members(&mut self, data: &ImplData, trait_ref: TraitRef) {
        let db = self.db;
        let declared = members(db, trait_ref.def);
        let key = |&(name, def): &(Name, DefId)| (name, def.kind(db));
        let mut unmatched: FxHashMap<_, _> = declared.iter().map(|member| (key(member), member.1)).collect();
        for member in &data.members {
            match unmatched.remove(&key(member)) {
                Some(declared) => self.diagnostics.extend(compare(db, declared, member.1, trait_ref)),
                None => self.extra_member(member.1, trait_ref.def),
            }
        }
        let missing = declared.iter().filter(|it| unmatched.contains_key(&key(it)) && !has_default(db, it.1));
        let missing: Vec<DefId> = missing.map(|member| member.1).collect();
        if !missing.is_empty() && !data.is_negative {
            let names: Vec<String> = missing.iter().map(|def| format!("`{}`", def.name(db))).collect();
            let message = format!("this impl of `{}` lacks {}", trait_ref.def.name(db), names.join(", "));
            let error = Diagnostic::error(codes::MISSING_MEMBER, data.site, message);
            let add = |error: Diagnostic, def: &DefId| {
                error.help(format!("add `{}`", outline(db, *def, trait_ref)))
            };
            self.diagnostics.push(missing.iter().take(8).fold(error, add));
        }
        let lacks = |name| unmatched.contains_key(&(Name::new(name), DefKind::Function));
        // The default bodies of `partial_cmp`, `lt` and `gt` call one another, so an impl must break the cycle.
        if rok_hir::lang_item_of(db, trait_ref.def) == Some(LangItem::PartialOrd)
            && !data.is_negative
            && lacks("partial_cmp")
            && (lacks("lt") || lacks("gt"))
        {
            self.error(
                codes::MISSING_MEMBER,
                data.site,
                "this impl of `PartialOrd` defines no order".to_owned(),
                "add `partial_cmp`, or both `lt` and `gt`",
            );
        }
    }

    fn extra_member(&mut self, member: DefId, of_trait: DefId) {
        let db = self.db;
        let name = member.name(db);
        let nearest = nearest_name(name.as_str(), members(db, of_trait).iter().map(|it| it.0.as_str()));
        let help = nearest.map_or("move it to an `impl` of the type alone".to_owned(), |it| {
            format!("did you mean `{it}`?")
        });
        let what = match member.kind(db) {
            DefKind::Function => "function",
            DefKind::Alias => "type",
            _ => "constant",
        };
        self.error(
            codes::EXTRA_MEMBER,
            member.name_site(db),
            format!("`{}` has no {what} `{name}`", of_trait.name(db)),
            help,
        );
    }
}

fn has_default(db: &dyn Db, member: DefId) -> bool {
    rok_hir::has_body(db, member)
        || (member.kind(db) == DefKind::Alias && rok_hir::alias_data(db, member).ty.is_some())
}

/// The trait's member as an impl would write it.
fn outline(db: &dyn Db, member: DefId, trait_ref: TraitRef) -> String {
    let name = member.name(db);
    let args: Tys =
        trait_ref.args.iter().chain(identity_args(db, member).iter().skip(trait_ref.args.len())).collect();
    let show = |ty: Ty| ty.substitute(&args).display(db);
    match member.kind(db) {
        DefKind::Alias => return format!("type {name} = ..;"),
        DefKind::Const => {
            return format!(
                "const {name}: {} = ..;",
                declared_type(db, member).value.map_or("..".into(), show)
            );
        }
        _ => {}
    }
    let (data, signature) = (rok_hir::function_data(db, member), &declared_signature(db, member).value);
    let params = data.params.iter().zip(&signature.params).map(|(param, it)| {
        let ty = if param.name.as_str() == "self" { String::new() } else { format!(": {}", show(it.ty)) };
        format!("{}{}{ty}", if it.is_ref { "ref " } else { "" }, param.name)
    });
    let throws = if signature.throws.is_never() {
        String::new()
    } else if data.throws == Throws::Rethrows {
        " rethrows".to_owned()
    } else {
        format!(" throws ({})", show(signature.throws))
    };
    let result = if signature.result == Ty::unit() {
        String::new()
    } else {
        format!(" -> {}", show(signature.result))
    };
    format!("fn {name}({}){throws}{result}", params.collect::<Vec<_>>().join(", "))
}

/// The first difference between a trait's member and the impl's.
fn compare(db: &dyn Db, declared: DefId, member: DefId, trait_ref: TraitRef) -> Option<Diagnostic> {
    let own_params = |def| identity_args(db, def).iter().skip(generic_params(db, def).inherited);
    let args: Tys = trait_ref.args.iter().chain(own_params(member)).collect();
    let mut solver = Solver::closed(db);
    let mut assumed = required_predicates(db, member.parent(db)?);
    assumed.extend(own_predicates(db, declared).value.iter().map(|predicate| predicate.substitute(&args)));
    solver.assume(assumed);
    let mut comparison = Comparison { db, declared, member, args, solver };
    let (wanted, found) = (own_params(declared).count(), own_params(member).count());
    let difference = match member.kind(db) {
        DefKind::Function if let Some(difference) = comparison.form() => Some(difference),
        _ if wanted != found => comparison.differs(
            member.name_site(db),
            format!("has {found} generic or untyped parameters, not {wanted}"),
        ),
        DefKind::Function => comparison.signature(),
        DefKind::Alias => {
            return comparison
                .bounds(implied_predicates(db, declared).value.iter().map(|it| it.substitute(&args)));
        }
        _ => comparison.constant(),
    };
    let difference =
        difference.map(|error| error.help(format!("the trait has `{}`", outline(db, declared, trait_ref))));
    difference.or_else(|| comparison.bounds(own_predicates(db, member).value.iter().copied()))
}

struct Comparison<'db> {
    db: &'db dyn Db,
    declared: DefId,
    member: DefId,
    /// The arguments of `declared`, in terms of the parameters of `member`.
    args: Tys,
    /// Assumes the impl's bounds and those of the trait's member.
    solver: Solver<'db>,
}

impl Comparison<'_> {
    fn differs(&self, site: Site, how: impl std::fmt::Display) -> Option<Diagnostic> {
        let message = format!("`{}` does not match the trait: it {how}", self.member.name(self.db));
        Some(Diagnostic::error(codes::MEMBER_MISMATCH, site, message))
    }

    fn normalize(&mut self, ty: Ty) -> Ty {
        let ty = self.solver.normalize(ty);
        self.solver.table.resolve(ty)
    }

    fn same_type(&mut self, wanted: Ty, found: Ty, site: Site, verb: &str) -> Option<Diagnostic> {
        let (wanted, found) = (self.normalize(wanted), self.normalize(found));
        let is_same = wanted.has_error() || found.has_error() || self.solver.table.unify(wanted, found);
        if is_same {
            None
        } else {
            self.differs(
                site,
                format!("{verb} `{}`, not `{}`", found.display(self.db), wanted.display(self.db)),
            )
        }
    }

    fn bounds(&mut self, mut predicates: impl Iterator<Item = Predicate>) -> Option<Diagnostic> {
        let failing = predicates.find(|predicate| !self.solver.may_hold(*predicate))?;
        let mut error = unmet(&mut self.solver, failing, self.member.name_site(self.db));
        if self.member.kind(self.db) == DefKind::Function {
            error.help = vec!["an impl's method cannot ask for more than the trait's does".to_owned()];
        }
        Some(error.also(self.declared.name_site(self.db), "declared here"))
    }

    fn constant(&mut self) -> Option<Diagnostic> {
        let wanted = declared_type(self.db, self.declared).value?.substitute(&self.args);
        let site = rok_hir::const_data(self.db, self.member).ty.as_ref()?.site;
        self.same_type(wanted, declared_type(self.db, self.member).value?, site, "has the type")
    }

    /// What can be compared without types.
    fn form(&self) -> Option<Diagnostic> {
        let [wanted, found] = [self.declared, self.member].map(|def| rok_hir::function_data(self.db, def));
        let count = |data: &FunctionData| data.params.len() - usize::from(data.has_self);
        if wanted.has_self != found.has_self {
            return self
                .differs(found.site, if found.has_self { "takes `self`" } else { "does not take `self`" });
        } else if count(wanted) != count(found) {
            let plural = if count(found) == 1 { "" } else { "s" };
            return self.differs(
                found.site,
                format!("takes {} parameter{plural}, not {}", count(found), count(wanted)),
            );
        } else if found.is_unsafe && !wanted.is_unsafe {
            return self.differs(found.site, "is `unsafe`");
        }
        // Unlike its trait, `index_set` takes `ref self` for a container that is a value (3.6.1).
        let is_setter = self.declared.parent(self.db) == rok_hir::lang_item(self.db, LangItem::IndexSet);
        let mut params = wanted.params.iter().zip(&found.params).skip(usize::from(is_setter));
        let (_, param) = params.find(|(wanted, found)| wanted.is_ref != found.is_ref)?;
        self.differs(
            param.site,
            format!("takes `{}` {} `ref`", param.name, if param.is_ref { "with" } else { "without" }),
        )
    }

    fn signature(&mut self) -> Option<Diagnostic> {
        let data = rok_hir::function_data(self.db, self.member);
        let wanted = declared_signature(self.db, self.declared).value.map(|ty| ty.substitute(&self.args));
        let found = &declared_signature(self.db, self.member).value;
        let params = data.params.iter().zip(wanted.params.iter().zip(&found.params));
        for (param, (wanted, found)) in params {
            let site = param.ty.as_ref().map_or(param.site, |ty| ty.site);
            if let Some(difference) = self.same_type(wanted.ty, found.ty, site, "takes") {
                return Some(difference);
            }
        }
        let result_site = data.result.as_ref().map_or(data.site, |result| result.site);
        self.same_type(wanted.result, found.result, result_site, "returns")
            .or_else(|| self.throws(wanted.throws, found.throws, data.site))
            .or_else(|| self.rethrows(data))
    }

    /// Callers of a `rethrows` method expect no error unless a parameter that the trait gives a function type throws.
    fn rethrows(&self, data: &FunctionData) -> Option<Diagnostic> {
        let [wanted, found] = [self.declared, self.member].map(|def| &declared_signature(self.db, def).value);
        if rok_hir::function_data(self.db, self.declared).throws != Throws::Rethrows
            || found.throws.is_never()
        {
            return None;
        } else if data.throws != Throws::Rethrows {
            return self.differs(data.site, "has `throws`, not `rethrows`");
        }
        let is_function = |ty: Ty| matches!(ty.kind(), TyKind::Function(it) if !it.throws.is_never());
        let mut params = data.params.iter().zip(wanted.params.iter().zip(&found.params));
        let (param, _) =
            params.find(|(_, (wanted, found))| is_function(found.ty) && !is_function(wanted.ty))?;
        self.differs(param.site, format!("also rethrows the errors of `{}`", param.name))
    }

    /// An impl may throw less than its trait.
    fn throws(&mut self, allowed: Ty, found: Ty, site: Site) -> Option<Diagnostic> {
        let (allowed, found) = (sum::terms(self.normalize(allowed)), self.normalize(found));
        let mut admits = |slot: Ty, error: Ty| {
            slot == error || slot.has_error() || (slot.is_any() && self.solver.fits_any(error, slot))
        };
        let extra = sum::terms(found)
            .into_iter()
            .find(|error| !error.has_error() && !allowed.iter().any(|slot| admits(*slot, *error)))?;
        self.differs(site, format!("throws `{}`", extra.display(self.db)))
    }
}
