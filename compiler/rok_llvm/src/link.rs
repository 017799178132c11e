//! Links an object file with the runtime, through the system's C compiler or the linker in `rokc`'s wheel.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use rok_diagnostics::{Diagnostic, Severity};
use rok_ir::{Library, Linkage, Program};

use crate::codes;
use crate::linker::Linker;

const RUNTIME: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/runtime.o"));
/// The parts of the runtime that a program links only if it calls a function named `rok_PART_..`.
const OPTIONAL_PARTS: &[(&str, &[u8])] = &[
    ("bigint", include_bytes!(concat!(env!("OUT_DIR"), "/bigint.o"))),
    ("crypto", include_bytes!(concat!(env!("OUT_DIR"), "/crypto.o"))),
    ("parallel", include_bytes!(concat!(env!("OUT_DIR"), "/parallel.o"))),
    ("json", include_bytes!(concat!(env!("OUT_DIR"), "/json.o"))),
    ("kernels", include_bytes!(concat!(env!("OUT_DIR"), "/kernels.o"))),
    ("python", include_bytes!(concat!(env!("OUT_DIR"), "/python.o"))),
];
/// The part that a program links only if it has debug info.
const BACKTRACE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/backtrace.o"));

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Product {
    Executable,
    SharedLibrary,
}

pub struct LinkRequest<'a> {
    pub product: Product,
    pub program: &'a Program,
    pub object: &'a [u8],
    /// Besides those that the program names.
    pub libraries: &'a [Library],
    pub search_paths: &'a [PathBuf],
    /// A folder for the linker's inputs, which the caller removes.
    pub scratch: &'a Path,
    pub output: &'a Path,
}

pub fn link(request: &LinkRequest, run: fn(&mut Command) -> io::Result<Output>) -> Result<(), Diagnostic> {
    let mut linker = Linker::start(request.product);
    linker.command.env("LC_ALL", "C").env("TMPDIR", request.scratch).stdin(Stdio::null());
    linker.command.arg(input(request, "program.o", request.object)?).arg(input(
        request,
        "runtime.o",
        RUNTIME,
    )?);
    for (part, object) in OPTIONAL_PARTS {
        if memchr::memmem::find(request.object, format!("rok_{part}_").as_bytes()).is_some() {
            linker.command.arg(input(request, &format!("{part}.o"), object)?);
        }
    }
    if memchr::memmem::find(request.object, b".debug_line\0").is_some() {
        linker.command.arg(input(request, "backtrace.o", BACKTRACE)?);
    }
    if request.product == Product::SharedLibrary {
        let exports = input(request, "exports", version_script(request.program).as_bytes())?;
        linker.options(["--no-undefined", "--version-script"]).options([exports]);
    } else {
        linker.options(["--wrap=main"]);
    }
    linker.options(["--gc-sections", "--as-needed", "-z", "noexecstack"]);
    add_libraries(&mut linker, request);
    let mut command = linker.finish(request.output, &request.program.target);
    let driver = command.get_program().to_owned();
    let outcome = run(&mut command).map_err(|error| no_linker(&driver, &error))?;
    match String::from_utf8_lossy(&outcome.stderr) {
        _ if outcome.status.success() => Ok(()),
        silence if silence.is_empty() => {
            Err(explain(&format!("`{}` ended with {}", driver.display(), outcome.status), request))
        }
        complaint => Err(explain(&complaint, request)),
    }
}

fn input(request: &LinkRequest, name: &str, contents: &[u8]) -> Result<PathBuf, Diagnostic> {
    let path = request.scratch.join(name);
    std::fs::write(&path, contents)
        .map_err(|error| failure(format!("cannot write {}: {error}", path.display())))?;
    Ok(path)
}

/// Hides the runtime, so that two rok libraries in one process each keep their own. C names hold no `.`.
fn version_script(program: &Program) -> String {
    let exported =
        program.functions.iter().filter(|function| matches!(function.linkage, Linkage::Exported(_)));
    let symbols = exported.map(|function| &function.symbol).filter(|symbol| !symbol.contains(['.', '"']));
    format!("{{ global: {} local: *; }};", symbols.map(|symbol| format!("\"{symbol}\";")).collect::<String>())
}

fn all_libraries<'a>(request: &LinkRequest<'a>) -> impl Iterator<Item = &'a Library> {
    request.program.libraries.iter().chain(request.libraries)
}

fn library_argument(library: &Library) -> String {
    if library.is_static { format!("-l:lib{}.a", library.name) } else { format!("-l{}", library.name) }
}

fn add_libraries(linker: &mut Linker, request: &LinkRequest) {
    for path in request.search_paths {
        // The program must find a shared library again when it runs, from any folder.
        let path = std::path::absolute(path).unwrap_or_else(|_| path.clone());
        linker.command.arg("-L").arg(&path);
        linker.options([Path::new("-rpath"), &path]);
    }
    let named = all_libraries(request).filter(|library| !library.name.is_empty());
    linker.command.args(named.map(library_argument)).arg("-lm");
}

fn failure(message: String) -> Diagnostic {
    Diagnostic::new(Severity::Error, codes::LINK_FAILED, message)
}

fn no_linker(driver: &OsStr, error: &io::Error) -> Diagnostic {
    let message = format!("cannot run `{}` to link the program: {error}", driver.display());
    Diagnostic::new(Severity::Error, codes::NO_LINKER, message)
        .help("install a C compiler (`apt install gcc` on Debian), or name one in `ROK_CC`")
}

fn explain(complaint: &str, request: &LinkRequest) -> Diagnostic {
    let explained =
        missing_library(complaint, request).or_else(|| undefined_function(complaint, request.program));
    explained.unwrap_or_else(|| failure("cannot link the program".into()).note(complaint.trim()))
}

/// Understands both lld and GNU ld, as `undefined_function` does.
fn missing_library(complaint: &str, request: &LinkRequest) -> Option<Diagnostic> {
    let is_missing = |library: &&Library| {
        let argument = library_argument(library);
        let wordings = [format!("unable to find library {argument}\n"), format!("cannot find {argument}:")];
        wordings.iter().any(|wording| complaint.contains(wording))
    };
    let message = format!("cannot find the library `{}`", all_libraries(request).find(is_missing)?.name);
    Some(
        Diagnostic::new(Severity::Error, codes::MISSING_LIBRARY, message)
            .help("install it, or give its folder with `-L`"),
    )
}

fn undefined_function(complaint: &str, program: &Program) -> Option<Diagnostic> {
    let mut imported =
        program.functions.iter().filter(|function| matches!(function.linkage, Linkage::Imported(_)));
    let function = imported.find(|function| {
        let symbol = &function.symbol;
        let wordings =
            [format!("undefined symbol: {symbol}\n"), format!("undefined reference to `{symbol}'")];
        wordings.iter().any(|wording| complaint.contains(wording))
    })?;
    let message = format!("no linked library defines `{}`", function.symbol);
    let error = Diagnostic::error(codes::UNDEFINED_SYMBOL, function.span, message);
    Some(error.label("called here").help("name its library with `#[link(\"name\")]` or `-l`"))
}
