//! The functions of NVIDIA's driver library, which is loaded when a program first needs it.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr::null;

use crate::device::Address;
use crate::runtime::fail;

const LIBRARY: &CStr = c"libcuda.so.1";

/// A `CUresult`.
#[must_use]
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Status(c_int);

impl Status {
    pub const SUCCESS: Status = Status(0);
    pub const OUT_OF_MEMORY: Status = Status(2);
    pub const NO_DEVICE: Status = Status(100);
    pub const NOT_FOUND: Status = Status(500);
}

/// A context, a module, a function or a stream.
pub type Handle = usize;

macro_rules! functions {
    ($($field:ident = $symbol:literal ($($parameter:ty),*);)*) => {
        pub struct Driver {
            $(pub $field: unsafe extern "C" fn($($parameter),*) -> Status,)*
        }

        impl Driver {
            pub fn load() -> Driver {
                let library = open();
                Driver {
                    // SAFETY: the driver API documents the function with these parameters.
                    $($field: unsafe {
                        std::mem::transmute::<*mut c_void, unsafe extern "C" fn($($parameter),*) -> Status>(
                            find(library, $symbol),
                        )
                    },)*
                }
            }
        }
    };
}

functions! {
    error_name = c"cuGetErrorName"(Status, *mut *const c_char);
    error_text = c"cuGetErrorString"(Status, *mut *const c_char);
    initialize = c"cuInit"(c_uint);
    count_devices = c"cuDeviceGetCount"(*mut c_int);
    get_device = c"cuDeviceGet"(*mut c_int, c_int);
    retain_context = c"cuDevicePrimaryCtxRetain"(*mut Handle, c_int);
    push_context = c"cuCtxPushCurrent_v2"(Handle);
    pop_context = c"cuCtxPopCurrent_v2"(*mut Handle);
    synchronize = c"cuCtxSynchronize"();
    load_module = c"cuModuleLoadData"(*mut Handle, *const c_char);
    get_function = c"cuModuleGetFunction"(*mut Handle, Handle, *const c_char);
    get_global = c"cuModuleGetGlobal_v2"(*mut Address, *mut usize, Handle, *const c_char);
    set_function_attribute = c"cuFuncSetAttribute"(Handle, c_int, c_int);
    launch = c"cuLaunchKernel"(
        Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, *mut Address, *mut Address
    );
    allocate = c"cuMemAlloc_v2"(*mut Address, usize);
    allocate_managed = c"cuMemAllocManaged"(*mut Address, usize, c_uint);
    allocate_pinned = c"cuMemAllocHost_v2"(*mut Address, usize);
    free = c"cuMemFree_v2"(Address);
    copy = c"cuMemcpy"(Address, Address, usize);
}

impl Driver {
    /// Ends the program unless the call succeeded. `attempt` completes "cannot ...".
    pub fn check(&self, status: Status, attempt: impl std::fmt::Display) {
        if status == Status::SUCCESS {
            return;
        }
        let [name, text] = [self.error_name, self.error_text].map(|describe| {
            let mut text = null();
            // SAFETY: on success the driver gives a static C string.
            unsafe { (describe(status, &raw mut text) == Status::SUCCESS).then(|| CStr::from_ptr(text)) }
                .map(CStr::to_string_lossy)
        });
        let name = name.unwrap_or_else(|| format!("CUDA error {}", status.0).into());
        fail(&format!("fatal error: cannot {attempt}: {} ({name})", text.unwrap_or("unknown error".into())));
    }
}

fn open() -> *mut c_void {
    // SAFETY: the name is a C string, and `dlerror` gives one after a failure.
    unsafe {
        let library = libc::dlopen(LIBRARY.as_ptr(), libc::RTLD_NOW);
        if library.is_null() {
            fail(&format!(
                "fatal error: cannot load NVIDIA's driver: {}\n  install it, or build without `--gpu` to run \
                 kernels on the CPU",
                CStr::from_ptr(libc::dlerror()).to_string_lossy()
            ));
        }
        library
    }
}

fn find(library: *mut c_void, symbol: &CStr) -> *mut c_void {
    // SAFETY: the library is open, and the name is a C string.
    let function = unsafe { libc::dlsym(library, symbol.as_ptr()) };
    if function.is_null() {
        fail(&format!("fatal error: NVIDIA's driver is too old: it has no `{}`", symbol.to_string_lossy()));
    }
    function
}
