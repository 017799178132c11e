//! What an escape-hatch op needs from the function around it.

use melior::ir::BlockLike;
use rok_ir::{Function, HatchOp, HatchRegion, Instruction};

use super::body::BodyEmitter;
use super::{Block, Result, Value};
use crate::hatch::Host;

impl<'c, 's> BodyEmitter<'c, 's> {
    pub fn hatch_op(&mut self, instruction: &'s Instruction, op: &'s HatchOp) -> Result<Vec<Value<'c>>> {
        self.shared.progress.working_on(Some(instruction.span));
        let results = self.hatch.emit(self, self.cursor.block, instruction, op);
        self.shared.progress.working_on(Some(self.function.span));
        self.region_fault.take().map_or(Ok(results), Err)
    }

    fn fill_region(&mut self, region: &'s HatchRegion, block: Block<'c>) -> Result<()> {
        for (index, param) in region.params.iter().enumerate() {
            self.bind(param.value, block.argument(index)?.into());
        }
        self.inside(block, |emitter| emitter.emit_instructions(&region.instructions))
    }
}

impl<'c, 's> Host<'c, 's> for BodyEmitter<'c, 's> {
    fn function(&self) -> &'s Function {
        self.function
    }

    fn value(&self, name: rok_ir::Value) -> Option<Value<'c>> {
        BodyEmitter::value(self, name).ok()
    }

    fn emit_region(&mut self, region: &'s HatchRegion, block: Block<'c>) {
        if let Err(fault) = self.fill_region(region, block) {
            self.region_fault = Some(fault);
        }
    }
}
