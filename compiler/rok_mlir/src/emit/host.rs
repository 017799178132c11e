//! What an escape-hatch op needs from the function around it.

use rok_ir::{Body, Function, HatchOp, HatchRegion, Instruction};

use super::body::BodyEmitter;
use crate::hatch::Host;
use crate::ir::{Block, Op, Result, Value};

impl<'s> BodyEmitter<'s> {
    pub fn hatch_op(&mut self, instruction: &'s Instruction, op: &'s HatchOp) -> Result<Op> {
        self.shared.progress.working_on(Some(instruction.span));
        let built = self.hatch.emit(self, self.at, instruction, op);
        self.shared.progress.working_on(Some(self.function.span));
        self.region_failure.take().map_or(Ok(built), Err)
    }
}

impl<'s> Host<'s> for BodyEmitter<'s> {
    fn function(&self) -> (&'s Function, &'s Body) {
        (self.function, self.body)
    }

    fn value(&self, name: rok_ir::Value) -> Option<Value> {
        BodyEmitter::value(self, name).ok()
    }

    fn emit_region(&mut self, region: &'s HatchRegion, block: Block) {
        region
            .params
            .iter()
            .zip(block.arguments())
            .for_each(|(param, argument)| self.bind(param.value, argument));
        if let Err(failure) = self.inside(block, |emitter| emitter.emit_instructions(&region.instructions)) {
            self.region_failure = Some(failure);
        }
    }
}
