//! Looks for `llvm-config` where `llvm-sys` does, so that both find one LLVM.

use std::path::PathBuf;
use std::process::{Command, ExitCode};

const VARIABLE: &str = "LLVM_SYS_221_PREFIX";
const NAMES: [&str; 5] =
    ["llvm-config-22", "llvm-config22", "llvm-config-22.1", "llvm-config221", "llvm-config"];

fn main() -> ExitCode {
    println!("cargo::rerun-if-env-changed={VARIABLE}");
    let folder =
        std::env::var_os(VARIABLE).map(|prefix| PathBuf::from(prefix).join("bin")).unwrap_or_default();
    let prefix_from = |name| {
        let output = Command::new(folder.join(name)).args(["--version", "--prefix"]).output().ok()?;
        let (version, prefix) = str::from_utf8(&output.stdout).ok()?.split_once('\n')?;
        version.starts_with("22.").then(|| prefix.trim_end().to_owned())
    };
    let Some(prefix) = NAMES.into_iter().find_map(prefix_from) else {
        eprintln!(
            "cannot find the `llvm-config` of LLVM 22: run tools/setup, or name LLVM's folder in {VARIABLE}"
        );
        return ExitCode::FAILURE;
    };
    println!("cargo::rustc-env=ROK_LLVM_PREFIX={prefix}");
    ExitCode::SUCCESS
}
