//! Lets this crate's tests find the shared MLIR library, and tells `rokc` where it is.

fn main() -> Result<(), std::env::VarError> {
    let libraries = std::env::var("DEP_ROK_MLIR_LIBRARY_DIRECTORY")?;
    println!("cargo:rerun-if-changed=build.rs");
    println!("cargo:rustc-link-arg=-Wl,-rpath,{libraries}");
    println!("cargo:library_directory={libraries}");
    Ok(())
}
