//! Declares all that is in MLIR's C headers.

use std::error::Error;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let include = Path::new(rok_llvm_config::PREFIX).join("include");
    let headers = include.join("mlir-c");
    if !headers.is_dir() {
        return Err(format!("{} has no MLIR; tools/setup says how to install it", include.display()).into());
    }
    println!("cargo::rerun-if-changed={}", headers.display());
    let mut source = String::new();
    // `Bindings` is for MLIR's own Python package.
    let walk = walkdir::WalkDir::new(headers).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| entry.file_name() != "Bindings") {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "h") {
            source += &format!("#include <{}>\n", path.strip_prefix(&include)?.display());
        }
    }
    let builder =
        bindgen::builder().header_contents("all.h", &source).clang_arg(format!("-I{}", include.display()));
    Ok(builder.generate()?.write_to_file(Path::new(&std::env::var("OUT_DIR")?).join("bindings.rs"))?)
}
