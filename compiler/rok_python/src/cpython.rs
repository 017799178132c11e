//! The part of CPython's stable ABI, as of 3.10, that a module uses.
//!
//! The buffer protocol joined that ABI in 3.11, with the functions and the layout that 3.10 has.

use core::ffi::{c_char, c_int, c_ulong, c_void};

#[repr(C)]
pub struct PyObject {
    pub references: isize,
    pub class: *mut PyObject,
}

pub type Raw = *mut PyObject;

#[repr(C)]
pub struct PyMethodDef {
    pub name: *const c_char,
    pub function: *const c_void,
    pub flags: c_int,
    pub docs: *const c_char,
}

#[repr(C)]
pub struct PyModuleDef {
    pub head: PyObject,
    pub for_interpreter: [usize; 3],
    pub name: *const c_char,
    pub docs: *const c_char,
    pub state_size: isize,
    pub methods: *const PyMethodDef,
    pub slots_and_hooks: [usize; 4],
}

#[repr(C)]
pub struct PyBuffer {
    pub data: *const u8,
    pub owner: Raw,
    pub length: isize,
    pub item_size: isize,
    pub is_read_only: c_int,
    pub rank: c_int,
    pub format: *const c_char,
    pub extents: *const isize,
    /// In bytes. Null for row-major order.
    pub strides: *const isize,
    pub suboffsets: *const isize,
    pub internal: *mut c_void,
}

pub const PYTHON_ABI_VERSION: c_int = 3;
pub const METH_FASTCALL_WITH_KEYWORDS: c_int = 0x80 | 0x2;
/// Any strides, with the format, and perhaps read-only.
pub const PYBUF_RECORDS_RO: c_int = 0x1C;
pub const TPFLAGS_UNICODE_SUBCLASS: c_ulong = 1 << 28;

unsafe extern "C" {
    pub static mut _Py_NoneStruct: PyObject;
    pub static mut _Py_TrueStruct: PyObject;
    pub static mut _Py_FalseStruct: PyObject;
    pub safe static PyExc_ImportError: Raw;
    pub safe static PyExc_OverflowError: Raw;
    pub safe static PyExc_RuntimeError: Raw;
    pub safe static PyExc_TypeError: Raw;
    pub safe static PyExc_ValueError: Raw;

    pub fn Py_IncRef(object: Raw);
    pub fn Py_DecRef(object: Raw);
    pub fn PyEval_SaveThread() -> *mut c_void;
    pub fn PyEval_RestoreThread(state: *mut c_void);

    pub fn PyErr_Clear();
    pub fn PyErr_ExceptionMatches(class: Raw) -> c_int;
    pub fn PyErr_NewExceptionWithDoc(
        name: *const c_char,
        docs: *const c_char,
        base: Raw,
        members: Raw,
    ) -> Raw;
    pub fn PyErr_Occurred() -> Raw;
    pub fn PyErr_SetObject(class: Raw, value: Raw);

    pub fn PyImport_ImportModule(name: *const c_char) -> Raw;
    pub fn PyModule_Create2(definition: *mut PyModuleDef, version: c_int) -> Raw;
    pub fn PyObject_Call(function: Raw, arguments: Raw, keywords: Raw) -> Raw;
    pub fn PyObject_GetAttrString(object: Raw, name: *const c_char) -> Raw;
    pub fn PyObject_SetAttrString(object: Raw, name: *const c_char, value: Raw) -> c_int;
    pub fn PyObject_Str(object: Raw) -> Raw;
    pub fn PyType_GetFlags(class: Raw) -> c_ulong;

    pub fn PyBool_FromLong(value: i64) -> Raw;
    pub fn PyFloat_AsDouble(object: Raw) -> f64;
    pub fn PyFloat_FromDouble(value: f64) -> Raw;
    pub fn PyLong_AsLongLongAndOverflow(object: Raw, overflow: *mut c_int) -> i64;
    pub fn PyLong_AsUnsignedLongLong(object: Raw) -> u64;
    pub fn PyLong_FromLongLong(value: i64) -> Raw;
    pub fn PyLong_FromUnsignedLongLong(value: u64) -> Raw;
    pub fn PyNumber_Index(object: Raw) -> Raw;
    pub fn PyUnicode_AsUTF8AndSize(object: Raw, length: *mut isize) -> *const u8;
    pub fn PyUnicode_DecodeUTF8(start: *const u8, length: isize, errors: *const c_char) -> Raw;

    pub fn PyList_New(length: isize) -> Raw;
    pub fn PyList_SetItem(list: Raw, index: isize, item: Raw) -> c_int;
    pub fn PySequence_Check(object: Raw) -> c_int;
    pub fn PySequence_Tuple(object: Raw) -> Raw;
    pub fn PyTuple_GetItem(tuple: Raw, index: isize) -> Raw;
    pub fn PyTuple_New(length: isize) -> Raw;
    pub fn PyTuple_SetItem(tuple: Raw, index: isize, item: Raw) -> c_int;
    pub fn PyTuple_Size(tuple: Raw) -> isize;
    pub fn Py_BuildValue(format: *const c_char, ...) -> Raw;

    pub fn PyBuffer_Release(view: *mut PyBuffer);
    pub fn PyObject_GetBuffer(object: Raw, view: *mut PyBuffer, flags: c_int) -> c_int;
    pub fn PyCapsule_GetPointer(capsule: Raw, name: *const c_char) -> *mut c_void;
    pub fn PyCapsule_IsValid(capsule: Raw, name: *const c_char) -> c_int;
    pub fn PyCapsule_New(pointer: *mut c_void, name: *const c_char, free: unsafe extern "C" fn(Raw)) -> Raw;
}
