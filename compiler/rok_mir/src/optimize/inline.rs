//! Copies a body while inlining calls, folding constants, and forwarding stores of captures to their loads.

use rok_diagnostics::Span;
use rok_ir::{
    Address, Arm, BlockId, Body, FunctionId, HatchOp, Instruction, Op, Program, SlotId, Terminator, Value,
    Values,
};
use rustc_hash::FxHashMap;

use super::Goal;
use super::policy::{Call, Summary};
use crate::alias::IMMUTABLE_CLASS;
use crate::ssa::{Builder, Diverged, Flow, loop_headers};

const MAX_INLINE_DEPTH: usize = 12;
/// A body may grow by this much, and by this much more for each of its own values.
const BASE_BUDGET: usize = 4000;
const BUDGET_PER_VALUE: usize = 16;

/// The new body, and whether anything was inlined. A function with no summary yet is never inlined.
pub fn rewrite(program: &Program, summaries: &[Option<Summary>], body: &Body, goal: &Goal) -> (Body, bool) {
    let budget = BASE_BUDGET + BUDGET_PER_VALUE * body.value_types.len();
    let code = Builder::new(body.blocks[0].terminator_span);
    let (immutable, callers) = Default::default();
    let mut rewriter = Rewriter { program, summaries, goal, blamed: None, code, immutable, callers, budget };
    let params = body.blocks[0]
        .params
        .iter()
        .map(|param| rewriter.code.add_param(BlockId(0), body.value_types[param.index()]));
    let params: Values = params.collect();
    rewriter.copy_blocks(&mut Source::new(body, &params), &mut |code, results| {
        code.terminate(Terminator::Return(results))
    });
    (rewriter.code.finish(), rewriter.budget < budget)
}

struct Rewriter<'p> {
    program: &'p Program,
    summaries: &'p [Option<Summary>],
    goal: &'p Goal,
    /// The user's call of the library function that is being inlined.
    blamed: Option<Span>,
    code: Builder,
    /// What was stored in memory that never changes, by its address and offset.
    immutable: FxHashMap<(Value, u64), Value>,
    /// The functions being inlined.
    callers: Vec<FunctionId>,
    budget: usize,
}

/// A body being copied, and what its values and slots have become.
struct Source<'b> {
    body: &'b Body,
    values: Vec<Value>,
    slots: FxHashMap<SlotId, SlotId>,
}

impl<'b> Source<'b> {
    fn new(body: &'b Body, arguments: &[Value]) -> Self {
        let mut source = Source {
            body,
            values: vec![Value(u32::MAX); body.value_types.len()],
            slots: FxHashMap::default(),
        };
        source.define(&body.blocks[0].params, arguments);
        source
    }

    fn define(&mut self, old: &[Value], new: &[Value]) {
        old.iter().zip(new).for_each(|(old, new)| self.values[old.index()] = *new);
    }

    fn get(&self, old: &[Value]) -> Values {
        old.iter().map(|value| self.values[value.index()]).collect()
    }
}

/// A new block that edges lead to.
struct Landing {
    block: BlockId,
    /// For each parameter, its value if every edge so far agrees on one, or else the parameter itself.
    values: Values,
    params: Values,
}

/// Notes an edge with these arguments, and gives the block that it leads to.
fn land(landing: &mut Option<Landing>, code: &mut Builder, arguments: &[Value]) -> BlockId {
    let landing = landing.get_or_insert_with(|| {
        let block = code.new_block();
        let params =
            arguments.iter().map(|argument| code.add_param(block, code.type_of(*argument))).collect();
        Landing { block, values: Values::from_slice(arguments), params }
    });
    for ((value, argument), param) in landing.values.iter_mut().zip(arguments).zip(&landing.params) {
        if value != argument {
            *value = *param;
        }
    }
    landing.block
}

fn jump_to(landing: &mut Option<Landing>, code: &mut Builder, arguments: Values) {
    let target = land(landing, code, &arguments);
    code.terminate(Terminator::Jump(rok_ir::Edge { target, arguments }));
}

