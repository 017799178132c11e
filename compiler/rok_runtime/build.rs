//! Compiles the bdwgc collector, configured for rok, into the runtime library.

use std::error::Error;
use std::path::PathBuf;

use cargo_metadata::MetadataCommand;

const SOURCE_CRATE: &str = "bdwgc-alloc-sys";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/bdwgc.c");
    let source = source_crate_directory()?.join("vendor/bdwgc");
    let mut build = cc::Build::new();
    build.file("src/bdwgc.c").include(source.join("include")).include(source);
    build.opt_level(2).debug(false).force_frame_pointer(true).pic(true).warnings(false).try_compile("gc")?;
    Ok(())
}

/// Has Cargo fetch the source crate, and finds where it is unpacked.
fn source_crate_directory() -> Result<PathBuf, Box<dyn Error>> {
    let platform = ["--filter-platform=x86_64-unknown-none".to_owned()];
    let packages = MetadataCommand::new().other_options(platform).exec()?.packages;
    let package = packages.iter().find(|package| package.name == SOURCE_CRATE);
    let directory = package.and_then(|package| package.manifest_path.parent());
    Ok(directory.ok_or(format!("Cargo did not fetch {SOURCE_CRATE}"))?.into())
}
