//! Ops on memory, as loads and stores of single elements.

use rok_ir::{Access, BinaryOp, Comparison, HatchOp, Op, Type, Value, Values};

use super::vectors::positions;
use crate::emit::{Emitter, Extent, Memory, access};
use crate::types::Form;
use crate::{affine, hatch};

fn one(value: Value) -> Values {
    [value][..].into()
}

pub fn expand(out: &mut Emitter, op: &HatchOp, operands: &[Value], result: Option<Type>) -> Option<Values> {
    match op.name.as_str() {
        "llvm.load" => Some(one(out.value(Op::Load { address: operands[0], access: access(0, 2) }, result?))),
        "llvm.store" => {
            out.effect(Op::Store { address: operands[1], value: operands[0], access: access(0, 2) });
            Some(Values::new())
        }
        "memref.load" => {
            let (memory, indices) = (out.memory_of(operands[0]), out.as_integers(&operands[1..]));
            Some(one(out.read_element(&memory, &indices)))
        }
        "memref.store" => {
            let (memory, indices) = (out.memory_of(operands[1]), out.as_integers(&operands[2..]));
            out.write_element(&memory, &indices, operands[0]);
            Some(Values::new())
        }
        "memref.copy" | "bufferization.materialize_in_destination" if result.is_none() => {
            let (source, target, extents) =
                (Source::of(out, operands[0]), out.memory_of(operands[1]), out.extents(operands[1]));
            out.for_each(&extents, |out, indices| {
                let element = source.read(out, indices);
                out.write_element(&target, indices, element);
            });
            Some(Values::new())
        }
        "bufferization.materialize_in_destination" => Some(one(out.cast_tensor(operands[0], result?))),
        "bufferization.to_buffer" => {
            let (buffer, extents) = (out.buffer_of(operands[0]), out.extents(operands[0]));
            let memref = out.memref(&buffer, result?, &extents);
            Some(one(if out.type_of(memref) == result? {
                memref
            } else {
                out.op("memref.cast", &[memref], result?)
            }))
        }
        "tensor.splat" => {
            let extents = Extent::of_type(out.types.extents(result?), &operands[1..])?;
            Some(one(out.filled(result?, &extents, operands[0])))
        }
        name => vector_access(out, op, name.strip_prefix("vector.")?, operands, result),
    }
}

/// Where each lane of a vector lies in its storage. Every row takes a power of two bytes.
fn lane_accesses(out: &Emitter, whole: &Access, ty: Type) -> Vec<Access> {
    let (size, width) =
        (out.types.size(out.types.element(ty)), out.types.extents(ty).pop().flatten().unwrap_or(1));
    let offset =
        |lane| whole.offset + lane / width * (width * size).next_power_of_two() + lane % width * size;
    (0..out.types.count(ty).unwrap_or(0))
        .map(|lane| Access { offset: offset(lane), align: 2, ..*whole })
        .collect()
}

pub fn load_lanes(out: &mut Emitter, address: Value, whole: &Access, ty: Type) -> Value {
    let accesses = lane_accesses(out, whole, ty).into_iter();
    let lanes: Vec<_> =
        accesses.map(|access| out.code.value(Op::Load { address, access }, out.types.element(ty))).collect();
    out.of_lanes(&lanes, ty)
}

pub fn store_lanes(out: &mut Emitter, address: Value, whole: &Access, vector: Value) -> Values {
    for (access, value) in lane_accesses(out, whole, out.type_of(vector)).into_iter().zip(out.lanes(vector)) {
        out.effect(Op::Store { address, value, access });
    }
    Values::new()
}

enum Source {
    Memory(Memory),
    Tensor(Value),
}

impl Source {
    fn of(out: &mut Emitter, shaped: Value) -> Source {
        if out.types.is_tensor(out.type_of(shaped)) {
            Source::Tensor(shaped)
        } else {
            Source::Memory(out.memory_of(shaped))
        }
    }

    fn read(&self, out: &mut Emitter, indices: &[Value]) -> Value {
        match self {
            Source::Memory(memory) => out.read_element(memory, indices),
            Source::Tensor(tensor) => out.extract(*tensor, indices),
        }
    }
}

