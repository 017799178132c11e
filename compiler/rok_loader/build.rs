//! Links MLIR's C API, which distributions ship only as archives, and `shim.cpp` into a shared library for this
//! crate to embed, and writes a stub for each function that the compiler may call.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const SHIM: &str = "src/shim.cpp";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo:rerun-if-changed={SHIM}");
    let (libraries, output) = (PathBuf::from(llvm_config("--libdir")?), PathBuf::from(env::var("OUT_DIR")?));
    println!("cargo:rustc-env=ROK_LLVM_LIBRARY_DIRECTORY={}", libraries.display());

    let c_api = output.join("c_api.so");
    link_c_api(&libraries, &c_api)?;
    let mut names = functions_of(&c_api, &["mlir", "rok"])?;
    names.extend(functions_of(&libraries.join("libLLVM.so"), &["LLVM"])?);
    fs::write(output.join("stubs.s"), names.iter().map(|name| format!("stub {name}\n")).collect::<String>())?;
    Ok(())
}

fn llvm_config(option: &str) -> Result<String, Box<dyn Error>> {
    let llvm_config = Path::new(rok_llvm_config::PREFIX).join("bin/llvm-config");
    Ok(output_of(Command::new(llvm_config).arg(option))?.trim().into())
}

fn link_c_api(libraries: &Path, c_api: &Path) -> Result<(), Box<dyn Error>> {
    let mut archives: Vec<String> = fs::read_dir(libraries)?
        .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
        .filter(|name| name.starts_with("libMLIRCAPI") && name.ends_with(".a"))
        .filter(|name| name != "libMLIRCAPIExecutionEngine.a")
        .collect();
    if archives.is_empty() {
        return Err(format!("{} has no MLIR; tools/setup installs it", libraries.display()).into());
    }
    archives.sort();
    let mut linker = Command::new("c++");
    linker.current_dir(libraries).args(["-shared", "-s", "-Wl,--gc-sections,--no-undefined"]);
    linker.args(llvm_config("--cxxflags")?.split_whitespace()).args(["-fPIC", "-DNDEBUG", "-O1"]);
    linker.arg(std::path::absolute(SHIM)?);
    linker.arg("-Wl,--whole-archive").args(archives).arg("-Wl,--no-whole-archive");
    linker.args(["libMLIR.so", "libLLVM.so", "-Xlinker", "-rpath", "-Xlinker"]).arg(libraries);
    output_of(linker.arg("-o").arg(c_api)).map(drop)
}

fn functions_of(library: &Path, prefixes: &[&str]) -> Result<Vec<String>, Box<dyn Error>> {
    let table = output_of(Command::new("nm").args(["--dynamic", "--defined-only"]).arg(library))?;
    let names = table.lines().filter_map(|line| line.split_once(" T ")?.1.split('@').next());
    Ok(names
        .filter(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)))
        .map(String::from)
        .collect())
}

fn output_of(command: &mut Command) -> Result<String, Box<dyn Error>> {
    let program = command.get_program().display().to_string();
    let outcome = command
        .output()
        .map_err(|error| format!("cannot run {program}: {error}; tools/setup installs it"))?;
    if !outcome.status.success() {
        return Err(format!("{program} failed: {}", String::from_utf8_lossy(&outcome.stderr)).into());
    }
    Ok(String::from_utf8(outcome.stdout)?)
}
