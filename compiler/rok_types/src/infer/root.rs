//! Where inference starts: the outermost expression of a function or a constant.

use la_arena::ArenaMap;
use rok_diagnostics::Code;
use rok_hir::{self as hir, DefId, DefKind, Diagnostic, Primitive};

use super::hints::Hints;
use super::results::{CycleState, infers_result, result_type};
use super::scopes::FrameKind;
use super::{Expected, InferenceContext};
use crate::check::{site_of, written_const_type};
use crate::generics::has_untyped_params;
use crate::inference::Inference;
use crate::items::declared_signature;
use crate::nesting::nested;
use crate::solve::Solver;
use crate::{Db, Instance, Ty};

/// Bounds the expressions that all the runs over one body visit. A chain of variables that each get their type from
/// a later use of the one before takes a run for each link, which is quadratic.
const MAX_VISITS: usize = 500_000;
/// A body of any size may have this many runs.
const FREE_RUNS: usize = 8;
/// How deeply instances of functions with untyped parameters may need each other.
const MAX_DEPTH: u32 = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    Body,
    /// Only the result that the signature leaves out.
    ResultType,
}

/// `environment` is the item whose parameters the subject's arguments mention.
pub(crate) fn infer(db: &dyn Db, subject: Instance, environment: DefId, goal: Goal) -> Inference {
    run_to_fixed_point(db, subject, environment, goal).0
}

pub(super) fn run_to_fixed_point(
    db: &dyn Db,
    subject: Instance,
    environment: DefId,
    goal: Goal,
) -> (Inference, CycleState) {
    let past_limit = |what: String, help: &str| {
        let message = format!("checking `{}` {what}", subject.def.name(db));
        let error = Diagnostic::error(Code::LIMIT, site_of(db, subject.def), message).help(help);
        (Inference { diagnostics: vec![error], ..Inference::empty() }, CycleState::default())
    };
    match nested(db, has_untyped_params(db, subject.def), MAX_DEPTH, || rerun(db, subject, environment, goal))
    {
        Ok(Some(result)) => result,
        Ok(None) => past_limit(
            "takes too long: too many types depend on later uses".to_owned(),
            "write the types of its variables",
        ),
        Err(limit) => past_limit(
            format!("needs more than {limit} other bodies to be checked first"),
            "write the types of its parameters and its result",
        ),
    }
}

/// Infers the body until no hint is added, unless that takes too long.
fn rerun(db: &dyn Db, subject: Instance, environment: DefId, goal: Goal) -> Option<(Inference, CycleState)> {
    let (source, mut hints) = (hir::body(db, subject.def), Hints::default());
    let size = source.exprs.len();
    for _ in 0..FREE_RUNS + MAX_VISITS / size {
        let mut context = InferenceContext {
            db,
            source,
            subject,
            environment,
            goal,
            site: source.exprs[source.value].site,
            solver: Solver::new(db, environment),
            obligations: Default::default(),
            scopes: Default::default(),
            hints: &mut hints,
            cycle: CycleState::default(),
            out: Inference {
                types: ArenaMap::with_capacity(size),
                resolutions: ArenaMap::with_capacity(size),
                ..Inference::empty()
            },
        };
        context.solver.table.allow_presumptions();
        context.root();
        let result = (context.out, context.cycle);
        if !hints.start_again() {
            return Some(result);
        }
    }
    None
}

impl InferenceContext<'_> {
    fn root(&mut self) {
        match self.subject.def.kind(self.db) {
            DefKind::Function => self.function_root(),
            _ => self.constant_root(),
        }
        let exits = self.scopes.leave_frame(&self.solver.table);
        (self.out.result, self.out.throws, self.out.can_throw) =
            (self.sum_of_results(&exits), exits.throws, exits.can_throw);
        self.finish();
    }

    fn constant_root(&mut self) {
        let ty = written_const_type(self.db, self.subject.def).map(|ty| self.own(ty));
        let ty = ty.unwrap_or_else(|| self.fresh());
        self.scopes.enter_frame(FrameKind::Constant, ty, Some(Ty::never()));
        let found = self.infer(self.source.value, Expected::Type(ty));
        let is_integer = self.progress_on(found).as_primitive().is_some_and(Primitive::is_integer);
        if !(is_integer && self.is_discriminant()) {
            self.coerce(self.source.value, ty);
        }
    }

    fn is_discriminant(&self) -> bool {
        let def = self.subject.def;
        let owner = def.parent(self.db).filter(|owner| owner.kind(self.db) == DefKind::Adt);
        owner.is_some_and(|owner| {
            hir::adt_data(self.db, owner).variants.iter().any(|it| it.discriminant == Some(def))
        })
    }

    fn function_root(&mut self) {
        let (def, value) = (self.subject.def, self.source.value);
        let data = hir::function_data(self.db, def);
        // What is wrong with the signature itself is reported with the declaration.
        let signature = self.silently(|this| {
            this.at(data.site, |this| declared_signature(this.db, def).value.map(|ty| this.own(ty)))
        });
        let result = match self.goal {
            Goal::ResultType => self.fresh(),
            Goal::Body if infers_result(self.db, def) => {
                let environment = (self.environment != def).then_some(self.environment);
                Some(result_type(self.db, self.subject, environment))
                    .filter(|it| !it.has_error())
                    .unwrap_or_else(|| self.fresh())
            }
            Goal::Body => signature.result,
        };
        self.scopes.set_unsafe(data.is_unsafe);
        self.scopes.enter_frame(FrameKind::Function, result, Some(signature.throws));
        if self.goal == Goal::ResultType {
            self.scopes.infer_result();
        }
        self.source
            .params
            .iter()
            .zip(&signature.params)
            .for_each(|(local, param)| self.declare(*local, param.ty));
        if let Some(kind) = data.coroutine() {
            self.coroutine_function(kind, value, signature.result, result);
        } else if signature.result == Ty::unit() && hir::entry_point(self.db) == Some(def) {
            self.statement(value);
        } else {
            self.returned(value);
        }
        self.obligations.add_fallback(result, Ty::never());
    }
}
