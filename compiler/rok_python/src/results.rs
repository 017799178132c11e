//! Makes Python's values of what rok code gave.

use rok_python_interface::{Kind, MAX_RANK, Type};

use crate::call::Call;
use crate::cpython::*;
use crate::numpy;
use crate::object::{Object, Outcome};

pub fn take(ty: &Type, call: &mut Call) -> Outcome<Object> {
    match ty {
        // SAFETY: each function makes a new object.
        Type::Scalar(scalar) => unsafe {
            let word = call.take();
            Object::new(match scalar.kind {
                Kind::Signed => PyLong_FromLongLong(word.cast_signed()),
                Kind::Unsigned => PyLong_FromUnsignedLongLong(word),
                Kind::Float | Kind::BrainFloat => PyFloat_FromDouble(f64::from_bits(word)),
                Kind::Bool => PyBool_FromLong(word.cast_signed()),
            })
        },
        Type::Char | Type::Str => Object::text(&call.take_text()),
        Type::Optional(inner) if call.take() != 0 => take(inner, call),
        Type::Optional(_) | Type::Unit => Ok(Object::none()),
        Type::Tuple(parts) => Object::tuple(parts.iter().map(|part| take(part, call))),
        Type::Sequence(_, item) => Object::list((0..call.take() as usize).map(|_| take(item, call))),
        Type::Tensor(element, extents) => {
            let shape = &mut [0; MAX_RANK][..extents.len()];
            shape.fill_with(|| call.take());
            // SAFETY: the shape and the memory are of one tensor.
            unsafe { numpy::array(*element, shape, call.take_tensor()) }
        }
    }
}
