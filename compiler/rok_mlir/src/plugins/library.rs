//! Opens a shared library as one of MLIR's two kinds of plugin.

use std::ffi::{CStr, CString, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rok_diagnostics::Diagnostic;
use rok_plugin::{Outcome, codes, error};

/// MLIR's `MLIR_PLUGIN_API_VERSION`.
const API_VERSION: u32 = 1;

pub const DIALECT_ENTRY: &CStr = c"mlirGetDialectPluginInfo";
pub const PASS_ENTRY: &CStr = c"mlirGetPassPluginInfo";

/// What both entry points return.
#[repr(C)]
struct Info {
    api_version: u32,
    name: *const c_char,
    version: *const c_char,
    register: Option<Register>,
}

/// A dialect plugin takes the registry to add to. A pass plugin takes nothing, and ignores the argument.
pub type Register = unsafe extern "C" fn(registry: *mut c_void);

pub fn cannot_load(path: &Path, reason: impl std::fmt::Display) -> Diagnostic {
    error(codes::CANNOT_LOAD, format!("cannot load `{}`: {reason}", path.display()))
}

/// A library that is never closed.
pub struct Library<'a> {
    path: &'a Path,
    handle: *mut c_void,
}

impl<'a> Library<'a> {
    pub fn open(path: &'a Path) -> Outcome<Self> {
        // The system would search its own folders for a path with no slash.
        let whole = std::path::absolute(path).map_err(|cause| cannot_load(path, cause))?;
        let whole = CString::new(whole.as_os_str().as_bytes()).map_err(|cause| cannot_load(path, cause))?;
        // SAFETY: the name is a C string. The library's initializers run, which the user asked for.
        let handle = unsafe { libc::dlopen(whole.as_ptr(), libc::RTLD_NOW | libc::RTLD_GLOBAL) };
        if !handle.is_null() {
            return Ok(Self { path, handle });
        }
        // SAFETY: after a failure, `dlerror` gives a C string.
        let reason = unsafe { CStr::from_ptr(libc::dlerror()) }.to_string_lossy();
        let reason = reason.strip_prefix(&format!("{}: ", whole.to_string_lossy())).unwrap_or(&reason);
        Err(if reason.contains("undefined symbol") {
            cannot_load(path, reason)
                .help("a plugin must be built against MLIR 22; `rokc plugin build` does so")
        } else {
            cannot_load(path, format!("it is not a plugin that this system can open ({reason})"))
        }
        .into())
    }

    pub fn has(&self, entry: &CStr) -> bool {
        !self.symbol(entry).is_null()
    }

    fn symbol(&self, name: &CStr) -> *mut c_void {
        // SAFETY: the handle is open, and the name is a C string.
        unsafe { libc::dlsym(self.handle, name.as_ptr()) }
    }

    /// The function that registers what the plugin brings. `kind` is the word for `entry`'s kind of plugin.
    pub fn registration(&self, entry: &CStr, kind: &str) -> Outcome<Register> {
        if !self.has(entry) {
            let reason = format!("it is not a {kind} plugin, as it has no `{}`", entry.to_string_lossy());
            let options = [(DIALECT_ENTRY, "--load-mlir-plugin"), (PASS_ENTRY, "--load-mlir-pass-plugin")];
            let other = options.into_iter().find(|(entry, _)| self.has(entry));
            return Err(cannot_load(self.path, reason)
                .maybe_help(other.map(|(_, option)| format!("load it with `{option}`")))
                .into());
        }
        // SAFETY: MLIR's plugin interface gives a function of this name this signature.
        let info =
            unsafe { std::mem::transmute::<*mut c_void, extern "C" fn() -> Info>(self.symbol(entry)) }();
        if info.api_version != API_VERSION {
            let reason = format!(
                "its plugin API version is {}, and this compiler's is {API_VERSION}",
                info.api_version
            );
            return Err(cannot_load(self.path, reason).help("build it again against MLIR 22").into());
        }
        info.register.ok_or_else(|| cannot_load(self.path, "it has no function that registers it").into())
    }
}
