//! The lists of names that `shim.cpp` gives.

use std::ffi::c_void;

/// MLIR's `MlirStringRef`.
#[repr(C)]
pub struct StringRef(*const u8, usize);

impl From<&str> for StringRef {
    fn from(text: &str) -> Self {
        StringRef(text.as_ptr(), text.len())
    }
}

/// Receives one name, and the pointer that came with the callback.
pub type EachName = unsafe extern "C" fn(StringRef, *mut c_void);

unsafe extern "C" {
    fn rokListCpus(triple: StringRef, each: EachName, data: *mut c_void);
    fn rokListCpuFeatures(triple: StringRef, cpu: StringRef, each: EachName, data: *mut c_void);
}

/// The names that `list` passes to the callback.
pub fn collect_names(list: impl FnOnce(EachName, *mut c_void)) -> Vec<String> {
    unsafe extern "C" fn push(StringRef(start, length): StringRef, names: *mut c_void) {
        // SAFETY: the name lasts for this call, and `names` is the vector below.
        let (name, names) =
            unsafe { (std::slice::from_raw_parts(start, length), &mut *names.cast::<Vec<String>>()) };
        names.push(String::from_utf8_lossy(name).into());
    }
    let mut names = Vec::<String>::new();
    list(push, (&raw mut names).cast());
    names
}

/// The processors that the triple's back end knows, once that is initialized.
pub fn cpus(triple: &str) -> Vec<String> {
    // SAFETY: the callback comes with its own data, and the name outlives the call.
    collect_names(|each, data| unsafe { rokListCpus(triple.into(), each, data) })
}

/// Of one of the [`cpus`]. LLVM's hints for tuning are among them.
pub fn cpu_features(triple: &str, cpu: &str) -> Vec<String> {
    // SAFETY: the callback comes with its own data, and the names outlive the call.
    collect_names(|each, data| unsafe { rokListCpuFeatures(triple.into(), cpu.into(), each, data) })
}
