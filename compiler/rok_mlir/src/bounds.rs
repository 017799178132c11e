//! Makes the user's ops panic where they would reach beyond a buffer, a tensor or a vector. The library's ops are
//! left alone, as it checks their indices itself.

use crate::ir::arith::CmpIPredicate::{Eq, Ule, Ult};
use crate::ir::{Attribute, Builder, DYNAMIC, Location, Module, Number, Op, Type, Value};
use crate::ir::{affine, memref, tensor, vector};
use crate::marks::{MISMATCH, require};

pub fn add_checks(module: &Module, user_files: &[&str]) {
    let is_users = |op: &Op| op.location().place().is_some_and(|(file, ..)| user_files.contains(&file));
    // The regions of these may hold nothing more.
    let has_room = |op: &Op| {
        op.parent().is_some_and(|it| !matches!(it.name(), vector::MASK | memref::GENERIC_ATOMIC_RMW))
    };
    let ops = module.op().descendants().into_iter();
    let checked = ops
        .filter(|op| accessed_operand(*op).is_some() && is_users(op) && has_room(op))
        .filter_map(check)
        .count();
    if checked > 0 && module.op().lookup(MISMATCH).is_none() {
        let context = module.context();
        module.builder(Location::support_code(context)).declare_function(
            MISMATCH,
            &[Type::index(context); 2],
            &[],
        );
    }
}

/// The position of what the op reaches into. Its indices come next.
fn accessed_operand(op: Op) -> Option<usize> {
    match op.name() {
        memref::LOAD | memref::GENERIC_ATOMIC_RMW | memref::SUBVIEW | affine::LOAD | affine::VECTOR_LOAD => {
            Some(0)
        }
        tensor::EXTRACT | tensor::EXTRACT_SLICE | vector::LOAD | vector::TRANSFER_READ | vector::EXTRACT => {
            Some(0)
        }
        memref::STORE | memref::ATOMIC_RMW | affine::STORE | affine::VECTOR_STORE => Some(1),
        tensor::INSERT | tensor::INSERT_SLICE | vector::STORE | vector::TRANSFER_WRITE | vector::INSERT => {
            Some(1)
        }
        _ => None,
    }
}

fn check(op: Op) -> Option<()> {
    let (position, operands) = (accessed_operand(op)?, op.operands());
    let access = Access { op, builder: Builder::before(op), whole: operands[position] };
    let (rest, rank) = (&operands[position + 1..], access.whole.ty().rank());
    let part = || if position == 0 { op.result().ty() } else { operands[0].ty() };
    let list = |name| op.attribute(name).and_then(Attribute::as_integers);
    match op.name() {
        memref::SUBVIEW | tensor::EXTRACT_SLICE | tensor::INSERT_SLICE => {
            let mut rest = rest;
            let [offsets, sizes, strides] =
                ["static_offsets", "static_sizes", "static_strides"].map(|name| {
                    let known = list(name).unwrap_or_default();
                    let dynamic = rest.split_off(..known.iter().filter(|it| **it == DYNAMIC).count());
                    access.builder.mixed_indices(&known, dynamic.unwrap_or_default())
                });
            let axes = offsets.into_iter().zip(sizes).zip(strides).enumerate();
            axes.for_each(|(axis, ((offset, size), stride))| access.slice(axis, offset, size, stride));
        }
        vector::EXTRACT | vector::INSERT if rest.is_empty() => return None,
        vector::EXTRACT | vector::INSERT => {
            access.elements(&access.builder.mixed_indices(&list("static_position")?, rest))
        }
        affine::LOAD | affine::STORE | affine::VECTOR_LOAD | affine::VECTOR_STORE => {
            let map = op.attribute("map")?.as_map()?;
            let indices: Vec<Value> =
                (0..rank).map(|axis| affine::apply(access.builder, rest, map.for_axis(axis))).collect();
            access.lanes(&indices, part());
        }
        vector::LOAD | vector::STORE => access.lanes(rest, part()),
        // Only the axes that it declares `in_bounds` go unguarded, and a mask may leave out any lane.
        vector::TRANSFER_READ | vector::TRANSFER_WRITE => {
            let is_masked = rest[rank..].iter().any(|it| it.ty().is_vector());
            let map = op.attribute("permutation_map")?.as_map().filter(|_| !is_masked)?;
            let promises =
                op.attribute("in_bounds")?.elements().into_iter().map(|it| it.as_bool() == Some(true));
            for (lane_axis, (is_promised, lanes)) in promises.zip(part().extents()).enumerate() {
                if let (true, Some(axis), Some(lanes)) = (is_promised, map.plain_loop(lane_axis), lanes) {
                    access.slice(axis, rest[axis], access.builder.index(lanes), access.builder.index(1));
                }
            }
        }
        _ => access.elements(rest),
    }
    Some(())
}

struct Access {
    op: Op,
    builder: Builder,
    whole: Value,
}

impl Access {
    fn extent(&self, axis: usize) -> Number {
        match self.whole.ty().extents()[axis] {
            Some(extent) => self.builder.number(extent),
            None => self.builder.number(self.builder.extent(self.whole, axis)),
        }
    }

    fn require(&self, holds: Number, what: &str, extent: Number, index: Number) {
        let head = format!("index out of bounds in `{}`: {what} is ", self.op.name());
        require(holds, [&head, ", but the op reaches index "], [extent, index]);
    }

    fn elements(&self, indices: &[Value]) {
        for (axis, index) in indices.iter().enumerate() {
            let (index, extent) = (self.builder.number(*index), self.extent(axis));
            self.require(index.compare(Ult, extent), &format!("extent {axis}"), extent, index);
        }
    }

    fn slice(&self, axis: usize, offset: Value, size: Value, stride: Value) {
        let (first, size, extent) =
            (self.builder.number(offset), self.builder.number(size), self.extent(axis));
        let last = first + (size - 1) * stride;
        let first_fits = first.compare(Ult, extent);
        let holds = (first_fits & last.compare(Ult, extent)) | size.compare(Eq, 0);
        self.require(holds, &format!("extent {axis}"), extent, first.unless(first_fits, last));
    }

    /// A vector of one dimension may run on into the next row of a dense buffer.
    fn lanes(&self, indices: &[Value], part: Type) {
        self.elements(indices);
        let whole = self.whole.ty();
        let lanes: Vec<i64> = part.extents().into_iter().flatten().collect();
        match lanes[..] {
            _ if !part.is_vector() || part == whole.element() || lanes.len() > indices.len() => {}
            [count] if indices.len() > 1 && whole.is_row_major() => {
                let (mut start, mut size) = (self.builder.number(0), self.builder.number(1));
                for (axis, index) in indices.iter().enumerate() {
                    (start, size) = (start * self.extent(axis) + *index, size * self.extent(axis));
                }
                let end = start + count;
                self.require(end.compare(Ule, size), "the number of elements", size, end - 1);
            }
            _ => {
                for (axis, count) in (indices.len() - lanes.len()..).zip(lanes.iter().copied()) {
                    self.slice(axis, indices[axis], self.builder.index(count), self.builder.index(1));
                }
            }
        }
    }
}
