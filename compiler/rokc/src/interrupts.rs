//! Ends the linker and removes temporary folders when a signal ends the compiler.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

/// A file may appear in a folder while it is being removed.
const REMOVAL_ATTEMPTS: usize = 8;

pub struct Leftovers {
    pub folders: Vec<PathBuf>,
    process_group: Option<u32>,
}

/// An interrupt waits until this is dropped, and once one has come, this never returns.
pub fn postpone() -> MutexGuard<'static, Leftovers> {
    static LEFTOVERS: Mutex<Leftovers> = Mutex::new(Leftovers { folders: vec![], process_group: None });
    LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Where no handler can be installed, an interrupt merely leaves a scratch folder behind.
pub fn handle() {
    let Ok(mut signals) = Signals::new([SIGINT, SIGTERM, SIGHUP, SIGXFSZ]) else { return };
    let _ = std::thread::Builder::new().spawn(move || {
        // With a handler, a write past the limit on file size fails like any other.
        let Some(signal) = signals.forever().find(|signal| *signal != SIGXFSZ) else { return };
        let leftovers = postpone();
        leftovers.process_group.into_iter().for_each(rok_backend::kill_group);
        for folder in &leftovers.folders {
            _ = (0..REMOVAL_ATTEMPTS).any(|_| std::fs::remove_dir_all(folder).is_ok());
        }
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    });
}

/// Runs a command that an interrupt ends, along with the processes that it starts.
pub fn output_of(command: &mut Command) -> io::Result<Output> {
    let mut leftovers = postpone();
    let child = command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    leftovers.process_group = Some(child.id());
    drop(leftovers);
    let output = child.wait_with_output();
    postpone().process_group = None;
    output
}
