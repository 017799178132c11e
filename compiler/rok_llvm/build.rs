//! Builds the runtime and its optional parts, each into one object file for `rokc` to embed.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Each crate, a function that leads to all of its code, and its features.
const PARTS: &[(&str, &str, &str)] = &[
    ("runtime", "main", ""),
    ("bigint", "rok_bigint_apply", ""),
    ("crypto", "rok_crypto_equal", ""),
    ("parallel", "rok_parallel_for", ""),
    ("backtrace", "rok_backtrace_register", ""),
    ("json", "rok_json_parse", "standalone"),
    ("kernels", "rok_kernels_level", ""),
    ("python", "rok_python_create", ""),
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo:rerun-if-changed=build.rs");
    println!("cargo:rerun-if-changed=../rok_python_interface");
    let output = PathBuf::from(env::var("OUT_DIR")?);
    for &(name, entry, features) in PARTS {
        println!("cargo:rerun-if-changed=../rok_{name}");
        let object = output.join(format!("{name}.o"));
        if cfg!(clippy) {
            // It links nothing, and has an output folder of its own, in which every part would be built again.
            fs::write(object, [])?;
            continue;
        }
        let archive = build_archive(name, features, &output.join("runtime"))?;
        merge_into_object(&archive, entry, &object)?;
    }
    Ok(())
}

/// Cargo cannot hand one crate's artifact to another, so it is run again, in a target folder of its own.
fn build_archive(name: &str, features: &str, target: &Path) -> Result<PathBuf, Box<dyn Error>> {
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args([
        "rustc",
        "--release",
        "--crate-type=staticlib",
        "--no-default-features",
        "--features",
        features,
    ]);
    cargo.arg(format!("--manifest-path=../rok_{name}/Cargo.toml"));
    cargo.arg("--target-dir").arg(target);
    // `perf record -g` follows frame pointers.
    cargo.args(["--", "-Cforce-frame-pointers=yes"]);
    if name == "backtrace" {
        cargo.arg("-Copt-level=z");
    }
    for (setting, value) in [("PANIC", "abort"), ("LTO", "fat"), ("CODEGEN_UNITS", "1"), ("DEBUG", "false")] {
        cargo.env(format!("CARGO_PROFILE_RELEASE_{setting}"), value);
    }
    for outer_setting in
        ["RUSTC_WORKSPACE_WRAPPER", "CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "CARGO_BUILD_TARGET"]
    {
        cargo.env_remove(outer_setting);
    }
    if name == "crypto" {
        // Each of these shortens its build by much. The ciphers and hashes get their speed from intrinsics.
        cargo.env("RUSTFLAGS", r#"--cfg=curve25519_dalek_backend="serial""#);
        cargo.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "s");
    }
    run(&mut cargo)?;
    Ok(target.join(format!("release/librok_{name}.a")))
}

/// One stripped object links several times as fast as the archive.
fn merge_into_object(archive: &Path, entry: &str, object: &Path) -> Result<(), Box<dyn Error>> {
    let mut linker = Command::new("cc");
    linker.args(["-r", "-nostdlib", "-Wl,--strip-debug", "-u", entry]);
    run(linker.arg(archive).arg("-o").arg(object))?;
    // The program, or a library that it links, may use a bdwgc of its own.
    let mut objcopy = Command::new("objcopy");
    objcopy.args(["--wildcard", "--localize-symbol=GC_*"]);
    if entry.starts_with("rok_kernels_") {
        // It has its own copy of Rust's `std`, as the parallel part does.
        objcopy.args(["--keep-global-symbol=rok_kernels_*", "--keep-global-symbol=DW.ref.*"]);
    }
    if entry.starts_with("rok_python_") {
        // The interpreter defines these when it imports the module. Any other undefined symbol is still an error.
        objcopy.args(["--weaken-symbol=Py*", "--weaken-symbol=_Py*"]);
        // Rust's `alloc` names it, though nothing here unwinds.
        objcopy.arg("--weaken-symbol=rust_eh_personality");
    }
    if entry == "main" {
        // A debugger's `break main` is to find only the user's function. The linker is told of the new name.
        objcopy.arg("--redefine-sym=main=__wrap_main");
    }
    if entry.starts_with("rok_backtrace_") {
        // gdb's form for a script that is in the program itself: a kind, a name and a text.
        let (script, section) =
            (fs::read_to_string("../rok_backtrace/gdb_printers.py")?, object.with_extension("gdb"));
        fs::write(&section, format!("\x04rok-printers.py\n{script}\0"))?;
        objcopy.arg("--discard-all").arg(format!("--add-section=.debug_gdb_scripts={}", section.display()));
    }
    run(objcopy.arg(object))
}

fn run(command: &mut Command) -> Result<(), Box<dyn Error>> {
    let status = command.status().map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("{command:?} failed").into()) }
}
