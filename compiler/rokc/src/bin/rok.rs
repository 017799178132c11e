//! `rok`, the front end that reads manifests. It is the `rokc` beside it, run under this name.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let compiler = std::env::current_exe().unwrap_or_default().with_file_name("rokc");
    let error: io::Error = Command::new(&compiler).arg0("rok").args(std::env::args_os().skip(1)).exec();
    eprintln!("error: cannot run `{}`: {error}; `rok` and `rokc` are installed together", compiler.display());
    ExitCode::FAILURE
}
