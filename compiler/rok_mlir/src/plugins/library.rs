//! Opens a shared library as one of MLIR's two kinds of plugin.

use std::ffi::{CStr, c_char, c_void};
use std::mem::ManuallyDrop;
use std::path::Path;

use libloading::os::unix::{self, RTLD_GLOBAL, RTLD_NOW, Symbol};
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
    register: Option<Registration>,
}

/// The function that registers what a plugin brings.
#[repr(transparent)]
pub struct Registration(unsafe extern "C" fn(registry: *mut c_void));

impl Registration {
    /// A dialect plugin takes the `mlir::DialectRegistry` to add to. A pass plugin ignores the argument.
    pub(super) fn run(&self, registry: *mut c_void) {
        // SAFETY: that is MLIR's plugin interface, whose version was checked.
        unsafe { self.0(registry) }
    }
}

pub fn cannot_load(path: &Path, reason: impl std::fmt::Display) -> Diagnostic {
    error(codes::CANNOT_LOAD, format!("cannot load `{}`: {reason}", path.display()))
}

/// A library that is never closed.
pub struct Library<'a> {
    path: &'a Path,
    library: ManuallyDrop<unix::Library>,
}

impl<'a> Library<'a> {
    pub fn open(path: &'a Path) -> Outcome<Self> {
        // The system would search its own folders for a path with no slash.
        let whole = std::path::absolute(path).map_err(|cause| cannot_load(path, cause))?;
        // SAFETY: the library's initializers run, which the user asked for.
        let reason = match unsafe { unix::Library::open(Some(&whole), RTLD_NOW | RTLD_GLOBAL) } {
            Ok(library) => return Ok(Self { path, library: ManuallyDrop::new(library) }),
            Err(error) => error.to_string(),
        };
        let reason = reason.strip_prefix(&format!("{}: ", whole.display())).unwrap_or(&reason);
        Err(if reason.contains("undefined symbol") {
            cannot_load(path, reason)
                .help("a plugin must be built against MLIR 22; `rokc plugin build` does so")
        } else {
            cannot_load(path, format!("it is not a plugin that this system can open ({reason})"))
        }
        .into())
    }

    pub fn has(&self, entry: &CStr) -> bool {
        self.entry(entry).is_some()
    }

    fn entry(&self, name: &CStr) -> Option<Symbol<extern "C" fn() -> Info>> {
        // SAFETY: MLIR's plugin interface gives both entry points this signature.
        unsafe { self.library.get(name.to_bytes_with_nul()) }.ok()
    }

    /// `kind` is the word for `entry`'s kind of plugin.
    pub fn registration(&self, entry: &CStr, kind: &str) -> Outcome<Registration> {
        let Some(info) = self.entry(entry).map(|get| get()) else {
            let reason = format!("it is not a {kind} plugin, as it has no `{}`", entry.to_string_lossy());
            let options = [(DIALECT_ENTRY, "--load-mlir-plugin"), (PASS_ENTRY, "--load-mlir-pass-plugin")];
            let other = options.into_iter().find(|(entry, _)| self.has(entry));
            return Err(cannot_load(self.path, reason)
                .maybe_help(other.map(|(_, option)| format!("load it with `{option}`")))
                .into());
        };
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
