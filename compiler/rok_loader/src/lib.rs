//! Loads MLIR and LLVM when they are first needed.
//!
//! Were they linked, every command would wait some 25 ms for them to load, and only the system's loader could say
//! that one is missing. Instead `stubs` stands in for each of their functions.
//!
//! The stubs are assembly because `rok_mlir_sys` and `llvm-sys` declare plain `extern` functions, which something must
//! define at link time. The other way out is a worker that links the libraries, and that is a second file to install.

#![allow(unsafe_code, reason = "the dynamic loader has no safe interface")]

mod bundle;
mod names;
mod stubs;

use std::ffi::{CStr, CString, c_uint, c_void};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{FromRawFd, IntoRawFd};
use std::sync::{Mutex, OnceLock};

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};
use rok_diagnostics::{Code, Diagnostic, Severity};

pub use self::bundle::{Bundle, c_library_folder};
pub use self::names::{EachName, collect_names, cpu_features, cpus};

pub const NO_LLVM: Code = Code(765);
/// Where the LLVM that the compiler was built against keeps its libraries.
pub const LLVM_LIBRARIES: &str = env!("ROK_LLVM_LIBRARY_DIRECTORY");
pub const LLVM_TOOLS: &str = concat!(env!("ROK_LLVM_LIBRARY_DIRECTORY"), "/../bin");

/// MLIR's C API and `shim.cpp` as a shared library, which depends on libMLIR and libLLVM.
const C_API: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/c_api.so"));
const MAJOR_VERSION: c_uint = 22;

struct Loaded {
    library: Library,
    version: String,
}

/// Loads the libraries into this process, unless they are there, and gives LLVM's version.
pub fn load() -> Result<&'static str, Box<Diagnostic>> {
    loaded().as_ref().map(|loaded| loaded.version.as_str()).map_err(|reason| {
        let message = format!("cannot load LLVM and MLIR {MAJOR_VERSION}");
        let help = format!(
            "install them (`apt install libllvm{MAJOR_VERSION} libmlir-{MAJOR_VERSION}` on Debian), \
             or name their folder in `LD_LIBRARY_PATH`"
        );
        Diagnostic::new(Severity::Error, NO_LLVM, message).note(reason).help(help).into()
    })
}

/// Registers one of LLVM's back ends, such as `X86`, if this LLVM was built with it.
pub fn initialize_back_end(name: &str) {
    static REGISTRY: Mutex<()> = Mutex::new(());
    let _one_at_a_time = REGISTRY.lock();
    for part in ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"] {
        if let Some(function) =
            CString::new(format!("LLVMInitialize{name}{part}")).ok().and_then(|it| find(&it))
        {
            // SAFETY: each of these functions takes nothing, and may be called again.
            unsafe { std::mem::transmute::<*mut c_void, extern "C" fn()>(function)() };
        }
    }
}

fn loaded() -> &'static Result<Loaded, String> {
    static LOADED: OnceLock<Result<Loaded, String>> = OnceLock::new();
    LOADED.get_or_init(|| {
        Bundle::find().iter().try_for_each(Bundle::load)?;
        let path = in_memory(C_API).map_err(|error| format!("cannot unpack MLIR's C API: {error}"))?;
        // SAFETY: the initializers that run are LLVM's own. Plugins need the symbols global.
        let library = unsafe { Library::open(Some(&path), RTLD_LAZY | RTLD_GLOBAL) };
        let library = library.map_err(|error| error.to_string().replace(&path, "rokc"))?;
        Ok(Loaded { version: version(&library)?, library })
    })
}

/// The path of a new file that is on no disk. It stays open, or its path could come to mean another library.
fn in_memory(contents: &[u8]) -> io::Result<String> {
    // SAFETY: the name is a C string.
    let descriptor = unsafe { libc::memfd_create(c"libMLIR-C.so".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is open, and nothing else owns it.
    let mut file = unsafe { File::from_raw_fd(descriptor) };
    file.write_all(contents)?;
    Ok(format!("/proc/self/fd/{}", file.into_raw_fd()))
}

fn version(library: &Library) -> Result<String, String> {
    type GetVersion = extern "C" fn(&mut c_uint, &mut c_uint, &mut c_uint);
    // SAFETY: that is the function's signature in every release that has it.
    let get_version = unsafe { library.get::<GetVersion>(b"LLVMGetVersion\0") };
    let get_version = get_version.map_err(|_| "the library that was found is not LLVM")?;
    let [mut major, mut minor, mut patch] = [0; 3];
    get_version(&mut major, &mut minor, &mut patch);
    let version = format!("{major}.{minor}.{patch}");
    if major == MAJOR_VERSION { Ok(version) } else { Err(format!("the LLVM that was found is {version}")) }
}

fn find(name: &CStr) -> Option<*mut c_void> {
    // SAFETY: only the address is taken.
    let symbol = unsafe { loaded().as_ref().ok()?.library.get::<*mut c_void>(name.to_bytes_with_nul()) };
    symbol.ok().map(|symbol| symbol.into_raw())
}
