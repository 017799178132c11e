//! Lets this crate's executables find the shared MLIR library.

fn main() -> Result<(), std::env::VarError> {
    println!("cargo:rerun-if-changed=build.rs");
    println!("cargo:rustc-link-arg=-Wl,-rpath,{}", std::env::var("DEP_ROK_BACKEND_LIBRARY_DIRECTORY")?);
    Ok(())
}
