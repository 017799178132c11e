//! Keeps a copy of each variable in a stack slot, where a debugger finds it.

use rok_ir::{Body, MlirClass, Type, VARIABLE_MARKER, Value as Name, VariableId};

use super::body::BodyEmitter;
use super::constants::llvm_integer;
use crate::ir::{Builder, Location, Result, llvm};

impl BodyEmitter<'_> {
    pub fn show_variable(&mut self, id: VariableId, values: &[Name]) -> Result {
        let (shared, at) = (self.shared, self.at);
        // A program that is only verified has no variables.
        let Some(variable) = shared.program.debug.variables.get(id.index()) else { return Ok(()) };
        let is_tensor = |name: &Name| match self.mir_type_of(*name) {
            Type::Mlir(ty) => matches!(shared.program.mlir_types[ty.index()].class, MlirClass::Tensor(_)),
            _ => false,
        };
        if self.hides_tensors && values.iter().any(is_tensor) {
            return Ok(());
        }
        let is_new = !self.variable_slots.contains_key(&id);
        if is_new {
            let entry = Builder::at_start(self.blocks[0]).with_location(at.location);
            let size =
                variable.offsets.as_ref().map_or(8, |_| shared.program.debug.types[variable.ty.index()].size);
            let slot = self.stack_slot(entry, shared.types.i8.array(size.max(1))).with_alignment(8).result();
            at.llvm_call(VARIABLE_MARKER, &[slot, llvm_integer(at, shared.types.i32, id.0.into())], None);
            self.variable_slots.insert(id, slot);
        }
        // With no line, these stores come before the place where a breakpoint on the function stops.
        if is_new && variable.is_parameter {
            self.at.location = Location::unknown(shared.context);
        }
        for (name, offset) in values.iter().zip(variable.offsets.as_deref().unwrap_or(&[0])) {
            let address = self.at.byte_address(self.variable_slots[&id], *offset as i32);
            llvm::store(self.at, self.in_memory(*name)?, address).with_alignment(1);
        }
        self.at = at;
        Ok(())
    }
}

/// A stored tensor must be copied before it is updated, which would slow a loop of ops down by the tensor's size.
pub fn must_hide_tensors(body: &Body) -> bool {
    let goes_back = |(index, block): (usize, &rok_ir::Block)| {
        block.terminator.edges().iter().any(|edge| edge.target.index() <= index)
    };
    body.has_hatch() && body.blocks.iter().enumerate().any(goes_back)
}
