//! Calls of `rok_kernels`, whose `request.rs` reads the records that are written here.

pub(super) use super::agreed::{Element, MAX_LOOPS};
use super::nest::Nest;
use crate::ir::{Builder, Float, OpName, Result, Type, Value, arith, llvm};
use crate::pipeline::lowering::{Lowering, Sharing};
use crate::pipeline::parallel::Record;

/// An op with fewer iterations never needs the pool.
const MIN_SHARED: i64 = 1 << 16;

impl Element {
    /// Absent for a type in which the library does not sum.
    pub(super) fn of_sum(ty: Type) -> Option<Element> {
        let integer = |bits| Type::integer(ty.context(), bits);
        let float = |format| Type::float(ty.context(), format);
        let known = [
            (float(Float::F32), Element::F32),
            (float(Float::F64), Element::F64),
            (integer(32), Element::I32),
            (integer(64), Element::I64),
        ];
        known.into_iter().find(|(known, _)| *known == ty).map(|(_, element)| element)
    }

    /// Absent unless the library makes this conversion as it reads.
    pub(super) fn read_as(narrow: Type, conversion: Option<OpName>, sum: Type) -> Option<Element> {
        let is_byte = narrow == Type::integer(narrow.context(), 8);
        match (conversion?, Element::of_sum(sum)?) {
            (arith::EXTF, Element::F32) if narrow.is_one_of(&[Float::BF16]) => Some(Element::Bf16),
            (arith::EXTF, Element::F32) if narrow.is_one_of(&[Float::F16]) => Some(Element::F16),
            (arith::SITOFP, Element::F32) | (arith::EXTSI, Element::I32) if is_byte => Some(Element::I8),
            (arith::EXTUI, Element::I32) if is_byte => Some(Element::U8),
            _ => None,
        }
    }
}

pub(super) struct Request {
    /// The destination is its last operand. A copy's one source stands for both of the others.
    pub(super) nest: Nest,
    pub(super) elements: [Element; 3],
    pub(super) overwrites: bool,
}

impl Request {
    pub(super) fn call(self, lowering: &mut Lowering, builder: Builder, name: &str) -> Result {
        let Request { mut nest, elements, overwrites } = self;
        let (operands, settings) = (nest.operands.clone(), lowering.settings);
        let may_share = nest.volume().is_none_or(|volume| volume >= MIN_SHARED);
        let max_level = if settings.is_portable { i64::MAX } else { settings.target.level() as i64 };
        lowering.call_shared(builder, Sharing::LibraryCall, &operands, |lowering, body, parameters| {
            nest.operands = parameters.to_vec();
            let cursors = nest.cursors(body);
            let cursors = [0, cursors.len() - 2, cursors.len() - 1].map(|operand| &cursors[operand]);
            let on_stack = |fields: &[Value]| -> Result<Value> {
                let record = Record::of(nest.op, fields)?;
                let address = record.on_stack(body, 1);
                record.store(body, address, fields);
                Ok(address)
            };
            let mut loops = Vec::new();
            for each in &nest.loops {
                loops.push(nest.emit_trips(body, each));
                loops.extend(cursors.map(|cursor| cursor.step(body, each)));
            }
            let pool = match may_share {
                true => lowering.runtime_pointer(body, "pool", &[]),
                false => llvm::mlir_zero(body, Type::pointer(body.context())),
            };
            let mut fields = cursors.map(|cursor| cursor.address(body)).to_vec();
            fields.extend(elements.map(|element| body.index(element as i64)));
            fields.extend([body.index(overwrites.into()), body.index(max_level), pool]);
            fields.extend([body.index(nest.loops.len() as i64), on_stack(&loops)?]);
            lowering.call_external(body, &format!("rok_kernels_{name}"), &[on_stack(&fields)?], &[]);
            Ok(())
        })
    }
}
