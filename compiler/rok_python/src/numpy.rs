//! Makes numpy arrays, through the table of functions that numpy 1 and 2 share.

use alloc::boxed::Box;
use alloc::format;
use core::ffi::{CStr, c_int, c_uint, c_void};
use core::mem::transmute;
use core::ptr::{null, null_mut};
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::Relaxed;

use rok_python_interface::{Kind, Scalar};

use crate::call::Memory;
use crate::cpython::*;
use crate::object::{Fault, Object, Outcome, unless_raised};

/// Places in the table.
const ABI_VERSION: usize = 0;
const ARRAY_TYPE: usize = 2;
const DESCR_FROM_TYPE: usize = 45;
const NEW_FROM_DESCR: usize = 94;
const SET_BASE_OBJECT: usize = 282;

type NewFromDescr =
    unsafe extern "C" fn(Raw, Raw, c_int, *const u64, *const isize, *mut c_void, c_int, Raw) -> Raw;

/// Row-major, aligned and writable.
const NPY_ARRAY_CARRAY: c_int = 0x501;
const OWNER: &CStr = c"rok tensor";

struct Api(*const *mut c_void);

impl Api {
    /// A module that gives no tensor does not need numpy.
    fn load() -> Outcome<Api> {
        static TABLE: AtomicPtr<*mut c_void> = AtomicPtr::new(null_mut());
        if TABLE.load(Relaxed).is_null() {
            Object::import(c"numpy")?;
            let capsule_in = |module| Object::import(module)?.attribute(c"_ARRAY_API");
            let capsule = capsule_in(c"numpy._core._multiarray_umath").or_else(|fault| {
                fault.discard();
                capsule_in(c"numpy.core._multiarray_umath")
            })?;
            // SAFETY: the capsule has no name. Its table is never freed, and starts with that function.
            let (table, version) = unsafe {
                let table = unless_raised(PyCapsule_GetPointer(capsule.raw(), null()), null_mut())?.cast();
                (
                    table,
                    transmute::<*mut c_void, extern "C" fn() -> c_uint>(Api(table).entry(ABI_VERSION))()
                        >> 24,
                )
            };
            if version > 2 {
                let message = format!("this module works with numpy 1 and 2, and not with {version}");
                return Err(Fault::Pending(PyExc_ImportError, message));
            }
            TABLE.store(table, Relaxed);
        }
        Ok(Api(TABLE.load(Relaxed)))
    }

    fn entry(&self, place: usize) -> *mut c_void {
        // SAFETY: every version has the places that are named above.
        unsafe { self.0.add(place).read() }
    }

    fn dtype(&self, element: Scalar) -> Outcome<Object> {
        // numpy's type numbers. Each unsigned integer follows the signed one.
        let number = match (element.kind, element.size) {
            (Kind::Bool, _) => 0,
            (Kind::Signed, size) => 1 + 2 * size.ilog2(),
            (Kind::Unsigned, size) => 2 + 2 * size.ilog2(),
            (Kind::Float, 2) => 23,
            (Kind::Float, 4) => 11,
            (Kind::Float, _) => 12,
            (Kind::BrainFloat, _) => {
                let class = Object::import(c"ml_dtypes")?.attribute(c"bfloat16")?;
                return Object::import(c"numpy")?.attribute(c"dtype")?.call([class]);
            }
        };
        // SAFETY: that is the function's type.
        unsafe {
            Object::new(transmute::<*mut c_void, extern "C" fn(c_uint) -> Raw>(self.entry(DESCR_FROM_TYPE))(
                number,
            ))
        }
    }
}

/// # Safety
/// The memory holds as many elements as the shape has.
pub unsafe fn array(element: Scalar, shape: &[u64], memory: Memory) -> Outcome<Object> {
    unsafe extern "C" fn free(owner: Raw) {
        // SAFETY: the capsule is the one below.
        drop(unsafe { Box::from_raw(PyCapsule_GetPointer(owner, OWNER.as_ptr()).cast::<Memory>()) });
    }
    let (api, start) = (Api::load()?, memory.start);
    // SAFETY: those are the functions' types. They take over the references to the dtype and to the owner.
    unsafe {
        let create = transmute::<*mut c_void, NewFromDescr>(api.entry(NEW_FROM_DESCR));
        let set_owner =
            transmute::<*mut c_void, extern "C" fn(Raw, Raw) -> c_int>(api.entry(SET_BASE_OBJECT));
        let owner = Object::new(PyCapsule_New(Box::into_raw(Box::new(memory)).cast(), OWNER.as_ptr(), free))?;
        let (class, dtype) = (api.entry(ARRAY_TYPE).cast(), api.dtype(element)?.into_raw());
        let (rank, extents) = (shape.len() as c_int, shape.as_ptr());
        let array =
            Object::new(create(class, dtype, rank, extents, null(), start, NPY_ARRAY_CARRAY, null_mut()))?;
        unless_raised(set_owner(array.raw(), owner.into_raw()), -1).map(|_| array)
    }
}
