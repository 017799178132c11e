//! Slices that drop axes of extent 1.
//!
//! When MLIR rebuilds one, it forgets which axes were dropped and takes the first that have extent 1: llvm#217361,
//! llvm#178118 and llvm#184334. Where that could give another shape, the slice is spelt without dropping any.

use crate::ir::{Attribute, Builder, DYNAMIC, Failed, Op, Result, Type, Value};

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
            "tensor.extract_slice" | "memref.subview" => op.result(),
            "tensor.insert_slice" | "tensor.parallel_insert_slice" => op.operand(0),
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

    /// The offsets, the sizes and the strides, each with a value for every axis of the whole.
    fn lists(&self, builder: Builder) -> Result<[Vec<Value>; 3]> {
        let is_insertion = self.op.name().ends_with("insert_slice");
        let mut operands = self.op.operands().into_iter().skip(1 + usize::from(is_insertion));
        let mut read = |name| {
            let numbers = self.op.attribute(name).and_then(Attribute::as_integers).ok_or(Failed)?;
            let value =
                |number| if number == DYNAMIC { operands.next() } else { Some(builder.index(number)) };
            numbers.into_iter().map(value).collect::<Option<Vec<_>>>().ok_or(Failed)
        };
        Ok([read("static_offsets")?, read("static_sizes")?, read("static_strides")?])
    }

    fn full_rank_tensor(&self) -> Result<Type> {
        let extent = |size: &i64| if *size == DYNAMIC { "?x".into() } else { format!("{size}x") };
        let shape: String = self.static_sizes.iter().map(extent).collect();
        Type::parse(self.op.context(), &format!("tensor<{shape}{}>", self.part.ty().element()))
    }

    /// Groups each dropped axis with the kept one before it, or with the first.
    fn reassociation(&self) -> Result<(&'static str, Attribute)> {
        let ends = self.kept[1..].iter().copied().chain([self.static_sizes.len()]);
        let mut start = 0;
        let groups: Vec<Vec<usize>> =
            ends.map(|end| (std::mem::replace(&mut start, end)..end).collect()).collect();
        Ok(("reassociation", Attribute::parse(self.op.context(), &format!("{groups:?}"))?))
    }

    fn collapse_result(&self) -> Result {
        let (uses, written) = (self.part.uses(), self.part.ty());
        let groups = self.reassociation()?;
        self.part.set_type(self.full_rank_tensor()?);
        let collapsed =
            Builder::after(self.op).op("tensor.collapse_shape", &[self.part], &[written], &[groups]);
        uses.into_iter().for_each(|operand| operand.set(collapsed.result()));
        Ok(())
    }

    fn expand_source(&self) -> Result {
        let terminator = self.op.parent().filter(|parent| parent.name() == "scf.forall.in_parallel");
        let builder = Builder::before(terminator.unwrap_or(self.op));
        let [_, sizes, _] = self.lists(builder)?;
        let dynamic = sizes.into_iter().zip(&self.static_sizes).filter(|(_, size)| **size == DYNAMIC);
        let operands: Vec<_> = [self.part].into_iter().chain(dynamic.map(|(size, _)| size)).collect();
        let shape = ("static_output_shape", Attribute::integers(self.op.context(), &self.static_sizes));
        let attributes = [self.reassociation()?, shape];
        let expanded = builder.op("tensor.expand_shape", &operands, &[self.full_rank_tensor()?], &attributes);
        self.op.set_operand(0, expanded.result());
        Ok(())
    }

    /// Computes the view's offset and strides from those of the whole.
    fn reinterpret(&self) -> Result {
        self.op.context().load_dialect("arith");
        let (builder, whole, view) = (Builder::before(self.op), self.op.operand(0), self.part.ty());
        let (index, rank) = (Type::index(self.op.context()), self.static_sizes.len());
        let types = [vec![whole.ty().base_buffer()], vec![index; 1 + 2 * rank]].concat();
        let metadata: Vec<_> =
            builder.op("memref.extract_strided_metadata", &[whole], &types, &[]).results().collect();
        let (base, whole_strides) = (metadata[0], &metadata[2 + rank..]);
        let [offsets, sizes, steps] = self.lists(builder)?;
        let scaled = |values: &[Value], axis: usize| {
            builder.value("arith.muli", &[values[axis], whole_strides[axis]], index)
        };
        let offset = (0..rank).fold(metadata[1], |sum, axis| {
            builder.value("arith.addi", &[sum, scaled(&offsets, axis)], index)
        });

        let (known_offset, known_strides) = view.offset_and_strides().ok_or(Failed)?;
        let lists = [
            ("static_offsets", vec![known_offset], vec![offset]),
            ("static_sizes", view.extents(), self.kept.iter().map(|axis| sizes[*axis]).collect()),
            ("static_strides", known_strides, self.kept.iter().map(|axis| scaled(&steps, *axis)).collect()),
        ];
        let (mut operands, mut segments, mut attributes) = (vec![base], vec![1], Vec::new());
        for (name, known, values) in lists {
            let numbers: Vec<_> = known.iter().map(|number| number.unwrap_or(DYNAMIC)).collect();
            attributes.push((name, Attribute::integers(self.op.context(), &numbers)));
            segments.push(known.iter().filter(|number| number.is_none()).count() as i32);
            operands.extend(
                known.iter().zip(values).filter(|(number, _)| number.is_none()).map(|(_, value)| value),
            );
        }
        attributes.push(("operandSegmentSizes", Attribute::segments(self.op.context(), &segments)));
        self.op
            .replace_with(&[builder.op("memref.reinterpret_cast", &operands, &[view], &attributes).result()]);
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
    let views = function.descendants_named("memref.subview").into_iter().filter_map(Slice::of);
    views.filter(may_keep_unit_axis).try_for_each(|view| view.reinterpret())
}

pub fn keep_rank(op: Op) -> Result {
    let slice = Slice::of(op).ok_or(Failed)?;
    match op.name() {
        "memref.subview" => slice.reinterpret(),
        "tensor.extract_slice" => slice.collapse_result(),
        _ => slice.expand_source(),
    }
}
