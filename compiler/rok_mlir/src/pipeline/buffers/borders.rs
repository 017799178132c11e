//! Fills only the border of a buffer whose middle is then overwritten, as in padding. An elementwise op that
//! makes the middle writes it there, with no copy.

use std::iter::successors;

use super::placement::is_view;
use crate::ir::arith::CmpIPredicate;
use crate::ir::{Builder, Dialect, Number, Op, OrBug, Result, Type, Value, linalg, memref};
use crate::marks::is_managed;
use crate::pipeline::lowering::{Lowering, Sharing};
use crate::pipeline::structured::{Structured, has_effects};

/// A smaller buffer is filled whole in less time.
const MIN_ELEMENTS: i64 = 4096;
const MIN_ROW: i64 = 16;

pub(super) fn fill(lowering: &mut Lowering, function: Op) -> Result {
    for fill in function.descendants_named(linalg::FILL) {
        let Some((copy, block)) = overwriting(fill) else { continue };
        let (builder, maker) = (Builder::before(copy), maker_of(copy, fill));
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
        if let Some(maker) = maker {
            let unused = copy.operand(0).producer().or_bug()?;
            builder.take(maker.op);
            maker.op.set_operand(maker.inputs().len(), block.result());
            copy.erase();
            unused.erase();
        }
    }
    Ok(())
}

/// The elementwise op that makes what is copied and nothing else, if it may as well run where the copy does.
fn maker_of(copy: Op, fill: Op) -> Option<Structured> {
    let (source, target) = (copy.operand(0), copy.operand(1));
    let [first, second] = source.uses()[..] else { return None };
    let maker = Structured::new(if first.op == copy { second.op } else { first.op })?;
    let is_elementwise = maker.op.is(linalg::GENERIC)
        && maker.destinations() == [source]
        && maker.maps().last()?.is_identity()
        && maker.body.arguments().last()?.uses().is_empty()
        && !has_effects(maker.op);
    // Its rows will no longer be one long loop, and math is slow unless it fills vectors.
    let has_math = maker.op.descendants().iter().any(|op| op.dialect() == Dialect::MATH);
    let has_long_rows = source.ty().extents().last()?.map_or(!has_math, |length| length >= MIN_ROW);
    let is_near = is_new(source, copy) && maker.op.block() == copy.block() && maker.op.is_before(copy);
    if !is_elementwise || !has_long_rows || !is_near || source.ty().extents() != target.ty().extents() {
        return None;
    }
    let may_write = |op: Op| {
        let is_harmless = op == fill || op.is(memref::DIM) || is_view(op);
        !is_harmless && op.operands().iter().any(|operand| operand.ty().is_memref())
    };
    let mut between = successors(maker.op.next(), |op| op.next()).take_while(|op| *op != copy);
    between.all(|op| !may_write(op) && !op.descendants().into_iter().any(may_write)).then_some(maker)
}

fn is_new(buffer: Value, user: Op) -> bool {
    buffer.producer().and_then(Op::view).is_some_and(is_managed) && buffer.block() == user.block()
}

/// The copy into a block of the buffer, if nothing else sees the buffer first.
fn overwriting(fill: Op) -> Option<(Op, memref::Subview)> {
    let (value, buffer) = (fill.operand(0), fill.operand(1));
    let ty = Some(buffer.ty()).filter(|ty| is_new(buffer, fill) && ty.is_row_major() && ty.rank() > 0)?;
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
