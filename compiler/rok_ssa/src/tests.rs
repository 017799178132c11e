//! Random graphs that assign variables, built as blocks or as a region, compute what the graphs do.

use rok_diagnostics::Span;
use rok_ir::{BinaryOp, BlockId, Body, Comparison, Instruction, Op, Terminator, Type, Value};

use super::{Builder, Variable};

const VARIABLES: usize = 4;
const NODES: usize = 12;
/// The last variable counts the nodes that have run, and past this many no edge leads back.
const MAX_STEPS: u64 = 40;

/// `target = 3 * source + salt`, then on to one of `next` by the new value. Beyond the last node is the end.
struct Node {
    target: usize,
    source: usize,
    salt: u64,
    next: Vec<usize>,
    back: Option<usize>,
}

fn random_graph(seed: u64, has_loops: bool) -> Vec<Node> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut below = |limit: usize| random.usize(..limit);
    let node = |index: usize| Node {
        target: below(VARIABLES),
        source: below(VARIABLES),
        salt: below(100) as u64,
        next: (0..=below(3)).map(|_| index + 1 + below((NODES - index).min(4))).collect(),
        back: (has_loops && below(4) == 0).then(|| below(index + 1)),
    };
    (0..NODES).map(node).collect()
}

fn expected(graph: &[Node], input: u64) -> Vec<u64> {
    let (mut variables, mut steps, mut at) = (vec![input; VARIABLES], 0, 0);
    while let Some(node) = graph.get(at) {
        variables[node.target] = variables[node.source].wrapping_mul(3).wrapping_add(node.salt);
        steps += 1;
        let onward = node.next[(variables[node.target] % node.next.len() as u64) as usize];
        at = node.back.filter(|_| steps < MAX_STEPS).unwrap_or(onward);
    }
    variables
}

fn add_node(code: &mut Builder, node: &Node, blocks: &[BlockId]) {
    let steps = Variable(VARIABLES as u32);
    let source = code.read(Variable(node.source as u32));
    let tripled = code.with_constant(BinaryOp::Multiply, source, 3);
    let value = code.with_constant(BinaryOp::Add, tripled, node.salt);
    code.write(Variable(node.target as u32), value);
    let count = code.read(steps);
    let count = code.with_constant(BinaryOp::Add, count, 1);
    code.write(steps, count);
    if let Some(back) = node.back {
        let (goes_back, onward) =
            (code.compare_with_constant(Comparison::LessUnsigned, count, MAX_STEPS), code.new_block());
        code.branch(goes_back, blocks[back], onward);
        code.enter(onward);
    }
    let choice = code.with_constant(BinaryOp::RemainderUnsigned, value, node.next.len() as u64);
    let cases = (0..).zip(&node.next).skip(1).map(|(case, next)| (case, blocks[*next])).collect();
    code.switch(choice, cases, blocks[node.next[0]]);
}

/// In a region, the variables are given out through a call, since a region has no results.
fn build(graph: &[Node], is_region: bool) -> Body {
    let mut code = Builder::new(Span::default());
    let (input, zero) = (code.add_param(BlockId(0), Type::I64), code.constant(Type::I64, 0));
    code.new_variables([Type::I64; VARIABLES + 1]);
    (0..=VARIABLES)
        .for_each(|index| code.write(Variable(index as u32), if index < VARIABLES { input } else { zero }));
    if is_region {
        code.begin_region();
    }
    let blocks: Vec<_> = (0..=NODES).map(|_| code.new_block()).collect();
    code.jump(blocks[0]);
    for (node, block) in graph.iter().zip(&blocks) {
        code.enter(*block);
        add_node(&mut code, node, &blocks);
    }
    code.enter(blocks[NODES]);
    let arguments = (0..VARIABLES as u32).map(|index| code.read(Variable(index))).collect();
    code.effect(Op::Call { callee: rok_ir::FunctionId(0), arguments });
    if is_region {
        code.end_region(true)
            .into_iter()
            .for_each(|instruction| code.push(instruction.op, instruction.results));
    }
    code.finish()
}

