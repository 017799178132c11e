//! Runs the programs that plugins are built with.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use rok_diagnostics::Code;

use crate::{Outcome, codes, error};

/// A program, with the Debian package that has it.
pub struct Tool {
    program: OsString,
    package: &'static str,
}

/// The LLVM that this compiler was built with, which a plugin must match.
fn prefix() -> &'static Path {
    Path::new(rok_llvm_config::PREFIX)
}

pub fn include_folder() -> Outcome<PathBuf> {
    let folder = prefix().join("include");
    if folder.join("mlir/IR/OpBase.td").is_file() {
        return Ok(folder);
    }
    let missing = error(codes::CANNOT_BUILD, format!("MLIR's headers are not in `{}`", folder.display()));
    Err(missing.help("install the package `libmlir-22-dev`").into())
}

impl Tool {
    pub fn mlir(name: &str) -> Self {
        Tool { program: prefix().join("bin").join(name).into(), package: "mlir-22-tools" }
    }

    pub fn llvm_tblgen() -> Self {
        Tool { program: prefix().join("bin/llvm-tblgen").into(), package: "llvm-22" }
    }

    pub fn cxx() -> Self {
        Tool { program: env::var_os("CXX").unwrap_or("c++".into()), package: "g++" }
    }

    /// Gives its standard output. If it fails, its standard error becomes the note of an error about `subject`.
    pub fn run(
        &self,
        code: Code,
        subject: &Path,
        configure: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Outcome<Vec<u8>> {
        let name = Path::new(&self.program).file_name().unwrap_or_default().display();
        let output = configure(&mut Command::new(&self.program)).output().map_err(|cause| {
            let help = (cause.kind() == io::ErrorKind::NotFound)
                .then(|| format!("install the package `{}`", self.package));
            error(code, format!("cannot run `{}`: {cause}", self.program.display())).maybe_help(help)
        })?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let complaint = String::from_utf8_lossy(&output.stderr);
        Err(error(code, format!("`{name}` failed on `{}`", subject.display()))
            .note(complaint.trim_end())
            .into())
    }
}

/// Turns a PDLL file into the text of a PDL module.
pub fn compile_pdll(file: &Path) -> Outcome<String> {
    let whole = std::path::absolute(file).map_err(crate::file_error("read", file))?;
    let folders = [whole.parent().unwrap_or(&whole), &prefix().join("include")];
    let text = Tool::mlir("mlir-pdll").run(codes::CANNOT_LOAD, file, |command| {
        command
            .args(["-x", "mlir"])
            .args(folders.iter().flat_map(|folder| [Path::new("-I"), folder]))
            .arg(&whole)
    })?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}
