//! The order of blocks, and which dominates which.

use rok_ir::{Block, BlockId};
use smallvec::SmallVec;

type Blocks = SmallVec<[BlockId; 2]>;

const UNREACHED: u32 = u32::MAX;

pub struct Dominators {
    /// The reachable blocks, in reverse postorder.
    pub order: Vec<BlockId>,
    /// By block, with one entry for each edge from a reachable block.
    pub predecessors: Vec<Blocks>,
    /// By block, those that it immediately dominates, in reverse postorder.
    pub children: Vec<Blocks>,
    positions: Vec<u32>,
    parents: Vec<BlockId>,
    /// By block, the range of preorder numbers in its part of the tree.
    extents: Vec<(u32, u32)>,
}

impl Dominators {
    pub fn of(blocks: &[Block]) -> Dominators {
        let order = reverse_postorder(blocks);
        let mut tree = Dominators {
            predecessors: vec![Blocks::new(); blocks.len()],
            children: vec![Blocks::new(); blocks.len()],
            positions: vec![UNREACHED; blocks.len()],
            parents: vec![BlockId(UNREACHED); blocks.len()],
            extents: vec![(0, 0); blocks.len()],
            order,
        };
        for (position, block) in (0..).zip(&tree.order) {
            tree.positions[block.index()] = position;
            for edge in blocks[block.index()].terminator.edges() {
                tree.predecessors[edge.target.index()].push(*block);
            }
        }
        tree.find_parents();
        tree.number();
        tree
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.positions[block.index()] != UNREACHED
    }

    /// The immediate dominator, which the entry lacks.
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        (block.0 != 0).then(|| self.parents[block.index()])
    }

    pub fn extent(&self, block: BlockId) -> (u32, u32) {
        self.extents[block.index()]
    }

    /// A block dominates itself.
    pub fn dominates(&self, outer: BlockId, inner: BlockId) -> bool {
        let (start, end) = self.extent(outer);
        (start..end).contains(&self.extent(inner).0)
    }

    /// By block, the joins at which its dominance ends.
    pub fn frontiers(&self) -> Vec<Blocks> {
        let mut frontiers = vec![Blocks::new(); self.parents.len()];
        for &join in &self.order {
            for &predecessor in &self.predecessors[join.index()] {
                let mut runner = predecessor;
                while runner != self.parents[join.index()] && frontiers[runner.index()].last() != Some(&join)
                {
                    frontiers[runner.index()].push(join);
                    runner = self.parents[runner.index()];
                }
            }
        }
        frontiers
    }

    /// The iteration of Cooper, Harvey and Kennedy. Taking the last predecessor first keeps it linear
    /// where a long chain of blocks all lead to one exit.
    fn find_parents(&mut self) {
        self.parents[0] = BlockId(0);
        let mut is_settled = false;
        while !is_settled {
            is_settled = true;
            for &block in &self.order[1..] {
                let known = self.predecessors[block.index()].iter().rev().copied();
                let known = known.filter(|each| self.parents[each.index()].0 != UNREACHED);
                if let Some(parent) = known.reduce(|left, right| self.common_dominator(left, right)) {
                    is_settled &= std::mem::replace(&mut self.parents[block.index()], parent) == parent;
                }
            }
        }
    }

    fn common_dominator(&self, mut left: BlockId, mut right: BlockId) -> BlockId {
        while left != right {
            if self.positions[left.index()] > self.positions[right.index()] {
                left = self.parents[left.index()];
            } else {
                right = self.parents[right.index()];
            }
        }
        left
    }

    fn number(&mut self) {
        let mut sizes = vec![1; self.parents.len()];
        for block in self.order[1..].iter().rev() {
            sizes[self.parents[block.index()].index()] += sizes[block.index()];
        }
        self.extents[0] = (0, sizes[0]);
        for &block in &self.order[1..] {
            let parent = self.parents[block.index()].index();
            let start = match self.children[parent].last() {
                Some(sibling) => self.extents[sibling.index()].1,
                None => self.extents[parent].0 + 1,
            };
            self.extents[block.index()] = (start, start + sizes[block.index()]);
            self.children[parent].push(block);
        }
    }
}

fn reverse_postorder(blocks: &[Block]) -> Vec<BlockId> {
    let targets = |block: BlockId| -> Blocks {
        blocks[block.index()].terminator.edges().iter().map(|edge| edge.target).collect()
    };
    let mut is_seen = vec![false; blocks.len()];
    is_seen[0] = true;
    let mut order = Vec::with_capacity(blocks.len());
    let mut stack = vec![(BlockId(0), targets(BlockId(0)))];
    while let Some((block, remaining)) = stack.last_mut() {
        match remaining.pop() {
            Some(next) if std::mem::replace(&mut is_seen[next.index()], true) => {}
            Some(next) => stack.push((next, targets(next))),
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

/// By block, whether an edge leads back to it. The blocks are in reverse postorder.
pub fn loop_headers(blocks: &[Block]) -> Vec<bool> {
    let mut is_header = vec![false; blocks.len()];
    for (index, block) in blocks.iter().enumerate() {
        for edge in block.terminator.edges() {
            is_header[edge.target.index()] |= edge.target.index() <= index;
        }
    }
    is_header
}

/// Drops the unreachable blocks, and puts the rest in reverse postorder.
pub fn sort_blocks(blocks: &mut Vec<Block>) {
    if blocks.len() == 1 {
        return;
    }
    let order = reverse_postorder(blocks);
    let mut renamed = vec![BlockId(UNREACHED); blocks.len()];
    (0..).zip(&order).for_each(|(position, block)| renamed[block.index()] = BlockId(position));
    let mut unsorted: Vec<_> = blocks.drain(..).map(Some).collect();
    blocks.extend(order.iter().filter_map(|block| unsorted[block.index()].take()));
    for edge in blocks.iter_mut().flat_map(|block| block.terminator.edges_mut()) {
        edge.target = renamed[edge.target.index()];
    }
}
