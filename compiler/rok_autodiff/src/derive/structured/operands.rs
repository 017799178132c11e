//! Brings the terms of the iterations back to the elements of the operand that they read.

use indexmap::IndexMap;
use rok_ir::{BinaryOp, Op, Value};

use super::nest::{Fold, Nest, Source};
use crate::affine::{self, Affine, Map, Operator};
use crate::derive::reverse::Reverse;
use crate::derive::scalars::Owner;
use crate::emit::{Emitter, Extent};

/// An axis whose index is the loop `place`, plus the loop `tap` times the dilation.
struct Window {
    place: usize,
    tap: usize,
    taps: i64,
    dilation: i64,
    /// From the first tap to the last.
    reach: i64,
}

impl Reverse<'_> {
    /// The contribution to an operand, or to a scalar from outside, whose element `term` is the adjoint of.
    pub(super) fn through_map(&mut self, nest: &Nest, term: Value, operand: Value, map: &Map) -> Value {
        let ty = self.primals.type_of(operand);
        let extents = self.primals.extents(&mut self.out, operand);
        if let Some(loops) = tiling(nest, map, &extents) {
            let sums = self.cut(nest, term, &loops, Fold::Sum);
            return match self.out.types.is_tensor(ty) {
                false => self.out.extract(sums, &[]),
                true if map.iter().all(|index| index.as_loop().is_some()) => self.out.cast_tensor(sums, ty),
                true => self.out.reshape(sums, ty, &extents),
            };
        }
        if let Some((gathering, loops)) = self.as_gathering(nest, term, map, &extents) {
            let sums = self.cut(&gathering, term, &loops, Fold::Sum);
            return self.out.cast_tensor(sums, ty);
        }
        // Each iteration adds to its element in turn. The other loops are summed first.
        let last_axis = |number: &usize| map.iter().rposition(|index| index.uses(*number));
        let mut loops: Vec<_> = (0..nest.trips.len()).filter(|number| last_axis(number).is_some()).collect();
        loops.sort_by_key(|number| last_axis(number) == map.len().checked_sub(1));
        let (terms, out) = (self.cut(nest, term, &loops, Fold::Sum), &mut self.out);
        let buffer = out.buffer(&extents, out.types.element(ty), true);
        out.for_each(&nest.extents(&loops), |out, indices| {
            let mut all = vec![out.integer(0); nest.trips.len()];
            loops.iter().zip(indices).for_each(|(number, index)| all[*number] = *index);
            let place: Vec<_> = map.iter().map(|index| out.affine(index, &all)).collect();
            let (address, term) = (out.address(&buffer, &place), out.extract(terms, indices));
            out.add_at(address, term);
        });
        out.tensor_of(&buffer, ty, &extents)
    }

    /// Where a window slides in steps of 1, each element can collect its own terms: from the seed with a border of
    /// zeros, and the flipped filter. So the adjoint of such a convolution is another.
    fn as_gathering(
        &mut self,
        nest: &Nest,
        term: Value,
        map: &Map,
        extents: &[Extent],
    ) -> Option<(Nest, Vec<usize>)> {
        let (mut loops, mut windows) = (vec![], vec![]);
        for (index, extent) in map.iter().zip(extents) {
            match index.terms()?[..] {
                [(place, 1)] => loops.push(place),
                [(place, 1), (tap, dilation @ 1..)] => {
                    let taps = nest.trips[tap].known()? as i64;
                    let reach = (taps - 1) * dilation;
                    (Extent::Static(nest.trips[place].known()? as i64 + reach) == *extent).then_some(())?;
                    loops.push(place);
                    windows.push(Window { place, tap, taps, dilation, reach });
                }
                _ => return None,
            }
        }
        let (instructions, live) = nest.slice(term);
        let mut gathering = Nest { instructions, ..nest.clone() };
        gathering.operands.retain(|param, _| live.contains(param));
        let is_sliding =
            |map: &Map| windows.iter().any(|window| map.iter().any(|index| index.uses(window.place)));
        let mut maps = gathering.operands.values().map(|(_, map)| map);
        let is_product =
            gathering.instructions.iter().all(|it| matches!(it.op, Op::Binary(BinaryOp::FloatMultiply, ..)));
        let has_one_seed = maps.clone().filter(|map| is_sliding(map)).count() == 1;
        if !(is_product && has_one_seed && maps.all(|map| affine::distinct_loops(map).is_some())) {
            return None;
        }
        affine::distinct_loops(&affine::of_loops(windows.iter().map(|it| it.tap).chain(loops.clone())))?;
        let is_seed = |(source, map): &(Source, Map)| {
            let is_fit =
                |it: &Window| map.contains(&Affine::Loop(it.place)) && !map.contains(&Affine::Loop(it.tap));
            matches!(source, Source::Ready(_)) && windows.iter().all(is_fit)
        };
        gathering.operands.values().any(is_seed).then_some(())?;
        for operand in gathering.operands.values_mut() {
            let (tensor, is_seed) = (self.fetch(operand.0), is_seed(operand));
            let change = if is_seed { bordered } else { flipped };
            operand.0 = Source::Ready(change(&mut self.out, tensor, &mut operand.1, &windows));
        }
        loops.iter().zip(extents).for_each(|(number, extent)| gathering.trips[*number] = *extent);
        Some((gathering, loops))
    }

    /// The contribution to a tensor from outside, of which the body reads one element as `read`.
    pub(super) fn through_extract(
        &mut self,
        nest: &Nest,
        adjoints: &IndexMap<Owner, Value>,
        read: Value,
        tensor: Value,
    ) -> Value {
        let (ty, extents) = (self.primals.type_of(tensor), self.primals.extents(&mut self.out, tensor));
        let (counts, loops): (_, Vec<_>) = (self.out.counts(&extents), (0..nest.trips.len()).collect());
        let indices: Vec<_> = (0..extents.len()).map(|axis| adjoints[&Owner::Index(read, axis)]).collect();
        let mut nest = nest.clone();
        let position = nest.write(&mut self.out, |out| out.position(&indices, &counts));
        let [terms, positions] =
            [adjoints[&Owner::Element(read)], position].map(|it| self.cut(&nest, it, &loops, Fold::Sum));
        let out = &mut self.out;
        let buffer = out.buffer(&extents, out.types.element(ty), true);
        out.for_each(&nest.trips, |out, indices| {
            let (term, position) = (out.extract(terms, indices), out.extract(positions, indices));
            let address = out.advanced(buffer.base, position, out.types.size(buffer.element));
            out.add_at(address, term);
        });
        out.tensor_of(&buffer, ty, &extents)
    }
}

