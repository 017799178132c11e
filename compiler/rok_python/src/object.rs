//! References to Python's objects, and its exceptions. Only a thread that holds the GIL uses anything here.

use alloc::format;
use alloc::string::String;
use core::ffi::{CStr, c_int};
use core::mem::ManuallyDrop;
use core::ptr::{NonNull, null_mut};

use crate::cpython::*;

pub enum Fault {
    /// Python has the exception.
    Raised,
    /// An exception of this class is yet to be raised, so its message can still say where.
    Pending(Raw, String),
}

pub type Outcome<T = ()> = Result<T, Fault>;

impl Fault {
    pub fn of_type(message: String) -> Fault {
        Fault::Pending(PyExc_TypeError, message)
    }

    pub fn of_value(message: String) -> Fault {
        Fault::Pending(PyExc_ValueError, message)
    }

    pub fn expected(wanted: &str, found: &Object) -> Fault {
        let class = found.attribute(c"__class__").and_then(|class| class.attribute(c"__name__"));
        match class.and_then(|name| name.shown()) {
            Ok(name) => Fault::of_type(format!("expected {wanted}, found {name}")),
            Err(fault) => fault,
        }
    }

    pub fn within(self, place: impl FnOnce() -> String) -> Fault {
        match self {
            Fault::Pending(class, message) => Fault::Pending(class, format!("{}: {message}", place())),
            Fault::Raised => Fault::Raised,
        }
    }

    /// Drops the exception if it is of this class.
    pub fn ignore(self, class: Raw) -> Outcome {
        // SAFETY: the class is an exception's.
        if matches!(self, Fault::Raised) && unsafe { PyErr_ExceptionMatches(class) } != 0 {
            self.discard();
            return Ok(());
        }
        Err(self)
    }

    pub fn discard(self) {
        // SAFETY: the thread holds the GIL.
        unsafe { PyErr_Clear() };
    }
}

/// What a function of a module returns.
pub fn for_python(outcome: Outcome<Object>) -> Raw {
    match outcome {
        Ok(object) => return object.into_raw(),
        Err(Fault::Raised) => {}
        // SAFETY: both objects are alive.
        Err(Fault::Pending(class, text)) => unsafe {
            _ = Object::text(text.as_bytes()).map(|text| PyErr_SetObject(class, text.raw()));
        },
    }
    null_mut()
}

/// For a function whose result may also be its sign of failure.
pub fn unless_raised<T: PartialEq>(result: T, suspect: T) -> Outcome<T> {
    // SAFETY: the thread holds the GIL.
    if result == suspect && !unsafe { PyErr_Occurred() }.is_null() { Err(Fault::Raised) } else { Ok(result) }
}

/// Owns a reference.
#[repr(transparent)]
pub struct Object(NonNull<PyObject>);

impl Object {
    /// # Safety
    /// It is a new reference, or null with an exception.
    pub unsafe fn new(raw: Raw) -> Outcome<Object> {
        NonNull::new(raw).map(Object).ok_or(Fault::Raised)
    }

    /// # Safety
    /// The object is alive.
    pub unsafe fn shared(raw: Raw) -> Object {
        // SAFETY: the caller's promise.
        unsafe {
            Py_IncRef(raw);
            Object(NonNull::new_unchecked(raw))
        }
    }

    pub fn none() -> Object {
        // SAFETY: `None` is always alive.
        unsafe { Object::shared(&raw mut _Py_NoneStruct) }
    }

    pub fn text(bytes: &[u8]) -> Outcome<Object> {
        // SAFETY: the pointer and the length are those of a slice.
        unsafe {
            Object::new(PyUnicode_DecodeUTF8(bytes.as_ptr(), bytes.len() as isize, c"replace".as_ptr()))
        }
    }

    pub fn import(name: &CStr) -> Outcome<Object> {
        // SAFETY: the name is a C string.
        unsafe { Object::new(PyImport_ImportModule(name.as_ptr())) }
    }

