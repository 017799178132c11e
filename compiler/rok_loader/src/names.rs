//! The lists of names that `shim.cpp` gives.

use std::ffi::c_void;

/// MLIR's `MlirStringRef`.
#[repr(C)]
pub struct StringRef(*const u8, usize);

/// Receives one name, and the pointer that came with the callback.
pub type EachName = unsafe extern "C" fn(StringRef, *mut c_void);

unsafe extern "C" {
    fn rokListX86Cpus(each: EachName, data: *mut c_void);
    fn rokListX86Features(cpu: StringRef, each: EachName, data: *mut c_void);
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

/// The x86-64 processors that LLVM knows.
pub fn x86_cpus() -> Vec<String> {
    // SAFETY: the callback comes with its own data.
    collect_names(|each, data| unsafe { rokListX86Cpus(each, data) })
}

/// Empty for a processor that LLVM does not know.
pub fn x86_features(cpu: &str) -> Vec<String> {
    // SAFETY: the callback comes with its own data, and the name outlives the call.
    collect_names(|each, data| unsafe { rokListX86Features(StringRef(cpu.as_ptr(), cpu.len()), each, data) })
}
