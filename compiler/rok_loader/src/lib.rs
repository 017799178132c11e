//! Loads MLIR and LLVM when they are first needed.
//!
//! Were they linked, every command would wait for them to load, and only the system's loader could say that
//! one is missing. Instead `stubs` stands in for each of their functions.

#![allow(unsafe_code, reason = "the dynamic loader has no safe interface")]

mod stubs;

use std::ffi::{CStr, CString, c_uint, c_void};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{FromRawFd, IntoRawFd};
use std::ptr::NonNull;
use std::sync::OnceLock;

use rok_diagnostics::{Code, Diagnostic, Severity};

pub const NO_LLVM: Code = Code(765);
/// Where the LLVM that the compiler was built against keeps its libraries.
pub const LLVM_LIBRARIES: &str = env!("ROK_LLVM_LIBRARY_DIRECTORY");
pub const LLVM_TOOLS: &str = concat!(env!("ROK_LLVM_LIBRARY_DIRECTORY"), "/../bin");

/// MLIR's C API as a shared library, which names libMLIR and libLLVM as its own needs.
const C_API: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/c_api.so"));
const MAJOR_VERSION: c_uint = 22;

/// Loads the libraries into this process, unless they are there, and gives LLVM's version.
pub fn load() -> Result<&'static str, Box<Diagnostic>> {
    static VERSION: OnceLock<Result<String, String>> = OnceLock::new();
    VERSION.get_or_init(|| open().and_then(|()| version())).as_deref().map_err(|reason| {
        let message = format!("cannot load LLVM and MLIR {MAJOR_VERSION}");
        let help = format!(
            "install them (`apt install libllvm{MAJOR_VERSION} libmlir-{MAJOR_VERSION}` on Debian), \
             or name their folder in `LD_LIBRARY_PATH`"
        );
        Diagnostic::new(Severity::Error, NO_LLVM, message).note(reason).help(help).into()
    })
}

fn open() -> Result<(), String> {
    let path = in_memory(C_API).map_err(|error| format!("cannot unpack MLIR's C API: {error}"))?;
    // SAFETY: the path is a C string, as is the loader's answer to a failure. Plugins need the symbols global.
    unsafe {
        if libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_GLOBAL).is_null() {
            let reason = CStr::from_ptr(libc::dlerror()).to_string_lossy();
            return Err(reason.replace(&*path.to_string_lossy(), "rokc"));
        }
    }
    Ok(())
}

/// The path of a new file that is on no disk. It stays open, or its path could come to mean another library.
fn in_memory(contents: &[u8]) -> io::Result<CString> {
    // SAFETY: the name is a C string.
    let descriptor = unsafe { libc::memfd_create(c"libMLIR-C.so".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is open, and nothing else owns it.
    let mut file = unsafe { File::from_raw_fd(descriptor) };
    file.write_all(contents)?;
    Ok(CString::new(format!("/proc/self/fd/{}", file.into_raw_fd()))?)
}

fn version() -> Result<String, String> {
    type GetVersion = extern "C" fn(&mut c_uint, &mut c_uint, &mut c_uint);
    let address = find(c"LLVMGetVersion").ok_or("the library that was found is not LLVM")?;
    // SAFETY: that is the function's signature in every release that has it.
    let get_version = unsafe { std::mem::transmute::<NonNull<c_void>, GetVersion>(address) };
    let [mut major, mut minor, mut patch] = [0; 3];
    get_version(&mut major, &mut minor, &mut patch);
    let version = format!("{major}.{minor}.{patch}");
    if major == MAJOR_VERSION { Ok(version) } else { Err(format!("the LLVM that was found is {version}")) }
}

fn find(name: &CStr) -> Option<NonNull<c_void>> {
    // SAFETY: the name is a C string.
    NonNull::new(unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) })
}
