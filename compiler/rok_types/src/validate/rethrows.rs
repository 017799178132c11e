//! A `rethrows` function lets out only the errors of its function parameters (4.14.7).
//!
//! Callers that pass nothing which throws expect no error. Types cannot ensure that, as an error of the function's
//! own may have the same type as a parameter's, so this follows where each error comes from. A value is *derived*
//! if it is a function that throws only when a parameter does, or an error that exists only once one has.

use rok_hir::{self as hir, DefId, DefKind, Diagnostic, Site};
use rustc_hash::FxHashSet;

use crate::coverage::Coverage;
use crate::generics::{generic_params, has_untyped_params};
use crate::items::declared_signature;
use crate::solve::Table;
use crate::typed::*;
use crate::{Db, Ty, TyKind, codes, sum};

/// An error that can occur although no parameter throws.
#[derive(Clone, Copy)]
struct OwnError {
    /// Not a sum.
    ty: Ty,
    site: Site,
}

pub(super) fn check(db: &dyn Db, def: DefId, environment: DefId, body: &Body) -> Vec<Diagnostic> {
    if !is_rethrowing(db, def) {
        return vec![];
    }
    // No code can make a value of a hidden parameter's type, so such an error is always an argument's.
    let generics = generic_params(db, def);
    let hidden =
        if has_untyped_params(db, def) { &[][..] } else { &generics.identity[generics.first_hidden..] };
    if sum::terms(body.throws).iter().all(|term| hidden.contains(term)) {
        return vec![];
    }
    let declared = body.params.iter().zip(&declared_signature(db, def).value.params);
    let others = declared.filter(|(_, param)| !matches!(param.ty.kind(), TyKind::Function(_)));
    let mut flow = Flow { db, environment, body, underived: others.map(|(local, _)| *local).collect() };
    let mut own = flow.own_errors(body.value);
    own.retain(|error| !hidden.contains(&error.ty));
    own.dedup_by_key(|error| error.site);
    let report = |OwnError { ty, site }| {
        let message = format!(
            "the error `{}` is not handled, and a `rethrows` function passes on only its arguments' errors",
            ty.display(db)
        );
        let error = Diagnostic::error(codes::UNHANDLED_ERROR, site, message)
            .label("this can throw even if no argument does");
        error.help("handle it with `catch`, or declare the function with `throws`")
    };
    own.into_iter().map(report).collect()
}

fn is_rethrowing(db: &dyn Db, def: DefId) -> bool {
    def.kind(db) == DefKind::Function && hir::function_data(db, def).throws == hir::Throws::Rethrows
}

struct Flow<'a> {
    db: &'a dyn Db,
    environment: DefId,
    body: &'a Body,
    /// The variables that may at some time hold a value which is not derived.
    underived: FxHashSet<LocalId>,
}

