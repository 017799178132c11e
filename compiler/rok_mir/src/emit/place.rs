//! Places that hold a value, and joins at which control brings one.

use std::rc::Rc;

use rok_ir::{BlockId, Value};
use rok_types::Ty;

use super::{Emitter, Operand, Pointer};
use crate::layout::Layout;
use crate::ssa::{Diverged, Flow, Variable};

#[derive(Clone, Copy, Debug)]
pub enum Place {
    /// One for each leaf, starting with this.
    Variables(Variable),
    Memory(Pointer),
}

#[derive(Clone)]
pub struct Join {
    pub block: BlockId,
    pub ty: Ty,
    layout: Rc<Layout>,
    place: Place,
}

impl Place {
    pub fn field(self, layout: &Layout, index: usize) -> Place {
        let field = &layout.fields()[index];
        match self {
            Place::Variables(first) => Place::Variables(Variable(first.0 + field.first_leaf as u32)),
            Place::Memory(pointer) => Place::Memory(pointer.plus(field.offset)),
        }
    }
}

impl Join {
    /// Where a large value is best built.
    pub fn hint(&self) -> Option<Pointer> {
        match self.place {
            Place::Variables(_) => None,
            Place::Memory(pointer) => Some(pointer),
        }
    }
}

impl Emitter<'_, '_> {
    pub fn read(&mut self, place: Place, layout: &Layout) -> Operand {
        match place {
            Place::Variables(first) => {
                let variables = (first.0..).map(Variable).take(layout.leaves().len());
                Operand::Scalars(variables.map(|variable| self.code.read(variable)).collect())
            }
            Place::Memory(pointer) => self.load(pointer, layout),
        }
    }

    /// A place as a `ref` argument.
    pub fn borrow(&mut self, place: Place, layout: &Layout) -> Operand {
        match place {
            Place::Variables(_) => self.read(place, layout),
            Place::Memory(pointer) => Operand::Memory(pointer),
        }
    }

    pub fn write(&mut self, place: Place, operand: &Operand, layout: &Layout) {
        match place {
            Place::Variables(first) => {
                let operand = self.referent(operand, layout);
                let variables = (first.0..).map(Variable).take(layout.leaves().len());
                variables
                    .zip(operand.scalars())
                    .for_each(|(variable, value)| self.code.write(variable, *value));
            }
            Place::Memory(pointer) => self.store(pointer, operand, layout),
        }
    }

    /// A place for reading a value that has none.
    pub fn place_holding(&mut self, operand: &Operand, layout: &Layout) -> Place {
        if let Operand::Memory(pointer) = operand {
            return Place::Memory(*pointer);
        }
        let place = Place::Variables(self.code.new_variables(layout.scalar_types()));
        self.write(place, operand, layout);
        place
    }

    pub fn new_join(&mut self, ty: Ty, hint: Option<Pointer>) -> Flow<Join> {
        let layout = self.layout(ty)?;
        let place = match layout.is_in_memory() {
            true => Place::Memory(self.storage(&layout, hint)),
            false => Place::Variables(self.code.new_variables(layout.scalar_types())),
        };
        Ok(Join { block: self.code.new_block(), ty, layout, place })
    }

    pub fn set_join_value(&mut self, join: &Join, operand: &Operand) {
        self.write(join.place, operand, &join.layout);
    }

    /// Brings the value of one branch to the join, unless the branch has diverged.
    pub fn go_to_join(&mut self, join: &Join, outcome: Flow<Operand>) {
        if let Ok(operand) = outcome {
            self.set_join_value(join, &operand);
            self.code.jump(join.block);
        }
    }

    pub fn enter_join(&mut self, join: &Join) -> Flow<Operand> {
        self.enter(join.block)?;
        Ok(self.read(join.place, &join.layout))
    }

    /// Goes on only if the condition holds.
    pub fn require(&mut self, condition: Value, otherwise: BlockId) {
        let passed = self.code.new_block();
        self.code.branch(condition, passed, otherwise);
        self.code.enter(passed);
    }

    /// Goes on in a block, if anything leads to it.
    pub fn enter(&mut self, block: BlockId) -> Flow {
        if self.code.try_enter(block) { Ok(()) } else { Err(Diverged) }
    }
}
