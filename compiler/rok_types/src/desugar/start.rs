//! Starting `main` or a test, and reporting an error that leaves it (4.16.4).

use rok_hir::{self as hir, DefId, LangItem, Primitive, Site};

use super::Desugarer;
use crate::check::site_of;
use crate::inference::Inference;
use crate::typed::*;
use crate::{Db, Ty, Tys};

/// The places where an error can leave `main`, and the variable that says which was reached last.
pub(super) struct ErrorExits {
    latest: LocalId,
    sites: Vec<Site>,
}

impl Desugarer<'_> {
    /// `main` reports its own error, as only it knows which `try` the error came through.
    pub(super) fn main_body(&mut self) -> ExprId {
        let throws = self.inference.throws;
        let (first, mut statements) = (self.build.integer(0, Ty::usize()), Vec::new());
        self.error_exits =
            Some(ErrorExits { latest: self.build.store(first, &mut statements), sites: vec![] });
        let body = self.expr(self.source.value);
        let Some(exits) = self.error_exits.take().filter(|_| self.inference.can_throw) else {
            return self.build.sequence(statements, body);
        };
        let error = self.build.temporary(throws);
        let (scrutinee, thrown) = (self.build.read(error), self.build.read(error));
        let arms = self.describing_arms(throws, |this, description| this.report_at_exit(&exits, description));
        let report = self.build.expr(ExprKind::Match { scrutinee, arms }, Ty::unit());
        let throw = self.build.expr(ExprKind::Throw(thrown), Ty::never());
        let arms = vec![Arm {
            pattern: self.build.binding(error),
            guard: None,
            body: self.build.sequence(vec![report], throw),
        }];
        let guarded = self.build.expr(ExprKind::Catch { body, error: throws, arms }, Ty::unit());
        self.build.sequence(statements, guarded)
    }

    fn report_at_exit(&mut self, exits: &ErrorExits, description: ExprId) -> ExprId {
        let mut statements = Vec::new();
        let description = self.keep(description, &mut statements);
        let mut arms = Vec::new();
        for (number, site) in (0..).zip(&exits.sites) {
            let is_last = number as usize + 1 == exits.sites.len();
            let kind =
                if is_last { PatternKind::Wildcard } else { PatternKind::Literal(Literal::Integer(number)) };
            let report = self.at(*site, |this| this.call_lang(LangItem::ReportUncaught, &[], &[description]));
            arms.push((self.build.pattern(kind, Ty::usize()), report));
        }
        let latest = self.build.read(exits.latest);
        let report = self.build.match_on(latest, arms, Ty::unit());
        self.build.sequence(statements, report)
    }

    /// Notes that an error from `value`, a `try` or a `throw`, would leave `main` from here.
    pub(super) fn mark_error_exit(&mut self, value: ExprId) -> ExprId {
        let site = self.build.site;
        let Some(exits) = self.error_exits.as_mut().filter(|_| self.frames.is_outermost()) else {
            return value;
        };
        let number = self.build.integer(exits.sites.len() as i128, Ty::usize());
        exits.sites.push(site);
        let latest = self.build.read(exits.latest);
        let mark = self.build.assign(latest, number);
        self.build.sequence(vec![mark], value)
    }
}

/// Calls `main` or a test, and gives the exit code.
pub(crate) fn start_body(db: &dyn Db, function: DefId) -> Body {
    let (inference, exit_code) = (Inference::empty(), Ty::primitive(Primitive::I32));
    let is_main = hir::entry_point(db) == Some(function);
    let callee = Instance { def: function, args: Tys::EMPTY };
    let mut this = Desugarer::new(db, function, function, &inference);
    this.build.site = site_of(db, function);

    let signature = crate::instance_signature(db, callee);
    let bench = signature
        .params
        .iter()
        .map(|it| this.build.expr(ExprKind::Construct { variant: 0, fields: vec![] }, it.ty));
    let args = bench.collect();
    let mut value = this.build.call(callee, args, signature.result);
    if signature.result != exit_code || !is_main {
        let success = this.build.integer(0, exit_code);
        value = this.build.sequence(vec![value], success);
    }
    if !signature.throws.is_never() {
        let failure = this.build.integer(1, exit_code);
        let arms = match is_main {
            true => {
                vec![Arm { pattern: this.build.wildcard(signature.throws), guard: None, body: failure }]
            }
            false => this.describing_arms(signature.throws, |this, description| {
                let report = this.call_lang(LangItem::ReportUncaught, &[], &[description]);
                this.build.sequence(vec![report], failure)
            }),
        };
        value = this.build.expr(ExprKind::Catch { body: value, error: signature.throws, arms }, exit_code);
    }
    this.build.finish(vec![], value, exit_code, Ty::never(), this.diagnostics)
}