impl Rewriter<'_> {
    fn move_to(&mut self, span: Span) {
        self.code.span = self.blamed.filter(|_| !self.goal.local_files.contains(&span.file)).unwrap_or(span);
    }

    fn arrive(&mut self, landing: Option<Landing>) -> Flow<Values> {
        let landing = landing.ok_or(Diverged)?;
        self.code.enter(landing.block);
        Ok(landing.values)
    }

    fn copy_blocks(&mut self, source: &mut Source<'_>, leave: &mut dyn FnMut(&mut Builder, Values)) {
        let blocks = &source.body.blocks;
        let mut landings: Vec<Option<Landing>> = blocks.iter().map(|_| None).collect();
        let is_header = loop_headers(blocks);
        for (index, block) in blocks.iter().enumerate() {
            match &landings[index] {
                None if index == 0 => {}
                None => continue,
                Some(landing) => {
                    self.code.enter(landing.block);
                    source.define(
                        &block.params,
                        if is_header[index] { &landing.params } else { &landing.values },
                    );
                }
            }
            if self.copy_instructions(source, &block.instructions).is_err() {
                continue;
            }
            self.move_to(block.terminator_span);
            let mut terminator = block.terminator.clone();
            terminator.for_each_operand_mut(|value| *value = source.values[value.index()]);
            match self.code.edge_taken(&terminator).cloned().map_or(terminator, Terminator::Jump) {
                Terminator::Return(results) => leave(&mut self.code, results),
                mut terminator => {
                    for edge in terminator.edges_mut() {
                        edge.target =
                            land(&mut landings[edge.target.index()], &mut self.code, &edge.arguments);
                    }
                    self.code.terminate(terminator);
                }
            }
        }
    }

    fn copy_instructions(&mut self, source: &mut Source<'_>, instructions: &[Instruction]) -> Flow {
        for instruction in instructions {
            self.move_to(instruction.span);
            let results = match &instruction.op {
                Op::If { condition, then, otherwise } => {
                    self.copy_if(source, *condition, [then, otherwise])?
                }
                _ => self.copy_instruction(source, instruction)?,
            };
            source.define(&instruction.results, &results);
        }
        Ok(())
    }

    /// Turns the `If` back into blocks. It is in a region, whose branches are all if-converted when it ends.
    fn copy_if(&mut self, source: &mut Source<'_>, condition: Value, arms: [&Arm; 2]) -> Flow<Values> {
        let blocks = [self.code.new_block(), self.code.new_block()];
        self.code.branch(source.values[condition.index()], blocks[0], blocks[1]);
        let mut end = None;
        for (block, arm) in blocks.into_iter().zip(arms) {
            if self.code.try_enter(block)
                && self.copy_instructions(source, &arm.instructions).is_ok()
                && let Some(yields) = &arm.yields
            {
                jump_to(&mut end, &mut self.code, source.get(yields));
            }
        }
        self.arrive(end)
    }

    fn copy_instruction(&mut self, source: &mut Source<'_>, instruction: &Instruction) -> Flow<Values> {
        let body = source.body;
        let mut types = instruction.results.iter().map(|result| body.value_types[result.index()]);
        let mut op = instruction.op.clone();
        op.for_each_operand_mut(|value| *value = source.values[value.index()]);
        let was_a_value = self.make_direct(&mut op);
        match &mut op {
            Op::Call { callee, arguments } => {
                if let Some(body) = self.body_to_inline(*callee, arguments, was_a_value) {
                    return self.inline(*callee, body, arguments);
                }
            }
            Op::Hatch(hatch) => self.copy_regions(source, hatch),
            Op::SlotAddress(slot) => {
                *slot = *source
                    .slots
                    .entry(*slot)
                    .or_insert_with(|| self.code.new_slot(body.slots[slot.index()]));
            }
            Op::Store { address, value, access } if access.alias_class == Some(IMMUTABLE_CLASS) => {
                self.immutable.insert((*address, access.offset), *value);
            }
            Op::Load { address, access } if access.alias_class == Some(IMMUTABLE_CLASS) => {
                let stored = self.immutable.get(&(*address, access.offset));
                if let Some(&stored) = stored.filter(|stored| types.clone().eq([self.code.type_of(**stored)]))
                {
                    return Ok(Values::from_slice(&[stored]));
                }
            }
            _ => {}
        }
        self.move_to(instruction.span);
        Ok(match (types.next(), instruction.results.len()) {
            (None, _) => {
                self.code.effect(op);
                Values::new()
            }
            (Some(only), 1) => Values::from_slice(&[self.code.value(op, only)]),
            (Some(first), _) => self.code.values(op, [first].into_iter().chain(types)),
        })
    }

    /// Turns a call of a function value whose code is known into a call of that code.
    fn make_direct(&self, op: &mut Op) -> bool {
        let Op::CallIndirect { callee, arguments, c_signature: None } = op else { return false };
        let Some(Address::Function(callee)) = self.code.address_in(*callee) else { return false };
        let types = arguments.iter().map(|argument| self.code.type_of(*argument));
        if !types.eq(self.program.functions[callee.index()].params.iter().copied()) {
            return false;
        }
        *op = Op::Call { callee, arguments: std::mem::take(arguments) };
        true
    }

    fn copy_regions(&mut self, source: &mut Source<'_>, hatch: &mut HatchOp) {
        for region in hatch.regions.iter_mut().flatten() {
            for param in &mut region.params {
                let new = self.code.fresh_value(source.body.value_types[param.value.index()]);
                source.define(&[std::mem::replace(&mut param.value, new)], &[new]);
            }
            // If inlining shows that the region always panics, it would lose its terminator. If two branches share
            // a panic, the terminator would end up within an `If`.
            let ends_in_op =
                |code: &[Instruction]| code.last().is_some_and(|last| matches!(last.op, Op::Hatch(_)));
            for budget in [self.budget, 0] {
                let saved = std::mem::replace(&mut self.budget, budget);
                self.code.begin_region();
                let has_end = self.copy_instructions(source, &region.instructions).is_ok();
                let instructions = self.code.end_region(has_end);
                self.budget = saved - (budget - self.budget);
                let keeps_terminator = ends_in_op(&instructions) || !ends_in_op(&region.instructions);
                if (has_end && keeps_terminator) || budget == 0 {
                    region.instructions = instructions;
                    break;
                }
            }
        }
    }
}

