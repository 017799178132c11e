//! A `linalg` op as plain loops over buffers, which suits any body.

use rok_ir::{Comparison, HatchArgument, Instruction, Neutral, Op, Type, Value, Values};

use crate::copier::Copier;
use crate::emit::{Emitter, Extent, Memory};
use crate::hatch;
use crate::structured::{Named, Payload, Structured};
use crate::types::Form;

pub fn expand(copier: &mut Copier, instruction: &Instruction) -> Option<Values> {
    let structured = Structured::of(copier.out.types, copier.values.body, instruction)?;
    if !structured.has_destinations() {
        return Some(with_destinations(copier, &structured, instruction));
    }
    let Copier { out, values } = copier;
    let operands = values.all(&structured.operands);
    let bound = |number| {
        let (operand, axis) = structured.bound(out.types, values.body, number);
        out.extent(values.get(operand), axis)
    };
    let trips: Vec<_> = (0..structured.loop_count).map(bound).collect();
    let trips = out.counts(&trips);
    let mut memories: Vec<Option<Memory>> = vec![];
    for (position, (&operand, map)) in operands.iter().zip(&structured.maps).enumerate() {
        for (axis, number) in
            map.iter().enumerate().filter_map(|(axis, index)| Some((axis, index.as_loop()?)))
        {
            let extent = out.extent(operand, axis);
            let extent = out.count(extent);
            let agrees = out.compare(Comparison::Equal, extent, trips[number]);
            out.assert(agrees, &format!("shape mismatch in `{}`", structured.op.name));
        }
        memories.push(match out.types.form(out.type_of(operand)) {
            Form::MemRef => Some(out.memory_of(operand)),
            Form::Tensor if position >= structured.inputs => Some(out.buffer_of(operand)),
            _ => None,
        });
    }
    let (loops, indices) = out.begin_nest(&trips);
    let mut places = vec![];
    for map in &structured.maps {
        places.push(map.iter().map(|axis| out.affine(axis, &indices)).collect::<Vec<_>>());
    }
    let element = |position: usize| match &memories[position] {
        Some(memory) => out.read_element(memory, &places[position]),
        None if out.types.is_tensor(out.type_of(operands[position])) => {
            out.extract(operands[position], &places[position])
        }
        None => operands[position],
    };
    let elements: Vec<_> = (0..operands.len()).map(element).collect();
    let yields = match structured.payload {
        Payload::Named(named) => vec![named.body(out, structured.op, &elements)],
        Payload::Region(region) => {
            values.define(&hatch::params(region), &elements);
            values.inline(out, hatch::split_terminator(region).0, &|out, op| match op {
                Op::Hatch(op) if op.name == "linalg.index" => {
                    Some(out.as_type(indices[*hatch::axes(op, "dim")?.first()?], out.types.index()))
                }
                _ => None,
            });
            values.all(&hatch::yields(region))
        }
    };
    let destinations =
        || (structured.inputs..operands.len()).zip(memories[structured.inputs..].iter().flatten());
    destinations()
        .zip(yields)
        .for_each(|((position, memory), new)| out.write_element(memory, &places[position], new));
    out.end_nest(loops);
    let result = |(position, memory): (usize, &Memory)| {
        let extents = out.extents(operands[position]);
        out.tensor_of(memory, out.type_of(operands[position]), &extents)
    };
    Some(destinations().take(instruction.results.len()).map(result).collect())
}

/// The same op, with the destinations that the back end would have supplied.
fn with_destinations(
    Copier { out, values }: &mut Copier,
    structured: &Structured,
    instruction: &Instruction,
) -> Values {
    let mut destinations = vec![];
    for (number, ty) in values.types(&instruction.results).into_iter().enumerate() {
        let neutral = match structured.payload {
            Payload::Named(Named::Pooling("arith.maximumf")) => Neutral::Least,
            Payload::Named(Named::Pooling("arith.minimumf")) => Neutral::Greatest,
            _ => structured.op.neutrals.get(number).copied().unwrap_or(Neutral::Zero),
        };
        let start = neutral_value(out, out.types.element(ty), neutral);
        let extents: Vec<_> =
            out.types.extents(ty).into_iter().flatten().map(|it| Extent::Static(it as i64)).collect();
        destinations.push(out.filled(ty, &extents, start));
    }
    let mut copy = values.renamed(out, instruction);
    if let Op::Hatch(op) = &mut copy.op {
        let inputs = HatchArgument::Group(hatch::written_operands(op).cloned().collect(), op.name_span);
        let written = destinations.iter().zip(&op.results);
        let written =
            written.map(|(value, written)| rok_ir::HatchValue { value: *value, written: written.clone() });
        op.arguments = vec![inputs, HatchArgument::Group(written.collect(), op.name_span)];
        op.attributes.retain(|attribute| attribute.name != "operandSegmentSizes");
    }
    out.push(copy.op, copy.results.clone());
    copy.results
}

fn neutral_value(out: &mut Emitter, ty: Type, neutral: Neutral) -> Value {
    let sign_bit = 1 << (8 * out.types.size(ty).min(8) - 1);
    let (float, bits) = match neutral {
        Neutral::Zero => (0.0, 0),
        Neutral::One => (1.0, 1),
        Neutral::AllOnes => (f64::INFINITY, u64::MAX),
        Neutral::Least => (f64::NEG_INFINITY, sign_bit),
        Neutral::Greatest => (f64::INFINITY, sign_bit - 1),
    };
    if out.types.is_leaf(ty) { out.float(ty, float) } else { out.constant(ty, bits) }
}
