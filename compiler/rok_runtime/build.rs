//! Compiles the bdwgc collector, configured for rok, into the runtime library.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

const SOURCE_CRATE: &str = "bdwgc-alloc-sys";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/bdwgc.c");
    let source = source_crate_directory()?.join("vendor/bdwgc");
    let mut build = cc::Build::new();
    build.file("src/bdwgc.c").include(source.join("include")).include(source);
    build.opt_level(2).debug(false).pic(true).warnings(false).try_compile("gc")?;
    Ok(())
}

/// Has Cargo fetch the source crate, and finds where it is unpacked.
fn source_crate_directory() -> Result<PathBuf, Box<dyn Error>> {
    let output = Command::new(std::env::var("CARGO")?)
        .args(["metadata", "--format-version=1", "--filter-platform=x86_64-unknown-none"])
        .output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    let metadata = String::from_utf8(output.stdout)?;
    let manifests = metadata.split(r#""manifest_path":""#).skip(1).filter_map(|rest| rest.split('"').next());
    let mut directories = manifests.filter_map(|manifest| Path::new(manifest).parent());
    let found = directories.find(|directory| {
        directory.file_name().is_some_and(|name| name.to_string_lossy().starts_with(SOURCE_CRATE))
    });
    found.map(Path::to_path_buf).ok_or_else(|| format!("Cargo did not fetch {SOURCE_CRATE}").into())
}