impl<'p> Rewriter<'p> {
    fn body_to_inline(
        &mut self,
        callee: FunctionId,
        arguments: &[Value],
        was_a_value: bool,
    ) -> Option<&'p Body> {
        let (function, summary) =
            (&self.program.functions[callee.index()], self.summaries.get(callee.index())?.as_ref()?);
        let is_code =
            |argument: &Value| matches!(self.code.address_in(*argument), Some(Address::Function(_)));
        let call = Call {
            is_for_speed: self.goal.is_speed,
            is_local: self.goal.local_files.contains(&function.span.file),
            is_in_region: self.code.is_in_region(),
            has_known_closure: was_a_value || arguments.iter().any(is_code),
        };
        let fits = self.callers.len() < MAX_INLINE_DEPTH
            && !self.callers.contains(&callee)
            && summary.size < self.budget;
        if !fits || !summary.is_worth_inlining(function, &call) {
            return None;
        }
        self.budget -= summary.size + 1;
        function.body.as_ref()
    }

    fn inline(&mut self, callee: FunctionId, body: &Body, arguments: &[Value]) -> Flow<Values> {
        let mut source = Source::new(body, arguments);
        self.callers.push(callee);
        let call = Some(self.code.span).filter(|span| self.goal.local_files.contains(&span.file));
        let outer = std::mem::replace(&mut self.blamed, call);
        let results = match &body.blocks[..] {
            [only @ rok_ir::Block { terminator: Terminator::Return(results), .. }] => {
                self.copy_instructions(&mut source, &only.instructions).map(|()| source.get(results))
            }
            _ => {
                let mut end = None;
                self.copy_blocks(&mut source, &mut |code, results| jump_to(&mut end, code, results));
                self.arrive(end)
            }
        };
        self.callers.pop();
        self.blamed = outer;
        results
    }
}