/// Runs a body, and keeps the arguments of its one call.
struct Machine {
    values: Vec<Option<u64>>,
    output: Vec<u64>,
}

impl Machine {
    fn get(&self, values: &[Value]) -> Vec<u64> {
        values
            .iter()
            .map(|value| self.values[value.index()].expect("a value is defined before its use"))
            .collect()
    }

    fn set(&mut self, names: &[Value], values: Vec<u64>) {
        assert_eq!(names.len(), values.len());
        names.iter().zip(values).for_each(|(name, value)| self.values[name.index()] = Some(value));
    }

    fn execute(&mut self, instruction: &Instruction) {
        let results = match &instruction.op {
            Op::If { condition, then, otherwise } => {
                let arm = if self.get(&[*condition]) == [1] { then } else { otherwise };
                arm.instructions.iter().for_each(|each| self.execute(each));
                self.get(arm.yields.as_ref().expect("the arm that is taken has an end"))
            }
            Op::Call { arguments, .. } => {
                self.output = self.get(arguments);
                vec![]
            }
            op => vec![self.compute(op)],
        };
        self.set(&instruction.results, results);
    }

    fn compute(&self, op: &Op) -> u64 {
        let mut operands = vec![];
        op.for_each_operand(|operand| operands.push(*operand));
        match (op, &self.get(&operands)[..]) {
            (Op::Constant(bits), _) => *bits as u64,
            (Op::Undefined, _) => 0xDEAD,
            (Op::Binary(BinaryOp::Add, ..), [left, right]) => left.wrapping_add(*right),
            (Op::Binary(BinaryOp::Multiply, ..), [left, right]) => left.wrapping_mul(*right),
            (Op::Binary(BinaryOp::RemainderUnsigned, ..), [left, right]) => left % right,
            (Op::Compare(Comparison::Equal, ..), [left, right]) => (left == right).into(),
            (Op::Compare(Comparison::LessUnsigned, ..), [left, right]) => (left < right).into(),
            _ => panic!("the graphs have no {op:?}"),
        }
    }
}

fn run(body: &Body, input: u64) -> Vec<u64> {
    let mut machine = Machine { values: vec![None; body.value_types.len()], output: vec![] };
    let (mut block, mut arguments) = (&body.blocks[0], vec![input]);
    loop {
        machine.set(&block.params, arguments);
        block.instructions.iter().for_each(|instruction| machine.execute(instruction));
        let edge = match &block.terminator {
            Terminator::Jump(edge) => edge,
            Terminator::Branch { condition, then, otherwise } => {
                if machine.get(&[*condition]) == [1] {
                    then
                } else {
                    otherwise
                }
            }
            Terminator::Switch { value, cases, otherwise } => cases
                .iter()
                .find(|(case, _)| machine.get(&[*value]) == [*case])
                .map_or(otherwise, |(_, edge)| edge),
            Terminator::Return(_) | Terminator::Unreachable => return machine.output,
        };
        (block, arguments) = (&body.blocks[edge.target.index()], machine.get(&edge.arguments));
    }
}

fn check(has_loops: bool, is_region: bool) {
    for seed in 0..300 {
        let graph = random_graph(seed, has_loops);
        let built = build(&graph, is_region);
        let mut cleaned = built.clone();
        crate::clean_up(&mut cleaned);
        assert!(!is_region || built.blocks.len() == 1, "seed {seed}");
        for input in 0..8 {
            assert_eq!(run(&built, input), expected(&graph, input), "seed {seed}");
            assert_eq!(run(&cleaned, input), expected(&graph, input), "seed {seed}, cleaned up");
        }
    }
}

#[test]
fn variables_become_parameters_in_any_graph() {
    check(true, false);
}

#[test]
fn a_graph_without_loops_becomes_nested_ifs() {
    check(false, true);
}
