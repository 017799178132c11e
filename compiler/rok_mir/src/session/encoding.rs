//! The bytes that a constant has in memory.

use rok_hir::Primitive;
use rok_ir::{Address, GlobalData};
use rok_types::constant::Value;
use rok_types::{Ty, TyKind};

use super::{Failure, Request, Session};
use crate::layout::{Leaf, POINTER_SIZE};

impl Session<'_> {
    pub(super) fn encoded(&mut self, value: &Value, ty: Ty, request: Request) -> Result<GlobalData, Failure> {
        let mut data = zeroed(self.layouts.of(ty)?.size);
        Encoder { session: self, data: &mut data, request }.encode(value, ty, 0)?;
        data.pointers.sort_by_key(|(offset, _)| *offset);
        Ok(data)
    }
}

pub(super) fn zeroed(size: u64) -> GlobalData {
    GlobalData { bytes: vec![0; size as usize], pointers: vec![] }
}

/// The bits of a number, a `bool` or a `char` of type `ty`, which may have more than the type does.
pub fn scalar_bits(value: &Value, ty: Ty) -> Option<u64> {
    Some(match (value, ty.as_primitive()) {
        (Value::Integer(integer), Some(Primitive::F32)) => (*integer as f32).to_bits().into(),
        (Value::Integer(integer), Some(Primitive::F64)) => (*integer as f64).to_bits(),
        (Value::Integer(integer), _) => *integer as u64,
        (Value::Float(bits), Some(Primitive::F32)) => (f64::from_bits(*bits) as f32).to_bits().into(),
        (Value::Float(bits), _) => *bits,
        (Value::Bool(truth), _) => (*truth).into(),
        (Value::Char(character), _) => (*character).into(),
        _ => return None,
    })
}

struct Encoder<'a, 'db> {
    session: &'a mut Session<'db>,
    data: &'a mut GlobalData,
    request: Request,
}

impl Encoder<'_, '_> {
    fn encode(&mut self, value: &Value, ty: Ty, offset: u64) -> Result<(), Failure> {
        let (db, layout) = (self.session.db, self.session.layouts.of(ty)?);
        match (value, ty.kind()) {
            (Value::Str(text), _) => {
                self.data.pointers.push((offset, Address::Global(self.session.string(text.as_str()))));
                self.put(offset + POINTER_SIZE, POINTER_SIZE, text.as_str().len() as u64);
            }
            (Value::Function(instance), _) => {
                self.data
                    .pointers
                    .push((offset, self.session.function_address(*instance, ty, self.request)?));
            }
            (Value::Array(elements), TyKind::Array { element, .. }) => {
                let stride = self.session.layouts.of(element)?.size;
                (0..)
                    .zip(elements.iter())
                    .try_for_each(|(index, each)| self.encode(each, element, offset + index * stride))?;
            }
            (Value::Alternative { index, value }, _) => self.encode_variant(*index, value, ty, offset)?,
            (Value::Aggregate { variant, .. }, _) if !layout.variants().is_empty() => {
                self.encode_variant(*variant as usize, value, ty, offset)?;
            }
            (Value::Aggregate { fields, .. }, _) => {
                let types = rok_types::field_types(db, ty, 0);
                for ((value, ty), field) in fields.iter().zip(types.iter()).zip(layout.fields()) {
                    self.encode(value, ty, offset + field.offset)?;
                }
            }
            _ => self.put(offset, layout.size.min(POINTER_SIZE), scalar_bits(value, ty).unwrap_or(0)),
        }
        Ok(())
    }

    fn encode_variant(&mut self, index: usize, payload: &Value, ty: Ty, offset: u64) -> Result<(), Failure> {
        let layout = self.session.layouts.of(ty)?;
        let variant = layout.variants()[index];
        self.encode(payload, variant.payload, offset + variant.offset)?;
        if let Some((Leaf { offset: tag_offset, size, .. }, tag)) = layout.tag().zip(variant.tag) {
            self.put(offset + tag_offset, size, tag);
        }
        Ok(())
    }

    fn put(&mut self, offset: u64, size: u64, bits: u64) {
        self.data.bytes[offset as usize..][..size as usize]
            .copy_from_slice(&bits.to_le_bytes()[..size as usize]);
    }
}
