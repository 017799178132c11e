//! Runs a command with a limit on its time and on its output.

use std::io::{Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process_group};

/// The pipe is closed after this many bytes, which ends a program that prints forever.
const OUTPUT_LIMIT: u64 = 16 << 20;

pub struct Finished {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

pub fn run(command: &mut Command, stdin: &str, limit: Duration) -> Result<Finished> {
    let mut input = tempfile::tempfile()?;
    input.write_all(stdin.as_bytes())?;
    input.rewind()?;
    // Its own group lets us end the compiler together with the program that it started.
    command.process_group(0).stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child =
        command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let group = Pid::from_child(&child);
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    let (sender, receiver) = mpsc::channel();
    thread::scope(|scope| {
        scope.spawn(|| {
            let (stdout, stderr) = thread::scope(|readers| {
                let stderr = readers.spawn(|| read_limited(stderr));
                (read_limited(stdout), stderr.join().unwrap_or_default())
            });
            let stderr = String::from_utf8_lossy(&stderr).into_owned();
            let _ = sender.send(child.wait().map(|status| Finished { status, stdout, stderr }));
        });
        let answer = receiver.recv_timeout(limit);
        ensure!(answer.is_ok() || kill_process_group(group, Signal::KILL).is_ok(), "cannot end the compiler");
        Ok(answer.ok().with_context(|| format!("no answer in {} s", limit.as_secs()))??)
    })
}

fn read_limited(pipe: Option<impl Read>) -> Vec<u8> {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe {
        // What was read before a failure is still the best evidence to show.
        let _ = pipe.take(OUTPUT_LIMIT).read_to_end(&mut bytes);
    }
    bytes
}