/// The lanes of a vector go with the last axes of the memory, from the given indices on.
fn vector_access(
    out: &mut Emitter,
    op: &HatchOp,
    name: &str,
    operands: &[Value],
    result: Option<Type>,
) -> Option<Values> {
    let is_transfer = name.starts_with("transfer_");
    let (mut stored, operands) = match name {
        "store" | "transfer_write" => (Some(operands[0]), &operands[1..]),
        "load" | "maskedload" | "maskedstore" | "gather" | "scatter" | "transfer_read" => (None, operands),
        _ => return None,
    };
    let (base, base_type) = (operands[0], out.type_of(operands[0]));
    let rank = out.types.extents(base_type).len();
    let (start, rest) = operands[1..].split_at_checked(rank)?;
    let (mut offsets, mut mask, mut fallback) = (None, None, None);
    match (name, rest) {
        ("load" | "store" | "transfer_write", []) => {}
        ("maskedload", &[lanes, other]) | ("transfer_read", &[other, lanes]) => {
            (mask, fallback) = (Some(lanes), Some(other))
        }
        ("transfer_read", &[padding]) => fallback = Some(padding),
        ("transfer_write", &[lanes]) => mask = Some(lanes),
        ("maskedstore", &[lanes, value]) => (mask, stored) = (Some(lanes), Some(value)),
        ("gather", &[places, lanes, other]) => {
            (offsets, mask, fallback) = (Some(places), Some(lanes), Some(other))
        }
        ("scatter", &[places, lanes, value]) => {
            (offsets, mask, stored) = (Some(places), Some(lanes), Some(value))
        }
        _ => return None,
    }
    let ty = stored.map(|vector| out.type_of(vector)).or(result)?;
    let shape: Vec<_> = out.types.extents(ty).into_iter().collect::<Option<_>>()?;
    let axes = match hatch::attribute(op, "permutation_map").filter(|_| is_transfer) {
        Some(map) => affine::distinct_loops(&affine::parse(map)?.1)
            .filter(|axes| mask.is_none() || axes.is_sorted())?,
        None if offsets.is_some() => vec![],
        None => (rank.checked_sub(shape.len())?..rank).collect(),
    };
    (out.types.form(out.types.element(base_type)) == Form::Number).then_some(())?;
    let extents = out.extents(base);
    let source = match stored {
        Some(_) if out.types.is_tensor(base_type) => Source::Memory(out.buffer_of(base)),
        _ => Source::of(out, base),
    };
    let start = out.as_integers(start);
    let [offsets, mask, fallback, stored] =
        [offsets, mask, fallback, stored].map(|vector| vector.map(|it| out.lanes(it)));
    let mut loaded = vec![];
    for (lane, position) in positions(&shape).into_iter().enumerate() {
        let (mut indices, mut is_active) =
            (start.clone(), mask.as_ref().map_or(out.boolean(true), |mask| mask[lane]));
        for (&axis, step) in axes.iter().zip(position) {
            indices[axis] = out.with_constant(BinaryOp::Add, indices[axis], step);
            if is_transfer {
                let extent = out.count(extents[axis]);
                let is_inside = out.compare(Comparison::LessSigned, indices[axis], extent);
                is_active = out.binary(BinaryOp::And, is_active, is_inside);
            }
        }
        if let (Some(offsets), Some(last)) = (&offsets, indices.last_mut()) {
            let offset = out.as_type(offsets[lane], Type::I64);
            *last = out.binary(BinaryOp::Add, *last, offset);
        }
        let otherwise: Values = fallback.iter().map(|lanes| lanes[lane % lanes.len()]).collect();
        loaded.extend(out.when(is_active, &otherwise, |out| match (&stored, &source) {
            (Some(lanes), Source::Memory(memory)) => {
                out.write_element(memory, &indices, lanes[lane]);
                Values::new()
            }
            _ => one(source.read(out, &indices)),
        }));
    }
    Some(match (&source, stored, result) {
        (_, None, _) => one(out.of_lanes(&loaded, ty)),
        (Source::Memory(buffer), _, Some(tensor)) => one(out.tensor_of(buffer, tensor, &extents)),
        _ => Values::new(),
    })
}