    pub fn tuple(items: impl ExactSizeIterator<Item = Outcome<Object>>) -> Outcome<Object> {
        // SAFETY: the two functions are of one type of container.
        unsafe { Object::filled(PyTuple_New, PyTuple_SetItem, items) }
    }

    pub fn list(items: impl ExactSizeIterator<Item = Outcome<Object>>) -> Outcome<Object> {
        // SAFETY: the two functions are of one type of container.
        unsafe { Object::filled(PyList_New, PyList_SetItem, items) }
    }

    unsafe fn filled(
        create: unsafe extern "C" fn(isize) -> Raw,
        put: unsafe extern "C" fn(Raw, isize, Raw) -> c_int,
        items: impl ExactSizeIterator<Item = Outcome<Object>>,
    ) -> Outcome<Object> {
        // SAFETY: each index is within the new container, which takes over the item's reference.
        unsafe {
            let container = Object::new(create(items.len() as isize))?;
            for (index, item) in (0..).zip(items) {
                put(container.raw(), index, item?.into_raw());
            }
            Ok(container)
        }
    }

    pub fn raw(&self) -> Raw {
        self.0.as_ptr()
    }

    pub fn into_raw(self) -> Raw {
        ManuallyDrop::new(self).raw()
    }

    pub fn is_none(&self) -> bool {
        self.raw() == &raw mut _Py_NoneStruct
    }

    pub fn is_text(&self) -> bool {
        // SAFETY: an object keeps its class alive.
        unsafe { PyType_GetFlags((*self.raw()).class) & TPFLAGS_UNICODE_SUBCLASS != 0 }
    }

    /// Of a `str`, which keeps its UTF-8 for as long as it lives.
    pub fn as_str(&self) -> Outcome<&str> {
        let mut length = 0;
        // SAFETY: Python gives that many bytes of UTF-8, or null.
        unsafe {
            let start =
                unless_raised(PyUnicode_AsUTF8AndSize(self.raw(), &raw mut length), core::ptr::null())?;
            Ok(core::str::from_utf8_unchecked(core::slice::from_raw_parts(start, length as usize)))
        }
    }

    /// What Python's `str` makes of it.
    pub fn shown(&self) -> Outcome<String> {
        // SAFETY: the object is alive.
        unsafe { Object::new(PyObject_Str(self.raw())) }?.as_str().map(String::from)
    }

    pub fn attribute(&self, name: &CStr) -> Outcome<Object> {
        // SAFETY: the object is alive, and the name is a C string.
        unsafe { Object::new(PyObject_GetAttrString(self.raw(), name.as_ptr())) }
    }

    pub fn set_attribute(&self, name: &CStr, value: &Object) -> Outcome {
        // SAFETY: both objects are alive, and the name is a C string.
        unless_raised(unsafe { PyObject_SetAttrString(self.raw(), name.as_ptr(), value.raw()) }, -1).map(drop)
    }

    pub fn call<const N: usize>(&self, arguments: [Object; N]) -> Outcome<Object> {
        let arguments = Object::tuple(arguments.into_iter().map(Ok))?;
        // SAFETY: the arguments are a tuple.
        unsafe { Object::new(PyObject_Call(self.raw(), arguments.raw(), null_mut())) }
    }

    /// # Safety
    /// It is a tuple.
    pub unsafe fn items(&self) -> impl ExactSizeIterator<Item = Object> {
        // SAFETY: the caller's promise, and each index is within the tuple.
        unsafe {
            (0..PyTuple_Size(self.raw())).map(|index| Object::shared(PyTuple_GetItem(self.raw(), index)))
        }
    }
}

impl Clone for Object {
    fn clone(&self) -> Object {
        // SAFETY: the object is alive.
        unsafe { Object::shared(self.raw()) }
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        // SAFETY: this owns a reference.
        unsafe { Py_DecRef(self.raw()) };
    }
}
