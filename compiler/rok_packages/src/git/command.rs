//! Runs the `git` program.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;

use crate::{Outcome, codes, error};

/// These are set within a git hook, and would point git at the repository that the hook is for.
const INHERITED: [&str; 8] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
    "GIT_QUARANTINE_PATH",
];

/// The user's credentials, proxies and `insteadOf` rules apply. These settings do not.
const SETTINGS: [&str; 9] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.autocrlf=false",
    "core.sparseCheckout=false",
    "submodule.recurse=false",
    "fetch.recurseSubmodules=false",
    // A pinned commit stays, even once no branch leads to it.
    "gc.auto=0",
    "maintenance.auto=false",
    // A pack appears whole, whereas an interrupt can leave a loose commit without its files.
    "fetch.unpackLimit=1",
];

/// The others, such as `ext`, run a command that the URL names.
const PROTOCOLS: &str = "file:git:http:https:ssh";

pub(super) fn git() -> Command {
    let mut command = Command::new("git");
    INHERITED.iter().for_each(|name| _ = command.env_remove(name));
    command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    let allowed = std::env::var("GIT_ALLOW_PROTOCOL").unwrap_or(PROTOCOLS.into());
    let allowed: Vec<_> =
        PROTOCOLS.split(':').filter(|it| allowed.split(':').any(|other| other == *it)).collect();
    command.env("GIT_ALLOW_PROTOCOL", allowed.join(":"));
    command
}

pub(super) fn git_in(repository: &Path) -> Command {
    let mut command = git();
    command.args([OsStr::new("--git-dir"), repository.as_os_str()]);
    command
}

/// What it printed, or else what it said of its failure.
pub(super) fn attempt(command: &mut Command) -> Outcome<Result<String, String>> {
    let output = command.output().map_err(|cause| {
        let help = (cause.kind() == ErrorKind::NotFound).then(|| "install the package `git`".into());
        error(codes::FETCH, format!("cannot run `git`: {cause}")).maybe_help(help)
    })?;
    let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
    Ok(if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) })
}

/// `purpose` completes "cannot ..".
pub(super) fn run(command: &mut Command, purpose: &str) -> Outcome<String> {
    attempt(command)?
        .map_err(|said| error(codes::FETCH, format!("cannot {purpose}")).note(format!("git said: {said}")))
}

/// Makes the folder a repository, unless it is within one.
pub fn init_repository(folder: &Path) -> Outcome {
    if attempt(git().current_dir(folder).args(["rev-parse", "--git-dir"]))?.is_err() {
        run(git().current_dir(folder).args(["init", "--quiet"]), "make a git repository")?;
    }
    Ok(())
}
