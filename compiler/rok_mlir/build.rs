//! Links the shared MLIR library, together with the C API that distributions ship only as archives.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo:rerun-if-changed=build.rs");
    println!("cargo:rerun-if-env-changed=MLIR_SYS_220_PREFIX");
    let libraries = library_directory()?;
    let output = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(output.join("libMLIR-C.so"), c_api_linker_script(&libraries)?)?;
    println!("cargo:rustc-link-search=native={}", output.display());
    println!("cargo:rustc-link-arg=-Wl,-rpath,{}", libraries.display());
    // Link arguments do not propagate, so dependent crates read this to set their own.
    println!("cargo:library_directory={}", libraries.display());
    Ok(())
}

fn library_directory() -> Result<PathBuf, Box<dyn Error>> {
    let llvm_config = match env::var_os("MLIR_SYS_220_PREFIX") {
        Some(prefix) => Path::new(&prefix).join("bin/llvm-config"),
        None => PathBuf::from("llvm-config"),
    };
    let answer = Command::new(&llvm_config).arg("--libdir").output().map_err(|error| {
        format!("cannot run {}: {error}; tools/setup installs LLVM 22", llvm_config.display())
    })?;
    Ok(PathBuf::from(String::from_utf8(answer.stdout)?.trim()))
}

/// Stands in for `libMLIR-C.so`, which mlir-sys asks for.
fn c_api_linker_script(libraries: &Path) -> Result<String, Box<dyn Error>> {
    let mut names: Vec<String> = fs::read_dir(libraries)?
        .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
        .filter(|name| name.starts_with("libMLIRCAPI") && name.ends_with(".a"))
        .collect();
    if names.is_empty() {
        return Err(format!("{} has no MLIR; tools/setup installs it", libraries.display()).into());
    }
    names.sort();
    names.extend(["libMLIR.so", "libMLIRExecutionEngine.a", "libLLVM.so"].map(String::from));
    let members: Vec<_> =
        names.iter().map(|name| format!("\"{}\"", libraries.join(name).display())).collect();
    Ok(format!("GROUP({})\n", members.join(" ")))
}
