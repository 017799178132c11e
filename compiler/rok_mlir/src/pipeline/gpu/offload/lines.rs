//! Groups a reduction along rows with the ops that use it, as in a layer norm, so that they are one kernel.
//!
//! Each op's outer loops are its *lines*. If all have as many, and each line has its own stretch of every buffer that
//! the group writes, then one team of threads can take a line through all the ops while it is in the cache.

use rustc_hash::{FxHashMap, FxHashSet};

use super::buffers::{Tensors, aliases, is_whole_allocation, receivers, takes_only_layout};
use super::candidate::{Buffer, Candidate, Kind, MAX_WORDS, captured, words_for};
use crate::ir::{Op, Use, Value};
use crate::pipeline::structured::Structured;

#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    pub(super) candidate: &'a Candidate,
    /// How many of its parallel loops count the lines.
    pub(super) line_loops: usize,
}

impl Member<'_> {
    pub(super) fn lines(&self) -> &[usize] {
        &self.candidate.loops.parallel[..self.line_loops]
    }

    fn written(&self) -> impl Iterator<Item = Value> {
        self.candidate.buffers.iter().filter(|buffer| buffer.is_written).map(|buffer| buffer.root)
    }
}

/// The loops that walk the buffer, if they walk a whole allocation from its start to its end.
fn order_of(candidate: &Candidate, buffer: &Buffer) -> Option<Vec<usize>> {
    let map = Structured::new(candidate.op)?.maps()[buffer.operand?];
    candidate.loops.walked_in_order(buffer.view, map).filter(|_| is_whole_allocation(buffer.view))
}

pub(super) fn groups<'a>(candidates: &'a [Candidate], tensors: &Tensors) -> Vec<Vec<Member<'a>>> {
    let by_op: FxHashMap<Op, &Candidate> =
        candidates.iter().map(|candidate| (candidate.op, candidate)).collect();
    let fills: FxHashSet<Op> = candidates.iter().flat_map(Candidate::fills).collect();
    // The group runs where its last op is, so the others move past these.
    let is_unrelated = |op: &Op| {
        let is_free = |op: Op| {
            let mut operands = op.operands().into_iter().enumerate();
            operands.all(|(index, value)| !tensors.has(value) || takes_only_layout(Use { op, index }))
        };
        fills.contains(op) || op.descendants().into_iter().chain([*op]).all(is_free)
    };
    let (mut groups, mut grouped) = (Vec::new(), FxHashSet::default());
    for first in candidates.iter().filter(|first| reduces_rows(first)) {
        if grouped.contains(&first.op) {
            continue;
        }
        let mut group = vec![Member { candidate: first, line_loops: first.loops.parallel.len() }];
        let later = std::iter::successors(first.op.next(), |op| op.next()).filter(|op| !is_unrelated(op));
        for candidate in later.map_while(|op| by_op.get(&op)) {
            let Some(member) = join(&group, candidate) else { break };
            group.push(member);
        }
        if group.len() > 1 {
            grouped.extend(group.iter().map(|member| member.candidate.op));
            groups.push(group);
        }
    }
    groups
}

fn reduces_rows(candidate: &Candidate) -> bool {
    candidate.kind == Kind::Reduction && candidate.are_terms_adjacent()
}

fn join<'a>(group: &[Member<'a>], candidate: &'a Candidate) -> Option<Member<'a>> {
    let writer =
        |buffer: &Buffer| group.iter().rfind(|member| member.written().any(|root| root == buffer.root));
    let (shared, writer) = candidate.buffers.iter().find_map(|buffer| Some((buffer, writer(buffer)?)))?;
    let all = candidate.loops.parallel.len();
    let line_loops = match candidate.kind {
        Kind::Reduction if reduces_rows(candidate) => all,
        Kind::Elementwise if writer.line_loops == writer.candidate.loops.parallel.len() => {
            order_of(candidate, shared)?.len()
        }
        Kind::Elementwise => all.checked_sub(1)?,
        _ => return None,
    };
    let member = Member { candidate, line_loops };
    let members = [group, &[member]].concat();
    let written: FxHashSet<Value> = members.iter().flat_map(Member::written).collect();
    let keeps_to_its_line = |member: &Member| {
        let mut buffers = member.candidate.buffers.iter().filter(|buffer| written.contains(&buffer.root));
        buffers.all(|buffer| {
            order_of(member.candidate, buffer).is_some_and(|order| order.starts_with(member.lines()))
        })
    };
    // Otherwise a buffer with another root might be the same memory.
    let is_only_viewed =
        aliases(written.iter().copied()).into_iter().flat_map(Value::uses).all(|it| receivers(it).is_empty());
    let counts: FxHashSet<i64> =
        members.iter().filter_map(|it| it.candidate.loops.known_count(it.lines())).collect();
    let words: usize = members.iter().map(|member| words_for(&captured(member.candidate.op))).sum();
    (members.iter().all(keeps_to_its_line) && is_only_viewed && counts.len() <= 1 && words <= MAX_WORDS)
        .then_some(member)
}
