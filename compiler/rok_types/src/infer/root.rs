//! The outermost expression of a function or a constant.

use rok_hir::{self as hir, DefKind, Primitive};

use super::frame::{Frame, FrameKind, Handler};
use super::queries::{Goal, written_const_type};
use super::results::{infers_result, result_type};
use super::{Checker, Expected, Hints};
use crate::Ty;
use crate::items::declared_signature;
use crate::typed::*;

impl Checker<'_> {
    /// Also gives what it learnt, if it needed a type too early.
    pub(super) fn check_root(mut self, goal: Goal) -> (Body, Hints) {
        self.goal = goal;
        let (params, value) = match self.subject.def.kind(self.db) {
            DefKind::Function => self.function_root(),
            _ => (vec![], self.constant_root()),
        };
        let frame = self.leave_frame();
        let result =
            crate::sum::sum_of(frame.other_results.into_iter().flatten().chain([frame.result]).map(|ty| {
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
        owner.is_some_and(|owner| {
            hir::adt_data(self.db, owner).variants.iter().any(|it| it.discriminant == Some(def))
        })
    }

    fn function_root(&mut self) -> (Vec<LocalId>, ExprId) {
        let def = self.subject.def;
        let data = hir::function_data(self.db, def);
        // What is wrong with the signature itself is reported with the declaration.
        let reported = self.diagnostics.len();
        let signature =
            self.at(data.site, |checker| declared_signature(checker.db, def).value.map(|ty| checker.own(ty)));
        self.diagnostics.truncate(reported);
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
        self.is_unsafe = data.is_unsafe;
        self.frames.push(Frame::new(FrameKind::Function, result, Handler::Declared(signature.throws)));
        self.frame().other_results = (self.goal == Goal::ResultType).then(Vec::new);
        let params: Vec<LocalId> = self
            .source
            .params
            .iter()
            .zip(&signature.params)
            .map(|(local, param)| self.declare(*local, param.ty))
            .collect();
        let value = match data.is_generator {
            true => self.generator(self.source.value, Expected::Type(result), params.clone()),
            false if signature.result == Ty::unit() && hir::entry_point(self.db) == Some(def) => {
                self.main_body(signature.throws)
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
