//! Borrows the elements of an array, through the buffer protocol or DLPack.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::ffi::{CStr, c_void};
use core::slice;

use rok_python_interface::{Kind, Scalar};

use crate::cpython::*;
use crate::object::{Fault, Object, Outcome};
use crate::strided::Strided;

const DLPACK_MAJOR_VERSION: u32 = 1;
/// DLPack's numbers for memory that the CPU can read: its own, and what CUDA or ROCm has pinned.
const HOST_DEVICES: [i32; 3] = [1, 3, 11];

/// DLPack's `DLTensor`, with which its capsule of no version starts.
#[repr(C)]
struct DlTensor {
    data: *const u8,
    device_type: i32,
    device_id: i32,
    rank: i32,
    type_code: u8,
    bits: u8,
    lanes: u16,
    extents: *const isize,
    /// In elements. Null for row-major order.
    strides: *const isize,
    byte_offset: usize,
}

#[repr(C)]
struct DlManagedTensorVersioned {
    major: u32,
    minor: u32,
    manager: *mut c_void,
    deleter: *mut c_void,
    flags: u64,
    tensor: DlTensor,
}

/// Keeps the elements where they are.
enum Loan {
    /// Boxed, as it may point into itself.
    Buffer(Box<PyBuffer>),
    /// A capsule that nobody has claimed ends the loan when it is freed.
    Capsule(#[expect(dead_code, reason = "it is only dropped")] Object),
}

impl Drop for Loan {
    fn drop(&mut self) {
        if let Loan::Buffer(view) = self {
            // SAFETY: the view was filled in, and the thread holds the GIL.
            unsafe { PyBuffer_Release(&raw mut **view) };
        }
    }
}

/// An array as its library describes it. The pointers are good while the loan lasts.
struct Offer {
    loan: Loan,
    /// Or else a description of a type that rok lacks.
    element: Result<Scalar, String>,
    first: *const u8,
    rank: usize,
    extents: *const isize,
    strides: *const isize,
    stride_unit: usize,
}

pub struct Array {
    pub elements: Strided,
    _loan: Loan,
}

pub fn borrow(object: &Object, element: Scalar, shape: &[Option<u64>]) -> Outcome<Array> {
    let Offer { loan, element: found, first, rank, extents, strides, stride_unit } = offer(object)?;
    // numpy and PyTorch count with `int64`, where rok has `usize`.
    let is_signed_index = element.is_pointer_sized && found == Ok(Scalar::new(Kind::Signed, element.size));
    if found != Ok(Scalar::new(element.kind, element.size)) && !is_signed_index {
        let found = found.map_or_else(|description| description, Scalar::dtype);
        return Err(Fault::of_type(format!("expected elements of {}, found {found}", element.dtype())));
    }
    // SAFETY: each is null, or has a number for each axis.
    let [extents, strides] = [extents, strides]
        .map(|start| (!start.is_null()).then(|| unsafe { slice::from_raw_parts(start, rank) }));
    let extents = extents.unwrap_or_default();
    let fits = |(wanted, found): (&Option<u64>, &isize)| wanted.is_none_or(|wanted| wanted == *found as u64);
    if extents.len() != shape.len() || !shape.iter().zip(extents).all(fits) {
        let wanted = tuple(shape.iter().map(|extent| extent.map_or("Dyn".into(), |size| size.to_string())));
        let found = tuple(extents.iter().map(isize::to_string));
        return Err(Fault::of_value(format!("expected the shape {wanted}, found {found}")));
    }
    // SAFETY: the rank is that of a rok tensor, and the loan goes with the result.
    let elements = unsafe { Strided::new(first, element.size.into(), extents, strides, stride_unit) };
    if is_signed_index && element.kind == Kind::Unsigned && elements.has_negative() {
        return Err(Fault::of_value("expected elements of usize, found a negative one".into()));
    }
    Ok(Array { elements, _loan: loan })
}

fn tuple(items: impl Iterator<Item = String>) -> String {
    match &items.collect::<Vec<_>>()[..] {
        [only] => format!("({only},)"),
        items => format!("({})", items.join(", ")),
    }
}

/// The buffer protocol is the quicker, as it runs no Python code.
fn offer(object: &Object) -> Outcome<Offer> {
    if let Some(offer) = through_buffer(object) {
        return Ok(offer);
    }
    // numpy lends only the types that it has itself.
    if let Ok(dtype) = numpy_dtype(object).map_err(Fault::discard) {
        let is_brain_float = dtype == "bfloat16";
        let bits = is_brain_float.then(|| object.attribute(c"view")?.call([Object::text(b"uint16")?]));
        return match bits.transpose()?.as_ref().and_then(through_buffer) {
            Some(offer) => Ok(Offer { element: Ok(Scalar::new(Kind::BrainFloat, 2)), ..offer }),
            None => Err(Fault::of_type(format!("expected elements that are numbers, found {dtype}"))),
        };
    }
    match object.attribute(c"__dlpack__").map_err(Fault::discard) {
        Ok(export) => through_dlpack(&export),
        Err(()) => Err(Fault::expected("an array (with DLPack or the buffer protocol)", object)),
    }
}

fn numpy_dtype(object: &Object) -> Outcome<String> {
    object.attribute(c"__array_struct__")?;
    object.attribute(c"dtype")?.shown()
}

fn through_buffer(object: &Object) -> Option<Offer> {
    // SAFETY: a view is valid when zeroed, and Python fills it in or raises.
    let view = unsafe {
        let mut view: Box<PyBuffer> = Box::new(core::mem::zeroed());
        if PyObject_GetBuffer(object.raw(), &raw mut *view, PYBUF_RECORDS_RO) != 0 {
            Fault::Raised.discard();
            return None;
        }
        view
    };
    // SAFETY: the format is null or a C string.
    let format = if view.format.is_null() { c"B" } else { unsafe { CStr::from_ptr(view.format) } };
    let element = buffer_element(format.to_bytes(), view.item_size as u8);
    let PyBuffer { data: first, rank, extents, strides, .. } = *view;
    Some(Offer {
        loan: Loan::Buffer(view),
        element,
        first,
        rank: rank as usize,
        extents,
        strides,
        stride_unit: 1,
    })
}

/// The formats are those of Python's `struct` module.
fn buffer_element(format: &[u8], size: u8) -> Result<Scalar, String> {
    let unknown = || format!("the buffer format `{}`", String::from_utf8_lossy(format));
    let kind = match format {
        [b'@' | b'=' | b'<', letter] | [letter] => match letter {
            b'b' | b'h' | b'i' | b'l' | b'q' | b'n' => Kind::Signed,
            b'B' | b'H' | b'I' | b'L' | b'Q' | b'N' | b'c' => Kind::Unsigned,
            b'e' | b'f' | b'd' | b'g' => Kind::Float,
            b'?' => Kind::Bool,
            _ => return Err(unknown()),
        },
        [b'>' | b'!', _] => return Err("big-endian ones".into()),
        [.., b'Z', _] => return Err(format!("complex{}", 8 * u32::from(size))),
        _ => return Err(unknown()),
    };
    Ok(Scalar::new(kind, size))
}

fn through_dlpack(export: &Object) -> Outcome<Offer> {
    let no_arguments = Object::tuple([].into_iter())?;
    // SAFETY: the format takes a C string and two `int`s, and makes a dictionary.
    let versioned = unsafe {
        let format = c"{s(ii)}".as_ptr();
        let keywords = Object::new(Py_BuildValue(format, c"max_version".as_ptr(), DLPACK_MAJOR_VERSION, 0))?;
        Object::new(PyObject_Call(export.raw(), no_arguments.raw(), keywords.raw()))
    };
    // Libraries from before DLPack 1.0 lack the keyword.
    let capsule = versioned.or_else(|fault| fault.ignore(PyExc_TypeError).and_then(|()| export.call([])))?;
    // SAFETY: a capsule's name says what it points to.
    let tensor = unsafe {
        let named = |name: &CStr| {
            (PyCapsule_IsValid(capsule.raw(), name.as_ptr()) != 0)
                .then(|| PyCapsule_GetPointer(capsule.raw(), name.as_ptr()))
        };
        let versioned = named(c"dltensor_versioned").map(|it| &*it.cast::<DlManagedTensorVersioned>());
        let versioned = versioned.filter(|it| it.major == DLPACK_MAJOR_VERSION).map(|it| &it.tensor);
        versioned.or_else(|| named(c"dltensor").map(|it| &*it.cast::<DlTensor>()))
    };
    let tensor =
        tensor.ok_or_else(|| Fault::expected("a capsule of DLPack 1 from `__dlpack__`", &capsule))?;
    if !HOST_DEVICES.contains(&tensor.device_type) {
        return Err(Fault::of_type("expected an array in the CPU's memory, found one on a device".into()));
    }
    Ok(Offer {
        element: dlpack_element(tensor),
        first: tensor.data.wrapping_add(tensor.byte_offset),
        rank: tensor.rank as usize,
        extents: tensor.extents,
        strides: tensor.strides,
        stride_unit: usize::from(tensor.bits / 8),
        loan: Loan::Capsule(capsule),
    })
}

fn dlpack_element(&DlTensor { type_code, bits, lanes, .. }: &DlTensor) -> Result<Scalar, String> {
    let kind = match (type_code, bits % 8, lanes) {
        (0, 0, 1) => Kind::Signed,
        (1, 0, 1) => Kind::Unsigned,
        (2, 0, 1) => Kind::Float,
        (4, 0, 1) => Kind::BrainFloat,
        (5, 0, 1) => return Err(format!("complex{bits}")),
        (6, 0, 1) => Kind::Bool,
        _ => return Err(format!("DLPack's type {type_code} of {bits} bits")),
    };
    Ok(Scalar::new(kind, bits / 8))
}
