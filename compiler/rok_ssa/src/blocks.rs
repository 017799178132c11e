//! Simplifies the control-flow graph: removes trivial block parameters (phis), and merges blocks.

use rok_ir::{Block, BlockId, Body, Edge, Terminator, Value};

use super::dead_code::retain_marked;
use crate::{ValueTable, sort_blocks};

/// Each sweep sees through one more loop of a nest.
const MAX_SWEEPS: usize = 6;

/// Replaces each parameter that only ever gets one value with that value.
pub fn remove_trivial_params(body: &mut Body) {
    if body.blocks.len() == 1 {
        return;
    }
    let mut values = ValueTable::take_from(body);
    let mut incoming: Vec<Vec<&Edge>> = vec![vec![]; body.blocks.len()];
    for edge in body.blocks.iter().flat_map(|block| block.terminator.edges()) {
        incoming[edge.target.index()].push(edge);
    }
    for _ in 0..MAX_SWEEPS {
        let replaced =
            body.blocks.iter().zip(&incoming).map(|(block, edges)| replace_params(block, edges, &mut values));
        if replaced.sum::<usize>() == 0 {
            break;
        }
    }
    let marks = |block: &Block| block.params.iter().map(|param| values.find(*param) == *param).collect();
    let kept: Vec<Vec<bool>> = body.blocks.iter().map(marks).collect();
    for (block, marks) in body.blocks.iter_mut().zip(&kept) {
        retain_marked(&mut block.params, marks);
        block
            .terminator
            .edges_mut()
            .into_iter()
            .for_each(|edge| retain_marked(&mut edge.arguments, &kept[edge.target.index()]));
    }
    values.apply_to(body);
}

fn replace_params(block: &Block, edges: &[&Edge], values: &mut ValueTable) -> usize {
    let mut count = 0;
    for (index, &param) in block.params.iter().enumerate() {
        let is_open = values.find(param) == param;
        let arguments = edges.iter().map(|edge| values.find(edge.arguments[index]));
        if let Some(only) =
            is_open.then(|| only_value(arguments.filter(|argument| *argument != param))).flatten()
        {
            values.replace(param, only);
            count += 1;
        }
    }
    count
}

fn only_value(mut values: impl Iterator<Item = Value>) -> Option<Value> {
    let first = values.next()?;
    values.all(|other| other == first).then_some(first)
}

/// Joins each block to its only predecessor, and sends edges past blocks that only jump.
pub fn merge_blocks(body: &mut Body) {
    if body.blocks.len() == 1 {
        return;
    }
    skip_empty_blocks(&mut body.blocks);
    sort_blocks(&mut body.blocks);
    let mut values = ValueTable::take_from(body);
    let mut edge_counts = vec![0; body.blocks.len()];
    body.blocks
        .iter()
        .flat_map(|block| block.terminator.edges())
        .for_each(|edge| edge_counts[edge.target.index()] += 1);
    for index in 0..body.blocks.len() {
        while let Terminator::Jump(edge) = &body.blocks[index].terminator
            && edge_counts[edge.target.index()] == 1
        {
            let edge = edge.clone();
            let next = &mut body.blocks[edge.target.index()];
            next.params
                .iter()
                .zip(edge.arguments)
                .for_each(|(param, argument)| values.replace(*param, argument));
            let ending =
                (std::mem::replace(&mut next.terminator, Terminator::Unreachable), next.terminator_span);
            let mut instructions = std::mem::take(&mut next.instructions);
            let block = &mut body.blocks[index];
            block.instructions.append(&mut instructions);
            (block.terminator, block.terminator_span) = ending;
        }
    }
    sort_blocks(&mut body.blocks);
    values.apply_to(body);
}

/// An edge with arguments is left alone, since two edges between the same blocks must agree in LLVM.
fn skip_empty_blocks(blocks: &mut [Block]) {
    let mut destinations: Vec<_> = (0..blocks.len() as u32).map(BlockId).collect();
    for (index, block) in blocks.iter().enumerate().rev() {
        if let Terminator::Jump(edge) = &block.terminator
            && block.params.is_empty()
            && block.instructions.is_empty()
            && edge.arguments.is_empty()
            && edge.target.index() > index
        {
            destinations[index] = destinations[edge.target.index()];
        }
    }
    for edge in blocks.iter_mut().flat_map(|block| block.terminator.edges_mut()) {
        edge.target = destinations[edge.target.index()];
    }
}
