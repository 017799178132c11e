//! Checks that MIR is well formed, so that a fault in a pass is reported as one and not as MLIR's complaint.

use rok_diagnostics::Diagnostic;
use rok_ir::{BlockId, Body, Function, Instruction, Op, Program, Terminator, Type, Value};

use crate::ssa::Dominators;

/// `body` is what `function` has become after the pass called `pass`.
pub fn verify(
    program: &Program,
    function: &Function,
    body: &Body,
    pass: &str,
) -> Result<(), Box<Diagnostic>> {
    let (tree, definers) = (Dominators::of(&body.blocks), vec![None; body.value_types.len()]);
    let checked = Verifier { program, function, body, tree, definers, current: BlockId(0) }.check_body();
    checked.map_err(|fault| {
        let message = format!("the MIR of `{}` is invalid after {pass}: {fault}", function.name);
        Diagnostic::bug(message).at(function.span).into()
    })
}

type Checked = Result<(), String>;

struct Verifier<'a> {
    program: &'a Program,
    function: &'a Function,
    body: &'a Body,
    tree: Dominators,
    /// By value, the block that defines it, while it is in scope.
    definers: Vec<Option<BlockId>>,
    current: BlockId,
}

impl Verifier<'_> {
    fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|value| self.body.value_types[value.index()]).collect()
    }

    fn expect(&self, values: &[Value], wanted: &[Type], what: &str) -> Checked {
        let found = self.types(values);
        if found == wanted {
            Ok(())
        } else {
            Err(format!("{what} in block {} has the types {found:?}, not {wanted:?}", self.current.0))
        }
    }

    fn check_body(&mut self) -> Checked {
        self.expect(&self.body.blocks[0].params, &self.function.params, "the entry")?;
        for (id, block) in (0..).map(BlockId).zip(&self.body.blocks) {
            self.current = id;
            if !self.tree.is_reachable(id) {
                return Err(format!("block {} is unreachable", id.0));
            }
            self.define(&block.params, Some(id));
            block.instructions.iter().try_for_each(|instruction| self.check_instruction(instruction))?;
            self.check_terminator(&block.terminator)?;
        }
        Ok(())
    }

    fn define(&mut self, values: &[Value], definer: Option<BlockId>) {
        values.iter().for_each(|value| self.definers[value.index()] = definer);
    }

    fn check_use(&self, value: Value) -> Checked {
        match self.definers.get(value.index()) {
            Some(Some(definer)) if self.tree.dominates(*definer, self.current) => Ok(()),
            _ => Err(format!("block {} uses %{}, which is not in scope there", self.current.0, value.0)),
        }
    }

    fn check_terminator(&self, terminator: &Terminator) -> Checked {
        let mut operands = vec![];
        terminator.for_each_operand(|value| operands.push(*value));
        operands.into_iter().try_for_each(|value| self.check_use(value))?;
        for edge in terminator.edges() {
            self.expect(
                &edge.arguments,
                &self.types(&self.body.blocks[edge.target.index()].params),
                "an edge",
            )?;
        }
        match terminator {
            Terminator::Return(values) => self.expect(values, &self.function.results, "a return"),
            Terminator::Branch { condition, .. } => self.expect(&[*condition], &[Type::Bool], "a branch"),
            _ => Ok(()),
        }
    }

    fn check_instruction(&mut self, instruction: &Instruction) -> Checked {
        let mut operands = vec![];
        match &instruction.op {
            Op::If { condition, then, otherwise } => {
                operands.push(*condition);
                for arm in [then, otherwise] {
                    self.check_scope(&[], &arm.instructions, arm.yields.as_deref().unwrap_or_default())?;
                    arm.yields.iter().try_for_each(|yields| {
                        self.expect(yields, &self.types(&instruction.results), "an arm")
                    })?;
                }
            }
            op => op.for_each_operand(|value| operands.push(*value)),
        }
        operands.into_iter().try_for_each(|value| self.check_use(value))?;
        if let Op::Hatch(hatch) = &instruction.op {
            for region in hatch.regions.iter().flatten() {
                let params: Vec<_> = region.params.iter().map(|param| param.value).collect();
                self.check_scope(&params, &region.instructions, &[])?;
            }
        }
        self.define(&instruction.results, Some(self.current));
        self.check_types(instruction)
    }

    fn check_scope(&mut self, params: &[Value], instructions: &[Instruction], yields: &[Value]) -> Checked {
        self.define(params, Some(self.current));
        instructions.iter().try_for_each(|instruction| self.check_instruction(instruction))?;
        yields.iter().try_for_each(|value| self.check_use(*value))?;
        self.define(params, None);
        instructions.iter().for_each(|instruction| self.define(&instruction.results, None));
        Ok(())
    }

    fn check_types(&self, instruction: &Instruction) -> Checked {
        match &instruction.op {
            Op::Binary(_, left, right)
            | Op::Compare(_, left, right)
            | Op::Overflowing(_, left, right)
            | Op::Select { then: left, otherwise: right, .. } => {
                self.expect(&[*right], &self.types(&[*left]), "an operand")
            }
            Op::Load { address, .. } | Op::Store { address, .. } => {
                self.expect(&[*address], &[Type::Ptr], "an address")
            }
            Op::ElementAddress { base, index, .. } => {
                self.expect(&[*base, *index], &[Type::Ptr, Type::I64], "an element's address")
            }
            Op::Call { callee, arguments } => {
                let callee = &self.program.functions[callee.index()];
                self.expect(arguments, &callee.params, &format!("a call of `{}`", callee.name))?;
                self.expect(
                    &instruction.results,
                    &callee.results,
                    &format!("the result of `{}`", callee.name),
                )
            }
            _ => Ok(()),
        }
    }
}
