//! The calls that led to a panic.
//!
//! Every program has this, so it is small: glibc walks the stack, and the names are those of the symbol table. A
//! program with debug info also links `rok_backtrace`, which adds the lines.

mod image;

use core::ffi::{CStr, c_char, c_int, c_void};
use core::fmt::Write;
use core::ptr::null_mut;
use core::sync::atomic::{AtomicUsize, Ordering};

use self::image::{Describe, Frame, Image, MAX_FRAMES, Text};
use crate::buffer::{Output, bytes};
use crate::global::Global;
use crate::streams::write_to_stderr;

const RTLD_DL_LINKMAP: c_int = 2;

static DESCRIBE: Global<Option<Describe>> = Global::new(None);
static FRAMES_SHOWN: AtomicUsize = AtomicUsize::new(0);

/// The start of glibc's record of a loaded file.
#[repr(C)]
struct LinkMap {
    base: usize,
    /// Empty for the executable.
    path: *const c_char,
}

#[unsafe(no_mangle)]
extern "C" fn rok_set_describer(describe: Describe) {
    DESCRIBE.set(Some(describe));
}

/// Prints the backtrace, or how to get one.
pub fn report() {
    // SAFETY: the name is a C string, and the value is read only if there is one.
    let setting = unsafe { libc::getenv(c"ROK_BACKTRACE".as_ptr()).as_ref().map(|it| CStr::from_ptr(it)) };
    if setting.is_none_or(|it| matches!(it.to_bytes(), b"" | b"0")) {
        write_to_stderr(b"note: run with `ROK_BACKTRACE=1` to see a backtrace\n");
    } else if print().is_none() {
        write_to_stderr(b"note: there is no backtrace, as the program's symbols cannot be read\n");
    }
}

/// Stops a debugger here, under this name. It is told of a signal even if that is ignored, and nothing else notices.
#[unsafe(no_mangle)]
#[inline(never)]
pub extern "C" fn rok_panic() {
    // SAFETY: the calls have no preconditions, and `syscall` changes only the registers that are named. With
    // `raise`, the debugger would stop within glibc.
    unsafe {
        libc::signal(libc::SIGTRAP, libc::SIG_IGN);
        let (process, thread) = (libc::getpid(), libc::gettid());
        core::arch::asm!(
            "syscall",
            inlateout("rax") libc::SYS_tgkill => _,
            in("rdi") process, in("rsi") thread, in("rdx") libc::SIGTRAP,
            lateout("rcx") _, lateout("r11") _,
        );
    }
}

fn print() -> Option<()> {
    let mut returns = [null_mut(); MAX_FRAMES];
    // SAFETY: the array has room for that many.
    let depth = unsafe { libc::backtrace(returns.as_mut_ptr(), MAX_FRAMES as c_int) } as usize;
    let own = file_of(report as *const c_void)?;
    let image = read(own)?;
    let blank = Frame { address: 0, function: Text::new(b""), file: Text::new(b""), line: 0, column: 0 };
    let (mut frames, mut count) = ([blank; MAX_FRAMES], 0);
    for &after_call in returns.iter().take(depth) {
        let address = after_call.addr().wrapping_sub(own.base + 1);
        let is_own = file_of(after_call).is_some_and(|file| core::ptr::eq(file, own));
        if let Some(symbol) = image.symbol_at(address).filter(|symbol| is_own && is_rok_symbol(symbol)) {
            frames[count] = Frame { address, function: Text::new(symbol), ..blank };
            count += 1;
        }
    }
    // `rok_main` only calls `main`, unless that has been inlined into it.
    if let [.., called, last] = &frames[..count]
        && (called.function.bytes(), last.function.bytes()) == (b"pkg::main", b"rok_main")
    {
        count -= 1;
    }
    (count > 0).then(|| write_to_stderr(b"stack backtrace:\n"))?;
    match DESCRIBE.get() {
        Some(describe) => describe(&image, &frames, count, show),
        None => {
            frames[..count].iter().for_each(|frame| show(frame));
            write_to_stderr(b"note: build with `-g` for lines and inlined calls\n");
        }
    }
    if depth == MAX_FRAMES {
        write_to_stderr(b"note: the outer calls are left out\n");
    }
    Some(())
}

/// Those of the runtime and of C have no path.
fn is_rok_symbol(symbol: &[u8]) -> bool {
    symbol == b"rok_main" || symbol.contains(&b':')
}

extern "C" fn show(frame: &Frame) {
    let name = match frame.function.bytes() {
        b"rok_main" => b"main",
        name if !is_shown(name) => return,
        name => name.strip_prefix(b"pkg::").unwrap_or(name),
    };
    let write = |text: core::fmt::Arguments| {
        let mut buffer = [0; 32];
        let mut output = Output::over(&mut buffer);
        _ = output.write_fmt(text);
        let length = output.needed();
        write_to_stderr(buffer.get(..length).unwrap_or_default());
    };
    write(format_args!("{:4}: ", FRAMES_SHOWN.fetch_add(1, Ordering::Relaxed)));
    write_to_stderr(name);
    if frame.line != 0 {
        write_to_stderr(b"\n        at ");
        write_to_stderr(frame.file.bytes());
        write(format_args!(":{}:{}", frame.line, frame.column));
    }
    write_to_stderr(b"\n");
}

/// The functions that raise the panic, and those that the compiler adds, tell the user nothing.
fn is_shown(name: &[u8]) -> bool {
    ![&b"rok::core::panic::"[..], b"rok."].iter().any(|prefix| name.starts_with(prefix))
}

fn file_of(address: *const c_void) -> Option<&'static LinkMap> {
    let mut file: *mut c_void = null_mut();
    // SAFETY: both results are writable, and a file that has code on the stack stays loaded.
    unsafe {
        libc::dladdr1(address, &mut core::mem::zeroed(), &raw mut file, RTLD_DL_LINKMAP);
        file.cast::<LinkMap>().as_ref()
    }
}

/// The process is ending, so the file stays open and mapped.
fn read(file: &LinkMap) -> Option<Image<'static>> {
    // SAFETY: the paths are C strings, and the bytes are read only if they have been mapped.
    unsafe {
        let path = if *file.path == 0 { c"/proc/self/exe".as_ptr() } else { file.path };
        let descriptor = libc::open(path, libc::O_RDONLY | libc::O_CLOEXEC);
        let size = usize::try_from(libc::lseek(descriptor, 0, libc::SEEK_END)).ok()?;
        let start = libc::mmap(null_mut(), size, libc::PROT_READ, libc::MAP_PRIVATE, descriptor, 0);
        (start != libc::MAP_FAILED).then(|| Image(Text::new(bytes(start.cast(), size))))
    }
}