/// The loops of the map in row-major order, if together they reach each element exactly once.
fn tiling(nest: &Nest, map: &Map, extents: &[Extent]) -> Option<Vec<usize>> {
    let mut loops = vec![];
    for (index, extent) in map.iter().zip(extents) {
        let mut terms = index.terms()?;
        terms.sort_by_key(|(_, stride)| std::cmp::Reverse(*stride));
        if index.as_loop().is_none() {
            let span = |inner: i64, &(number, stride): &(usize, i64)| {
                (stride == inner).then_some(inner * nest.trips[number].known()? as i64)
            };
            (Extent::Static(terms.iter().rev().try_fold(1, span)?) == *extent).then_some(())?;
        }
        loops.extend(terms.into_iter().map(|(number, _)| number));
    }
    affine::distinct_loops(&affine::of_loops(loops))
}

/// Surrounds the seed with zeros, and makes its map slide.
fn bordered(out: &mut Emitter, seed: Value, map: &mut Map, windows: &[Window]) -> Value {
    let sizes = out.extents(seed);
    let (mut offsets, mut extents) = (vec![Extent::Static(0); sizes.len()], sizes.clone());
    for (axis, index) in map.iter_mut().enumerate() {
        let Some(window) = windows.iter().find(|window| index.uses(window.place)) else { continue };
        offsets[axis] = Extent::Static(window.reach);
        extents[axis] = out.sum_of_extents(&[sizes[axis], Extent::Static(2 * window.reach)]);
        let step =
            Affine::binary(Operator::Multiply, Affine::Loop(window.tap), Affine::Constant(window.dilation));
        *index = Affine::binary(Operator::Add, index.clone(), step);
    }
    let ty = out.tensor_type(&extents, out.types.element(out.type_of(seed)));
    let (zeros, strides) = (out.zeros(ty, &extents), vec![Extent::Static(1); sizes.len()]);
    out.slice(&[seed, zeros], &[offsets, sizes, strides], ty)
}

/// Has the taps of a filter in the opposite order.
fn flipped(out: &mut Emitter, filter: Value, map: &mut Map, windows: &[Window]) -> Value {
    let last_tap =
        |index: &Affine| windows.iter().find(|window| index.uses(window.tap)).map(|it| it.taps - 1);
    if !map.iter().any(|index| last_tap(index).is_some()) {
        return filter;
    }
    let (ty, extents) = (out.type_of(filter), out.extents(filter));
    let operands = [(out.empty(ty, &extents), affine::of_loops(0..map.len()))];
    out.combine(map.len(), &operands, |out, _| {
        let index = |(axis, index)| {
            let own = out.loop_index(axis);
            let Some(last) = last_tap(index) else { return own };
            let last = out.index(last);
            out.op("arith.subi", &[last, own], out.types.index())
        };
        let indices: Vec<_> = map.iter().enumerate().map(index).collect();
        out.extract(filter, &indices)
    })
}
