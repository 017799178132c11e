//! The worker's side: answers requests until the driver hangs up.

use std::ffi::{CStr, c_char};
use std::io;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicPtr, Ordering};

use rok_mlir::Plugins;

use crate::protocol::{Request, receive, send};
use crate::status::Status;

/// For LLVM's handler of fatal errors, which takes no data.
static STATUS: AtomicPtr<Status> = AtomicPtr::new(std::ptr::null_mut());

pub fn serve(mut socket: &UnixStream, status: &'static Status) -> io::Result<()> {
    let loaded = rok_loader::load().map(drop);
    send(&mut socket, &loaded)?;
    if loaded.is_err() {
        return Ok(());
    }
    record_crashes(status);
    let context = rok_mlir::Context::create();
    let mut plugins = Plugins::default();
    loop {
        match receive(&mut socket)? {
            Request::Target(options) => send(&mut socket, &rok_llvm::resolve_target(&options)),
            Request::Load(extensions) => {
                send(&mut socket, &Plugins::load(context, &extensions).map(|loaded| plugins = loaded))
            }
            Request::ResolveType(text) => send(&mut socket, &plugins.resolve_type(context, &text)),
            Request::Verify(program) => {
                send(&mut socket, &rok_llvm::verify(context, &plugins, &program, status))
            }
            Request::Compile(program, options, wanted) => {
                send(&mut socket, &rok_llvm::compile(context, &plugins, &program, &options, &wanted, status))
            }
        }?;
    }
}

fn record_crashes(status: &'static Status) {
    STATUS.store(std::ptr::from_ref(status).cast_mut(), Ordering::Relaxed);
    std::panic::set_hook(Box::new(|panic| give_up(&panic.to_string())));
    // SAFETY: the handler never returns to LLVM.
    unsafe { inkwell::support::error_handling::install_fatal_error_handler(on_fatal_error) };
}

extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    give_up(&unsafe { CStr::from_ptr(reason) }.to_string_lossy());
}

fn give_up(reason: &str) {
    // SAFETY: the pointer is null or comes from a reference that lasts as long as the process.
    if let Some(status) = unsafe { STATUS.load(Ordering::Relaxed).as_ref() } {
        status.record_reason(reason);
    }
    // SAFETY: ends the process at once, without the driver's exit handlers.
    unsafe { libc::_exit(1) }
}
