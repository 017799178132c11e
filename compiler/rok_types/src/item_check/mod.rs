//! Checks declarations: everything that can be wrong outside a body.

mod adt;
pub(crate) mod codes;
mod coherence;
mod derives;
mod foreign;
mod functions;
mod impls;
mod markers;
mod members;
mod recursion;
mod written;

use rok_hir::{DefId, DefKind, Diagnostic, LangItem, Site};

use crate::items::{declared_fields, declared_signature, declared_type, impl_trait_ref};
use crate::predicate::{
    MAX_SUPERTRAITS, Predicate, TraitRef, implied_predicates, named_trait, own_predicates, with_supertraits,
};
use crate::solve::Solver;
use crate::{Db, Ty, Tys};

/// What is wrong with the declaration of `def`, which may be of any kind.
#[salsa::tracked(returns(deref))]
pub(crate) fn check_item(db: &dyn Db, def: DefId) -> Vec<Diagnostic> {
    if def.kind(db) == DefKind::Module || def.is_anonymous_const(db) {
        return vec![];
    }
    let mut checker =
        Checker { db, def, solver: Solver::new(db, def), diagnostics: lowering_errors(db, def) };
    checker.generics();
    match def.kind(db) {
        DefKind::Function => checker.function(),
        DefKind::Adt => checker.adt(),
        DefKind::Trait => checker.supertraits(),
        DefKind::Impl => checker.implementation(),
        DefKind::Const | DefKind::Static => checker.global(),
        DefKind::Alias => checker.alias(),
        DefKind::Module => {}
    }
    checker.diagnostics
}

/// What is wrong among the definitions of whole packages.
pub(crate) fn check_package(db: &dyn Db, defs: &[DefId]) -> Vec<Diagnostic> {
    [coherence::check(db, defs), recursion::check(db, defs), foreign::check_symbols(db, defs)].concat()
}

/// The error for the first trait that has too many supertraits.
pub(crate) fn overgrown_trait(db: &dyn Db, defs: &[DefId]) -> Option<Diagnostic> {
    let mut traits = defs.iter().filter(|def| def.kind(db) == DefKind::Trait);
    let def = traits.find(|def| with_supertraits(db, **def).len() > MAX_SUPERTRAITS + 1)?;
    let message = format!("`{}` has more than {MAX_SUPERTRAITS} traits above it", def.name(db));
    let error = Diagnostic::error(rok_diagnostics::Code::LIMIT, def.name_site(db), message);
    Some(error.help("merge some of them, or ask for them as bounds where they are needed"))
}

fn lowering_errors(db: &dyn Db, def: DefId) -> Vec<Diagnostic> {
    let bounds = || &own_predicates(db, def).diagnostics[..];
    let implied = || &implied_predicates(db, def).diagnostics[..];
    let ty = || &declared_type(db, def).diagnostics[..];
    match def.kind(db) {
        DefKind::Function => [bounds(), &declared_signature(db, def).diagnostics].concat(),
        DefKind::Adt => [bounds(), ty(), &declared_fields(db, def).diagnostics].concat(),
        DefKind::Trait => [bounds(), implied()].concat(),
        DefKind::Impl => [bounds(), ty(), &impl_trait_ref(db, def).diagnostics].concat(),
        DefKind::Alias if crate::lang::owning_trait(db, def).is_some() => {
            [bounds(), ty(), implied()].concat()
        }
        DefKind::Alias => [bounds(), ty()].concat(),
        DefKind::Const | DefKind::Static => ty().to_vec(),
        DefKind::Module => vec![],
    }
}

struct Checker<'db> {
    db: &'db dyn Db,
    def: DefId,
    /// Assumes the bounds that `def` sees.
    solver: Solver<'db>,
    diagnostics: Vec<Diagnostic>,
}

