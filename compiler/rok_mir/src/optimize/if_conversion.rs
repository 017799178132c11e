//! If-conversion: turns the branches between tensor ops into `If`, so that the ops are in one block and can fuse.

use rok_ir::{Block, BlockId, Body, Edge, Function, Instruction, MlirType, Op, Terminator};
use rustc_hash::FxHashMap;

use super::policy::is_tensor;
use crate::ssa::{Dominators, ValueTable, flatten};

/// The most edges between a branch and the block where its paths meet again.
const MAX_EDGES: usize = 96;

pub fn convert_branches(function: &mut Function, mlir_types: &[MlirType]) {
    let Some(body) = &mut function.body else { return };
    let tree = Dominators::of(&body.blocks);
    let makes_tensor: Vec<_> =
        body.blocks.iter().map(|block| makes_tensor(block, body, mlir_types)).collect();
    let always_panics = panicking_blocks(&body.blocks);
    let mut follows_tensor = makes_tensor.clone();
    let mut values = ValueTable::take_from(body);
    for start in (0..body.blocks.len() as u32).map(BlockId) {
        let region = BranchRegion {
            blocks: &body.blocks,
            tree: &tree,
            makes_tensor: &makes_tensor,
            always_panics: &always_panics,
        };
        let Some(end) = follows_tensor[start.index()].then(|| region.end_from(start)).flatten() else {
            continue;
        };
        let arm = flatten(&mut body.blocks, &tree, &mut values, start, end);
        let block = &mut body.blocks[start.index()];
        block.instructions = arm.instructions;
        block.terminator = arm
            .yields
            .map_or(Terminator::Unreachable, |arguments| Terminator::Jump(Edge { target: end, arguments }));
        follows_tensor[end.index()] = true;
    }
    crate::ssa::sort_blocks(&mut body.blocks);
    values.apply_to(body);
    crate::ssa::clean_up(body);
}

/// A tensor that a branch chooses is materialized in any case, so such a branch stays as it is.
fn makes_tensor(block: &Block, body: &Body, mlir_types: &[MlirType]) -> bool {
    let has_tensor = |values: &[rok_ir::Value]| {
        values.iter().any(|value| is_tensor(body.value_types[value.index()], mlir_types))
    };
    let is_tensor_op = |instruction: &Instruction| {
        matches!(instruction.op, Op::Hatch(_)) && has_tensor(&instruction.results)
    };
    block.instructions.iter().any(is_tensor_op)
        || block.terminator.edges().iter().any(|edge| has_tensor(&edge.arguments))
}

/// By block, whether every path from it ends in a panic.
fn panicking_blocks(blocks: &[Block]) -> Vec<bool> {
    let mut always_panics = vec![false; blocks.len()];
    for (index, block) in blocks.iter().enumerate().rev() {
        let successors_panic = block.terminator.edges().iter().all(|edge| always_panics[edge.target.index()]);
        always_panics[index] = successors_panic && !matches!(block.terminator, Terminator::Return(_));
    }
    always_panics
}

struct BranchRegion<'a> {
    blocks: &'a [Block],
    tree: &'a Dominators,
    makes_tensor: &'a [bool],
    always_panics: &'a [bool],
}

impl BranchRegion<'_> {
    /// The first block that every path from `start` reaches, unless it panics, and that only they reach.
    fn end_from(&self, start: BlockId) -> Option<BlockId> {
        // The blocks that edges lead to so far, each with how many of its edges those are.
        let mut frontier: FxHashMap<BlockId, usize> = FxHashMap::default();
        let (mut next, mut edge_count) = (start, 0);
        loop {
            let terminator = &self.blocks[next.index()].terminator;
            edge_count += terminator.edges().len();
            if edge_count > MAX_EDGES || matches!(terminator, Terminator::Return(_)) {
                return None;
            }
            terminator.edges().iter().for_each(|edge| *frontier.entry(edge.target).or_default() += 1);
            let ready = frontier
                .iter()
                .filter(|(block, count)| self.tree.predecessors[block.index()].len() == **count);
            next = ready
                .map(|(block, _)| *block)
                .min_by_key(|block| (!self.always_panics[block.index()], *block))?;
            frontier.remove(&next);
            if frontier.is_empty() {
                return Some(next);
            }
            if self.makes_tensor[next.index()] {
                return None;
            }
        }
    }
}
