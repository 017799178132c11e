//! Turns a part of a graph that has no cycle into one list of instructions, with `If` for its branches.
//!
//! The walk follows the dominator tree, so every value is still in scope where it is used. A block with
//! one predecessor goes in an arm of that one's `If`. A join follows the `If`, under a flag of its own
//! where control may also pass it by.

use rok_diagnostics::Span;
use rok_ir::{Arm, Block, BlockId, Comparison, Edge, Instruction, Op, Terminator, Type, Value, Values};

use super::{Dominators, ValueTable};

/// Takes the instructions of the blocks from `start` up to `end`, which is their only way out. The result
/// yields the arguments for `end`.
pub fn flatten(
    blocks: &mut [Block],
    tree: &Dominators,
    values: &mut ValueTable,
    start: BlockId,
    end: BlockId,
) -> Arm {
    let mut path = Path::default();
    Flattener { blocks, tree, values, end }.append_block(start, &mut path);
    Arm { instructions: path.instructions, yields: path.exits.pop().map(|exit| exit.edge.arguments) }
}

/// Structured code, and the edges by which control may leave it.
#[derive(Default)]
struct Path {
    instructions: Vec<Instruction>,
    exits: Vec<Exit>,
}

struct Exit {
    edge: Edge,
    /// Only meaningful where the path has other exits.
    is_taken: Option<Value>,
}

impl Path {
    fn leaving_by(edge: Edge) -> Path {
        Path { instructions: vec![], exits: vec![Exit { edge, is_taken: None }] }
    }
}

struct Flattener<'a> {
    blocks: &'a mut [Block],
    tree: &'a Dominators,
    values: &'a mut ValueTable,
    end: BlockId,
}

impl Flattener<'_> {
    fn append_block(&mut self, id: BlockId, path: &mut Path) {
        let block = &mut self.blocks[id.index()];
        let span = block.terminator_span;
        path.instructions.append(&mut block.instructions);
        match std::mem::replace(&mut block.terminator, Terminator::Unreachable) {
            Terminator::Jump(edge) => path.exits = Path::leaving_by(edge).exits,
            Terminator::Branch { condition, then, otherwise } => {
                let arms = [self.follow(then, span), self.follow(otherwise, span)];
                self.append_choice(condition, arms, span, path);
            }
            Terminator::Switch { value, cases, otherwise } => {
                let mut chain = self.switch_as_chain(value, cases, otherwise, span);
                path.instructions.append(&mut chain.instructions);
                path.exits = chain.exits;
            }
            Terminator::Return(_) | Terminator::Unreachable => path.exits.clear(),
        }
        for &child in &self.tree.children[id.index()] {
            self.append_successor(child, span, path);
        }
    }

    fn follow(&mut self, edge: Edge, span: Span) -> Path {
        let target = edge.target;
        let mut path = Path::leaving_by(edge);
        if self.tree.predecessors[target.index()].len() == 1 {
            self.append_successor(target, span, &mut path);
        }
        path
    }

    /// Runs `block` if the path leaves for it.
    fn append_successor(&mut self, block: BlockId, span: Span, path: &mut Path) {
        let position = path.exits.iter().position(|exit| exit.edge.target == block);
        let Some(position) = position.filter(|_| block != self.end) else { return };
        let exit = path.exits.remove(position);
        for (param, argument) in self.blocks[block.index()].params.iter().zip(exit.edge.arguments) {
            self.values.replace(*param, argument);
        }
        match exit.is_taken.filter(|_| !path.exits.is_empty()) {
            None => self.append_block(block, path),
            Some(is_taken) => {
                let mut taken = Path::default();
                self.append_block(block, &mut taken);
                let passed_by = Path { instructions: vec![], exits: std::mem::take(&mut path.exits) };
                self.append_choice(is_taken, [taken, passed_by], span, path);
            }
        }
    }

    fn switch_as_chain(
        &mut self,
        value: Value,
        cases: Vec<(u64, Edge)>,
        otherwise: Edge,
        span: Span,
    ) -> Path {
        let mut rest = self.follow(otherwise, span);
        for (case, edge) in cases.into_iter().rev() {
            let mut test = Path::default();
            let case = self.define(Op::Constant(case.into()), self.values.type_of(value), span, &mut test);
            let is_case =
                self.define(Op::Compare(Comparison::Equal, value, case), Type::Bool, span, &mut test);
            let arms = [self.follow(edge, span), rest];
            self.append_choice(is_case, arms, span, &mut test);
            rest = test;
        }
        rest
    }

    fn append_choice(&mut self, condition: Value, mut arms: [Path; 2], span: Span, path: &mut Path) {
        // Where one arm never ends, the other need not be nested.
        let survivor = arms.iter().position(|arm| arm.exits.is_empty()).map(|dead_end| 1 - dead_end);
        let following = survivor.map(|index| (index, std::mem::take(&mut arms[index])));
        path.exits = self.joint_exits(&arms);
        let mut arms = arms.map(|arm| Box::new(self.finish_arm(arm, &path.exits, span)));
        if let Some((index, _)) = following {
            arms[index].yields = Some(Values::new());
        }
        let results = path.exits.iter().flat_map(|exit| exit.is_taken.iter().chain(&exit.edge.arguments));
        let [then, otherwise] = arms;
        let op = Op::If { condition, then, otherwise };
        path.instructions.push(Instruction { op, results: results.copied().collect(), span });
        if let Some((_, mut following)) = following {
            path.instructions.append(&mut following.instructions);
            path.exits = following.exits;
        }
    }

    /// One exit for each target of either arm, with new values to be the results of their `If`.
    fn joint_exits(&mut self, arms: &[Path; 2]) -> Vec<Exit> {
        let mut edges: Vec<_> = arms.iter().flat_map(|arm| &arm.exits).map(|exit| &exit.edge).collect();
        edges.sort_by_key(|edge| edge.target);
        edges.dedup_by_key(|edge| edge.target);
        let needs_flags = edges.len() > 1;
        let exit_like = |edge: &Edge| {
            let is_taken = needs_flags.then(|| self.values.fresh(Type::Bool));
            let arguments = edge.arguments.iter().map(|each| self.values.fresh(self.values.type_of(*each)));
            Exit { edge: Edge { target: edge.target, arguments: arguments.collect() }, is_taken }
        };
        edges.into_iter().map(exit_like).collect()
    }

    fn finish_arm(&mut self, mut arm: Path, joint: &[Exit], span: Span) -> Arm {
        let exits = std::mem::take(&mut arm.exits);
        if exits.is_empty() {
            return Arm { instructions: arm.instructions, yields: None };
        }
        let mut yields = Values::new();
        for wanted in joint {
            let own = exits.iter().find(|exit| exit.edge.target == wanted.edge.target);
            if wanted.is_taken.is_some() {
                let computed = own.and_then(|exit| exit.is_taken).filter(|_| exits.len() > 1);
                let certain = Op::Constant(own.is_some().into());
                yields.push(computed.unwrap_or_else(|| self.define(certain, Type::Bool, span, &mut arm)));
            }
            for (index, result) in wanted.edge.arguments.iter().enumerate() {
                yields.push(match own {
                    Some(exit) => exit.edge.arguments[index],
                    None => self.define(Op::Undefined, self.values.type_of(*result), span, &mut arm),
                });
            }
        }
        Arm { instructions: arm.instructions, yields: Some(yields) }
    }

    fn define(&mut self, op: Op, ty: Type, span: Span, path: &mut Path) -> Value {
        let result = self.values.fresh(ty);
        path.instructions.push(Instruction { op, results: Values::from_slice(&[result]), span });
        result
    }
}