impl Checker<'_> {
    fn error(
        &mut self,
        code: rok_diagnostics::Code,
        site: Site,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.diagnostics.push(Diagnostic::error(code, site, message).help(help));
    }

    fn normalize(&mut self, ty: Ty) -> Ty {
        let ty = self.solver.normalize(ty);
        self.solver.table.resolve(ty)
    }

    /// Reports each of the predicates that does not hold. `reason` says who asks for it.
    fn require(
        &mut self,
        predicates: impl IntoIterator<Item = Predicate>,
        site: Site,
        reason: impl Fn() -> String,
    ) {
        for predicate in predicates {
            if !self.solver.may_hold(predicate) {
                let error = unmet(&mut self.solver, predicate, site).note(reason());
                self.diagnostics.push(error);
            }
        }
    }

    fn supertraits(&mut self) {
        let (db, def) = (self.db, self.def);
        for path in &rok_hir::trait_data(db, def).supertraits {
            self.written_path(path);
            if named_trait(db, path).is_some_and(|above| with_supertraits(db, above).contains(&def)) {
                let message = format!("the supertraits of `{}` form a cycle", def.name(db));
                self.error(codes::CYCLE, path.site, message, "remove one of them");
            }
        }
    }

    fn alias(&mut self) {
        let data = rok_hir::alias_data(self.db, self.def);
        data.bounds.iter().for_each(|bound| self.written_path(bound));
        data.ty.iter().for_each(|ty| self.written_type(ty));
    }

    fn global(&mut self) {
        let (db, def) = (self.db, self.def);
        let data = rok_hir::const_data(db, def);
        let (Some(written), Some(ty)) = (&data.ty, declared_type(db, def).value) else { return };
        self.written_type(written);
        self.stored(ty, written.site, "a constant or a static");
        let is_shared = def.kind(db) == DefKind::Static && !def.is_in_stdlib(db);
        if data.symbol.is_some() {
            self.foreign_variable(ty, written.site);
        } else if is_shared && !self.solver.implements(ty, LangItem::Sync) {
            self.unshared_static(ty, written.site);
        }
    }

    fn unshared_static(&mut self, ty: Ty, site: Site) {
        let db = self.db;
        let message = format!("a static must be `Sync`, and `{}` is not", ty.display(db));
        let mut error = Diagnostic::error(crate::codes::MISSING_IMPL, site, message);
        let goal = rok_hir::lang_item(db, LangItem::Sync).map(|def| TraitRef { def, args: Tys::new(&[ty]) });
        if let Some(cause) = goal.map(|goal| self.solver.root_cause(goal)).filter(|it| it.self_type() != ty) {
            let (part, lacked) = (cause.self_type().display(db), cause.def.name(db));
            error = error.note(format!("it holds a `{part}`, which is not `{lacked}`"));
        }
        let fix = if self.solver.implements(ty, LangItem::Send) {
            "put it in a `Mutex`"
        } else {
            "make it a `const`"
        };
        let help = format!("{fix}, or keep it in a variable and pass it to the functions that need it");
        self.diagnostics.push(error.help(help));
    }
}

fn unmet(solver: &mut Solver<'_>, predicate: Predicate, site: Site) -> Diagnostic {
    let db = solver.db;
    let error = |message: String| Diagnostic::error(crate::codes::MISSING_IMPL, site, message);
    match predicate.map(|ty| solver.normalize(ty)) {
        Predicate::Implements(trait_ref) => {
            let cause = solver.root_cause(trait_ref);
            let (ty, bound) = (cause.self_type(), cause.as_bound().display(db));
            let is_param = matches!(ty.kind(), crate::TyKind::Param { .. } | crate::TyKind::Projection(..));
            let ty = ty.display(db);
            let error = error(format!("`{ty}` does not implement `{bound}`"))
                .maybe_help(is_param.then(|| format!("add the bound `{ty}: {bound}`")));
            solver.obstacle_to_bound(cause).into_iter().fold(error, Diagnostic::note)
        }
        Predicate::Equals(computed, wanted) => {
            let found = solver.normalize(computed).display(db);
            error(format!("`{}` must be `{}`, but it is `{found}`", computed.display(db), wanted.display(db)))
        }
    }
}
