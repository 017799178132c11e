//! Evaluates blocks, branches, loops and errors.

use crate::datum::Datum;
use crate::{Frame, Machine, NEEDS_RUNTIME, Outcome, Stop};
use rok_types::typed::*;
use rok_types::{Ty, Tys, sum};

impl<'db> Machine<'db> {
    /// Evaluates the body of a function, a closure or a constant.
    pub(crate) fn run(&mut self, frame: &mut Frame<'db>, body: ExprId) -> Outcome {
        match self.eval(frame, body) {
            Err(Stop::Return(value)) => Ok(value),
            outcome => outcome,
        }
    }

    /// Generators and MLIR ops are left to the running program.
    pub(crate) fn control(&mut self, frame: &mut Frame<'db>, id: ExprId) -> Outcome {
        let body = frame.body;
        match &body.exprs[id].kind {
            ExprKind::Block { label, statements, tail } => match self.block(frame, statements, *tail) {
                Err(Stop::Break(target, value)) if Some(target) == *label => Ok(value),
                outcome => outcome,
            },
            ExprKind::Let { pattern, value } => self.test(frame, *value, *pattern).map(|_| Datum::Unit),
            ExprKind::Matches { value, pattern } => self.test(frame, *value, *pattern).map(Datum::Bool),
            ExprKind::If { condition, then, otherwise } => {
                let branch = if self.eval(frame, *condition)?.is_true() { Some(*then) } else { *otherwise };
                self.eval_or_unit(frame, branch)
            }
            ExprKind::Match { scrutinee, arms } => {
                let value = self.eval(frame, *scrutinee)?;
                let chosen = self.choose(frame, arms, value)?;
                self.eval(frame, chosen.ok_or(NEEDS_RUNTIME)?)
            }
            ExprKind::Loop { label, body } => self.repeat_until_break(frame, *label, *body),
            ExprKind::Break { target, value } => Err(Stop::Break(*target, self.eval_or_unit(frame, *value)?)),
            ExprKind::Continue { target } => Err(Stop::Continue(*target)),
            ExprKind::Return(value) => Err(Stop::Return(self.eval_or_unit(frame, *value)?)),
            ExprKind::Throw(error) => Err(match (self.eval(frame, *error)?, body.exprs[*error].ty) {
                (Datum::Alternative(index, value), ty) => {
                    Stop::Throw((*value).clone(), sum::alternatives(self.db, ty)[index])
                }
                (value, ty) => Stop::Throw(value, ty),
            }),
            ExprKind::Catch { body, error, arms } => match self.eval(frame, *body) {
                Err(Stop::Throw(value, ty)) => self.catch(frame, value, ty, *error, arms),
                outcome => outcome,
            },
            ExprKind::Finally { body, cleanup } => match self.eval(frame, *body) {
                failed @ Err(Stop::Fail(_)) => failed,
                outcome => self.eval(frame, *cleanup).and(outcome),
            },
            _ => Err(NEEDS_RUNTIME),
        }
    }

    fn eval_or_unit(&mut self, frame: &mut Frame<'db>, value: Option<ExprId>) -> Outcome {
        value.map_or(Ok(Datum::Unit), |value| self.eval(frame, value))
    }

    fn block(&mut self, frame: &mut Frame<'db>, statements: &[ExprId], tail: Option<ExprId>) -> Outcome {
        for &statement in statements {
            self.eval(frame, statement)?;
        }
        self.eval_or_unit(frame, tail)
    }

    fn test(&mut self, frame: &mut Frame<'db>, value: ExprId, pattern: PatternId) -> Outcome<bool> {
        let value = self.eval(frame, value)?;
        self.matches(frame, pattern, &value)
    }

    /// The body of the first arm that takes the value.
    fn choose(&mut self, frame: &mut Frame<'db>, arms: &[Arm], value: Datum) -> Outcome<Option<ExprId>> {
        for arm in arms {
            if self.matches(frame, arm.pattern, &value)?
                && (arm.guard.is_none() || self.eval_or_unit(frame, arm.guard)?.is_true())
            {
                return Ok(Some(arm.body));
            }
        }
        Ok(None)
    }

    fn repeat_until_break(&mut self, frame: &mut Frame<'db>, label: LabelId, body: ExprId) -> Outcome {
        loop {
            self.spend(1, frame.body.exprs[body].site)?;
            match self.eval(frame, body) {
                Ok(_) => {}
                Err(Stop::Continue(target)) if target == label => {}
                Err(Stop::Break(target, value)) if target == label => return Ok(value),
                Err(stop) => return Err(stop),
            }
        }
    }

    fn catch(
        &mut self,
        frame: &mut Frame<'db>,
        value: Datum,
        thrown: Ty,
        caught: Ty,
        arms: &[Arm],
    ) -> Outcome {
        let converted = self.route(value.clone(), thrown, caught, Tys::EMPTY)?.ok_or(NEEDS_RUNTIME)?;
        match self.choose(frame, arms, converted)? {
            Some(handler) => self.eval(frame, handler),
            None => Err(Stop::Throw(value, thrown)),
        }
    }
}
