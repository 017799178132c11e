//! Branches, returns, run-time checks and structured `if`.

use melior::ir::attribute::{DenseElementsAttribute, IntegerAttribute};
use melior::ir::{Attribute, BlockLike, Region, RegionLike, Type};
use rok_diagnostics::Span;
use rok_ir::{Arm, Edge, Terminator, Value as Name};

use super::body::{BodyEmitter, new_block};
use super::builder::NewOp;
use super::cursor::Cursor;
use super::{Dialects, Fault, Result, Value};

impl<'c, 's> BodyEmitter<'c, 's> {
    pub fn terminate(&self, terminator: &Terminator) -> Result<()> {
        let op = match terminator {
            Terminator::Jump(edge) => self.with_edge(self.cursor.op(self.named("llvm.br", "cf.br")), edge)?,
            Terminator::Branch { condition, then, otherwise } => {
                let op = self.cursor.op(self.named("llvm.cond_br", "cf.cond_br"));
                let op = self.with_edge(op.operands(&[self.value(*condition)?]), then)?;
                self.with_edge(op, otherwise)?.segments(&[1, then.arguments.len(), otherwise.arguments.len()])
            }
            Terminator::Switch { value, cases, otherwise } => self.switch(*value, cases, otherwise)?,
            Terminator::Return(values) => self.return_op(values)?,
            Terminator::Unreachable => self.cursor.op("llvm.unreachable"),
        };
        op.append(self.cursor.block).map(drop)
    }

    fn with_edge(&self, op: NewOp<'c>, edge: &Edge) -> Result<NewOp<'c>> {
        Ok(op.operands(&self.values(&edge.arguments)?).successor(self.blocks[edge.target.index()]))
    }

    fn switch(&self, value: Name, cases: &[(u64, Edge)], otherwise: &Edge) -> Result<NewOp<'c>> {
        let op = self.cursor.op(self.named("llvm.switch", "cf.switch")).operands(&[self.value(value)?]);
        let op = cases
            .iter()
            .try_fold(self.with_edge(op, otherwise)?, |op, (_, edge)| self.with_edge(op, edge))?;
        let counts: Vec<_> = cases.iter().map(|(_, edge)| edge.arguments.len()).collect();
        let values = (!cases.is_empty()).then(|| self.case_values(cases, self.type_of(value))).transpose()?;
        Ok(op.maybe_attribute("case_values", values).counts("case_operand_segments", &counts).segments(&[
            1,
            otherwise.arguments.len(),
            counts.iter().sum(),
        ]))
    }

    fn case_values(&self, cases: &[(u64, Edge)], ty: Type<'c>) -> Result<DenseElementsAttribute<'c>> {
        let values: Vec<Attribute> =
            cases.iter().map(|(value, _)| IntegerAttribute::new(ty, *value as i64).into()).collect();
        Ok(DenseElementsAttribute::new(Type::vector(&[cases.len() as u64], ty), &values)?)
    }

    fn return_op(&self, names: &[Name]) -> Result<NewOp<'c>> {
        let mut values = self.values(names)?;
        if self.dialects == Dialects::Llvm
            && values.len() > 1
            && let Some(packed) = self.shared.types.packed(&self.types_of(names))
        {
            values = vec![self.cursor.pack(&values, packed)?];
        }
        Ok(self.cursor.op(self.named("llvm.return", "func.return")).operands(&values))
    }

    /// Panics unless the condition holds. Structured code keeps its block whole, as regions and fusion need.
    pub fn check(&mut self, condition: Value<'c>, message: &str, span: Span) -> Result<()> {
        let cursor = Cursor { location: self.shared.locations.location(span), ..self.cursor };
        if self.dialects == Dialects::Structured {
            return cursor
                .op("cf.assert")
                .operands(&[condition])
                .text("msg", message)
                .append(cursor.block)
                .map(drop);
        }
        let region = cursor.block.parent_region().ok_or_else(|| Fault("a block has no region".into()))?;
        let passed = region.insert_block_after(cursor.block, melior::ir::Block::new(&[]));
        let failed = new_block(&region);
        let branch = cursor.op("llvm.cond_br").operands(&[condition]).successor(passed).successor(failed);
        branch.segments(&[1, 0, 0]).append(cursor.block)?;
        self.cursor.block = passed;
        Cursor { block: failed, ..cursor }.panic(message, span)
    }

    pub fn structured_if(
        &mut self,
        condition: Name,
        arms: [&'s Arm; 2],
        results: &[Name],
    ) -> Result<Vec<Value<'c>>> {
        let (then, otherwise) = (self.arm(arms[0], results)?, self.arm(arms[1], results)?);
        let op =
            self.cursor.op("scf.if").operands(&[self.value(condition)?]).results(&self.types_of(results));
        op.region(then).region(otherwise).append(self.cursor.block)
    }

    fn arm(&mut self, arm: &'s Arm, results: &[Name]) -> Result<Region<'c>> {
        let region = Region::new();
        self.inside(new_block(&region), |emitter| {
            emitter.emit_instructions(&arm.instructions)?;
            let unreached = |result: &Name| emitter.undefined(emitter.mir_type_of(*result));
            let yields = match &arm.yields {
                Some(yields) => emitter.values(yields)?,
                None => results.iter().map(unreached).collect::<Result<_>>()?,
            };
            emitter.cursor.op("scf.yield").operands(&yields).append(emitter.cursor.block)
        })?;
        Ok(region)
    }
}
