//! Branches, returns, run-time checks and structured `if`.

use rok_diagnostics::Span;
use rok_ir::{Arm, Edge, Terminator, Value as Name};

use super::Dialects;
use super::body::BodyEmitter;
use crate::ir::{Attribute, Block, Builder, Op, Result, Value, cf, func, llvm, scf};

impl<'s> BodyEmitter<'s> {
    pub fn terminate(&self, terminator: &Terminator) -> Result<Op> {
        let (at, is_llvm) = (self.at, self.dialects == Dialects::Llvm);
        Ok(match terminator {
            Terminator::Jump(edge) => {
                let (arguments, target) = (self.values(&edge.arguments)?, [self.target(edge)]);
                if is_llvm { *llvm::br(at, &arguments, &target) } else { *cf::br(at, &arguments, &target) }
            }
            Terminator::Branch { condition, then, otherwise } => {
                let (condition, targets) =
                    (self.value(*condition)?, [self.target(then), self.target(otherwise)]);
                let (then, otherwise) = (self.values(&then.arguments)?, self.values(&otherwise.arguments)?);
                if is_llvm {
                    *llvm::cond_br(at, condition, &then, &otherwise, &targets)
                } else {
                    *cf::cond_br(at, condition, &then, &otherwise, &targets)
                }
            }
            Terminator::Switch { value, cases, otherwise } => {
                self.switch(self.value(*value)?, cases, otherwise)?
            }
            Terminator::Return(names) if is_llvm => {
                let values = self.values(names)?;
                let packed = self.shared.types.packed(&self.types_of(names)).filter(|_| values.len() > 1);
                *llvm::return_(at, packed.map(|ty| at.pack(ty, &values)).or(values.first().copied()))
            }
            Terminator::Return(names) => *func::return_(at, &self.values(names)?),
            Terminator::Unreachable => *llvm::unreachable(at),
        })
    }

    fn target(&self, edge: &Edge) -> Block {
        self.blocks[edge.target.index()]
    }

    fn switch(&self, value: Value, cases: &[(u64, Edge)], otherwise: &Edge) -> Result<Op> {
        let edges = || cases.iter().map(|(_, edge)| edge);
        let targets: Vec<_> = [otherwise].into_iter().chain(edges()).map(|edge| self.target(edge)).collect();
        let arguments = edges().map(|edge| self.values(&edge.arguments)).collect::<Result<Vec<_>>>()?;
        let otherwise = self.values(&otherwise.arguments)?;
        let op = match self.dialects {
            Dialects::Llvm => *llvm::switch(self.at, value, &otherwise, &arguments, &targets),
            Dialects::Structured => *cf::switch(self.at, value, &otherwise, &arguments, &targets),
        };
        if !cases.is_empty() {
            let values: Vec<_> = cases.iter().map(|(value, _)| *value).collect();
            op.set_attribute("case_values", Attribute::integer_vector(value.ty(), &values));
        }
        Ok(op)
    }

    /// Panics unless the condition holds. Structured code keeps its block whole, as regions and fusion need.
    pub fn check(&mut self, condition: Value, message: &str, span: Span) {
        let at = self.at;
        if self.dialects == Dialects::Structured {
            cf::assert(at, condition, message);
            return;
        }
        let (passed, failed) = (at.block().add_next(), at.block().parent().add_block(0, &[]));
        llvm::cond_br(at, condition, &[], &[], &[passed, failed]);
        self.at = Builder::append(passed, at.location);
        self.shared.panic(Builder::append(failed, at.location), message, span);
    }

    pub fn structured_if(&mut self, condition: Name, arms: [&'s Arm; 2], results: &[Name]) -> Result<Op> {
        let op = scf::if_(self.at, &self.types_of(results), self.value(condition)?);
        for (region, arm) in arms.into_iter().enumerate() {
            self.inside(op.add_block(region, &[]), |emitter| {
                emitter.emit_instructions(&arm.instructions)?;
                let unreached = |result: &Name| emitter.undefined(emitter.mir_type_of(*result));
                let yields = match &arm.yields {
                    Some(yields) => emitter.values(yields)?,
                    None => results.iter().map(unreached).collect::<Result<_>>()?,
                };
                scf::yield_(emitter.at, &yields);
                Ok(())
            })?;
        }
        Ok(*op)
    }
}
