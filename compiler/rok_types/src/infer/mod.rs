//! Checks one body, and builds its typed form on the way.
//!
//! Types flow down as expectations and up as results. What cannot be decided where it is met waits in
//! [`pending`] for a variable to be bound.

mod arguments;
mod assign;
mod block;
mod call;
mod closure;
mod coerce;
mod collection;
mod condition;
mod construct;
mod coverage;
mod dynamic;
mod errors;
mod exclusivity;
mod expr;
mod finish;
mod format;
mod frame;
mod habits;
mod hatch;
mod index;
mod lend;
mod loops;
mod member;
mod narrowing;
mod nesting;
mod operator;
mod optional;
mod overlap;
mod path;
mod pattern;
mod pending;
mod place;
mod queries;
mod report;
mod results;
mod root;
mod spread;
mod start;
mod using;
mod validate;

use la_arena::ArenaMap;
pub use queries::check_body;
pub use queries::uses_generics;
pub(crate) use queries::{check_instance, const_type, site_of};
pub(crate) use results::result_type;
use rok_hir::{self as hir, DefId, Diagnostic, LangItem, Site, TypeRef};
use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use start::check_entry;

use crate::build::Builder;
use crate::lower::Lowerer;
use crate::solve::Solver;
use crate::typed::*;
use crate::{Db, Ty, Tys};

/// What becomes of an expression's value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Expected {
    Nothing,
    /// It will be converted to this type.
    Type(Ty),
    /// It is dropped, so branches need not agree.
    Unused,
}

/// What an earlier round learnt only after it had needed it.
#[derive(Clone, Default)]
struct Hints {
    variables: FxHashMap<hir::LocalId, Ty>,
    /// By its body, the result of each closure whose ways out differ in type.
    closure_results: FxHashMap<hir::ExprId, Ty>,
    /// Each loop that may repeat after it has ended a narrowing, with where that variable is declared.
    widening_loops: FxHashSet<(LabelId, Site)>,
    /// Whether it called a function whose result waits for this one's.
    lacked_result: bool,
    /// Such a function, or one that a literal in a callee's result waits for.
    awaited: Option<Instance>,
    /// Whether nothing but its default gave the result, a literal, its type.
    is_result_defaulted: bool,
}

impl Hints {
    fn count(&self) -> usize {
        self.variables.len() + self.closure_results.len() + self.widening_loops.len()
    }
}

struct Checker<'a> {
    db: &'a dyn Db,
    source: &'a hir::Body,
    /// The function or constant being checked. Its arguments are concrete only if it has untyped parameters.
    subject: Instance,
    /// The item whose bounds hold.
    environment: DefId,
    goal: queries::Goal,
    solver: Solver<'a>,
    build: Builder,
    frames: Vec<frame::Frame>,
    variables: ArenaMap<hir::LocalId, frame::Variable>,
    /// The number of frames that were open when each variable was declared.
    depths: ArenaMap<LocalId, usize>,
    /// Variables that an `is` has narrowed, the latest last.
    narrowed: Vec<(LocalId, Ty)>,
    origins: FxHashMap<ExprId, place::Origin>,
    pending: pending::Queue,
    error_exits: Option<start::ErrorExits>,
    /// Those of earlier rounds, and what this one adds for the next.
    hints: Hints,
    /// The variables that stand for results which wait for this one's.
    lacked_results: Vec<Ty>,
    /// Whether a type was needed before anything had settled it.
    is_stuck: bool,
    is_unsafe: bool,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Checker<'a> {
    fn new(
        db: &'a dyn Db,
        source: &'a hir::Body,
        subject: Instance,
        environment: DefId,
        hints: Hints,
    ) -> Self {
        Checker {
            db,
            source,
            subject,
            environment,
            goal: queries::Goal::Body,
            solver: Solver::new(db, environment),
            build: Builder::new(source.exprs[source.value].site),
            frames: Vec::new(),
            variables: ArenaMap::default(),
            depths: ArenaMap::default(),
            narrowed: Vec::new(),
            origins: FxHashMap::default(),
            pending: pending::Queue::default(),
            error_exits: None,
            hints,
            lacked_results: Vec::new(),
            is_stuck: false,
            is_unsafe: false,
            diagnostics: Vec::new(),
        }
    }

    /// Runs `work` with new nodes and diagnostics placed at `site`.
    fn at<T>(&mut self, site: Site, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.build.site, site);
        let result = work(self);
        self.build.site = outer;
        result
    }

    fn site(&self, expr: ExprId) -> Site {
        self.build.exprs[expr].site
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

    fn ty(&self, expr: ExprId) -> Ty {
        self.shallow(self.build.ty(expr))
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
        self.diagnostics.extend(lowerer.diagnostics);
        lowered
    }

    /// A type from this item's own text, as this check of it sees it.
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
        self.at(written.site, |checker| {
            let ty = checker.own(ty);
            checker.require_well_formed(ty);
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
