//! Blocks, variables and regions of a body under construction.

use rok_diagnostics::Span;
use rok_ir::{Block, BlockId, Body, Edge, Instruction, Op, Slot, SlotId, Terminator, Type, Value, Values};

use super::fold::Known;
use super::variables::Variables;
use super::{Dominators, ValueTable, Variable, flatten, sort_blocks};

/// Fills one block at a time, and never goes back to one.
pub struct Builder {
    /// The source location that new instructions get.
    pub span: Span,
    /// Whether a branch on a constant becomes a jump, which leaves the other side unreached.
    pub folds_branches: bool,
    pub(super) values: ValueTable,
    /// What constant folding knows of each value. It may be shorter than `values`.
    pub(super) known: Vec<Known>,
    slots: Vec<Slot>,
    variable_types: Vec<Type>,
    graph: Graph,
    /// The graphs around the region being built, outermost first.
    enclosing: Vec<Graph>,
}

struct Graph {
    blocks: Vec<Block>,
    is_reached: Vec<bool>,
    current: BlockId,
    variables: Variables,
}

impl Graph {
    fn new() -> Graph {
        let variables = Variables::default();
        Graph { blocks: vec![empty_block()], is_reached: vec![true], current: BlockId(0), variables }
    }
}

fn empty_block() -> Block {
    let terminator = Terminator::Unreachable;
    Block { params: Values::new(), instructions: vec![], terminator, terminator_span: Span::default() }
}

fn edge_to(target: BlockId) -> Edge {
    Edge { target, arguments: Values::new() }
}

impl Builder {
    pub fn new(span: Span) -> Builder {
        Builder {
            span,
            folds_branches: true,
            values: ValueTable::default(),
            known: vec![],
            slots: vec![],
            variable_types: vec![],
            graph: Graph::new(),
            enclosing: vec![],
        }
    }

    pub fn fresh_value(&mut self, ty: Type) -> Value {
        self.values.fresh(ty)
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.values.type_of(value)
    }

    pub fn new_slot(&mut self, slot: Slot) -> SlotId {
        self.slots.push(slot);
        SlotId(self.slots.len() as u32 - 1)
    }

    /// Variables that are made one after another have consecutive numbers.
    pub fn new_variables(&mut self, types: impl IntoIterator<Item = Type>) -> Variable {
        let first = Variable(self.variable_types.len() as u32);
        self.variable_types.extend(types);
        first
    }

    pub fn write(&mut self, variable: Variable, value: Value) {
        self.graph.variables.write(variable, self.graph.current, value);
    }

    pub fn read(&mut self, variable: Variable) -> Value {
        let ty = self.variable_types[variable.0 as usize];
        self.graph.variables.read(variable, self.graph.current, || self.values.fresh(ty))
    }

    /// Until it is given a terminator, a block ends in `Unreachable`.
    pub fn new_block(&mut self) -> BlockId {
        self.graph.blocks.push(empty_block());
        self.graph.is_reached.push(false);
        BlockId(self.graph.blocks.len() as u32 - 1)
    }

    pub fn add_param(&mut self, block: BlockId, ty: Type) -> Value {
        let param = self.values.fresh(ty);
        self.graph.blocks[block.index()].params.push(param);
        param
    }

    pub fn current_block(&self) -> BlockId {
        self.graph.current
    }

    /// Whether any edge leads to the block so far.
    pub fn is_reached(&self, block: BlockId) -> bool {
        self.graph.is_reached[block.index()]
    }

    /// Goes on in `block` if it is reached, and says whether it is.
    #[must_use]
    pub fn try_enter(&mut self, block: BlockId) -> bool {
        let is_reached = self.is_reached(block);
        if is_reached {
            self.enter(block);
        }
        is_reached
    }

    pub fn enter(&mut self, block: BlockId) {
        self.graph.current = block;
    }

    pub fn push(&mut self, op: Op, results: Values) {
        let instruction = Instruction { op, results, span: self.span };
        self.graph.blocks[self.graph.current.index()].instructions.push(instruction);
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        let terminator = match self.edge_taken(&terminator) {
            Some(edge) if self.folds_branches => Terminator::Jump(edge.clone()),
            _ => terminator,
        };
        terminator.edges().iter().for_each(|edge| self.graph.is_reached[edge.target.index()] = true);
        let block = &mut self.graph.blocks[self.graph.current.index()];
        (block.terminator, block.terminator_span) = (terminator, self.span);
    }

    pub fn jump(&mut self, target: BlockId) {
        self.terminate(Terminator::Jump(edge_to(target)));
    }

    pub fn branch(&mut self, condition: Value, then: BlockId, otherwise: BlockId) {
        self.terminate(Terminator::Branch { condition, then: edge_to(then), otherwise: edge_to(otherwise) });
    }

    /// The value may be a `Bool` or a pointer, as well as an integer.
    pub fn switch(&mut self, value: Value, cases: Vec<(u64, BlockId)>, otherwise: BlockId) {
        match cases[..] {
            [] => self.jump(otherwise),
            [(case, then)] => {
                let is_case = self.equals_constant(value, case);
                self.branch(is_case, then, otherwise);
            }
            _ => {
                let value = self.as_integer(value);
                let cases = cases.into_iter().map(|(case, target)| (case, edge_to(target))).collect();
                self.terminate(Terminator::Switch { value, cases, otherwise: edge_to(otherwise) });
            }
        }
    }

    /// Jumps to a new block, and goes on there.
    pub fn start_block(&mut self) -> BlockId {
        let block = self.new_block();
        self.jump(block);
        self.enter(block);
        block
    }

    pub fn is_in_region(&self) -> bool {
        !self.enclosing.is_empty()
    }

    /// Starts a graph of its own, which may read the values and variables of this one, and has no cycle.
    pub fn begin_region(&mut self) {
        self.enclosing.push(std::mem::replace(&mut self.graph, Graph::new()));
    }

    /// The region as one list of instructions. `goes_on` says whether the current block is its end.
    pub fn end_region(&mut self, goes_on: bool) -> Vec<Instruction> {
        let end = self.new_block();
        if goes_on {
            self.jump(end);
        }
        let outer = self.enclosing.pop().unwrap_or_else(Graph::new);
        let Graph { mut blocks, variables, .. } = std::mem::replace(&mut self.graph, outer);
        for (variable, initial) in variables.resolve(&mut blocks, &mut self.values) {
            let outer_value = self.read(variable);
            self.values.replace(initial, outer_value);
        }
        let tree = Dominators::of(&blocks);
        flatten(&mut blocks, &tree, &mut self.values, BlockId(0), end).instructions
    }

    pub fn finish(self) -> Body {
        let mut body = self.finish_unsorted();
        sort_blocks(&mut body.blocks);
        body
    }

    /// The blocks keep their numbers, so some may be unreachable.
    pub fn finish_unsorted(mut self) -> Body {
        let Graph { mut blocks, variables, .. } = self.graph;
        let unwritten = variables.resolve(&mut blocks, &mut self.values).into_iter();
        let undefined =
            |value| Instruction { op: Op::Undefined, results: Values::from_slice(&[value]), span: self.span };
        blocks[0].instructions.splice(..0, unwritten.map(|(_, value)| undefined(value)));
        let mut body = Body { value_types: vec![], slots: self.slots, blocks };
        self.values.apply_to(&mut body);
        body
    }
}