impl Flow<'_> {
    /// An assignment can affect a use above it, so the walk is repeated until it learns nothing more.
    fn own_errors(&mut self, body: ExprId) -> Vec<OwnError> {
        loop {
            let (known, mut own) = (self.underived.len(), vec![]);
            self.walk(body, &mut own);
            if self.underived.len() == known {
                return own;
            }
        }
    }

    /// Adds the own errors that leave the expression, and says whether its value is derived.
    fn walk(&mut self, id: ExprId, own: &mut Vec<OwnError>) -> bool {
        let exprs = &self.body.exprs;
        let Expr { ref kind, ty, site } = exprs[id];
        let mut raised = Ty::never();
        let is_derived = match *kind {
            ExprKind::Local(local) => !self.underived.contains(&local),
            ExprKind::Field { base, .. } => self.walk(base, own),
            // The `none` of a variable that waits for an error.
            ExprKind::Convert { value, .. } => self.walk(value, own) || exprs[value].ty.is_none(),
            ExprKind::Block { label: None, ref statements, tail: Some(tail) } => {
                statements.iter().for_each(|statement| _ = self.walk(*statement, own));
                self.walk(tail, own)
            }
            ExprKind::If { condition, then, otherwise: Some(otherwise) } => {
                self.walk(condition, own);
                self.walk(then, own) & self.walk(otherwise, own)
            }
            ExprKind::Match { scrutinee, ref arms } => {
                let is_derived = self.walk(scrutinee, own);
                arms.iter().fold(true, |all, arm| all & self.arm(arm, is_derived, own))
            }
            ExprKind::Let { pattern, value } | ExprKind::Matches { pattern, value } => {
                let is_derived = self.walk(value, own);
                self.bind(pattern, is_derived);
                false
            }
            ExprKind::Assign { place, value } => {
                self.walk(place, own);
                if !self.walk(value, own) {
                    self.overwrite(place);
                }
                false
            }
            ExprKind::Ref(place) => {
                self.overwrite(place);
                self.walk(place, own)
            }
            ExprKind::Closure(ref closure) => {
                let mut of_closure = vec![];
                self.underived.extend(&closure.params);
                self.walk(closure.body, &mut of_closure);
                of_closure.is_empty()
            }
            ExprKind::Generator { body, .. } => {
                self.walk(body, &mut vec![]);
                false
            }
            ExprKind::Throw(value) => {
                let any_error = crate::lang::any_error(self.db);
                let is_no_proof = |term: &Ty| {
                    matches!(term.kind(), TyKind::None | TyKind::Function(_) | TyKind::Any(_))
                        && *term != any_error
                };
                // A `none` and a function count as derived, although no argument has thrown.
                if !self.walk(value, own) || sum::terms(exprs[value].ty).iter().any(is_no_proof) {
                    raised = exprs[value].ty;
                }
                false
            }
            ExprKind::CallValue { callee, ref args } => {
                if !self.walk(callee, own) {
                    raised = thrown_by(exprs[callee].ty);
                }
                args.iter().for_each(|arg| _ = self.walk(*arg, own));
                false
            }
            ExprKind::Call { callee, ref args } => {
                raised = self.call(callee, args, own);
                false
            }
            ExprKind::Catch { body, ref arms, .. } => {
                self.catch(body, arms, own);
                false
            }
            _ => {
                kind.for_each_child(|child| _ = self.walk(child, own));
                false
            }
        };
        own.extend(sum::terms(raised).into_iter().map(|ty| OwnError { ty, site }));
        is_derived || ty.is_never() || matches!(ty.kind(), TyKind::Function(it) if it.throws.is_never())
    }

    /// Gives the own errors of the call itself.
    fn call(&mut self, callee: Instance, args: &[ExprId], own: &mut Vec<OwnError>) -> Ty {
        let (db, mut passes_own_errors) = (self.db, false);
        for arg in args {
            let is_derived = self.walk(*arg, own);
            passes_own_errors |= !is_derived && !thrown_by(self.body.exprs[*arg].ty).is_never();
        }
        let throws = declared_signature(db, callee.def).value.throws;
        if throws.is_never() || (is_rethrowing(db, callee.def) && !passes_own_errors) {
            return Ty::never();
        }
        let mut solver = crate::solve::Solver::new(db, self.environment);
        let throws = solver.normalize(throws.substitute(&callee.args));
        solver.table.resolve(throws)
    }

    fn catch(&mut self, body: ExprId, arms: &[Arm], own: &mut Vec<OwnError>) {
        let mut caught = vec![];
        self.walk(body, &mut caught);
        for (position, arm) in arms.iter().enumerate() {
            let patterns = &self.body.patterns;
            let taken = match patterns[arm.pattern].kind {
                PatternKind::TypeTest { inner, .. } => patterns[inner].ty,
                _ => patterns[arm.pattern].ty,
            };
            self.arm(arm, !caught.iter().any(|error| may_overlap(error.ty, taken)), own);
            let coverage =
                Coverage { db: self.db, environment: self.environment, patterns, table: &Table::default() };
            let earlier: Vec<PatternId> = arms[..=position].iter().map(|arm| arm.pattern).collect();
            caught.retain(|error| !coverage.uncovered(error.ty, &earlier).is_never());
        }
        own.append(&mut caught);
    }

    fn arm(&mut self, arm: &Arm, binds_derived: bool, own: &mut Vec<OwnError>) -> bool {
        self.bind(arm.pattern, binds_derived);
        arm.guard.into_iter().for_each(|guard| _ = self.walk(guard, own));
        self.walk(arm.body, own)
    }

    fn bind(&mut self, pattern: PatternId, is_derived: bool) {
        if is_derived {
            return;
        }
        let kind = &self.body.patterns[pattern].kind;
        if let PatternKind::Binding { local, .. } | PatternKind::Rest { local, .. } = *kind {
            self.underived.insert(local);
        }
        kind.for_each_child(|child| self.bind(child, false));
    }

    /// A derived value with fields is an error that an argument threw, and a change to a field leaves it so.
    fn overwrite(&mut self, place: ExprId) {
        if let ExprKind::Local(local) = self.body.exprs[place].kind {
            self.underived.insert(local);
        }
    }
}

fn thrown_by(callee: Ty) -> Ty {
    if let TyKind::Function(function) = callee.kind() { function.throws } else { Ty::never() }
}

/// Whether a value of the first type could pass a test for the second.
fn may_overlap(error: Ty, taken: Ty) -> bool {
    let is_open = |ty: Ty| ty.is_any() || ty.has_params() || matches!(ty.kind(), TyKind::Layer(_));
    is_open(error) || sum::terms(taken).into_iter().any(|term| term == error || is_open(term))
}
