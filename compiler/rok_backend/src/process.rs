//! Starts and ends child processes, and leaves none behind.

use std::io;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::thread;

use crate::server;
use crate::status::{Crash, SharedStatus};

/// The first is ample for the deepest program that the front end accepts, and only the part in use costs
/// memory. The second is for a tight limit on address space.
const STACK_SIZES: [usize; 2] = [512 << 20, 64 << 20];
/// How much more than it needs the allocator asks of the system each time.
const HEAP_STEP: libc::c_int = 16 << 20;

pub struct Worker {
    pub socket: UnixStream,
    /// Whether its first message has been read.
    pub has_greeted: bool,
    status: SharedStatus,
    /// Absent once the process has been waited for.
    id: Option<libc::pid_t>,
}

impl Worker {
    pub fn spawn() -> io::Result<Self> {
        let (socket, worker_socket) = UnixStream::pair()?;
        let status = SharedStatus::new()?;
        // SAFETY: the child never returns from here. It uses only the allocator and the dynamic loader, which
        // the C library keeps sound across a fork, and MLIR and LLVM, which the driver does not call.
        match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                drop(socket);
                become_worker(worker_socket, status)
            }
            id => Ok(Self { socket, has_greeted: false, status, id: Some(id) }),
        }
    }

    /// Call this once the worker has hung up.
    pub fn crash_report(mut self) -> Crash {
        let cause = match self.reap().and_then(|status| status.signal()) {
            Some(libc::SIGSEGV | libc::SIGBUS) => "crashed with a memory fault".into(),
            Some(libc::SIGKILL) => "was killed, perhaps for want of memory".into(),
            Some(signal) => format!("crashed with signal {signal}"),
            None => "gave up".into(),
        };
        self.status.get().crash(cause)
    }

    fn reap(&mut self) -> Option<ExitStatus> {
        let id = self.id.take()?;
        let mut status = 0;
        // SAFETY: `id` is a child that has not been waited for, so no other process can have its number.
        let reaped = unsafe {
            libc::kill(id, libc::SIGKILL);
            libc::waitpid(id, &mut status, 0)
        };
        (reaped == id).then(|| ExitStatus::from_raw(status))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.reap();
    }
}

fn become_worker(socket: UnixStream, status: SharedStatus) -> ! {
    request_death_with_parent();
    // SAFETY: the limit is a valid value. A crash is reported, so a core file would only be litter.
    unsafe { libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 }) };
    for interrupt in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: ignoring a signal runs no code. To die before the driver would look like a crash.
        unsafe { libc::signal(interrupt, libc::SIG_IGN) };
    }
    let status = status.leak();
    // Serving ends only when the driver hangs up, and then nobody is left to tell.
    let _ = on_large_stack(|| server::serve(&socket, status));
    // SAFETY: ends the process at once, without the driver's exit handlers.
    unsafe { libc::_exit(0) }
}

/// Runs `work` on a new thread and waits for it. The inner error is its panic.
pub fn on_large_stack<T: Send>(work: impl Fn() -> T + Sync) -> io::Result<thread::Result<T>> {
    // SAFETY: both only tune the allocator. A second thread's own heap would grow a page at a time.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
        libc::mallopt(libc::M_TOP_PAD, HEAP_STEP);
    }
    thread::scope(|scope| {
        let start = |size| thread::Builder::new().stack_size(size).spawn_scoped(scope, &work);
        Ok(start(STACK_SIZES[0]).or_else(|_| start(STACK_SIZES[1]))?.join())
    })
}

/// Makes the system kill the command's process when the thread that starts it ends.
pub fn end_with_parent(command: &mut Command) -> &mut Command {
    // SAFETY: the hook makes one system call, which is safe between `fork` and `exec`.
    unsafe {
        command.pre_exec(|| {
            request_death_with_parent();
            Ok(())
        })
    }
}

pub fn kill_group(leader: u32) {
    // SAFETY: sending a signal touches no memory.
    unsafe { libc::killpg(leader.cast_signed(), libc::SIGKILL) };
}

fn request_death_with_parent() {
    // SAFETY: this request takes one integer and touches no memory.
    unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) };
}
