//! Builds the typed body from the HIR and the result of inference.
//!
//! It infers nothing. It reports only what depends on how places are reached: a write to something that cannot be
//! written, `ref` arguments that overlap, and a `using` with nothing to drop.

mod arguments;
mod assign;
mod awaiting;
mod big_numbers;
mod call;
mod closure;
mod coerce;
mod construct;
mod control;
mod coroutine;
mod errors;
mod exclusivity;
mod expr;
mod format;
mod index;
mod lend;
mod loops;
mod operator;
mod optional;
mod overlap;
mod place;
mod start;
mod using;

use rok_diagnostics::Code;
use rok_hir::{self as hir, DefId, DefKind, Diagnostic, LangItem, Primitive, Site};
use rustc_hash::FxHashMap;
pub(crate) use start::start_body;

use crate::build::Builder;
use crate::inference::{Inference, typed_local};
use crate::solve::Solver;
use crate::typed::*;
use crate::{Db, Ty, Tys};

struct Desugarer<'a> {
    db: &'a dyn Db,
    source: &'a hir::Body,
    inference: &'a Inference,
    /// For questions about types that have no variables.
    solver: Solver<'a>,
    build: Builder,
    frames: closure::Frames,
    /// The type of each loop and labelled block that a `break` gives a value to.
    break_types: FxHashMap<LabelId, Ty>,
    /// The enclosing `?.` chains, each with the type of its value.
    chains: Vec<(LabelId, Ty)>,
    loop_elements: FxHashMap<hir::LocalId, loops::LoopElement>,
    origins: FxHashMap<ExprId, place::Origin>,
    error_exits: Option<start::ErrorExits>,
    /// Whether the function itself awaits, as `main` and tests may.
    is_root_task: bool,
    diagnostics: Vec<Diagnostic>,
}

/// `environment` is the item whose bounds hold.
pub(crate) fn desugar(db: &dyn Db, def: DefId, environment: DefId, inference: &Inference) -> Body {
    let mut this = Desugarer::new(db, def, environment, inference);
    for (id, &hir::Local { name, site }) in this.source.locals.iter() {
        let ty = inference.locals.get(id).copied().unwrap_or_else(Ty::unit);
        this.build.locals.alloc(Local { name: Some(name), ty, site, is_shared: false });
    }
    let params: Vec<LocalId> = this.source.params.iter().copied().map(typed_local).collect();
    params.iter().for_each(|param| this.frames.declare(*param));
    let value = this.root(def, &params);
    this.lower_big_numbers();
    let diagnostics = [&inference.diagnostics[..], &this.diagnostics].concat();
    let mut body = this.build.finish(params, value, inference.result, inference.throws, diagnostics);
    body.has_errors |= inference.has_errors || body.exprs.values().any(|it| it.kind == ExprKind::Error);
    body
}

impl<'a> Desugarer<'a> {
    fn new(db: &'a dyn Db, def: DefId, environment: DefId, inference: &'a Inference) -> Self {
        let source = hir::body(db, def);
        let mut build = Builder::new(source.exprs[source.value].site);
        build.exprs = la_arena::Arena::with_capacity(source.exprs.len());
        build.patterns = inference.resolved_patterns.clone();
        Desugarer {
            db,
            source,
            inference,
            solver: Solver::new(db, environment),
            build,
            frames: closure::Frames::new(inference.result),
            break_types: FxHashMap::default(),
            chains: Vec::new(),
            loop_elements: FxHashMap::default(),
            origins: FxHashMap::default(),
            error_exits: None,
            is_root_task: false,
            diagnostics: Vec::new(),
        }
    }

    fn root(&mut self, def: DefId, params: &[LocalId]) -> ExprId {
        let (source, result) = (self.source.value, self.inference.result);
        if def.kind(self.db) != DefKind::Function {
            // A discriminant may have any integer type.
            let value = self.expr(source);
            let is_cast =
                self.ty(value) != result && self.ty(value).as_primitive().is_some_and(Primitive::is_integer);
            if is_cast { self.build.expr(ExprKind::Cast(value), result) } else { value }
        } else if let Some(kind) = hir::function_data(self.db, def).coroutine() {
            self.coroutine(kind, source, result, params)
        } else {
            let is_main = result == Ty::unit() && hir::entry_point(self.db) == Some(def);
            let body = if is_main { self.main_body() } else { self.expr(source) };
            let is_task = self.is_root_task || hir::function_data(self.db, def).is_root_task;
            let begin = is_task.then(|| self.call_lang(LangItem::BeginRootTask, &[], &[]));
            self.build.sequence(Vec::from_iter(begin), body)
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

    fn ty(&self, expr: ExprId) -> Ty {
        self.build.ty(expr)
    }

    fn error(&self, code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, self.build.site, message)
    }

    /// A type from a declaration, with that declaration's arguments put in.
    fn instantiate(&mut self, ty: Ty, args: Tys) -> Ty {
        let ty = self.solver.normalize(ty.substitute(&args));
        self.solver.table.resolve_fully(ty)
    }

    fn field_types(&mut self, ty: Ty, variant: u32) -> Tys {
        self.solver.field_types(ty, variant).map(|field| self.solver.table.resolve_fully(field))
    }

    fn as_lang_type(&self, ty: Ty, item: LangItem) -> Option<Tys> {
        crate::lang::as_lang_type(self.db, ty, item)
    }

    /// Evaluates `value` now, and gives an expression that reads it later.
    fn keep(&mut self, value: ExprId, statements: &mut Vec<ExprId>) -> ExprId {
        if matches!(self.build.exprs[value].kind, ExprKind::Literal(_)) {
            return value;
        }
        self.at(self.site(value), |this| {
            let local = this.build.store(value, statements);
            this.build.read(local)
        })
    }
}
