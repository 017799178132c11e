//! The copy of LLVM that comes with `rokc` in its wheel. `tools/pack_wheel.py` lays it out.

use std::ffi::{CStr, OsStr, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libloading::os::unix::{Library, RTLD_LAZY};

/// Names the shared libraries, each after those that it needs.
const LOAD_ORDER: &str = "load-order.txt";

/// The folder `lib/rokc`, beside the `bin` that the compiler is in.
pub struct Bundle(PathBuf);

impl Bundle {
    pub fn find() -> Option<Bundle> {
        let folder = std::env::current_exe().ok()?.parent()?.with_file_name("lib").join("rokc");
        folder.join(LOAD_ORDER).is_file().then_some(Bundle(folder))
    }

    pub fn linker(&self) -> PathBuf {
        self.0.join("bin/ld.lld")
    }

    /// LLVM, MLIR and all that they need but the C library.
    pub fn shared_libraries(&self) -> PathBuf {
        self.0.join("lib")
    }

    /// What a C compiler would add to each link: start files, `libgcc`, and names for the system's C library.
    pub fn link_inputs(&self) -> PathBuf {
        self.0.join("link")
    }

    /// A library that is in the process already is the one that later ones get, whatever their search paths.
    pub(crate) fn load(&self) -> Result<(), String> {
        let order = std::fs::read_to_string(self.0.join(LOAD_ORDER)).map_err(|error| error.to_string())?;
        order.lines().try_for_each(|name| {
            // SAFETY: the initializers that run are those of LLVM and of what it needs.
            let library = unsafe { Library::open(Some(self.shared_libraries().join(name)), RTLD_LAZY) };
            library.map(std::mem::forget).map_err(|error| error.to_string())
        })
    }
}

/// Where this system keeps the C library, as the one that the compiler runs on shows.
pub fn c_library_folder() -> Option<PathBuf> {
    // SAFETY: the structure is valid when zeroed, and `dladdr` gives it the name of a loaded object.
    let file = unsafe {
        let mut library: libc::Dl_info = std::mem::zeroed();
        let is_found = libc::dladdr(libc::gnu_get_libc_version as *const c_void, &raw mut library) != 0;
        is_found.then(|| CStr::from_ptr(library.dli_fname))?
    };
    Path::new(OsStr::from_bytes(file.to_bytes())).parent().map(PathBuf::from)
}
