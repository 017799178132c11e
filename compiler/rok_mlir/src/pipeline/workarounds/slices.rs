//! Slices that drop axes of extent 1.
//!
//! When MLIR rebuilds one, it forgets which axes were dropped and takes the first that have extent 1: llvm#217361,
//! llvm#178118 and llvm#184334. Where that could give another shape, the slice is spelt without dropping any.

use crate::ir::{Attribute, Builder, DYNAMIC, Op, OrBug, Result, Type, Value, arith, memref, scf, tensor};

struct Slice {
    op: Op,
    /// The result of an extraction, or the source of an insertion.
    part: Value,
    static_sizes: Vec<i64>,
    /// The axis of the whole for each axis of the part.
    kept: Vec<usize>,
}

impl Slice {
    fn of(op: Op) -> Option<Slice> {
        let part = match op.name() {
            tensor::EXTRACT_SLICE | memref::SUBVIEW => op.result(),
            tensor::INSERT_SLICE | tensor::PARALLEL_INSERT_SLICE => op.operand(0),
            _ => return None,
        };
        let static_sizes = op.attribute("static_sizes")?.as_integers()?;
        let mut axes = 0..static_sizes.len();
        let mut find =
            |extent: Option<i64>| axes.find(|axis| static_sizes[*axis] == extent.unwrap_or(DYNAMIC));
        let kept = part.ty().extents().into_iter().map(&mut find).collect::<Option<_>>()?;
        Some(Slice { op, part, static_sizes, kept })
    }

    /// Whether an axis that may have extent 1 is kept, then a longer one, and a later one is dropped.
    fn is_ambiguous(&self) -> bool {
        let last_dropped = (0..self.static_sizes.len()).rfind(|axis| !self.kept.contains(axis));
        let earlier = self.kept.iter().filter(|axis| Some(**axis) < last_dropped);
        let mut sizes = earlier.map(|axis| self.static_sizes[*axis]);
        sizes.any(|size| size == 1 || size == DYNAMIC) && sizes.any(|size| size != 1)
    }

    fn full_rank_tensor(&self) -> Type {
        let extents: Vec<_> =
            self.static_sizes.iter().map(|size| (*size != DYNAMIC).then_some(*size)).collect();
        Type::tensor(&extents, self.part.ty().element())
    }

    /// Groups each dropped axis with the kept one before it, or with the first.
    fn reassociation(&self) -> Attribute {
        let ends = self.kept[1..].iter().copied().chain([self.static_sizes.len()]);
        let mut start = 0;
        Attribute::reassociation(self.op.context(), ends.map(|end| std::mem::replace(&mut start, end)..end))
    }

    fn collapse_result(&self) -> Result {
        let (uses, written) = (self.part.uses(), self.part.ty());
        self.part.set_type(self.full_rank_tensor());
        let collapsed =
            tensor::collapse_shape(Builder::after(self.op), written, self.part, self.reassociation());
        uses.into_iter().for_each(|operand| operand.set(collapsed));
        Ok(())
    }

    fn expand_source(&self) -> Result {
        let terminator = self.op.parent().filter(|parent| parent.is(scf::FORALL_IN_PARALLEL));
        let builder = Builder::before(terminator.unwrap_or(self.op));
        let [_, sizes, _] = builder.slice_lists(self.op)?;
        let dynamic = sizes.into_iter().zip(&self.static_sizes).filter(|(_, size)| **size == DYNAMIC);
        let (ty, extents) = (self.full_rank_tensor(), dynamic.map(|(size, _)| size).collect::<Vec<_>>());
        let expanded =
            tensor::expand_shape(builder, ty, self.part, &extents, self.reassociation(), &self.static_sizes);
        self.op.set_operand(0, expanded);
        Ok(())
    }

    /// Computes the view's offset and strides from those of the whole.
    fn reinterpret(&self) -> Result {
        let builder = Builder::before(self.op);
        let whole = builder.strided_metadata(self.op.operand(0));
        let [offsets, sizes, steps] = builder.slice_lists(self.op)?;
        let scaled = |values: &[Value], axis: usize| arith::muli(builder, values[axis], whole.strides[axis]);
        let offset = (0..sizes.len())
            .fold(whole.offset, |sum, axis| arith::addi(builder, sum, scaled(&offsets, axis)));
        let (extents, strides): (Vec<_>, Vec<_>) =
            self.kept.iter().map(|axis| (sizes[*axis], scaled(&steps, *axis))).unzip();
        self.op.replace_with(&[builder.strided_view(self.part.ty(), whole.base, offset, &extents, &strides)]);
        Ok(())
    }
}

pub fn is_ambiguous(op: Op) -> bool {
    Slice::of(op).is_some_and(|slice| slice.is_ambiguous())
}

/// Expands each view that drops one axis and keeps another that may have extent 1. Canonicalization and
/// `expand-strided-metadata` guess from the strides which is which, and may give the view another rank or stride.
pub fn expand_ambiguous_views(function: Op) -> Result {
    let may_keep_unit_axis = |Slice { static_sizes, kept, .. }: &Slice| {
        kept.len() < static_sizes.len() && kept.iter().any(|axis| [1, DYNAMIC].contains(&static_sizes[*axis]))
    };
    let views = function.descendants_named(memref::SUBVIEW).into_iter().filter_map(Slice::of);
    views.filter(may_keep_unit_axis).try_for_each(|view| view.reinterpret())
}

pub fn keep_rank(op: Op) -> Result {
    let slice = Slice::of(op).or_bug()?;
    match op.name() {
        memref::SUBVIEW => slice.reinterpret(),
        tensor::EXTRACT_SLICE => slice.collapse_result(),
        _ => slice.expand_source(),
    }
}
