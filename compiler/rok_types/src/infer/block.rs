//! Blocks, `let`, and the ways out of them.

use rok_hir::{self as hir, Diagnostic};

use super::frame::FrameKind;
use super::{Checker, Expected};
use crate::typed::*;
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

impl Checker<'_> {
    pub(super) fn join(&mut self, expected: Expected) -> Join {
        let known = self.expected_type(expected).map_or(Expected::Nothing, Expected::Type);
        Join {
            expected: if expected == Expected::Unused { expected } else { known },
            first: None,
            has_value: false,
        }
    }

    pub(super) fn branch(&mut self, join: &mut Join, source: hir::ExprId) -> ExprId {
        let value = self.infer(source, join.expected);
        self.add_branch(join, value)
    }

    pub(super) fn add_branch(&mut self, join: &mut Join, value: ExprId) -> ExprId {
        if self.ty(value).is_never() || self.awaits_result(value) {
            return value;
        }
        join.has_value = true;
        match (join.expected, join.first) {
            (Expected::Unused, _) => self.discard(value),
            (Expected::Nothing, _) => {
                (join.expected, join.first) =
                    (Expected::Type(self.build.ty(value)), Some(self.blamed_site(value)));
                value
            }
            (Expected::Type(ty), None) => self.coerce(value, ty),
            (Expected::Type(ty), Some(first)) => self.try_coerce(value, ty).unwrap_or_else(|| {
                let (earlier, later) = (self.show(ty), self.show(self.build.ty(value)));
                let message = format!("mismatched types: one branch is `{earlier}` and another is `{later}`");
                let error = Diagnostic::error(codes::MISMATCH, self.blamed_site(value), message)
                    .label(format!("this is `{later}`"));
                let both = self.show(sum::sum_of([ty, self.build.ty(value)].map(|it| self.resolve(it))));
                join.expected = Expected::Type(Ty::error());
                self.fail(
                    error
                        .also(first, format!("this is `{earlier}`"))
                        .help(format!("to allow both, write the type `{both}` where the value goes")),
                )
            }),
        }
    }

    fn discard(&mut self, value: ExprId) -> ExprId {
        let ty = self.ty(value);
        if ty == Ty::unit() || ty.is_never() {
            value
        } else {
            self.at(self.site(value), |it| it.build.statements(vec![value]))
        }
    }

    /// An expression whose value is dropped, as one of type `()` or `Never`.
    pub(super) fn statement(&mut self, source: hir::ExprId) -> ExprId {
        let value = self.infer(source, Expected::Unused);
        self.discard(value)
    }

    pub(super) fn block(&mut self, block: &hir::Block, expected: Expected) -> ExprId {
        let was_unsafe = self.is_unsafe;
        self.is_unsafe |= block.is_unsafe;
        if let Some(label) = block.label {
            let join = self.join(expected);
            self.frame().targets.push((label, Some(join)));
        }
        let (mut statements, mut diverges) = (Vec::with_capacity(block.statements.len()), false);
        for statement in &block.statements {
            let statement = match statement {
                hir::Statement::Let { pattern, ty, value, otherwise: None } => {
                    self.let_statement(*pattern, ty.as_ref(), *value)
                }
                hir::Statement::Let { pattern, ty, value, otherwise: Some(otherwise) } => {
                    self.let_else(*pattern, ty.as_ref(), *value, *otherwise)
                }
                hir::Statement::Bare(expr) => self.check(*expr, Ty::unit()),
                hir::Statement::Expr(expr) => self.infer(*expr, Expected::Unused),
            };
            diverges |= self.ty(statement).is_never();
            statements.push(statement);
        }
        let mut tail = block.tail.map(|tail| self.infer(tail, expected));
        self.is_unsafe = was_unsafe;
        let mut ty = tail.map_or(if diverges { Ty::never() } else { Ty::unit() }, |tail| self.build.ty(tail));
        if block.label.is_some()
            && let Some((_, Some(mut join))) = self.frame().targets.pop()
        {
            let value = tail.or_else(|| (!diverges).then(|| self.build.unit()));
            tail = value.map(|value| self.add_branch(&mut join, value));
            ty = join.ty();
        }
        self.build.expr(ExprKind::Block { label: block.label, statements, tail }, ty)
    }

    fn let_statement(
        &mut self,
        pattern: hir::PatternId,
        written: Option<&hir::TypeRef>,
        source: hir::ExprId,
    ) -> ExprId {
        let (value, ty) = match written {
            Some(written) => {
                let ty = self.lower(written);
                (self.check(source, ty), ty)
            }
            None => self.unannotated_value(pattern, source),
        };
        let pattern = self.pattern(pattern, ty);
        // An array is a collection, so later uses may still type its elements (2.10.2).
        if !matches!(self.shallow(ty).kind(), TyKind::Array { .. }) {
            self.default_direct_literals(ty);
        }
        let site = hir::Site { end: self.site(value).end, ..self.build.patterns[pattern].site };
        let ty = if self.ty(value).is_never() { Ty::never() } else { Ty::unit() };
        self.at(site, |checker| checker.build.expr(ExprKind::Let { pattern, value }, ty))
    }

    fn unannotated_value(&mut self, pattern: hir::PatternId, source: hir::ExprId) -> (ExprId, Ty) {
        let value = self.value(source);
        let ty = self.settle_type(value);
        let hir::Pattern { kind: hir::PatternKind::Binding { local, .. }, site } =
            self.source.patterns[pattern]
        else {
            return (value, ty);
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
            return (value, Ty::error());
        }
        (value, ty)
    }

    /// A written type is a test that the value may fail (3.16).
    fn let_else(
        &mut self,
        pattern: hir::PatternId,
        written: Option<&hir::TypeRef>,
        value: hir::ExprId,
        otherwise: hir::ExprId,
    ) -> ExprId {
        let (value, ty) = self.scrutinee(value);
        let otherwise = self.statement(otherwise);
        if !self.ty(otherwise).is_never() && !self.has_error(self.build.ty(otherwise)) {
            let error = Diagnostic::error(
                codes::CONTROL_FLOW,
                self.site(otherwise),
                "the `else` of a `let` must diverge",
            );
            self.report(error.help("end it with `return`, `break`, `continue`, `throw` or `panic(..)`"));
        }
        self.at(self.source.patterns[pattern].site, |checker| {
            let pattern = match written {
                Some(written) => checker.typed_pattern(pattern, written, ty),
                None => checker.pattern(pattern, ty),
            };
            let condition = checker.build.expr(ExprKind::Matches { value, pattern }, Ty::bool());
            let then = checker.build.unit();
            checker.build.if_else(condition, then, Some(otherwise), Ty::unit())
        })
    }

    pub(super) fn break_to(&mut self, target: LabelId, source: Option<hir::ExprId>) -> ExprId {
        let Some(position) = self.frame().targets.iter().rposition(|(label, _)| *label == target) else {
            return self.build.error();
        };
        let Some(join) = self.frame().targets[position].1 else {
            if source.is_some() {
                let error = self
                    .error(codes::CONTROL_FLOW, "`break` cannot give a value to a `while` or a `for` loop");
                self.report(error.help("use `loop`, or a labelled block"));
            }
            return self.build.break_to(target, None);
        };
        let value =
            source.map(|source| self.infer(source, join.expected)).unwrap_or_else(|| self.build.unit());
        // The value may hold other breaks to the same target.
        let mut join = self.frame().targets[position].1.unwrap_or(join);
        let value = self.add_branch(&mut join, value);
        self.frame().targets[position].1 = Some(join);
        self.build.break_to(target, Some(value))
    }

    pub(super) fn return_value(&mut self, source: Option<hir::ExprId>) -> ExprId {
        let (kind, result) = (self.frame().kind, self.frame().result);
        let value = match (kind, source) {
            (FrameKind::Generator { .. }, None) => None,
            (FrameKind::Generator { .. }, Some(_)) => {
                return self.fail(
                    self.error(codes::CONTROL_FLOW, "a generator cannot `return` a value")
                        .help("write `yield value; return;`"),
                );
            }
            (_, Some(source)) => {
                let value = self.infer(source, Expected::Type(result));
                // An early `none` says only that a closure's result is optional.
                if kind == FrameKind::Closure
                    && self.ty(value).is_none()
                    && self.solver.table.is_unknown(result)
                {
                    let present = self.fresh();
                    self.unify(result, sum::optional(present));
                    self.pending.fallbacks.push((present, Ty::never()));
                }
                Some(self.exit_with(value))
            }
            (_, None) => {
                let unit = self.build.unit();
                Some(self.exit_with(unit))
            }
        };
        self.build.expr(ExprKind::Return(value), Ty::never())
    }

    /// A value that leaves the function. While its result type is being inferred, each adds to a sum (4.3.4).
    pub(super) fn exit_with(&mut self, value: ExprId) -> ExprId {
        let (result, ty) = (self.frame().result, self.build.ty(value));
        if self.frame().other_results.is_none() {
            return self.coerce(value, result);
        }
        if self.awaits_result(value) {
            return value;
        }
        let value = self.try_coerce(value, result).unwrap_or_else(|| {
            self.frame().other_results.get_or_insert_default().push(ty);
            // Only a function has a pass of its own for its result. For a closure, this stands until the next round.
            if self.frame().kind == FrameKind::Closure { self.coerce(value, result) } else { value }
        });
        self.assume_shared_result(result);
        value
    }
}
