//! Fills only the border of a buffer whose middle is then overwritten, as in padding.

use crate::ir::arith::CmpIPredicate;
use crate::ir::{Builder, Number, Op, Result, Type, Value, linalg, memref};
use crate::marks::is_managed;
use crate::pipeline::lowering::{Lowering, Sharing};

/// A smaller buffer is filled whole in less time.
const MIN_ELEMENTS: i64 = 4096;

pub(super) fn fill(lowering: &mut Lowering, function: Op) -> Result {
    for fill in function.descendants_named(linalg::FILL) {
        let Some((copy, block)) = overwriting(fill) else { continue };
        let builder = Builder::before(copy);
        let list = |name, dynamic: Vec<Value>| {
            builder.mixed_indices(
                &block.attribute(name).and_then(|list| list.as_integers()).unwrap_or_default(),
                &dynamic,
            )
        };
        let (offsets, sizes) = (list("static_offsets", block.offsets()), list("static_sizes", block.sizes()));
        let arguments = [fill.operands(), offsets, sizes].concat();
        lowering.call_shared(builder, Sharing::LibraryCall, &arguments, |_, body, parameters| {
            Border::new(body, parameters).fill(body.number(0), 0);
            Ok(())
        })?;
        fill.erase();
    }
    Ok(())
}

/// The copy into a block of the buffer, if nothing else sees the buffer first.
fn overwriting(fill: Op) -> Option<(Op, memref::Subview)> {
    let (value, buffer) = (fill.operand(0), fill.operand(1));
    let is_new =
        buffer.producer().and_then(Op::view).is_some_and(is_managed) && buffer.block() == fill.block();
    let ty = Some(buffer.ty()).filter(|ty| is_new && ty.is_row_major() && ty.rank() > 0)?;
    let is_large = ty.extents().contains(&None) || ty.static_size() >= MIN_ELEMENTS;
    let is_plain = value.ty() == ty.element() && value.ty().is_scalar() && ty.is_in_default_space();

    let users =
        buffer.uses().into_iter().map(|used| used.op).filter(|user| *user != fill && !user.is(memref::DIM));
    let users: Vec<Op> = users.filter_map(|user| user.ancestor_in(fill.block())).collect();
    let first =
        |ops: &[Op]| ops.iter().copied().reduce(|first, op| if op.is_before(first) { op } else { first });
    let block = first(&users)?.view::<memref::Subview>()?;
    let is_dense = block.attribute("static_strides")?.as_integers()?.iter().all(|stride| *stride == 1);
    let [used] = block.result().uses()[..] else { return None };
    let is_next = used.op.is(memref::COPY)
        && used.index == 1
        && used.op.block() == fill.block()
        && fill.is_before(used.op)
        && users.iter().all(|user| *user == *block || used.op.is_before(*user));
    (is_large && is_plain && is_dense && is_next).then_some((used.op, block))
}

struct Border<'p> {
    value: Value,
    /// The buffer as one line.
    line: Value,
    extents: Vec<Value>,
    strides: Vec<Value>,
    /// Of the block in the middle.
    offsets: &'p [Value],
    sizes: &'p [Value],
}

impl<'p> Border<'p> {
    fn new(builder: Builder, parameters: &'p [Value]) -> Self {
        let (value, buffer, rank) = (parameters[0], parameters[1], parameters[1].ty().rank());
        let (offsets, sizes) = parameters[2..].split_at(rank);
        let extents: Vec<Value> = (0..rank).map(|axis| builder.extent(buffer, axis)).collect();
        let (layout, ty) = (builder.strided_metadata(buffer), Type::memref(&[None], value.ty()));
        let length = (builder.number(extents[0]) * layout.strides[0]).value;
        let line = builder.strided_view(ty, layout.base, layout.offset, &[length], &[builder.index(1)]);
        Border { value, line, extents, strides: layout.strides, offsets, sizes }
    }

    /// Fills the part of the buffer that has the axes from `axis` on. What comes before the block is contiguous, and so
    /// is what comes after it.
    fn fill(&self, start: Number, axis: usize) {
        let builder = start.builder;
        let (begin, end) = (self.offsets[axis], builder.number(self.offsets[axis]) + self.sizes[axis]);
        let place = |index: Value| start + builder.number(index) * self.strides[axis];
        for (from, to) in [(start, place(begin)), (place(end.value), place(self.extents[axis]))] {
            let (index, body) = builder.count_through(from, to);
            memref::store(body, self.value, self.line, &[index.value]);
        }
        let is_cut =
            |inner: usize| builder.number(self.sizes[inner]).compare(CmpIPredicate::Ne, self.extents[inner]);
        if let Some(has_more) = (axis + 1..self.extents.len()).map(is_cut).reduce(|any, next| any | next) {
            let (index, _) = builder.branch(has_more)[0].count_through(begin, end);
            self.fill(index * self.strides[axis] + start, axis + 1);
        }
    }
}
