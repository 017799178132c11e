//! Blocks, `let`, `break` and `return`.

use rok_hir::{self as hir, Diagnostic, ExprId, LabelId};

use super::arguments::Operand;
use super::scopes::FrameKind;
use super::{Expected, InferenceContext};
use crate::{Ty, TyKind, codes, sum};

/// The type of an expression that takes its value from one of several branches.
#[derive(Clone, Copy)]
pub(super) struct Join {
    /// The receiving side's, or else that of the first branch with a value.
    expected: Expected,
    /// Where the first value came from, unless the receiving side gave the type.
    first: Option<hir::Site>,
    has_value: bool,
}

impl Join {
    pub fn ty(&self) -> Ty {
        match self.expected {
            _ if !self.has_value => Ty::never(),
            Expected::Type(ty) => ty,
            Expected::Nothing | Expected::Unused => Ty::unit(),
        }
    }
}

impl InferenceContext<'_> {
    pub(super) fn join(&mut self, expected: Expected) -> Join {
        let known = self.expected_type(expected).map_or(Expected::Nothing, Expected::Type);
        Join {
            expected: if expected == Expected::Unused { expected } else { known },
            first: None,
            has_value: false,
        }
    }

    pub(super) fn branch(&mut self, join: &mut Join, source: ExprId) {
        self.infer(source, join.expected);
        self.add_branch(join, Operand::Checked(source));
    }

    fn add_branch(&mut self, join: &mut Join, value: Operand) {
        let (ty, site) = (self.operand_type(value), self.blamed_operand(value));
        if ty.is_never() || self.awaits_result(ty) {
            return;
        }
        join.has_value = true;
        match (join.expected, join.first) {
            (Expected::Unused, _) => self.discard(value),
            (Expected::Nothing, _) => (join.expected, join.first) = (Expected::Type(ty), Some(site)),
            (Expected::Type(wanted), None) => _ = self.coerce_operand(value, wanted, site),
            (Expected::Type(wanted), Some(_)) if self.try_coerce_operand(value, wanted) => {}
            (Expected::Type(wanted), Some(first)) => {
                let (earlier, later) = (self.show(wanted), self.show(ty));
                let both = self.show(sum::sum_of([wanted, ty].map(|it| self.resolve(it))));
                let message = format!("mismatched types: one branch is `{earlier}` and another is `{later}`");
                join.expected = Expected::Type(Ty::error());
                self.report(
                    Diagnostic::error(codes::MISMATCH, site, message)
                        .label(format!("this is `{later}`"))
                        .also(first, format!("this is `{earlier}`"))
                        .help(format!("to allow both, write the type `{both}` where the value goes")),
                );
            }
        }
    }

    fn discard(&mut self, value: Operand) {
        let ty = self.operand_type(value);
        if let Operand::Checked(value) = value
            && ty != Ty::unit()
            && !ty.is_never()
        {
            self.out.coercions.insert(value, Ty::unit());
        }
    }

    /// A value that may be left out, as that of a `return` may, with `()` in its place.
    pub(super) fn value_or_unit(&mut self, source: Option<ExprId>, expected: Expected) -> Operand {
        let Some(source) = source else { return Operand::Implicit(Ty::unit()) };
        self.infer(source, expected);
        Operand::Checked(source)
    }

    /// An expression whose value is dropped, as one of type `()` or `Never`.
    pub(super) fn statement(&mut self, source: ExprId) -> Ty {
        self.infer(source, Expected::Unused);
        self.discard(Operand::Checked(source));
        self.ty(source)
    }

    pub(super) fn block(&mut self, block: &hir::Block, expected: Expected) -> Ty {
        let was_unsafe = self.scopes.set_unsafe(self.scopes.is_unsafe() || block.is_unsafe);
        if let Some(label) = block.label {
            let join = self.join(expected);
            self.scopes.enter_target(label, Some(join));
        }
        let mut diverges = false;
        for statement in &block.statements {
            let ty = match statement {
                hir::Statement::Let { pattern, ty, value, otherwise: None } => {
                    self.let_statement(*pattern, ty.as_ref(), *value)
                }
                hir::Statement::Let { pattern, ty, value, otherwise: Some(otherwise) } => {
                    self.let_else(*pattern, ty.as_ref(), *value, *otherwise)
                }
                hir::Statement::Bare(expr) => self.check(*expr, Ty::unit()),
                hir::Statement::Expr(expr) => self.infer(*expr, Expected::Unused),
            };
            diverges |= ty.is_never();
        }
        let value = match block.tail {
            None if diverges => Operand::Implicit(Ty::never()),
            tail => self.value_or_unit(tail, expected),
        };
        self.scopes.set_unsafe(was_unsafe);
        let Some(mut join) = block.label.and_then(|_| self.scopes.leave_target()) else {
            return self.operand_type(value);
        };
        self.add_branch(&mut join, value);
        join.ty()
    }

    fn let_statement(
        &mut self,
        pattern: hir::PatternId,
        written: Option<&hir::TypeRef>,
        value: ExprId,
    ) -> Ty {
        let ty = match written {
            Some(written) => {
                let ty = self.lower(written);
                self.check(value, ty);
                ty
            }
            None => self.unannotated_value(pattern, value),
        };
        self.pattern(pattern, ty);
        // An array is a collection, so later uses may still type its elements (2.10.2).
        if !matches!(self.shallow(ty).kind(), TyKind::Array { .. }) {
            self.default_direct_literals(ty);
        }
        if self.ty(value).is_never() { Ty::never() } else { Ty::unit() }
    }

    fn unannotated_value(&mut self, pattern: hir::PatternId, source: ExprId) -> Ty {
        let ty = self.value(source);
        let ty = self.progress_on(ty);
        let hir::Pattern { kind: hir::PatternKind::Binding { local, .. }, site } =
            self.source.patterns[pattern]
        else {
            return ty;
        };
        if ty.is_none() || ty.is_never() {
            let name = self.source.locals[local].name;
            let (why, example) =
                if ty.is_none() { ("is only `none`", "T | none") } else { ("never comes", "T") };
            let error = Diagnostic::error(
                codes::ANNOTATION_NEEDED,
                site,
                format!("type annotations needed: the value of `{name}` {why}"),
            );
            self.report(error.help(format!("write its type: `let {name}: {example} = ..`")));
            return Ty::error();
        }
        ty
    }

    /// A written type is a test that the value may fail (3.16).
    fn let_else(
        &mut self,
        pattern: hir::PatternId,
        written: Option<&hir::TypeRef>,
        value: ExprId,
        otherwise: ExprId,
    ) -> Ty {
        let ty = self.scrutinee(value);
        if !self.statement(otherwise).is_never() {
            let error = Diagnostic::error(
                codes::CONTROL_FLOW,
                self.site_of(otherwise),
                "the `else` of a `let` must diverge",
            );
            self.report(error.help("end it with `return`, `break`, `continue`, `throw` or `panic(..)`"));
        }
        let resolved = self.at(self.source.patterns[pattern].site, |this| match written {
            Some(written) => this.typed_pattern(pattern, written, ty),
            None => this.pattern(pattern, ty),
        });
        self.out.patterns.insert(pattern, resolved);
        Ty::unit()
    }

    pub(super) fn break_to(&mut self, target: LabelId, source: Option<ExprId>) -> Ty {
        let Some(&mut join) = self.scopes.join_of(target) else {
            if !self.scopes.is_within(target) {
                return Ty::error();
            }
            if source.is_some() {
                let error = self
                    .error(codes::CONTROL_FLOW, "`break` cannot give a value to a `while` or a `for` loop");
                self.report(error.help("use `loop`, or a labelled block"));
            }
            return Ty::never();
        };
        let value = self.value_or_unit(source, join.expected);
        // The value may hold other breaks to the same target.
        let mut join = self.scopes.join_of(target).map_or(join, |it| *it);
        self.add_branch(&mut join, value);
        self.scopes.join_of(target).into_iter().for_each(|it| *it = join);
        Ty::never()
    }

    pub(super) fn return_value(&mut self, source: Option<ExprId>) -> Ty {
        let (kind, result) = (self.scopes.kind(), self.scopes.result());
        if let FrameKind::Generator { .. } = kind {
            let error = self.error(codes::CONTROL_FLOW, "a generator cannot `return` a value");
            return if source.is_some() {
                self.fail(error.help("write `yield value; return;`"))
            } else {
                Ty::never()
            };
        }
        let value = self.value_or_unit(source, Expected::Type(result));
        // An early `none` says only that a closure's result is optional.
        if kind.is_anonymous() && self.operand_type(value).is_none() && self.solver.table.is_unknown(result) {
            let present = self.fresh();
            self.unify(result, sum::optional(present));
            self.obligations.add_fallback(present, Ty::never());
        }
        self.exit_with(value);
        Ty::never()
    }

    /// The body of a function or a closure.
    pub(super) fn returned(&mut self, body: ExprId) {
        self.infer(body, Expected::Type(self.scopes.result()));
        self.exit_with(Operand::Checked(body));
    }

    /// A value that leaves the function. While its result type is being inferred, each adds to a sum (4.3.4).
    pub(super) fn exit_with(&mut self, value: Operand) {
        let (result, ty, site) = (self.scopes.result(), self.operand_type(value), self.blamed_operand(value));
        if !self.scopes.infers_result() {
            self.coerce_operand(value, result, site);
        } else if !self.awaits_result(ty) {
            if !self.try_coerce_operand(value, result) {
                self.scopes.add_other_result(ty);
                // A closure's sum becomes a hint for the next run. This error stands only if there is none.
                if self.scopes.kind().is_anonymous() {
                    self.coerce_operand(value, result, site);
                }
            }
            self.assume_shared_result(result);
        }
    }
}
