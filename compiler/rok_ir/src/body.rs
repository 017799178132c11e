//! Control flow: blocks with parameters, and single-block regions nested in instructions.

use rok_diagnostics::Span;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{Op, Type};

crate::index_type! {
    /// An SSA value: an entry of [`Body::value_types`].
    Value
}

crate::index_type! {
    /// An entry of [`Body::blocks`].
    BlockId
}

crate::index_type! {
    /// An entry of [`Body::slots`].
    SlotId
}

pub type Values = SmallVec<[Value; 4]>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Body {
    pub value_types: Vec<Type>,
    pub slots: Vec<Slot>,
    /// All reachable, in reverse postorder. The first takes the function's parameters and has no predecessor.
    pub blocks: Vec<Block>,
}

impl Body {
    /// Whether it holds an escape-hatch op.
    pub fn has_hatch(&self) -> bool {
        let mut instructions = self.blocks.iter().flat_map(|block| &block.instructions);
        instructions.any(|instruction| matches!(instruction.op, Op::Hatch(_)))
    }
}

/// Stack memory that lasts for the whole call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot {
    pub size: u64,
    pub align: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub params: Values,
    pub instructions: Vec<Instruction>,
    pub terminator: Terminator,
    pub terminator_span: Span,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instruction {
    pub op: Op,
    pub results: Values,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Terminator {
    Jump(Edge),
    Branch { condition: Value, then: Edge, otherwise: Edge },
    Switch { value: Value, cases: Vec<(u64, Edge)>, otherwise: Edge },
    Return(Values),
    Unreachable,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    pub target: BlockId,
    pub arguments: Values,
}

/// One side of an [`Op::If`]. It may read any value that the `If` could.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Arm {
    pub instructions: Vec<Instruction>,
    /// Absent where the arm ends in a call that never returns.
    pub yields: Option<Values>,
}
