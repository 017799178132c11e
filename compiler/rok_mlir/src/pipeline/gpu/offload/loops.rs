//! The loops of a structured op, sorted by how threads can share them.

use crate::ir::{AffineMap, Builder, Number, Value};
use crate::pipeline::structured::Structured;

#[derive(Clone)]
pub(super) struct Loops {
    /// For each loop, an operand and an axis of it that give the number of trips.
    axes: Vec<(Value, usize)>,
    /// Those that index the destinations, in the order of the first one's axes. Each trip is another output.
    pub(super) parallel: Vec<usize>,
    /// The others. Each trip is another term of an output.
    pub(super) summed: Vec<usize>,
}

impl Loops {
    /// Absent unless each output has its own element of every destination. Loops of one trip are in neither list.
    pub(super) fn of(op: Structured) -> Option<Loops> {
        let mut loops = Loops { axes: op.loop_axes()?, parallel: Vec::new(), summed: Vec::new() };
        let maps = op.maps();
        let mut destinations = maps.get(op.inputs().len()..)?.iter().map(|map| loops.walked_by(*map));
        let parallel = destinations.next()??;
        let is_same_set = |other: Option<Vec<usize>>| {
            other.is_some_and(|other| {
                other.len() == parallel.len() && parallel.iter().all(|it| other.contains(it))
            })
        };
        if !destinations.all(is_same_set)
            || (1..parallel.len()).any(|at| parallel[..at].contains(&parallel[at]))
        {
            return None;
        }
        let is_summed = |index: &usize| !parallel.contains(index) && !loops.is_single(*index);
        loops.summed = (0..loops.axes.len()).filter(is_summed).collect();
        loops.parallel = parallel;
        Some(loops)
    }

    /// Those of a softmax along this axis of its input.
    pub(super) fn along(input: Value, axis: usize) -> Loops {
        let all = 0..input.ty().rank();
        let parallel = all.clone().filter(|other| *other != axis).collect();
        Loops { axes: all.map(|axis| (input, axis)).collect(), parallel, summed: vec![axis] }
    }

    pub(super) fn len(&self) -> usize {
        self.axes.len()
    }

    fn known_trips(&self, index: usize) -> Option<i64> {
        let (operand, axis) = self.axes[index];
        operand.ty().extents()[axis]
    }

    fn is_single(&self, index: usize) -> bool {
        self.known_trips(index) == Some(1)
    }

    pub(super) fn known_count(&self, loops: &[usize]) -> Option<i64> {
        loops.iter().try_fold(1, |count: i64, index| Some(count.saturating_mul(self.known_trips(*index)?)))
    }

    pub(super) fn trips(&self, builder: Builder, index: usize) -> Number {
        let (operand, axis) = self.axes[index];
        self.known_trips(index)
            .map_or_else(|| builder.number(builder.extent(operand, axis)), |it| builder.number(it))
    }

    /// The trips of these loops together.
    pub(super) fn count(&self, builder: Builder, loops: &[usize]) -> Number {
        let trips = loops.iter().map(|index| self.trips(builder, *index));
        trips.reduce(|count, trips| count * trips).unwrap_or_else(|| builder.number(1))
    }

    /// The loop of each axis, leaving out the axes that stay in one place. Absent if an axis follows several.
    pub(super) fn walked_by(&self, map: AffineMap) -> Option<Vec<usize>> {
        let moving = map.results().enumerate().filter(|(_, index)| index.constant().is_none());
        let loops: Vec<usize> = moving.map(|(axis, _)| map.plain_loop(axis)).collect::<Option<_>>()?;
        Some(loops.into_iter().filter(|index| !self.is_single(*index)).collect())
    }

    /// The same, if the operand is row-major and has no elements besides those that the loops reach.
    pub(super) fn walked_in_order(&self, operand: Value, map: AffineMap) -> Option<Vec<usize>> {
        let mut axes = map.results().zip(operand.ty().extents());
        let is_dense = axes.all(|(index, extent)| index.constant().is_none() || extent == Some(1));
        self.walked_by(map).filter(|_| is_dense && operand.ty().is_row_major())
    }

    /// Whether the last axis of the operand that moves at all moves with one of these loops.
    pub(super) fn run_along_rows(&self, loops: &[usize], map: AffineMap) -> bool {
        let moves = |axis: usize, index: usize| !self.is_single(index) && moves_along(map, axis, index);
        let last = (0..map.rank()).rfind(|axis| (0..self.len()).any(|index| moves(*axis, index)));
        last.is_some_and(|axis| loops.iter().any(|index| moves(axis, *index)))
    }
}

fn moves_along(map: AffineMap, axis: usize, index: usize) -> bool {
    let is_constant = map.results().nth(axis).is_some_and(|index| index.constant().is_some());
    !is_constant && map.coefficients(axis).is_none_or(|coefficients| coefficients[index] != 0)
}

pub(super) fn moves(map: AffineMap, index: usize) -> bool {
    (0..map.rank()).any(|axis| moves_along(map, axis, index))
}
