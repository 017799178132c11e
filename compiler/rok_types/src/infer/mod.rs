//! Type inference for one body. Its result is an [`Inference`], which [`crate::desugar`] and the editor read.
//!
//! Types flow down as expectations and up as results. What cannot be decided where it is met waits among the
//! [`obligations`] for a variable to be bound.

mod arguments;
mod assign;
mod block;
mod call;
mod closure;
mod coerce;
mod collection;
mod condition;
mod construct;
mod coroutine;
mod errors;
mod expr;
mod finish;
mod format;
mod fulfill;
mod habits;
mod handlers;
mod hatch;
mod hints;
mod index;
mod loops;
mod member;
mod narrowing;
mod obligations;
mod operator;
mod optional;
mod path;
mod pattern;
mod place;
mod report;
mod results;
mod root;
mod scopes;
mod spread;

pub(crate) use results::{MAX_CYCLE_ITERATIONS, result_type};
use rok_hir::{self as hir, DefId, ExprId, LangItem, Site, TypeRef};
pub(crate) use root::{Goal, infer};

use crate::inference::{Inference, Resolution};
use crate::lower::Lowerer;
use crate::solve::Solver;
use crate::typed::Presumption;
use crate::{Db, Instance, Ty, Tys};

/// What becomes of an expression's value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Expected {
    Nothing,
    /// It will be converted to this type.
    Type(Ty),
    /// It is dropped, so branches need not agree.
    Unused,
}

/// Walks the body. The state is in its parts, each of which keeps its own fields to itself.
struct InferenceContext<'a> {
    db: &'a dyn Db,
    source: &'a hir::Body,
    /// The function or constant being inferred. Its arguments are concrete only if it has untyped parameters.
    subject: Instance,
    /// The item whose bounds hold.
    environment: DefId,
    goal: Goal,
    /// Where new obligations and errors are placed.
    site: Site,
    solver: Solver<'a>,
    obligations: obligations::Obligations,
    scopes: scopes::Scopes,
    hints: &'a mut hints::Hints,
    cycle: results::CycleState,
    out: Inference,
}

impl InferenceContext<'_> {
    /// Runs `work` with new obligations and errors placed at `site`.
    fn at<T>(&mut self, site: Site, work: impl FnOnce(&mut Self) -> T) -> T {
        self.place_presumptions();
        let outer = std::mem::replace(&mut self.site, site);
        let result = work(self);
        self.place_presumptions();
        self.site = outer;
        result
    }

    /// Takes over the equalities that the table has presumed since the last call.
    fn place_presumptions(&mut self) {
        let (table, placed) = (&self.solver.table, &mut self.out.presumptions);
        let new = table.presumed().iter().skip(placed.len());
        placed.extend(new.map(|sides| Presumption { sides: *sides, site: self.site }));
    }

    fn site_of(&self, expr: ExprId) -> Site {
        self.source.exprs[expr].site
    }

    fn fresh(&mut self) -> Ty {
        self.solver.table.fresh()
    }

    fn shallow(&self, ty: Ty) -> Ty {
        self.solver.table.shallow(ty)
    }

    fn resolve(&self, ty: Ty) -> Ty {
        self.solver.table.resolve(ty)
    }

    /// The type of an expression that has been inferred, after its coercion.
    fn ty(&self, expr: ExprId) -> Ty {
        self.shallow(self.out.coercions.get(&expr).copied().unwrap_or_else(|| self.out.ty(expr)))
    }

    /// Records what an expression means, and gives `ty` back.
    fn resolved(&mut self, expr: ExprId, resolution: Resolution, ty: Ty) -> Ty {
        self.out.resolutions.insert(expr, resolution);
        ty
    }

    fn unify(&mut self, left: Ty, right: Ty) -> bool {
        self.solver.table.unify(left, right)
    }

    /// The expected type, unless nothing is known of it.
    fn expected_type(&mut self, expected: Expected) -> Option<Ty> {
        let Expected::Type(ty) = expected else { return None };
        let ty = self.progress_on(ty);
        (!self.solver.table.is_unknown(ty)).then_some(ty)
    }

    fn with_lowerer<T>(&mut self, lower: impl FnOnce(&mut Lowerer) -> T) -> T {
        let mut lowerer = Lowerer::in_body(self.db, self.subject.def, &mut self.solver.table);
        let lowered = lower(&mut lowerer);
        self.out.diagnostics.extend(lowerer.diagnostics);
        lowered
    }

    /// A type written in this item, with the subject's arguments put in.
    fn own(&mut self, ty: Ty) -> Ty {
        self.instantiate(ty, self.subject.args)
    }

    /// A type from a declaration, with that declaration's arguments put in.
    fn instantiate(&mut self, ty: Ty, args: Tys) -> Ty {
        let ty = self.solver.normalize(ty.substitute(&args));
        self.take_undecided();
        ty
    }

    fn lower(&mut self, written: &TypeRef) -> Ty {
        let ty = self.with_lowerer(|lowerer| lowerer.ty(written));
        self.at(written.site, |this| {
            let ty = this.own(ty);
            this.require_well_formed(ty);
            ty
        })
    }

    fn lang_type(&self, item: LangItem, args: &[Ty]) -> Ty {
        crate::lang::lang_type(self.db, item, args)
    }

    fn as_lang_type(&self, ty: Ty, item: LangItem) -> Option<Tys> {
        crate::lang::as_lang_type(self.db, self.shallow(ty), item)
    }
}
