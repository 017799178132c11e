//! Blocks, conditions, `if` and `loop`.

use rok_hir::{BinaryOp, UnaryOp};
use rok_ir::BlockId;
use rok_types::Ty;
use rok_types::typed::{ExprId, ExprKind, LabelId};

use super::Lowering;
use crate::emit::{Operand, Pointer};
use crate::ssa::Flow;

impl Lowering<'_, '_, '_> {
    pub(super) fn block(
        &mut self,
        label: Option<LabelId>,
        statements: &[ExprId],
        tail: Option<ExprId>,
        ty: Ty,
        hint: Option<Pointer>,
    ) -> Flow<Operand> {
        let Some(label) = label else { return self.sequence(statements, tail, hint) };
        let join = self.out.new_join(ty, hint)?;
        self.exits.add_label(label, &join, None);
        let outcome = self.sequence(statements, tail, join.hint());
        self.out.go_to_join(&join, outcome);
        self.out.enter_join(&join)
    }

    fn sequence(
        &mut self,
        statements: &[ExprId],
        tail: Option<ExprId>,
        hint: Option<Pointer>,
    ) -> Flow<Operand> {
        for statement in statements {
            self.expression(*statement)?;
        }
        self.optional(tail, hint)
    }

    /// An expression that is left out has the value `()`.
    pub(super) fn optional(&mut self, expr: Option<ExprId>, hint: Option<Pointer>) -> Flow<Operand> {
        expr.map_or(Ok(Operand::unit()), |expr| self.expression_into(expr, hint))
    }

    pub(super) fn choose(
        &mut self,
        condition: ExprId,
        then: ExprId,
        otherwise: Option<ExprId>,
        ty: Ty,
        hint: Option<Pointer>,
    ) -> Flow<Operand> {
        let join = self.out.new_join(ty, hint)?;
        for (block, branch) in self.fork(condition).into_iter().zip([Some(then), otherwise]) {
            let outcome = self.out.enter(block).and_then(|()| self.optional(branch, join.hint()));
            self.out.go_to_join(&join, outcome);
        }
        self.out.enter_join(&join)
    }

    pub(super) fn condition_as_value(&mut self, condition: ExprId) -> Flow<Operand> {
        let join = self.out.new_join(Ty::bool(), None)?;
        let blocks = self.fork(condition);
        if let Some(truth) = self.only_outcome(blocks) {
            return Ok(Operand::of(&[self.out.code.boolean(truth)]));
        }
        for (block, truth) in blocks.into_iter().zip([true, false]) {
            let outcome = self.out.enter(block).map(|()| Operand::of(&[self.out.code.boolean(truth)]));
            self.out.go_to_join(&join, outcome);
        }
        self.out.enter_join(&join)
    }

    /// If only one side of a condition is reachable, enters it and gives its truth value.
    fn only_outcome(&mut self, [then, otherwise]: [BlockId; 2]) -> Option<bool> {
        let [may_hold, may_fail] = [then, otherwise].map(|block| self.out.code.is_reached(block));
        (may_hold != may_fail).then(|| {
            self.out.code.enter(if may_hold { then } else { otherwise });
            may_hold
        })
    }

    /// Ends the block, and gives the blocks for when the condition holds and when it does not.
    fn fork(&mut self, condition: ExprId) -> [BlockId; 2] {
        let [then, otherwise] = [self.out.code.new_block(), self.out.code.new_block()];
        self.branch_on(condition, then, otherwise);
        [then, otherwise]
    }

    pub(super) fn branch_on(&mut self, condition: ExprId, then: BlockId, otherwise: BlockId) {
        let expr = &self.body.exprs[condition];
        self.at(expr.site, |this| match expr.kind {
            ExprKind::Unary(UnaryOp::Not, operand) => this.branch_on(operand, otherwise, then),
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                let undecided = this.out.code.new_block();
                match op {
                    BinaryOp::And => this.branch_on(left, undecided, otherwise),
                    _ => this.branch_on(left, then, undecided),
                }
                if this.out.code.try_enter(undecided) {
                    this.branch_on(right, then, otherwise);
                }
            }
            ExprKind::Matches { value, pattern } => _ = this.test_pattern(value, pattern, then, otherwise),
            ExprKind::Block { label: None, ref statements, tail: Some(tail) } => {
                if this.sequence(statements, None, None).is_ok() {
                    this.branch_on(tail, then, otherwise);
                }
            }
            _ => {
                if let Ok(operand) = this.expression(condition) {
                    this.out.code.branch(operand.scalar(), then, otherwise);
                }
            }
        });
    }

    pub(super) fn repeat_forever(
        &mut self,
        label: LabelId,
        body: ExprId,
        ty: Ty,
        hint: Option<Pointer>,
    ) -> Flow<Operand> {
        let join = self.out.new_join(ty, hint)?;
        let header = self.out.code.start_block();
        self.exits.add_label(label, &join, Some(header));
        if self.expression(body).is_ok() {
            self.out.code.jump(header);
        }
        self.out.enter_join(&join)
    }
}
