//! Catches what LLVM writes straight to standard error.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};

/// Runs `work`, and gives what the process wrote to standard error meanwhile. Where the system will not
/// redirect it, the text goes where it would have gone.
pub fn capture<T>(work: impl FnOnce() -> T) -> (T, String) {
    let Ok((mut file, original)) = redirect() else { return (work(), String::new()) };
    let result = work();
    point_at(&original);
    let mut bytes = Vec::new();
    let read = file.rewind().and_then(|()| file.read_to_end(&mut bytes));
    (result, read.map(|_| String::from_utf8_lossy(&bytes).into_owned()).unwrap_or_default())
}

fn redirect() -> io::Result<(File, OwnedFd)> {
    let original = io::stderr().as_fd().try_clone_to_owned()?;
    // SAFETY: the name is a C string.
    let descriptor = unsafe { libc::memfd_create(c"stderr".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is new, so nothing else owns it.
    let file = unsafe { File::from_raw_fd(descriptor) };
    point_at(&file);
    Ok((file, original))
}

fn point_at(target: &impl AsRawFd) {
    // SAFETY: both descriptors are open, and standard error stays open throughout.
    unsafe { libc::dup2(target.as_raw_fd(), libc::STDERR_FILENO) };
}
