//! The outermost expression of a function, of a constant, and of the program.

use rok_hir::{self as hir, DefId, DefKind, LangItem, Primitive};

use super::frame::{Frame, FrameKind, Handler};
use super::queries::{Goal, infers_result, result_type, site_of, written_const_type};
use super::{Checker, Expected, Hints};
use crate::items::declared_signature;
use crate::typed::*;
use crate::{Db, Ty, Tys};

impl Checker<'_> {
    /// Also gives what it learnt, if it needed a type too early.
    pub(super) fn check_root(mut self, goal: Goal) -> (Body, Option<Hints>) {
        let (params, value) = match self.subject.def.kind(self.db) {
            DefKind::Function => self.function_root(goal),
            _ => (vec![], self.constant_root()),
        };
        let frame = self.leave_frame();
        let result = crate::sum::sum_of(frame.other_results.into_iter().flatten().chain([frame.result]).map(|ty| {
 self.default_direct_literals(ty);
 self.resolve(ty)
 }));
        self.finish(params, value, result, frame.throws)
    }

    fn constant_root(&mut self) -> ExprId {
        let ty = written_const_type(self.db, self.subject.def).map(|ty| self.own(ty));
        let ty = ty.unwrap_or_else(|| self.fresh());
        self.frames.push(Frame::new(FrameKind::Constant, ty, Handler::Declared(Ty::never())));
        let value = self.infer(self.source.value, Expected::Type(ty));
        let found = self.settle_type(value);
        if self.is_discriminant() && found.as_primitive().is_some_and(Primitive::is_integer) {
            return self.build.expr(ExprKind::Cast(value), ty);
        }
        self.coerce(value, ty)
    }

    fn is_discriminant(&self) -> bool {
        let def = self.subject.def;
        let owner = def.parent(self.db).filter(|owner| owner.kind(self.db) == DefKind::Adt);
        owner.is_some_and(|owner| hir::adt_data(self.db, owner).variants.iter().any(|it| it.discriminant == Some(def)))
    }

    fn function_root(&mut self, goal: Goal) -> (Vec<LocalId>, ExprId) {
        let def = self.subject.def;
        let data = hir::function_data(self.db, def);
        // What is wrong with the signature itself is reported with the declaration.
        let reported = self.diagnostics.len();
        let signature =
            self.at(data.site, |checker| declared_signature(checker.db, def).value.map(|ty| checker.own(ty)));
        self.diagnostics.truncate(reported);
        let result = match goal {
            Goal::ResultType => self.fresh(),
            Goal::Body if infers_result(self.db, def) => {
                let environment = (self.environment != def).then_some(self.environment);
                Some(result_type(self.db, self.subject, environment))
                    .filter(|it| !it.has_error())
                    .unwrap_or_else(|| self.fresh())
            }
            Goal::Body => signature.result,
        };
        self.is_unsafe = data.is_unsafe;
        self.frames.push(Frame::new(FrameKind::Function, result, Handler::Declared(signature.throws)));
        self.frame().other_results = (goal == Goal::ResultType).then(Vec::new);
        let params: Vec<LocalId> = self
            .source
            .params
            .iter()
            .zip(&signature.params)
            .map(|(local, param)| self.declare(*local, param.ty))
            .collect();
        let value = match data.is_generator {
            true => self.generator(self.source.value, Expected::Type(result), params.clone()),
            false
                if data.is_implicit_main
                    || hir::entry_point(self.db) == Some(def) && data.result.is_none() =>
            {
                self.statement(self.source.value)
            }
            false => {
                let value = self.infer(self.source.value, Expected::Type(result));
                self.exit_with(value)
            }
        };
        self.pending.fallbacks.push((result, Ty::never()));
        (params, value)
    }
}

/// Calls `main` or a test, reports an error that leaves it, and gives the exit code (4.16.4).
pub(crate) fn check_entry(db: &dyn Db, main: DefId) -> Body {
    let (hints, exit_code) = (Hints::default(), Ty::primitive(Primitive::I32));
    let callee = Instance { def: main, args: Tys::EMPTY };
    let mut checker = Checker::new(db, hir::body(db, main), callee, main, &hints);
    checker.build.site = site_of(db, main);
    checker.frames.push(Frame::new(FrameKind::Function, exit_code, Handler::Declared(Ty::never())));
    let signature = crate::instance_signature(db, callee);
    let mut value = checker.build.call(callee, vec![], signature.result);
    if signature.result != exit_code || hir::entry_point(db) != Some(main) {
        let success = checker.build.integer(0, exit_code);
        value = checker.build.sequence(vec![value], success);
    }
    if !signature.throws.is_never() {
        let arms = checker.describing_arms(signature.throws, |checker, description| {
            let report = checker.call_lang(LangItem::ReportUncaught, vec![description]);
            let failure = checker.build.integer(1, exit_code);
            checker.build.sequence(vec![report], failure)
        });
        value = checker.build.expr(ExprKind::Catch { body: value, error: signature.throws, arms }, exit_code);
    }
    checker.finish(vec![], value, exit_code, Ty::never()).0
}
