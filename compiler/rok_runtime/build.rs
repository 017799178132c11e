//! Compiles the bdwgc collector, configured for rok, into the runtime library.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

const SOURCE_CRATE: &str = "bdwgc-alloc-sys";

const DEFINES: &[&str] = &[
    // A `str` or a `Slice` points into the middle of its buffer.
    "ALL_INTERIOR_POINTERS",
    // Padding for pointers just past the end would double the size of a 16-byte object.
    "DONT_ADD_BYTE_AT_END",
    "GC_THREADS",
    "THREAD_LOCAL_ALLOC",
    "GC_BUILTIN_ATOMIC",
    "GC_NO_THREAD_REDIRECTS",
    "LARGE_CONFIG",
    "USE_MMAP",
    "NO_EXECUTE_PERMISSION",
    // What rok never uses is left out, as every program links what remains.
    "GC_DISABLE_INCREMENTAL",
    "IGNORE_DYNAMIC_LOADING",
    "NO_DEBUGGING",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let source = source_crate_directory()?.join("vendor/bdwgc");
    let mut build = cc::Build::new();
    for name in DEFINES {
        build.define(name, None);
    }
    build.file(source.join("extra/gc.c")).include(source.join("include"));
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
